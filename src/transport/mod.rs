//! Carries requests to a supervisor and replies back, here or through ssh. Only the greeting is
//! stable. The rest is private to a build.

pub mod client;
pub mod server;

mod greeting;
mod operation;
mod connection;

pub use self::connection::{Connection, Progress, STALL};
pub use self::greeting::{Greeting, Intent, OnUpgrade};
pub use self::operation::{Operation, Relayed};
