//! What `tools/list` says. The schemas are written out, because derived ones are half as long
//! again and every byte is paid for in each conversation.

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use strum::VariantArray;

use crate::common::prelude::*;
use crate::verbs::{Field, McpTool, VerbName};

pub fn list() -> Vec<Tool> {
    let [text, flag, number] = ["string", "boolean", "integer"].map(|name| json!({"type": name}));
    let read_only = || ToolAnnotations::new().read_only(true);
    let steps = VerbName::VARIANTS.iter().map(|verb| verb.spec().mcp_usage).join("; ");
    let batch = format!(
        "Run steps, or a step file, until one fails. An index works in the first only. Steps: {steps}"
    );
    let about = "List the screen. find: only what has this text, off screen too. in: only this container. all: past 1,200 tokens.";
    let screen =
        tool("screen", about, json!({"ids": flag, "find": text, "in": text, "all": flag}), &[])
            .annotate(read_only());
    let vars = json!({"type": "object"});
    let of_verbs = VerbName::VARIANTS.iter().filter_map(|verb| verb.spec().mcp_tool.as_ref());
    let others = [
        tool(
            "batch",
            &batch,
            json!({"steps": {"type": "array", "items": text}, "file": text, "vars": vars}),
            &[],
        ),
        tool(
            "test",
            "Run a step file, a Maestro flow or a folder of them as tests. If you claimed a simulator, give its udid. out: a folder for an HTML report.",
            json!({"path": text, "tag": text, "vars": vars, "out": text}),
            &["path"],
        ),
        tool(
            "audit",
            "Check the screen's accessibility. sizes: also at the largest text size.",
            json!({"sizes": flag}),
            &[],
        ),
        tool(
            "screenshot",
            "Save a PNG, if a listing is in doubt. inline returns it, a pixel a point. marks draws indexes.",
            json!({"path": text, "inline": flag, "marks": flag}),
            &[],
        ),
        tool(
            "simulators",
            "claim returns a udid of your own, to pass to every call. fresh: an erased one. wait: seconds to queue.",
            json!({"action": one_of(&["list", "claim", "release"]), "device": text, "runtime": text, "platform": one_of(&["ios", "android"]), "fresh": flag, "wait": number}),
            &["action"],
        ),
        tool("apps", "List bundle ids.", json!({}), &[]).annotate(read_only()),
        tool(
            "logs",
            "The app's log since the last action.",
            json!({"seconds": number, "lines": number, "grep": text, "level": text}),
            &[],
        )
        .annotate(read_only()),
        tool("history", "The steps so far, to replay.", json!({}), &[]).annotate(read_only()),
    ];
    [screen].into_iter().chain(of_verbs.map(step_tool)).chain(others).collect()
}

fn step_tool(McpTool { name, about, fields }: &McpTool) -> Tool {
    let schema = |field: &Field| match field {
        Field::Text | Field::Label => json!({"type": "string"}),
        Field::Number => json!({"type": "integer"}),
        Field::Switch => json!({"type": "boolean"}),
        Field::OneOf(words) => one_of(words),
    };
    let properties = fields.iter().map(|(name, field)| (*name, schema(field))).collect();
    tool(name, about, properties, &[fields[0].0])
}

fn one_of(words: &[&str]) -> Value {
    json!({"type": "string", "enum": words})
}

fn tool(name: &'static str, description: &str, mut properties: Value, required: &[&str]) -> Tool {
    properties["udid"] = json!({"type": "string"});
    let mut schema = JsonObject::from_iter([("type".into(), "object".into())]);
    schema.insert("properties".into(), properties);
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }
    Tool::new(name, description.to_owned(), schema)
}
