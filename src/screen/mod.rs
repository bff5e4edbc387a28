//! From a normalised tree to a screen, and from a target to one of its elements.
//!
//! Nothing here does I/O, knows the time or knows a reader's format. A tree passes through the
//! first modules in order.

mod tree;
mod layers;
mod collect;
mod place;
mod snapshot;

mod compare;
mod hit;
pub mod render;
mod resolve;

mod contents;
mod element;
mod target;
mod geometry;
mod kind;
pub mod text;

#[cfg(test)]
pub mod tests;

pub use self::contents::Screen;
pub use self::element::Element;
pub use self::geometry::{Direction, Point, Rect};
pub use self::hit::Hit;
pub use self::kind::Kind;
pub use self::snapshot::Snapshot;
pub use self::target::{Selector, Target};
pub use self::tree::{Node, Traits, Tree};
