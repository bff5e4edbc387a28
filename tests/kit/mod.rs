//! The one kit for every test and benchmark that runs the built program.
//!
//! Start with a [`Rig`]: a temporary folder with virtual simulators, in which commands are run.

#![allow(dead_code, unused_imports, reason = "each test and benchmark uses its own part")]

mod rig;
mod commands;
mod replies;
mod records;
mod supervisor;
mod mcp;
mod network;
mod sshd;
mod processes;
mod programs;
mod waiting;
mod text;
pub mod measure;
pub mod tokens;

pub use self::commands::{Ran, Runnable, Running};
pub use self::mcp::Session;
pub use self::network::Network;
pub use self::processes::{Process, Usage, await_exit, is_alive, pid_in, signal, try_signal};
pub use self::programs::{PROGRAM, copy_program};
pub use self::replies::{element, elements, error_message};
pub use self::rig::{HELPER_APK, Rig, udid};
pub use self::sshd::make_key;
pub use self::text::{assert_has, assert_lacks};
pub use self::waiting::{eventually, happens_within, lines_of};

pub const EXAMPLE_SUITE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/suite");
pub const SETTINGS: &str = "launch com.apple.Preferences";
pub const DEMO: &str = "launch dev.simfast.demo";
/// A step that waits for longer than any test runs.
pub const FOREVER: &str = "wait 600000";
/// The labels of six taps that start and end on the first page of Settings.
pub const FLOW: [&str; 6] = ["General", "About", "General", "Settings", "Camera", "Settings"];
