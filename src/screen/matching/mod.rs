//! Finds the element that a target means, and checks that a point read has found that element.

mod resolve;
mod search;
mod misses;
mod narrowing;
mod pattern;
mod hit_test;

pub use self::narrowing::Nearness;
pub use self::pattern::{contains, regex};
pub use self::search::Search;
