//! The fallback back end: one AXe process for each read and each gesture.

use std::path::PathBuf;
use std::time::Duration;

use tokio::process::Command;

use super::{Abilities, Fault, Input, TouchSpace, command};
use crate::screen::Point;
use crate::step::Key;

const DEADLINE: Duration = Duration::from_secs(45);
/// What any call takes before it does anything.
pub const START_UP: Duration = Duration::from_millis(1200);
/// The most that `key-sequence` takes.
const MAX_KEYS: usize = 100;

pub const ABILITIES: Abilities = Abilities {
    backend: "axe",
    display: None,
    has_actions: false,
    has_thorough_reader: false,
    touch_space: TouchSpace::Upright,
};

pub struct Axe {
    pub program: PathBuf,
    pub udid: String,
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
            Input::Tap { at, hold, count } => {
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
            Input::Swipe { from, to } => {
                (swipe(from, to, "--duration 0.25 --delta 10"), String::new())
            }
            // AXe cannot rest a finger, so it goes slowly enough to leave little momentum.
            Input::Drag { from, to } => {
                (swipe(from, to, "--duration 1.5 --delta 5"), String::new())
            }
            Input::Text(text) => ("type --stdin".into(), text.clone()),
            Input::Key { key, times: 1 } => {
                (format!("key {} --duration 0.02", key.0), String::new())
            }
            Input::Key { key, times } => {
                let codes = vec![key.0.to_string(); *times];
                let sequence = |codes: &[String]| {
                    format!("key-sequence --keycodes {} --delay 0.02", codes.join(","))
                };
                (
                    "batch --stdin".into(),
                    codes.chunks(MAX_KEYS).map(sequence).collect::<Vec<_>>().join("\n"),
                )
            }
            Input::Chord { modifier, key } => {
                (format!("key-combo --modifiers {} --key {}", modifier.0, key.0), String::new())
            }
            Input::Button(button) => (format!("button {button}"), String::new()),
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
            Input::Text(_) => format!("key {}", Key::SHIFT.0),
            Input::Chord { modifier, .. } => format!("key {}", modifier.0),
            _ => return Ok(()),
        };
        self.run(&words, "").await.map(drop)
    }

    pub async fn screenshot(&self) -> Result<Vec<u8>, Fault> {
        let unwritable =
            |error: std::io::Error| Fault::Refused(format!("no screenshot file: {error}"));
        let folder = tempfile::tempdir().map_err(unwritable)?;
        let path = folder.path().join("shot.png");
        let mut axe = self.command("screenshot --output");
        axe.arg(&path);
        self.finish(axe, "").await?;
        std::fs::read(path).map_err(unwritable)
    }

    /// `words` holds only our own words and numbers. Users' text goes in `stdin`.
    async fn run(&self, words: &str, stdin: &str) -> Result<String, Fault> {
        self.finish(self.command(words), stdin).await
    }

    fn command(&self, words: &str) -> Command {
        let mut axe = Command::new(&self.program);
        axe.args(words.split(' '));
        axe
    }

    async fn finish(&self, mut axe: Command, stdin: &str) -> Result<String, Fault> {
        axe.args(["--udid", &self.udid]);
        let output = command::run("axe", axe, stdin, DEADLINE)
            .await
            .map_err(|failure| Fault::Lost(failure.message))?;
        match output.stderr.trim() {
            _ if output.succeeded => Ok(output.stdout),
            "" => Err(Fault::Lost("axe died".into())),
            message => Err(Fault::from_message(message)),
        }
    }
}
