//! Plays `idb_companion`.

mod process;
mod service;
mod hid;
mod quiescence;
mod hooks;

#[cfg(test)]
pub use self::hooks::ProcessHooks;
pub use self::process::play;
#[cfg(test)]
pub use self::service::Service;
