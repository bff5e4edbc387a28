//! A parsed step.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use super::device_state::{Push, Setting, Stimulus};
use super::verb::Verb;
use crate::screen::{Direction, Point, Target};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub action: Action,
    /// It is skipped if its target or its alert does not come.
    pub is_optional: bool,
    pub no_see: bool,
    pub confirm: bool,
    pub settle_ms: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    Tap {
        target: Target,
        count: u8,
        hold: Hold,
    },
    Type {
        text: Text,
        submit: bool,
    },
    Fill {
        target: Target,
        text: Text,
        submit: bool,
    },
    Clear(Target),
    Set {
        target: Target,
        value: String,
    },
    Key(Key),
    Scroll {
        direction: Direction,
        to: Option<Target>,
        within: Option<Target>,
    },
    Swipe {
        finger: Direction,
        on: Option<Target>,
        duration_ms: Option<u64>,
    },
    SwipeBetween {
        from: Point,
        to: Point,
        duration_ms: Option<u64>,
    },
    Drag {
        from: Target,
        to: Target,
        duration_ms: Option<u64>,
    },
    Pinch {
        fingers: Pinch,
        on: Option<Target>,
        duration_ms: Option<u64>,
    },
    DismissKeyboard,
    Refresh(Option<Target>),
    Button(Button),
    Back,
    Alert(AlertAnswer),
    Rotate(Orientation),
    Pause {
        ms: u64,
    },
    Wait {
        target: Target,
        gone: bool,
        timeout_ms: u64,
    },
    Assert {
        target: Target,
        claim: Assertion,
        timeout_ms: Option<u64>,
    },
    Launch(LaunchOptions),
    Open(String),
    Install(CallerFile),
    Terminate(String),
    Uninstall(String),
    Permit {
        change: Permit,
        service: String,
        bundle: String,
    },
    /// With no value, it only reads.
    Setting {
        setting: Setting,
        value: Option<String>,
    },
    Simulate(Stimulus),
    Push(Push),
    Media(Vec<CallerFile>),
    ResetKeychain,
    /// With a comparison, `path` can be empty.
    Shot {
        path: PathBuf,
        points: bool,
        comparison: Option<Comparison>,
    },
    StartRecording {
        path: PathBuf,
        most_seconds: u64,
    },
    /// With `only_own`, another agent's recording is left alone.
    StopRecording {
        only_own: bool,
    },
}

/// What `shot --compare` is to match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// One picture, or a folder with one for each model and appearance.
    pub baseline: CallerFile,
    pub tolerance_percent: f64,
    /// The client sets these two.
    pub is_missing: bool,
    pub updates: bool,
}

/// How long a tap's finger stays down.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Hold {
    Usual,
    Long,
    Ms(u64),
}

/// Which way the fingers go. Out zooms in.
#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Pinch {
    In,
    Out,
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
    /// Or the app's name, until the engine has looked that up.
    pub bundle: String,
    pub restart: bool,
    pub fresh: bool,
    /// With UIKit's animations shortened.
    pub fast: bool,
    /// As in `de_DE`.
    pub locale: Option<String>,
    pub env: Vec<(String, String)>,
    pub args: Vec<String>,
    /// The caller's `SIMCTL_CHILD_` variables, without that prefix. They are no part of the step's text.
    pub inherited_env: Vec<(String, String)>,
}

/// An app's folder, a photo or a video.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallerFile {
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
        Step { action, is_optional: false, no_see: false, confirm: false, settle_ms: None }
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
            Action::Swipe { .. } | Action::SwipeBetween { .. } => Verb::Swipe,
            Action::Drag { .. } => Verb::Drag,
            Action::Pinch { .. } => Verb::Pinch,
            Action::DismissKeyboard => Verb::Keyboard,
            Action::Refresh(_) => Verb::Refresh,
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
            Action::Setting { setting, .. } => setting.verb(),
            Action::Simulate(Stimulus::Shake) => Verb::Shake,
            Action::Simulate(Stimulus::Location(_)) => Verb::Location,
            Action::Simulate(Stimulus::Biometrics { .. }) => Verb::Biometrics,
            Action::Push(_) => Verb::Push,
            Action::Media(_) => Verb::Media,
            Action::ResetKeychain => Verb::Keychain,
            Action::Shot { .. } => Verb::Shot,
            Action::StartRecording { .. } | Action::StopRecording { .. } => Verb::Record,
        }
    }

    /// Whether it does anything to the simulator.
    pub fn acts(&self) -> bool {
        !matches!(self.verb(), Verb::Wait | Verb::Assert | Verb::Shot)
            && !matches!(self, Action::Setting { value: None, .. })
    }

    /// The element that the action is about.
    pub fn subject_mut(&mut self) -> Option<&mut Target> {
        self.parts_mut().0
    }

    /// Each target that may be an index, and whether flags can narrow it.
    pub fn targets_mut(&mut self) -> Vec<(&mut Target, bool)> {
        match self {
            Action::Drag { from, to, .. } => vec![(from, true), (to, false)],
            Action::Scroll { within, .. } | Action::Refresh(within) => {
                within.iter_mut().map(|it| (it, false)).collect()
            }
            _ => self.subject_mut().map(|it| (it, true)).into_iter().collect(),
        }
    }

    pub fn subject(&self) -> Option<Target> {
        self.clone().subject_mut().cloned()
    }

    /// The caller's files that it needs.
    pub fn files_mut(&mut self) -> &mut [CallerFile] {
        match self {
            Action::Install(app) => std::slice::from_mut(app),
            Action::Media(files) => files,
            Action::Shot { comparison: Some(it), .. } if !it.is_missing => {
                std::slice::from_mut(&mut it.baseline)
            }
            _ => &mut [],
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
            Action::Drag { from, .. } => (Some(from), None),
            Action::Scroll { to: target, .. }
            | Action::Swipe { on: target, .. }
            | Action::Pinch { on: target, .. } => (target.as_mut(), None),
            _ => (None, None),
        }
    }
}

impl CallerFile {
    pub fn at(path: impl Into<PathBuf>) -> CallerFile {
        CallerFile { path: path.into(), copy: None }
    }

    pub fn on_this_machine(&self) -> &Path {
        self.copy.as_ref().unwrap_or(&self.path)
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
