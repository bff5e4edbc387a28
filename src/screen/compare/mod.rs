//! Compares two reads: what has changed, and where an element of the earlier one is now.

mod diff;
mod rows;
mod identity;
mod by_name;

pub use self::by_name::ElementsByName;
pub use self::diff::Diff;
pub use self::rows::{Rows, widest_like};
