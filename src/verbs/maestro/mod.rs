//! The commands of a Maestro flow that need the screen, with Maestro's rules for finding elements.
//! The client interprets the flow, and sends these as steps. No step file can have one.

mod command;
pub mod export;
mod permissions;
mod scrolling;
mod tapping;
mod finding;
pub mod selector;
mod pattern;

pub use self::command::{Maestro, SPEC, parse};
pub use self::finding::Lookup;
pub use self::pattern::check as check_pattern;
pub use self::permissions::{Answer, is_permission};
pub use self::scrolling::{ScrollTo, Swipe};
pub use self::selector::Selector;
pub use self::tapping::{Position, Tap};
