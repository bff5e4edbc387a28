//! The fallback back end: one AXe process for each read and each gesture.

use std::ffi::OsString;

use super::fault::Fault;
use super::keys;
use super::machine::{Machine, Tool, ToolCall, run_within};
use super::redactor::Redactor;
use crate::common::prelude::*;
use crate::device::{Abilities, Input, Key, Pace};
use crate::screen::Point;

const DEADLINE: Duration = Duration::from_secs(45);
/// What any call takes before it does anything.
pub const START_UP: Duration = Duration::from_millis(1200);
/// At the quickest pace this is 100 keys, the most that `key-sequence` takes.
const LONGEST_GESTURE: Duration = Duration::from_secs(2);

pub const ABILITIES: Abilities = Abilities {
    backend: "axe",
    display: None,
    has_actions: false,
    has_thorough_read: false,
    longest_gesture: LONGEST_GESTURE,
};

pub struct Axe {
    pub machine: Arc<dyn Machine>,
    pub udid: String,
    pub redactor: Redactor,
}

impl Axe {
    pub async fn read(&self, at: Option<Point>) -> Result<String, Fault> {
        let point = at.map(|at| format!(" --point {},{}", at.x, at.y)).unwrap_or_default();
        self.run(&format!("describe-ui{point}"), "").await
    }

    pub async fn send(&self, input: &Input) -> Result<(), Fault> {
        let swipe = |from: &Point, to: &Point, pace: &str| {
            format!(
                "swipe --start-x {} --start-y {} --end-x {} --end-y {} {pace}",
                from.x, from.y, to.x, to.y
            )
        };
        let (words, stdin) = match input {
            // AXe's own `tap` does not hold the touch, and iOS drops many that are not held.
            Input::Tap { at, hold, count, .. } => {
                let touch = format!(
                    "touch -x {} -y {} --down --up --delay {}",
                    at.x,
                    at.y,
                    hold.as_secs_f64()
                );
                match count {
                    1 => (touch, String::new()),
                    _ => (
                        "batch --stdin".into(),
                        vec![touch; usize::from(*count)].join("\nsleep 0.05\n"),
                    ),
                }
            }
            Input::Swipe { from, to, duration } => (
                swipe(from, to, &format!("--duration {} --delta 10", duration.as_secs_f64())),
                String::new(),
            ),
            Input::Carry { .. } => {
                return Err(Fault::Unsupported("AXe cannot hold and then move, so dragging"));
            }
            Input::Pinch { .. } => {
                return Err(Fault::Unsupported("AXe has one finger, so pinching"));
            }
            // AXe cannot brake a finger, so it goes slowly enough to leave little momentum.
            Input::Drag { from, to } => {
                (swipe(from, to, "--duration 1.5 --delta 5"), String::new())
            }
            Input::Text(text, Pace::Quick) => ("type --stdin".into(), text.clone()),
            Input::Text(text, pace) => {
                let step = |(code, is_shifted): (Key, bool)| match is_shifted {
                    true => format!(
                        "key-combo --modifiers {} --key {}",
                        keys::SHIFT.usb_code(),
                        code.usb_code()
                    ),
                    false => format!("key {} --duration 0.02", code.usb_code()),
                };
                let steps: Vec<String> =
                    text.chars().filter_map(keys::for_char).map(step).collect();
                let pause = format!("\nsleep {}\n", pace.interval().as_secs_f64());
                ("batch --stdin".into(), steps.join(&pause))
            }
            Input::Key { key, times: 1, .. } => {
                (format!("key {} --duration 0.02", key.usb_code()), String::new())
            }
            Input::Key { key, times, pace } => {
                let codes = vec![key.usb_code().to_string(); *times].join(",");
                let delay = pace.interval().as_secs_f64();
                ("batch --stdin".into(), format!("key-sequence --keycodes {codes} --delay {delay}"))
            }
            Input::CaretToEnd => (
                format!(
                    "key-combo --modifiers {} --key {}",
                    keys::COMMAND.usb_code(),
                    Key::Down.usb_code()
                ),
                String::new(),
            ),
            Input::Button(button) => (format!("button {button}"), String::new()),
            Input::Back => return Err(Fault::Unsupported("a back button")),
            Input::Rotate(_) => return Err(Fault::Unsupported("rotating")),
            Input::Press { .. } | Input::SetValue { .. } => {
                return Err(Fault::Unsupported("an accessibility action"));
            }
        };
        self.run(&words, &stdin).await.map(drop)
    }

    /// Lifts what the input could have left down. AXe has no key-up, so a modifier is pressed anew,
    /// which types nothing.
    pub async fn lift(&self, input: &Input) -> Result<(), Fault> {
        let words = match input {
            Input::Tap { at, .. } | Input::Swipe { to: at, .. } | Input::Drag { to: at, .. } => {
                format!("touch -x {} -y {} --up", at.x, at.y)
            }
            Input::Text(..) => format!("key {}", keys::SHIFT.usb_code()),
            Input::CaretToEnd => format!("key {}", keys::COMMAND.usb_code()),
            _ => return Ok(()),
        };
        self.run(&words, "").await.map(drop)
    }

    pub async fn lift_all(&self) -> Result<(), Fault> {
        let steps = format!(
            "key {}\nkey {}\ntouch -x 0 -y 0 --up",
            keys::SHIFT.usb_code(),
            keys::COMMAND.usb_code()
        );
        self.run("batch --stdin", &steps).await.map(drop)
    }

    pub async fn screenshot(&self) -> Result<Vec<u8>, Fault> {
        let unwritable =
            |error: std::io::Error| Fault::Refused(format!("no screenshot file: {error}"));
        let folder = tempfile::tempdir().map_err(unwritable)?;
        let path = folder.path().join("shot.png");
        self.call(vec!["screenshot".into(), "--output".into(), path.clone().into()], "").await?;
        std::fs::read(path).map_err(unwritable)
    }

    /// `words` holds only our own words and numbers. Users' text goes in `stdin`.
    async fn run(&self, words: &str, stdin: &str) -> Result<String, Fault> {
        self.call(words.split(' ').map(OsString::from).collect(), stdin).await
    }

    async fn call(&self, mut args: Vec<OsString>, stdin: &str) -> Result<String, Fault> {
        let name = format!("axe {}", args[0].display());
        args.extend(["--udid".into(), self.udid.clone().into()]);
        let call = ToolCall { tool: Tool::Axe, args, env: Vec::new(), stdin: stdin.into() };
        let output = run_within(&name, DEADLINE, self.machine.run(call)).await;
        let output = output.map_err(|failure| Fault::Lost(failure.to_string()))?;
        let fault = match output.stderr.trim() {
            _ if output.succeeded => return Ok(output.stdout),
            "" => Fault::Lost("axe died".into()),
            message => Fault::from_message(message),
        };
        if !fault.is_routine() {
            warn!("{name} failed: {}", self.redactor.redacted(&fault.to_string()));
        }
        Err(fault)
    }
}
