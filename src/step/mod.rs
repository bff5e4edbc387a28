//! The step grammar, shared by the shell, `do`, step files and MCP. Nothing here does I/O.

mod words;
mod operands;
mod parse;
mod print;
mod file;

#[cfg(test)]
mod tests;

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

pub use self::file::{parse_batch, parse_file};
pub use self::parse::check_size;
use crate::screen::{Direction, Point, Target};

pub const MAX_STEP_BYTES: usize = 64 << 10;
pub const MAX_STEPS: usize = 1000;
pub const MAX_WAIT_MS: u64 = 10 * 60 * 1000;
const DEFAULT_TIMEOUT_MS: u64 = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub action: Action,
    pub no_see: bool,
    pub confirm: bool,
    pub settle_ms: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    Tap { target: Target, count: u8, long: bool },
    Type { text: Text, submit: bool },
    Fill { target: Target, text: Text, submit: bool },
    Clear(Target),
    Set { target: Target, value: String },
    Key(Key),
    Scroll { direction: Direction, to: Option<Target>, within: Option<Target> },
    Swipe(Direction),
    SwipeBetween(Point, Point),
    Button(Button),
    Back,
    Alert(Answer),
    Rotate(Orientation),
    Pause { ms: u64 },
    Wait { target: Target, gone: bool, timeout_ms: u64 },
    Assert { target: Target, gone: bool, value: Option<String>, enabled: Option<bool> },
    Launch(Launch),
    Open(String),
    Install(Bundle),
    Terminate(String),
    Uninstall(String),
    Permit { change: Permit, service: String, bundle: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Verb {
    Tap,
    Type,
    Fill,
    Clear,
    Set,
    Key,
    Scroll,
    Swipe,
    Button,
    Back,
    Alert,
    Rotate,
    Wait,
    Assert,
    Launch,
    Open,
    Install,
    Terminate,
    Uninstall,
    Permit,
}

/// Text to enter. If it comes from a variable, the client fills in `content` before sending it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Text {
    pub content: String,
    pub variable: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    pub bundle: String,
    pub restart: bool,
    pub env: Vec<(String, String)>,
    pub args: Vec<String>,
}

/// An app's folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bundle {
    /// On the caller's machine.
    pub path: PathBuf,
    /// On the simulator's, if that is another.
    pub copy: Option<PathBuf>,
}

/// A USB HID keyboard usage.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Key(pub u8);

#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Button {
    Home,
    Lock,
    Siri,
    #[strum(serialize = "side-button")]
    Side,
    ApplePay,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Answer {
    Accept,
    Dismiss,
}

/// The interface's orientation, as the companion's HID event names it.
#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Orientation {
    Portrait,
    #[strum(to_string = "upside-down", serialize = "portrait-upside-down")]
    UpsideDown,
    #[strum(to_string = "landscape-left", serialize = "landscape", serialize = "left")]
    LandscapeLeft,
    #[strum(to_string = "landscape-right", serialize = "right")]
    LandscapeRight,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Permit {
    Grant,
    Revoke,
    Reset,
}

impl From<Action> for Step {
    fn from(action: Action) -> Step {
        Step { action, no_see: false, confirm: false, settle_ms: None }
    }
}

impl Action {
    /// The element that the action names, if it names one.
    pub fn target_mut(&mut self) -> Option<&mut Target> {
        match self {
            Action::Tap { target, .. }
            | Action::Fill { target, .. }
            | Action::Clear(target)
            | Action::Set { target, .. }
            | Action::Wait { target, .. }
            | Action::Assert { target, .. } => Some(target),
            Action::Scroll { within, .. } => within.as_mut(),
            _ => None,
        }
    }

    pub fn text_mut(&mut self) -> Option<&mut Text> {
        match self {
            Action::Type { text, .. } | Action::Fill { text, .. } => Some(text),
            _ => None,
        }
    }
}

impl Bundle {
    pub fn at(path: impl Into<PathBuf>) -> Bundle {
        Bundle { path: path.into(), copy: None }
    }
}

impl Text {
    pub fn literal(content: impl Into<String>) -> Text {
        Text { content: content.into(), variable: None }
    }
}

/// The content is left out so that it cannot reach a log or a panic message.
impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Text({} bytes)", self.content.len())
    }
}

impl Key {
    pub const RETURN: Key = Key(40);
    pub const BACKSPACE: Key = Key(42);
    pub const TAB: Key = Key(43);
    pub const DOWN: Key = Key(81);
    pub const SHIFT: Key = Key(225);
    pub const COMMAND: Key = Key(227);

    const NAMES: [(&str, Key); 11] = [
        ("return", Key::RETURN),
        ("enter", Key::RETURN),
        ("tab", Key::TAB),
        ("backspace", Key::BACKSPACE),
        ("delete", Key::BACKSPACE),
        ("escape", Key(41)),
        ("space", Key(44)),
        ("right", Key(79)),
        ("left", Key(80)),
        ("down", Key::DOWN),
        ("up", Key(82)),
    ];
}
