//! From a tool's name and arguments to the call that they ask for.

use rmcp::model::JsonObject;
use strum::VariantArray;

use super::schemas;
use super::suites::Suite;
use crate::common::prelude::*;
use crate::device::System;
use crate::engine::{AppLogFilter, ShotOptions};
use crate::frontend::caller::{ClaimOptions, refuse_undeclared};
use crate::frontend::output::ReplyContext;
use crate::screen::Search;
use crate::supervisor::{Command, Work};
use crate::verbs::audit::Audit;
use crate::verbs::{
    Action, Field, HistoryScope, McpTool, Spec, Step, Variables, VerbName, parse_batch,
};

pub enum Call {
    Ask(Command),
    List,
    Claim(ClaimOptions),
    Screen {
        work: Work,
        with_ids: bool,
        is_all: bool,
    },
    Steps(Vec<Step>, ReplyContext),
    StepFile(PathBuf, Variables),
    Test(Suite),
    /// The image is also returned inline if it is in points.
    Screenshot(Option<PathBuf>, ShotOptions),
}

/// An unknown argument is refused, as a misspelt `udid` would reach another simulator.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum ToolArguments {
    Screen {
        ids: Option<bool>,
        find: Option<TextOrNumber>,
        r#in: Option<String>,
        all: Option<bool>,
    },
    Batch {
        steps: Option<Vec<String>>,
        file: Option<String>,
        vars: Option<BTreeMap<String, TextOrNumber>>,
    },
    Test {
        path: String,
        tag: Option<String>,
        vars: Option<BTreeMap<String, TextOrNumber>>,
        out: Option<String>,
    },
    Audit {
        sizes: Option<bool>,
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
        ToolArguments::Screen { ids, find, r#in, all } => {
            let work = Search::of(given(find), given(r#in))?.map_or(Work::See, Work::Search);
            Call::Screen { work, with_ids: ids == Some(true), is_all: all == Some(true) }
        }
        ToolArguments::Batch { steps, file, vars } => {
            match (steps.filter(|it| !it.is_empty()), given(file)) {
                (Some(steps), None) => {
                    refuse_undeclared(&variables(vars)?, &Default::default())?;
                    Call::Steps(parse_batch(&steps)?, ReplyContext::Batch)
                }
                (None, Some(file)) => Call::StepFile(path_of(file), variables(vars)?),
                _ => bail!(Usage, "cannot call batch: give either `steps` or `file`"),
            }
        }
        ToolArguments::Test { path, tag, vars, out } => {
            let path =
                given(Some(path)).ok_or(Code::Usage.with("cannot call test: `path` is empty"))?;
            Call::Test(Suite {
                path: path_of(path),
                tag: given(tag),
                variables: variables(vars)?,
                out: given(out),
            })
        }
        ToolArguments::Audit { sizes } => {
            let audit =
                Action::Audit(Audit { tries_largest_text: sizes == Some(true), from: None });
            Call::Steps(vec![audit.into()], ReplyContext::Plain)
        }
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

fn variables(given: Option<BTreeMap<String, TextOrNumber>>) -> Result<Variables> {
    let assignments =
        given.into_iter().flatten().map(|(name, value)| format!("{name}={}", String::from(value)));
    Variables::from_assignments(assignments.collect_vec().iter().map(String::as_str))
}

/// `-` would be standard input, which is the client's, and any other such name would be a flag.
fn path_of(given: String) -> PathBuf {
    if given.starts_with('-') { Path::new(".").join(given) } else { given.into() }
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
