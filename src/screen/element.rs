//! One thing on screen that has a line of its own.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::geometry::{Direction, Point, Rect};
use super::kind::Kind;
use super::text;
use super::tree::Stability;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Element {
    pub kind: Kind,
    /// Its own label, or else the text that names it.
    pub label: Option<String>,
    pub has_own_label: bool,
    pub value: Option<String>,
    pub id: Option<String>,
    pub placeholder: Option<String>,
    /// Where a touch operates it.
    pub point: Point,
    /// True of a row-wide switch whose toggle is not in the tree.
    pub point_is_estimate: bool,
    pub frame: Rect,
    /// The part that shows and responds, around `point`.
    pub visible: Rect,
    pub disabled: bool,
    pub selected: bool,
    pub focused: bool,
    pub is_back: bool,
    #[serde(skip)]
    pub stability: Stability,
    #[serde(skip)]
    pub ticking_numbers: Vec<u64>,
    /// Its place in the tree that it came from.
    pub node: usize,
}

/// An element that is in the tree but cannot be reached.
pub struct Hidden {
    pub element: Element,
    pub whereabouts: Whereabouts,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Whereabouts {
    /// Scrolling would bring it out. It may be `under` something, which is named.
    Off {
        side: Direction,
        under: Option<String>,
    },
    /// Under what is named, and scrolling would not help.
    Covered(String),
    UnderModal,
}

impl Whereabouts {
    pub fn side(&self) -> Option<Direction> {
        match self {
            Whereabouts::Off { side, .. } => Some(*side),
            Whereabouts::Covered(_) | Whereabouts::UnderModal => None,
        }
    }
}

impl Element {
    pub fn touched_in(self, visible: Rect) -> Element {
        Element { point: visible.center(), visible, ..self }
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
