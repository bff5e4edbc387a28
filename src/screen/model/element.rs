//! An element is something on screen that has its own line in a listing.

use std::borrow::Borrow;
use std::fmt;

use super::geometry::{Direction, Point, Rect};
use super::kind::Kind;
use super::tree::Stability;
use crate::common::prelude::*;
use crate::common::text;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Element {
    pub kind: Kind,
    /// Its own label, or else the text that names it.
    pub label: Option<String>,
    pub has_own_label: bool,
    pub value: Option<String>,
    pub id: Option<String>,
    pub placeholder: Option<String>,
    /// Where to touch it.
    pub point: Point,
    /// True for a row-wide switch whose toggle is not in the tree, so that its place is guessed.
    pub point_is_estimate: bool,
    pub frame: Rect,
    /// The part around `point` that is visible and takes touches.
    pub visible: Rect,
    pub disabled: bool,
    pub selected: bool,
    pub focused: bool,
    pub is_back: bool,
    #[serde(skip)]
    pub stability: Stability,
    #[serde(skip)]
    pub ticking_numbers: Vec<u64>,
    /// The index of its node in the tree that it came from.
    pub node: usize,
}

/// An element's type, label and identifier.
pub type Name<'a> = (Kind, &'a Option<String>, &'a Option<String>);

/// An element that is in the tree but cannot be reached.
pub struct Hidden {
    pub element: Element,
    pub reason: HiddenReason,
}

/// Why an element cannot be reached.
#[derive(Clone, Debug, PartialEq)]
pub enum HiddenReason {
    /// Scrolling towards `side` would reveal it. `under` names anything that covers it now.
    Off {
        side: Direction,
        under: Option<String>,
    },
    /// It is under the named view, and scrolling would not help.
    Covered(String),
    UnderModal,
}

impl HiddenReason {
    pub fn side(&self) -> Option<Direction> {
        match self {
            HiddenReason::Off { side, .. } => Some(*side),
            HiddenReason::Covered(_) | HiddenReason::UnderModal => None,
        }
    }
}

impl Element {
    pub fn touched_in(self, visible: Rect) -> Element {
        Element { point: visible.center(), visible, ..self }
    }

    /// Whether the two have the same type, label and identifier. Places and values may differ.
    pub fn is(&self, other: &Element) -> bool {
        self.name() == other.name()
    }

    pub fn same_but_for_digits(&self, other: &Element) -> bool {
        self.is(other)
            || (self.kind, &self.id) == (other.kind, &other.id)
                && self.words_of_label() == other.words_of_label()
    }

    pub fn ticks(&self) -> bool {
        self.stability == Stability::Ticking
    }

    /// Some readers give a spinner no type, so its label counts too.
    pub fn is_spinner(&self) -> bool {
        let says_so = |label: &str| {
            let label = label.to_lowercase();
            label == "in progress" || label.starts_with("loading") && label.len() <= 24
        };
        matches!(self.kind, Kind::ActivityIndicator | Kind::ProgressIndicator)
            && self.value.as_deref().is_none_or(|it| !it.contains('%'))
            || !self.kind.is_control() && self.label.as_deref().is_some_and(says_so)
    }

    /// Whether its value may have been typed. A field with no label is named by its placeholder, and
    /// a text view with none may be a message or an article.
    pub fn may_hold_input(&self) -> bool {
        let is_named = self.has_own_label || self.label.is_some() && self.kind != Kind::TextView;
        self.kind.is_field()
            && (is_named || self.placeholder.is_some() && self.placeholder != self.value)
    }

    pub fn name(&self) -> Name<'_> {
        (self.kind, &self.label, &self.id)
    }

    pub fn words_of_label(&self) -> Option<String> {
        self.label.as_ref().map(|label| label.replace(char::is_numeric, ""))
    }

    /// Its index among other elements of the same tree.
    pub fn position_in(&self, elements: &[impl Borrow<Element>]) -> Option<usize> {
        elements.iter().position(|it| it.borrow().node == self.node)
    }

    /// Its type, top and height, which stay the same when its text changes.
    pub fn line(&self) -> (Kind, i64, i64) {
        let [_, y, _, height] = self.frame.quantized();
        (self.kind, y, height)
    }

    pub fn shares_line_with(&self, other: &Element) -> bool {
        let holds_middle = |outer: &Element, inner: &Element| {
            (outer.frame.y..outer.frame.bottom()).contains(&inner.frame.center().y.into())
        };
        holds_middle(self, other) || holds_middle(other, self)
    }

    /// What a switch, slider or picker is set to.
    pub fn setting(&self) -> String {
        text::clipped(self.value.as_deref().or(self.label.as_deref()).unwrap_or("nothing"))
    }

    /// Whether its label or value already holds this text.
    pub fn says(&self, text: &str) -> bool {
        [&self.label, &self.value].into_iter().flatten().any(|own| own.contains(text.trim()))
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.label, &self.id, self.placeholder.as_ref().or(self.value.as_ref())) {
            (Some(name), ..) | (None, None, Some(name)) => {
                write!(f, "{} ({})", text::quoted(name), self.kind)
            }
            (None, Some(id), _) => write!(f, "#{} ({})", text::clipped(id), self.kind),
            (None, None, None) => write!(f, "an unnamed {}", self.kind),
        }
    }
}
