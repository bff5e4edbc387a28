//! Devices for hosts that have none: this binary plays `xcrun`, `axe`, `idb_companion`, `adb` and `emulator`.
//!
//! The tools share each device through the files in its folder. For tests on a
//! paused clock, the same tools also run inside the test's own process.
//!
//! Each module imports only from those declared after it.

mod roles;
#[cfg(test)]
mod in_process;
mod android;
mod ios;
mod shared;
mod phone;
mod views;
mod apps;

#[cfg(test)]
pub use self::in_process::{InProcess, TestPlatform};
pub use self::roles::{play_role, provision};
