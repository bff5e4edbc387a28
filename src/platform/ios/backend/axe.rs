//! The fallback back end: one AXe process for each read and each gesture.

use super::fault::Fault::{self, Unsupported};
use super::keys::{self, COMMAND, SHIFT};
use super::{Backend, PendingInput, Reader};
use crate::common::prelude::*;
use crate::device::{Abilities, Input, Key, Pace};
use crate::platform::ios::machine::{Target, Tool, ToolCall, run_within};
use crate::screen::Point;

const DEADLINE: Duration = Duration::from_secs(45);
/// How long AXe takes to start, before it does anything.
pub const START_UP: Duration = Duration::from_millis(1200);
/// Runs one command for each line of its standard input.
const BATCH: &str = "batch --stdin";

pub struct Axe(pub Arc<Target>);

#[async_trait]
impl Backend for Axe {
    async fn abilities(&mut self) -> Abilities {
        Abilities {
            backend: "axe",
            display: None,
            has_actions: false,
            has_thorough_read: false,
            // At the quickest pace this is 100 keys, the most that `key-sequence` takes.
            longest_gesture: Duration::from_secs(2),
        }
    }

    fn rotates_touches(&self) -> bool {
        true
    }

    async fn read(&mut self, _: Reader, at: Option<Point>) -> Result<String, Fault> {
        let point = at.map(|at| format!(" --point {},{}", at.x, at.y)).unwrap_or_default();
        self.call(ToolCall::new(Tool::Axe, format!("describe-ui{point}").split(' '))).await
    }

    async fn send(&mut self, input: &Input, _: Reader) -> Result<(), Fault> {
        let swipe = |from: Point, Point { x, y }, seconds: f64, delta: u8| {
            let start = format!("--start-x {} --start-y {}", from.x, from.y);
            format!("swipe {start} --end-x {x} --end-y {y} --duration {seconds} --delta {delta}")
        };
        let words = match *input {
            // AXe's own `tap` does not hold the touch, and iOS drops many that are not held.
            Input::Tap { at: Point { x, y }, hold, count } => {
                let tap = format!("touch -x {x} -y {y} --down --up --delay {}", hold.as_secs_f64());
                if count != 1 {
                    return self.run(BATCH, &vec![tap; count.into()].join("\nsleep 0.05\n")).await;
                }
                tap
            }
            Input::Swipe { from, to, duration } => swipe(from, to, duration.as_secs_f64(), 10),
            // AXe cannot brake a finger, so it goes slowly enough to leave little momentum.
            Input::Drag { from, to } => swipe(from, to, 1.5, 5),
            Input::Text(ref text, Pace::Quick) => return self.run("type --stdin", text).await,
            Input::Text(ref text, pace) => {
                let pause = format!("\nsleep {}\n", pace.interval().as_secs_f64());
                let steps = text.chars().filter_map(keys::for_char).map(keystroke).join(&pause);
                return self.run(BATCH, &steps).await;
            }
            Input::Key { key, times: 1, .. } => keystroke((None, key)),
            Input::Key { key, times, pace } => {
                let codes = vec![key.usb_code().to_string(); times].join(",");
                let delay = pace.interval().as_secs_f64();
                let step = format!("key-sequence --keycodes {codes} --delay {delay}");
                return self.run(BATCH, &step).await;
            }
            Input::CaretToEnd => keystroke((Some(COMMAND), Key::Down)),
            Input::Button(button) => format!("button {button}"),
            Input::DragAndDrop { .. } => {
                Err(Unsupported("AXe cannot hold and then move, so dragging"))?
            }
            Input::Pinch { .. } => Err(Unsupported("AXe has one finger, so pinching"))?,
            Input::Back => Err(Unsupported("a back button"))?,
            Input::Rotate(_) => Err(Unsupported("rotating"))?,
            Input::Press { .. } | Input::SetValue { .. } => {
                Err(Unsupported("an accessibility action"))?
            }
        };
        self.run(&words, "").await
    }

    /// AXe has no key-up, so a modifier is pressed again, which types nothing.
    async fn lift(&mut self, pending: &PendingInput) -> Result<(), Fault> {
        let [shift, command] = [SHIFT, COMMAND].map(|key| format!("key {}", key.usb_code()));
        let PendingInput::Known(input) = pending else {
            return self.run(BATCH, &format!("{shift}\n{command}\ntouch -x 0 -y 0 --up")).await;
        };
        match input {
            Input::Tap { at, .. } | Input::Swipe { to: at, .. } | Input::Drag { to: at, .. } => {
                self.run(&format!("touch -x {} -y {} --up", at.x, at.y), "").await
            }
            Input::Text(..) => self.run(&shift, "").await,
            Input::CaretToEnd => self.run(&command, "").await,
            _ => Ok(()),
        }
    }

    async fn screenshot(&mut self) -> Result<Vec<u8>, Fault> {
        let no_file = |error| Fault::Refused(format!("no screenshot file: {error}"));
        let folder = tempfile::tempdir().map_err(no_file)?;
        let path = folder.path().join("shot.png");
        self.call(ToolCall::new(Tool::Axe, ["screenshot", "--output"]).arg(&path)).await?;
        std::fs::read(path).map_err(no_file)
    }
}

impl Axe {
    /// `words` holds only our own words and numbers. Users' text goes in `stdin`.
    async fn run(&self, words: &str, stdin: &str) -> Result<(), Fault> {
        let call = ToolCall { stdin: stdin.into(), ..ToolCall::new(Tool::Axe, words.split(' ')) };
        self.call(call).await.map(drop)
    }

    async fn call(&self, call: ToolCall) -> Result<String, Fault> {
        let Target { machine, udid, redactor, .. } = &*self.0;
        let name = format!("axe {}", call.args[0].display());
        let output = run_within(&name, DEADLINE, machine.run(call.arg("--udid").arg(udid))).await;
        let output = output.map_err(|failure| Fault::Lost(failure.to_string()))?;
        let fault = match output.stderr.trim() {
            _ if output.succeeded => return Ok(output.stdout),
            "" => Fault::Lost("axe died".into()),
            message => Fault::from_message(message),
        };
        if !fault.is_routine() {
            warn!("{name} failed: {}", redactor.redacted(&fault.to_string()));
        }
        Err(fault)
    }
}

fn keystroke((modifier, key): (Option<Key>, Key)) -> String {
    match modifier.map(Key::usb_code) {
        Some(modifier) => format!("key-combo --modifiers {modifier} --key {}", key.usb_code()),
        None => format!("key {} --duration 0.02", key.usb_code()),
    }
}
