//! What a step was seen to do, as facts. [`crate::present`] words them.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::screen::{Direction, Element, Point, Rect, Target};
use crate::step::{Button, Key, Orientation, Permit};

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
