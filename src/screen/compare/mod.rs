//! Compares two reads: what has changed, and where an element of the earlier one is now.

mod diff;
mod rows;
mod identity;
mod namesakes;

pub use self::diff::Diff;
pub use self::namesakes::Namesakes;
pub use self::rows::Rows;
