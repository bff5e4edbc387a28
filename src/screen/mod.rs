//! From a normalised tree to a screen, and from a target to one of its elements.
//!
//! Nothing here does I/O, knows the time or knows a reader's format. A tree passes through the
//! first modules in order.

mod tree;
mod bar_items;
mod occluder;
mod collect;
mod showing;
mod overlaps;
mod cover;
mod columns;
mod place;
mod gaps;
mod snapshot;

mod viewport;
mod findings;
mod diff;
mod rows;
mod identity;
mod namesakes;
mod hit;
mod obstacle;
pub mod render;
mod resolve;
mod narrowing;
mod matching;

mod contents;
mod element;
mod target;
mod geometry;
mod kind;
pub mod canvas;

#[cfg(test)]
pub mod tests;

pub use self::contents::Screen;
pub use self::diff::Diff;
pub use self::element::Element;
pub use self::findings::{Findings, Question};
pub use self::geometry::{Direction, Point, Rect};
pub use self::hit::Hit;
pub use self::kind::Kind;
pub use self::matching::regex;
pub use self::namesakes::Namesakes;
pub use self::occluder::{Certainty, Occluder};
pub use self::snapshot::Snapshot;
pub use self::target::{Matching, Selector, Target};
pub use self::tree::{Insets, Node, Stability, Traits, Tree};
pub use self::viewport::{Shift, Viewport};
