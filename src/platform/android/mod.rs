//! Android emulators, and phones that are named: the adb server and agent-device's helper, behind
//! the traits of [`crate::device`].

mod platform;
mod device;
mod guest;
mod adb;
mod tree;

mod sdk;
mod machine;
mod conventions;
pub mod client;
pub mod controller;

pub use self::machine::Pipe;
#[cfg(test)]
pub use self::machine::{Avd, Machine};
pub use self::platform::AndroidPlatform;
pub use self::sdk::Sdk;
#[cfg(test)]
pub use self::tree::{KnownDisplay, parse_read};
pub use self::tree::{is_dump, parse_dump};
