//! Turns a normalised tree into a screen, and finds the element that a target means.
//!
//! Nothing here does I/O, or knows the time, a platform or a reader's format. Each module imports
//! only from those that are declared before it.

mod model;
mod cover;
mod listing;
mod snapshot;
mod viewport;
mod compare;
pub mod render;
mod matching;
pub mod canvas;
pub mod audit;

#[cfg(test)]
pub mod tests;

pub use self::audit::Finding;
pub use self::compare::{Diff, ElementsByName};
pub use self::cover::{Findings, Hit, Question};
pub use self::matching::{Nearness, Search, contains, regex};
pub use self::model::{
    Certainty, Direction, Element, Found, Gap, HiddenReason, Insets, Kind, Matching, Node,
    Occluder, Point, Position, Rect, Screen, Selector, Stability, Target, Traits, Tree, Views,
};
pub use self::snapshot::Snapshot;
pub use self::viewport::{Shift, Viewport};
