//! The plain types: what a device gives, what an agent is shown, and how a step names an element.

mod geometry;
mod kind;
mod occluder;
mod tree;
mod element;
mod loading;
mod errors;
mod screen;
mod target;

pub use self::element::{Element, Hidden, HiddenReason, Name};
pub use self::geometry::{Direction, Point, Position, Rect};
pub use self::kind::Kind;
pub use self::occluder::{Certainty, Occluder};
pub use self::screen::{Found, Gap, OffScreen, Screen};
pub use self::target::{Matching, Selector, Target};
pub use self::tree::{Insets, Node, Stability, Traits, Tree, Views};
