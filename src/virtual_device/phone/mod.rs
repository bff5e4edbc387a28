//! The phone itself, with no I/O. Callers pass the time in, in milliseconds.

mod touch;
mod gestures;
mod scrolling;
mod keys;
mod behaviours;
mod system;
mod apps;
mod model;

pub use self::model::Phone;
