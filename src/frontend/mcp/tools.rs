//! From a tool's name and arguments to the call that they ask for.

use rmcp::model::JsonObject;
use strum::VariantArray;

use super::schemas;
use crate::common::prelude::*;
use crate::device::System;
use crate::engine::{AppLogFilter, ShotOptions};
use crate::frontend::caller::ClaimOptions;
use crate::frontend::output::ReplyContext;
use crate::supervisor::{Command, Work};
use crate::verbs::{Field, HistoryScope, McpTool, Spec, Step, VerbName, parse_batch};

pub enum Call {
    Ask(Command),
    List,
    Claim(ClaimOptions),
    Steps(Vec<Step>, ReplyContext),
    /// The image is also returned inline if it is in points.
    Screenshot(Option<PathBuf>, ShotOptions),
}

/// An unknown argument is refused, as a misspelt `udid` would reach another simulator.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum ToolArguments {
    Screen {},
    Batch {
        steps: Vec<String>,
    },
    Screenshot {
        path: Option<PathBuf>,
        inline: Option<bool>,
        marks: Option<bool>,
    },
    Simulators {
        action: FleetAction,
        device: Option<String>,
        runtime: Option<TextOrNumber>,
        platform: Option<String>,
        fresh: Option<bool>,
        wait: Option<f64>,
    },
    Apps {},
    Logs {
        seconds: Option<u64>,
        lines: Option<usize>,
        grep: Option<String>,
        level: Option<String>,
    },
    History {},
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum FleetAction {
    List,
    Claim,
    Release,
}

/// Models send a version as a number, whatever the schema says.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a string or a whole number")]
enum TextOrNumber {
    Text(String),
    Number(u64),
}

/// Gives the simulator that the call names, and what it asks for.
pub fn parse(name: &str, mut arguments: JsonObject) -> Result<(Option<String>, Call)> {
    let udid: Option<String> =
        serde_json::from_value(arguments.remove("udid").into()).context(Code::Usage, "udid")?;
    let tool_of = |verb: &VerbName| Some((*verb, verb.spec().mcp_tool.as_ref()?));
    let mut verb_tools = VerbName::VARIANTS.iter().filter_map(tool_of);
    if let Some((verb, tool)) = verb_tools.find(|(_, tool)| tool.name == name) {
        let step = step_of(verb, tool, arguments)?;
        return Ok((given(udid), Call::Steps(vec![step], ReplyContext::Plain)));
    }
    refuse_unknown(name)?;
    let arguments = serde_json::from_value(json!({name: arguments}));
    let call = match arguments.context(Code::Usage, format_args!("cannot call {name}"))? {
        ToolArguments::Screen {} => Call::Ask(Command::Work(Work::See)),
        ToolArguments::Batch { steps } => Call::Steps(parse_batch(&steps)?, ReplyContext::Batch),
        ToolArguments::Screenshot { path, inline, marks } => {
            let options = ShotOptions { points: inline == Some(true), marks: marks == Some(true) };
            Call::Screenshot(path, options)
        }
        ToolArguments::Simulators { action, device, runtime, platform, fresh, wait } => {
            match action {
                FleetAction::List => Call::List,
                FleetAction::Release => Call::Ask(Command::Release),
                FleetAction::Claim => {
                    let (fresh, device, runtime) =
                        (fresh == Some(true), given(device), given(runtime));
                    let platform =
                        given(platform).map(|it| System::named(&it, "platform")).transpose()?;
                    Call::Claim(ClaimOptions { boot: true, fresh, device, runtime, wait, platform })
                }
            }
        }
        ToolArguments::Apps {} => Call::Ask(Command::Work(Work::Apps)),
        ToolArguments::Logs { seconds, lines, grep, level } => {
            if seconds.is_some_and(|it| !(1..=AppLogFilter::MOST_SECONDS).contains(&it)) {
                bail!(Usage, "seconds is from 1 to {}", AppLogFilter::MOST_SECONDS);
            }
            let lines = lines.unwrap_or(AppLogFilter::USUAL_LINES);
            let filter = AppLogFilter::new(given(grep), given(level).as_deref(), lines)?;
            let period = seconds.map(Duration::from_secs);
            Call::Ask(Command::Work(Work::Logs { period, filter }))
        }
        ToolArguments::History {} => Call::Ask(Command::History(HistoryScope::default())),
    };
    Ok((given(udid), call))
}

fn step_of(verb: VerbName, tool: &McpTool, mut arguments: JsonObject) -> Result<Step> {
    let (cannot_call, mut given) = (format!("cannot call {}", tool.name), Vec::new());
    for (at, &(field, kind)) in tool.fields.iter().enumerate() {
        let text = match (arguments.remove(field).unwrap_or_default(), kind) {
            (Value::Null, _) if at == 0 => {
                bail!(Usage, "{cannot_call}: missing field `{field}`")
            }
            (Value::Null, _) | (Value::Bool(false), Field::Switch) => continue,
            (Value::Bool(true), Field::Switch) => String::new(),
            (_, Field::Switch) => bail!(Usage, "{cannot_call}: `{field}` is a boolean"),
            // Models send an index or a key code as a number, whatever the schema says.
            (Value::Number(number), _) if number.is_u64() => number.to_string(),
            (_, Field::Number) => bail!(Usage, "{cannot_call}: `{field}` is a positive integer"),
            (Value::String(text), _) if at > 0 && text.trim().is_empty() => continue,
            (Value::String(text), _) => text,
            _ => bail!(Usage, "{cannot_call}: `{field}` is a string"),
        };
        let is_number = kind == Field::Label && text.bytes().all(|byte| byte.is_ascii_digit());
        given.push((field, text));
        given.extend(is_number.then(|| ("label", String::new())));
    }
    if let Some(unknown) = arguments.keys().next().map(|it| quoted(it)) {
        let known = tool.fields.iter().map(|it| it.0).join(", ");
        bail!(Usage, "{cannot_call}: unknown field {unknown}; it takes {known} and udid");
    }
    Step::from_fields(verb, given.remove(0).1, given)
}

fn refuse_unknown(name: &str) -> Result<()> {
    let tools: Vec<_> = schemas::list().into_iter().map(|it| it.name).collect();
    let no_tool = format!("there is no tool {}", quoted(name));
    match name.parse().map(VerbName::spec) {
        _ if tools.iter().any(|it| it == name) => Ok(()),
        Ok(Spec { mcp_tool: Some(tool), .. }) => bail!(Usage, "{no_tool}; use `{}`", tool.name),
        Ok(spec) => bail!(Usage, ["{no_tool}; use ", step(spec.mcp_usage)]),
        Err(_) => bail!(Usage, "{no_tool}; the tools are {}", tools.join(", ")),
    }
}

/// Models fill an optional field with an empty string.
fn given(field: Option<impl Into<String>>) -> Option<String> {
    field.map(Into::into).filter(|text: &String| !text.trim().is_empty())
}

impl From<TextOrNumber> for String {
    fn from(word: TextOrNumber) -> String {
        match word {
            TextOrNumber::Text(text) => text,
            TextOrNumber::Number(number) => number.to_string(),
        }
    }
}
