//! A virtual emulator behind adb's protocol: the server, the device's shell and the helper.

mod programs;
mod controller;
mod server;
mod shell;
mod helper;
mod packages;
mod system;
mod input;
mod guest;
mod console;
mod hierarchy;
mod widgets;

#[cfg(test)]
pub use self::guest::DENSITY;
#[cfg(test)]
pub use self::hierarchy::{Reader, dump};
pub use self::packages::HELPER_APK;
pub use self::programs::{adb, emulator};
#[cfg(test)]
pub use self::server::Server;
