//! Plays `idb_companion`.

mod process;
mod service;
mod hid;
mod quiescence;
mod hooks;

pub use self::process::play;
#[cfg(test)]
pub use self::{hooks::ProcessHooks, service::Service};
