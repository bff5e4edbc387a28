//! From a tool's name and arguments to the call that they ask for.

use std::path::PathBuf;
use std::time::Duration;

use rmcp::model::JsonObject;
use serde::Deserialize;
use serde_json::json;

use crate::common::{Code, Context, Result, bail};
use crate::engine::{AppLogFilter, HistoryScope, ShotOptions};
use crate::frontend::caller::ClaimOptions;
use crate::step::{self, Action, Step, Verb};
use crate::supervisor::{Command, Work};

pub enum Call {
    Ask(Command),
    List,
    Claim(ClaimOptions),
    Step(Step),
    Batch(Vec<Step>),
    /// An image that is in points is returned too.
    Screenshot {
        path: Option<PathBuf>,
        options: ShotOptions,
    },
}

/// An unknown argument is refused, as a misspelt `udid` would reach another simulator.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum ToolArguments {
    Screen {},
    Tap {
        target: TextOrNumber,
        r#type: Option<String>,
        nth: Option<u32>,
        near: Option<TextOrNumber>,
        count: Option<u32>,
        long: Option<bool>,
    },
    TypeText {
        text: String,
        submit: Option<bool>,
    },
    Scroll {
        direction: String,
        to: Option<TextOrNumber>,
    },
    Swipe {
        direction: String,
    },
    Key {
        key: TextOrNumber,
    },
    Button {
        name: String,
    },
    LaunchApp {
        bundle_id: String,
        restart: Option<bool>,
    },
    OpenUrl {
        url: String,
    },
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

/// Models send an index or a key code as a number, whatever the schema says.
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
    // After `--`, nothing in the caller's text can be taken for a flag.
    let step = |verb, flags: Vec<String>, operand: String| {
        Step::from_args(verb, &[flags, vec!["--".into(), operand]].concat()).map(Call::Step)
    };
    let call = match serde_json::from_value(json!({name: arguments}))
        .context(Code::Usage, format_args!("cannot call {name}"))?
    {
        ToolArguments::Screen {} => Call::Ask(Command::Work(Work::See)),
        ToolArguments::Tap { target, r#type, nth, near, count, long } => {
            let flags = [
                given(r#type).map(|kind| format!("--type={kind}")),
                nth.map(|nth| format!("--nth={nth}")),
                given(near).map(|near| format!("--near={near}")),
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
        ToolArguments::Scroll { direction, to } => {
            let flags = given(to).map(|to| {
                let is_number = to.bytes().all(|byte| byte.is_ascii_digit());
                [format!("--to={to}")].into_iter().chain(is_number.then(|| "--label".into()))
            });
            step(Verb::Scroll, flags.into_iter().flatten().collect(), direction)?
        }
        ToolArguments::Swipe { direction } => step(Verb::Swipe, vec![], direction)?,
        ToolArguments::Key { key } => step(Verb::Key, vec![], key.into())?,
        ToolArguments::Button { name } => step(Verb::Button, vec![], name)?,
        ToolArguments::LaunchApp { bundle_id, restart } => step(
            Verb::Launch,
            Vec::from_iter((restart == Some(true)).then(|| "--restart".into())),
            bundle_id,
        )?,
        ToolArguments::OpenUrl { url } => step(Verb::Open, vec![], url)?,
        ToolArguments::Batch { steps } => Call::Batch(step::parse_batch(&steps)?),
        ToolArguments::Screenshot { path, inline, marks } => {
            let options = ShotOptions { points: inline == Some(true), marks: marks == Some(true) };
            Call::Screenshot { path, options }
        }
        ToolArguments::Simulators { action, device, runtime, fresh, wait } => match action {
            FleetAction::List => Call::List,
            FleetAction::Release => Call::Ask(Command::Release { force: false }),
            FleetAction::Claim => Call::Claim(ClaimOptions {
                boot: true,
                fresh: fresh == Some(true),
                device: given(device),
                runtime: given(runtime),
                wait_s: wait,
                ttl: None,
            }),
        },
        ToolArguments::Apps {} => Call::Ask(Command::Work(Work::Apps)),
        ToolArguments::Logs { seconds, lines, grep, level } => {
            if seconds.is_some_and(|it| !(1..=AppLogFilter::MOST_SECONDS).contains(&it)) {
                bail!(Usage, "seconds is from 1 to {}", AppLogFilter::MOST_SECONDS);
            }
            let filter = AppLogFilter::new(
                given(grep),
                given(level).as_deref(),
                lines.unwrap_or(AppLogFilter::USUAL_LINES),
            )?;
            Call::Ask(Command::Work(Work::Logs {
                period: seconds.map(Duration::from_secs),
                filter,
            }))
        }
        ToolArguments::History {} => Call::Ask(Command::History(HistoryScope::default())),
    };
    Ok((given(udid), call))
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
