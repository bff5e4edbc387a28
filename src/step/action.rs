//! A parsed step.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use super::verb::Verb;
use crate::screen::{Direction, Point, Target};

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
    Alert(AlertAnswer),
    Rotate(Orientation),
    Pause { ms: u64 },
    Wait { target: Target, gone: bool, timeout_ms: u64 },
    Assert { target: Target, claim: Assertion, timeout_ms: Option<u64> },
    Launch(LaunchOptions),
    Open(String),
    Install(Bundle),
    Terminate(String),
    Uninstall(String),
    Permit { change: Permit, service: String, bundle: String },
}

/// What `assert` says of its target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Assertion {
    There {
        holds: Option<Holding>,
        enabled: Option<bool>,
    },
    Gone,
    /// At least one.
    Count(usize),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Holding {
    Value(String),
    Nothing,
}

/// Text to enter. If it comes from a variable, the client fills in `content` before sending it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Text {
    pub content: String,
    pub variable: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LaunchOptions {
    pub bundle: String,
    pub restart: bool,
    pub env: Vec<(String, String)>,
    pub args: Vec<String>,
    /// The caller's `SIMCTL_CHILD_` variables, without that prefix. They are no part of the step's text.
    pub inherited_env: Vec<(String, String)>,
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
pub enum AlertAnswer {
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
    pub fn verb(&self) -> Verb {
        match self {
            Action::Tap { .. } => Verb::Tap,
            Action::Type { .. } => Verb::Type,
            Action::Fill { .. } => Verb::Fill,
            Action::Clear(_) => Verb::Clear,
            Action::Set { .. } => Verb::Set,
            Action::Key(_) => Verb::Key,
            Action::Scroll { .. } => Verb::Scroll,
            Action::Swipe(_) | Action::SwipeBetween(..) => Verb::Swipe,
            Action::Button(_) => Verb::Button,
            Action::Back => Verb::Back,
            Action::Alert(_) => Verb::Alert,
            Action::Rotate(_) => Verb::Rotate,
            Action::Pause { .. } | Action::Wait { .. } => Verb::Wait,
            Action::Assert { .. } => Verb::Assert,
            Action::Launch(_) => Verb::Launch,
            Action::Open(_) => Verb::Open,
            Action::Install(_) => Verb::Install,
            Action::Terminate(_) => Verb::Terminate,
            Action::Uninstall(_) => Verb::Uninstall,
            Action::Permit { .. } => Verb::Permit,
        }
    }

    /// Whether it does anything to the simulator.
    pub fn acts(&self) -> bool {
        !matches!(self.verb(), Verb::Wait | Verb::Assert)
    }

    /// The element that the action names, if it may do so by index.
    pub fn target_mut(&mut self) -> Option<&mut Target> {
        self.parts_mut().0
    }

    /// The element that the action is about.
    pub fn subject(&self) -> Option<Target> {
        match self {
            Action::Scroll { to, .. } => to.clone(),
            _ => self.clone().target_mut().cloned(),
        }
    }

    /// The text that the action enters, which may be a secret.
    pub fn text_mut(&mut self) -> Option<&mut Text> {
        self.parts_mut().1
    }

    fn parts_mut(&mut self) -> (Option<&mut Target>, Option<&mut Text>) {
        match self {
            Action::Fill { target, text, .. } => (Some(target), Some(text)),
            Action::Type { text, .. } => (None, Some(text)),
            Action::Tap { target, .. }
            | Action::Clear(target)
            | Action::Set { target, .. }
            | Action::Wait { target, .. }
            | Action::Assert { target, .. } => (Some(target), None),
            Action::Scroll { within, .. } => (within.as_mut(), None),
            Action::Key(_)
            | Action::Swipe(_)
            | Action::SwipeBetween(..)
            | Action::Button(_)
            | Action::Back
            | Action::Alert(_)
            | Action::Rotate(_)
            | Action::Pause { .. }
            | Action::Launch(_)
            | Action::Open(_)
            | Action::Install(_)
            | Action::Terminate(_)
            | Action::Uninstall(_)
            | Action::Permit { .. } => (None, None),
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

    pub(super) const NAMES: [(&str, Key); 11] = [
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
