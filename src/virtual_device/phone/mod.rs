//! The phone: how it reacts to input and to time. It does no I/O, and knows no tool.
//!
//! Callers pass the time in, in milliseconds, and points are upright.

mod touch;
mod gestures;
mod dials;
mod scrolling;
mod typing;
mod editing;
mod behaviours;
mod system;
mod lifecycle;
mod model;
mod profile;

pub use self::model::Phone;
pub use self::profile::{Banners, CallError, CaptureHits, Generation, Profile, Timings};
pub use self::system::Button;
