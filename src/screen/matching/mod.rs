//! Finds the element that a target means, and checks that a point read has found that element.

mod resolve;
mod narrowing;
mod pattern;
mod hit_test;

pub use self::pattern::regex;
