//! What `tools/list` says. The schemas are written out, because derived ones are half as long
//! again and every byte is paid for in each conversation.

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::{Value, json};
use strum::VariantArray;

use crate::step::Verb;

pub fn list() -> Vec<Tool> {
    let [text, flag, number] = ["string", "boolean", "integer"].map(|name| json!({"type": name}));
    let one_of = |words: &[&str]| json!({"type": "string", "enum": words});
    let direction = one_of(&["up", "down", "left", "right"]);
    let read_only = || ToolAnnotations::new().read_only(true);
    let steps: Vec<&str> = Verb::VARIANTS.iter().map(|verb| verb.spec().mcp_usage).collect();
    let batch = format!(
        "Run steps until one fails. An index works in the first only. Steps: {}",
        steps.join("; ")
    );
    vec![
        tool("screen", "List the screen.", json!({}), &[]).annotate(read_only()),
        step_tool(Verb::Tap, json!({"target": text, "type": text, "nth": number, "near": text, "count": number, "long": flag}), "target"),
        step_tool(Verb::Type, json!({"text": text, "submit": flag}), "text"),
        step_tool(Verb::Scroll, json!({"direction": direction, "to": text}), "direction"),
        step_tool(Verb::Swipe, json!({"direction": direction}), "direction"),
        step_tool(Verb::Key, json!({"key": text}), "key"),
        step_tool(Verb::Button, json!({"name": one_of(&["home", "lock", "siri", "side-button", "apple-pay"])}), "name"),
        step_tool(Verb::Launch, json!({"bundle_id": text, "restart": flag}), "bundle_id"),
        step_tool(Verb::Open, json!({"url": text}), "url"),
        tool("batch", &batch, json!({"steps": {"type": "array", "items": text}}), &["steps"]),
        tool(
            "screenshot",
            "Save a PNG, if a listing is in doubt. inline returns it, a pixel a point. marks draws indexes.",
            json!({"path": text, "inline": flag, "marks": flag}),
            &[],
        )
        .annotate(read_only()),
        tool(
            "simulators",
            "claim returns a udid of your own, to pass to every call. fresh: an erased one. wait: seconds to queue.",
            json!({"action": one_of(&["list", "claim", "release"]), "device": text, "runtime": text, "fresh": flag, "wait": number}),
            &["action"],
        ),
        tool("apps", "List bundle ids.", json!({}), &[]).annotate(read_only()),
        tool("logs", "The app's log since the last action.", json!({"seconds": number, "lines": number, "grep": text, "level": text}), &[]).annotate(read_only()),
        tool("history", "The steps so far, to replay.", json!({}), &[]).annotate(read_only()),
    ]
}

fn step_tool(verb: Verb, properties: Value, required: &str) -> Tool {
    let (name, description) = verb.spec().mcp_tool.expect("the table of verbs names this tool");
    tool(name, description, properties, &[required])
}

fn tool(name: &'static str, description: &str, mut properties: Value, required: &[&str]) -> Tool {
    properties["udid"] = json!({"type": "string"});
    let mut schema = JsonObject::from_iter([
        ("type".into(), "object".into()),
        ("properties".into(), properties),
    ]);
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }
    Tool::new(name, description.to_owned(), schema)
}
