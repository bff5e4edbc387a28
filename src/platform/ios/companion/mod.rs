//! The fast back end: a long-lived `idb_companion`.

mod starter;
mod client;
mod quiescence;
mod held_tap;
mod hid;

pub use self::client::{Companion, interface_orientation};
pub use self::starter::{BackgroundStart, CompanionStarter};
