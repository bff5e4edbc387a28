//! The tools: what each is called and takes, and the request that a call becomes.

use std::path::PathBuf;

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde::Deserialize;
use serde_json::{Value, json};
use strum::VariantArray;

use crate::failure::{Code, Context, Result};
use crate::step::{self, Action, Step, Verb};

pub enum Call {
    Screen,
    Step(Step),
    Batch(Vec<Step>),
    Screenshot { path: Option<PathBuf>, inline: bool },
}

/// An unknown argument is refused, as a misspelt `udid` would reach another simulator.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum ToolArguments {
    Screen {},
    Tap { target: TextOrNumber, r#type: Option<String>, count: Option<u32>, long: Option<bool> },
    TypeText { text: String, submit: Option<bool> },
    Scroll { direction: String },
    Swipe { direction: String },
    Key { key: TextOrNumber },
    Button { name: String },
    LaunchApp { bundle_id: String },
    OpenUrl { url: String },
    Batch { steps: Vec<String> },
    Screenshot { path: Option<PathBuf>, inline: Option<bool> },
}

/// Models send an index or a key code as a number, whatever the schema says.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a string or a whole number")]
enum TextOrNumber {
    Text(String),
    Number(u64),
}

/// The schemas are written out, because derived ones are half as long again and every byte is
/// paid for in each conversation.
pub fn list() -> Vec<Tool> {
    let (text, flag) = (json!({"type": "string"}), json!({"type": "boolean"}));
    let one_of = |words: &[&str]| json!({"type": "string", "enum": words});
    let direction = json!({"direction": one_of(&["up", "down", "left", "right"])});
    let read_only = || ToolAnnotations::new().read_only(true);
    let steps: Vec<&str> = Verb::VARIANTS.iter().map(|verb| verb.spec().mcp_usage).collect();
    let batch = format!(
        "Run steps in order, stop at a failure, and return one screen. Steps: {}. An index works in the first step only.",
        steps.join("; ")
    );
    vec![
        tool("screen", "List what is on the simulator's screen, one numbered element a line.", json!({}), &[]).annotate(read_only()),
        step_tool(Verb::Tap, json!({"target": text, "type": text, "count": {"type": "integer"}, "long": flag}), "target"),
        step_tool(Verb::Type, json!({"text": text, "submit": flag}), "text"),
        step_tool(Verb::Scroll, direction.clone(), "direction"),
        step_tool(Verb::Swipe, direction, "direction"),
        step_tool(Verb::Key, json!({"key": text}), "key"),
        step_tool(Verb::Button, json!({"name": one_of(&["home", "lock", "siri", "side-button", "apple-pay"])}), "name"),
        step_tool(Verb::Launch, json!({"bundle_id": text}), "bundle_id"),
        step_tool(Verb::Open, json!({"url": text}), "url"),
        tool("batch", &batch, json!({"steps": {"type": "array", "items": text}}), &["steps"]),
        tool(
            "screenshot",
            "Save a PNG and return its path. inline also returns the image, at one pixel per point. For when a listing is surprising or incomplete.",
            json!({"path": text, "inline": flag}),
            &[],
        )
        .annotate(read_only()),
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

/// Gives the simulator that the call names, and what it asks for.
pub fn parse(name: &str, mut arguments: JsonObject) -> Result<(Option<String>, Call)> {
    let udid: Option<String> =
        serde_json::from_value(arguments.remove("udid").into()).context(Code::Usage, "udid")?;
    // After `--`, nothing in the caller's text can be taken for a flag.
    let step = |verb, flags: Vec<String>, operand: String| {
        Step::from_args(verb, &[flags, vec!["--".into(), operand]].concat()).map(Call::Step)
    };
    let call = match serde_json::from_value(json!({name: arguments}))
        .context(Code::Usage, format_args!("cannot call {name}"))?
    {
        ToolArguments::Screen {} => Call::Screen,
        ToolArguments::Tap { target, r#type, count, long } => {
            let flags = [
                r#type.filter(|kind| !kind.is_empty()).map(|kind| format!("--type={kind}")),
                count.map(|count| format!("--count={count}")),
                (long == Some(true)).then(|| "--long".into()),
            ];
            step(Verb::Tap, flags.into_iter().flatten().collect(), target.into())?
        }
        ToolArguments::TypeText { text, submit } => {
            step::check_size(text.len())?;
            Call::Step(
                Action::Type { text: step::Text::literal(text), submit: submit == Some(true) }
                    .into(),
            )
        }
        ToolArguments::Scroll { direction } => step(Verb::Scroll, vec![], direction)?,
        ToolArguments::Swipe { direction } => step(Verb::Swipe, vec![], direction)?,
        ToolArguments::Key { key } => step(Verb::Key, vec![], key.into())?,
        ToolArguments::Button { name } => step(Verb::Button, vec![], name)?,
        ToolArguments::LaunchApp { bundle_id } => step(Verb::Launch, vec![], bundle_id)?,
        ToolArguments::OpenUrl { url } => step(Verb::Open, vec![], url)?,
        ToolArguments::Batch { steps } => Call::Batch(step::parse_batch(&steps)?),
        ToolArguments::Screenshot { path, inline } => {
            Call::Screenshot { path, inline: inline == Some(true) }
        }
    };
    Ok((udid.filter(|udid| !udid.trim().is_empty()), call))
}

impl From<TextOrNumber> for String {
    fn from(word: TextOrNumber) -> String {
        match word {
            TextOrNumber::Text(text) => text,
            TextOrNumber::Number(number) => number.to_string(),
        }
    }
}
