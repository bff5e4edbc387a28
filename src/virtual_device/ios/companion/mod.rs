//! Plays `idb_companion`.

mod process;
mod service;
mod hid;
mod quiescence;

pub use self::process::run;
#[cfg(test)]
pub use self::service::Service;
