//! How `set` finds each kind of control, and operates it.

pub mod find;
pub mod opener;
pub mod calendar;
pub mod stepper;
pub mod slider;
pub mod wheels;
pub mod dial;
pub mod day;
pub mod reading;
