//! What is done through a device's own shell: its apps, their logs and crashes, and its settings.

mod apps;
mod state;
mod permissions;
mod crashes;
mod log;
mod rotation;
mod borrowed;
mod recorder;
mod commands;

pub use self::commands::{Guest, quote};
