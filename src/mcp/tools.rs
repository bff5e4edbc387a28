//! The tools: what each is called and takes, and the request that a call becomes.

use std::path::PathBuf;

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde::Deserialize;
use serde_json::{Value, json};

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
enum Arguments {
    Screen {},
    Tap { target: Word, r#type: Option<String>, count: Option<u32>, long: Option<bool> },
    TypeText { text: String, submit: Option<bool> },
    Scroll { direction: String },
    Swipe { direction: String },
    Key { key: Word },
    Button { name: String },
    LaunchApp { bundle_id: String },
    OpenUrl { url: String },
    Batch { steps: Vec<String> },
    Screenshot { path: Option<PathBuf>, inline: Option<bool> },
}

/// Models send an index or a key code as a number, whatever the schema says.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a string or a whole number")]
enum Word {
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
    vec![
        tool("screen", "List what is on the simulator's screen, one numbered element a line.", json!({}), &[]).annotate(read_only()),
        tool(
            "tap",
            "Tap, and return the new screen. target: an index from the last listing, a label, #identifier or x,y. type narrows it, e.g. Button.",
            json!({"target": text, "type": text, "count": {"type": "integer"}, "long": flag}),
            &["target"],
        ),
        tool("type_text", "Type into the focused field and read it back. submit presses Return.", json!({"text": text, "submit": flag}), &["text"]),
        tool("scroll", "Reveal the content in a direction.", direction.clone(), &["direction"]),
        tool("swipe", "Flick a finger in a direction.", direction, &["direction"]),
        tool("key", "Press return, tab, backspace, escape, space, an arrow or a HID code.", json!({"key": text}), &["key"]),
        tool("button", "Press a hardware button.", json!({"name": one_of(&["home", "lock", "siri", "side-button", "apple-pay"])}), &["name"]),
        tool("launch_app", "Launch an app and return its first screen.", json!({"bundle_id": text}), &["bundle_id"]),
        tool("open_url", "Open a URL or deep link.", json!({"url": text}), &["url"]),
        tool(
            "batch",
            "Run steps in order, stop at a failure, and return one screen. Steps: tap T [--nth N]; type TEXT; fill \"T\" TEXT|--from-env VAR; clear T; set \"T\" on|off|VALUE; key K; scroll DIR [--to T] [--in T]; swipe DIR|X,Y X,Y; button B; back; alert accept|dismiss; rotate portrait|landscape; wait MS|--for T|--gone T [--timeout MS]; assert T [--gone|--value V|--enabled|--disabled]; launch ID [--restart] [--env K=V] [--arg A]; open URL; install PATH; terminate ID; uninstall ID; permit grant|revoke|reset SERVICE ID. An index works in the first step only.",
            json!({"steps": {"type": "array", "items": text}}),
            &["steps"],
        ),
        tool(
            "screenshot",
            "Save a PNG and return its path. inline also returns the image, at one pixel per point. For when a listing is surprising or incomplete.",
            json!({"path": text, "inline": flag}),
            &[],
        )
        .annotate(read_only()),
    ]
}

fn tool(
    name: &'static str,
    description: &'static str,
    mut properties: Value,
    required: &[&str],
) -> Tool {
    properties["udid"] = json!({"type": "string"});
    let mut schema = JsonObject::from_iter([
        ("type".into(), "object".into()),
        ("properties".into(), properties),
    ]);
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }
    Tool::new(name, description, schema)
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
        Arguments::Screen {} => Call::Screen,
        Arguments::Tap { target, r#type, count, long } => {
            let flags = [
                r#type.filter(|kind| !kind.is_empty()).map(|kind| format!("--type={kind}")),
                count.map(|count| format!("--count={count}")),
                (long == Some(true)).then(|| "--long".into()),
            ];
            step(Verb::Tap, flags.into_iter().flatten().collect(), target.into())?
        }
        Arguments::TypeText { text, submit } => {
            step::check_size(text.len())?;
            Call::Step(
                Action::Type { text: step::Text::literal(text), submit: submit == Some(true) }
                    .into(),
            )
        }
        Arguments::Scroll { direction } => step(Verb::Scroll, vec![], direction)?,
        Arguments::Swipe { direction } => step(Verb::Swipe, vec![], direction)?,
        Arguments::Key { key } => step(Verb::Key, vec![], key.into())?,
        Arguments::Button { name } => step(Verb::Button, vec![], name)?,
        Arguments::LaunchApp { bundle_id } => step(Verb::Launch, vec![], bundle_id)?,
        Arguments::OpenUrl { url } => step(Verb::Open, vec![], url)?,
        Arguments::Batch { steps } => Call::Batch(step::parse_batch(&steps)?),
        Arguments::Screenshot { path, inline } => {
            Call::Screenshot { path, inline: inline == Some(true) }
        }
    };
    Ok((udid.filter(|udid| !udid.trim().is_empty()), call))
}

impl From<Word> for String {
    fn from(word: Word) -> String {
        match word {
            Word::Text(text) => text,
            Word::Number(number) => number.to_string(),
        }
    }
}
