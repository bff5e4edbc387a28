//! A simulator for hosts that have none: this binary plays `xcrun`, `axe` and `idb_companion`.
//!
//! There is no daemon. The tools share each device through the files in its folder. For tests on a
//! paused clock, the same tools also run inside the test's own process.

mod roles;
#[cfg(test)]
mod in_process;

mod companion;
mod simctl;
mod creation;
mod device_state;
mod recorder;
mod axe;
mod device;
mod reading;
mod capture;
mod picture;
mod phone;
mod tree;
mod layout;
mod rows;
mod view;
mod editing;
mod scene;
mod system;
mod catalogue;
mod profile;
mod keyboard;
mod orientation;

mod arguments;
mod clock;
mod exit;
mod files;

#[cfg(test)]
pub use self::in_process::InProcess;
pub use self::roles::{play_role, provision};
