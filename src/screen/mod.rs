//! From a device's accessibility JSON to a screen, and from a target to one of its elements.
//!
//! Nothing here does I/O or knows the time. A tree passes through the first modules in order.

mod tree;
mod normalize;
mod keyboard;
mod layers;
mod collect;
mod place;
mod snapshot;

mod compare;
mod hit;
pub mod render;
mod resolve;

mod geometry;
mod kind;
pub mod text;

#[cfg(test)]
pub mod tests;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use self::geometry::{Direction, Point, Rect};
pub use self::hit::Hit;
pub use self::kind::Kind;
pub use self::resolve::{Selector, Target};
pub use self::snapshot::Snapshot;
pub use self::tree::{MAX_TREE_BYTES, Tree};

/// What an agent is shown: the elements that can be reached, in the app's own order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Screen {
    pub app: String,
    pub bounds: Rect,
    pub elements: Vec<Element>,
    pub off_screen: OffScreen,
    pub alert: bool,
    pub keyboard: bool,
    pub truncated: bool,
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Element {
    pub kind: Kind,
    /// Its own label, or else the text that names it.
    pub label: Option<String>,
    pub has_own_label: bool,
    pub value: Option<String>,
    pub id: Option<String>,
    /// Where a touch operates it.
    pub point: Point,
    /// True of a row-wide switch whose toggle is not in the tree.
    pub point_is_estimate: bool,
    pub frame: Rect,
    pub disabled: bool,
    pub selected: bool,
    pub focused: bool,
    pub is_back: bool,
    node: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OffScreen {
    pub up: usize,
    pub down: usize,
    pub left: usize,
    pub right: usize,
}

/// A container whose contents the reader left out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
pub enum Gap {
    #[strum(to_string = "tab bar")]
    TabBar,
    #[strum(to_string = "toolbar")]
    Toolbar,
    #[strum(to_string = "navigation bar")]
    NavigationBar,
    #[strum(to_string = "segmented control")]
    SegmentedControl,
    #[strum(to_string = "web view or scroll area")]
    WebView,
}

/// An element that is in the tree but cannot be reached.
pub struct Hidden {
    pub element: Element,
    pub whereabouts: Whereabouts,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Whereabouts {
    Off(Direction),
    UnderAlert,
}

impl OffScreen {
    pub fn towards(&self, side: Direction) -> usize {
        match side {
            Direction::Up => self.up,
            Direction::Down => self.down,
            Direction::Left => self.left,
            Direction::Right => self.right,
        }
    }
}

impl Element {
    /// Whether its label or value already holds this text.
    pub fn says(&self, text: &str) -> bool {
        [&self.label, &self.value].into_iter().flatten().any(|own| own.contains(text.trim()))
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.label, &self.id, &self.value) {
            (Some(name), ..) | (None, None, Some(name)) => {
                write!(f, "{} ({})", text::quoted(name), self.kind)
            }
            (None, Some(id), _) => write!(f, "#{} ({})", text::clipped(id), self.kind),
            (None, None, None) => write!(f, "an unnamed {}", self.kind),
        }
    }
}
