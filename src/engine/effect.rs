//! What a step was seen to do, as facts. [`crate::frontend::output`] words them.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::screen::{Direction, Element, Point, Rect, Target};
use crate::step::{Button, Key, Orientation, Permit, Pinch, Setting, Stimulus};

/// Elements come from a masked screen, and other text is masked by the step that puts it here.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Effect {
    Tapped {
        element: Element,
        count: u8,
        flip: Option<Flip>,
    },
    TappedPoint {
        at: Point,
        count: u8,
    },
    Typed(Typed),
    Filled {
        field: Element,
        typed: Typed,
    },
    Cleared {
        field: Element,
        submit: Submit,
    },
    AlreadySet(Element),
    Set {
        before: Element,
        after: Element,
    },
    PressedKey(Key),
    PressedButton(Button),
    Scrolled {
        direction: Direction,
        travel: Travel,
    },
    Reached {
        element: Element,
        direction: Direction,
        scrolls: usize,
    },
    Swiped(Direction),
    SwipedBetween(Point, Point),
    SwipedOn {
        element: Element,
        finger: Direction,
        movement: Movement,
    },
    /// Each end is a point, and the element there if one was named.
    Dragged {
        from: (Point, Option<Element>),
        to: (Point, Option<Element>),
        movement: Movement,
    },
    Pinched {
        fingers: Pinch,
        on: Option<Element>,
        movement: Movement,
    },
    /// `None` if none was up.
    DismissedKeyboard(Option<KeyboardWay>),
    Pulled(Refreshing),
    WentBack(Element),
    AnsweredAlert(Element),
    Rotated {
        to: Orientation,
        bounds: Rect,
        was_seen: bool,
    },
    Paused {
        ms: u64,
    },
    Found {
        element: Element,
        after: Duration,
    },
    /// `after` is `None` for an assertion.
    Gone {
        target: Target,
        after: Option<Duration>,
    },
    Asserted {
        element: Element,
        checked_value: bool,
        checked_empty: bool,
        checked_enabled: bool,
    },
    Counted {
        target: Target,
        count: usize,
        first: Element,
    },
    Launched {
        bundle: String,
        is_fresh: bool,
        is_fast: bool,
        locale: Option<String>,
    },
    Opened {
        url: String,
        taker: UrlTaker,
    },
    Installed {
        bundle: String,
    },
    Uninstalled {
        bundle: String,
        was_installed: bool,
    },
    Terminated {
        bundle: String,
        was_running: bool,
    },
    Permitted {
        change: Permit,
        service: String,
        bundle: String,
        ended_app: bool,
    },
    SettingIs {
        setting: Setting,
        value: String,
    },
    /// The system took the value, and cannot say what it now has.
    SettingAccepted {
        setting: Setting,
        value: String,
    },
    Simulated(Stimulus),
    Pushed {
        bundle: String,
        banner: Banner,
    },
    AddedMedia(usize),
    ResetKeychain,
    SavedShot {
        path: PathBuf,
    },
    /// `differing_percent` is `None` if the baseline was written instead.
    Compared {
        baseline: String,
        differing_percent: Option<f64>,
    },
    StartedRecording {
        most_seconds: u64,
    },
    SavedVideo {
        path: PathBuf,
        had_ended: bool,
    },
}

/// What input was seen to bring about.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    None,
    /// A message or a late change, which may be only a beginning, or the app's own doing.
    Small,
    /// The expected effect, a new page, or a prompt change to the controls.
    Clear,
}

/// What a gesture was seen to do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Movement {
    pub fate: Fate,
    /// The first few controls that it brought out.
    pub revealed: Vec<Element>,
}

/// What became of a gesture's element, or else of the screen.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Fate {
    OtherPage,
    Left,
    Moved(Direction, f64),
    /// Its value, before and after.
    Changed(String, String),
    OthersChanged,
    PictureChanged,
    Nothing,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum KeyboardWay {
    Button(String),
    Scroll,
    TapBeside,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Refreshing {
    pub saw_spinner: bool,
    pub has_changed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Banner {
    NoneSeen,
    At(Point),
    Opened,
}

impl Effect {
    /// The element that the step's target turned out to mean.
    pub fn element(&self) -> Option<&Element> {
        match self {
            Effect::Tapped { element, .. }
            | Effect::Filled { field: element, .. }
            | Effect::Cleared { field: element, .. }
            | Effect::AlreadySet(element)
            | Effect::Set { before: element, .. }
            | Effect::Reached { element, .. }
            | Effect::SwipedOn { element, .. }
            | Effect::Dragged { from: (_, Some(element)), .. }
            | Effect::Pinched { on: Some(element), .. }
            | Effect::Found { element, .. }
            | Effect::Asserted { element, .. }
            | Effect::Counted { first: element, .. } => Some(element),
            _ => None,
        }
    }
}

/// What became of a switch that was tapped.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Flip {
    To(Option<String>),
    ScreenMovedOn,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Typed {
    pub text: TextMention,
    /// Where the last of the text went.
    pub field: Option<Element>,
    /// Whether a Return or a Tab inside the text may have moved the focus.
    pub may_have_moved: bool,
    pub result: TextResult,
    pub submit: Submit,
}

/// Text as far as it may be repeated.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum TextMention {
    Plain(String),
    Hidden { characters: usize },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum TextResult {
    #[default]
    Exact,
    LengthOnly,
    /// The field dressed the text up, as a phone mask does.
    Formatted(TextMention),
    /// The keys gave other text, so the value was set.
    SetDirectly,
    /// The field is hidden, and nothing on screen shows its text.
    Unverified,
    /// The field showed this very text before, perhaps as its placeholder.
    AsBefore,
    ScreenMovedOn,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Submit {
    NotAsked,
    Pressed,
    /// The screen had moved on, and Return would have gone to the next page.
    Withheld,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Travel {
    Points(f64),
    Nowhere,
    /// The content changed, and no element is in both reads.
    Unmeasured,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum UrlTaker {
    App(String),
    /// The system asks before an app may take it.
    Prompt,
    NoneSeen,
}
