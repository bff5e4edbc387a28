//! The supervisor's process: its lock, its socket and its connections.

mod listener;
mod address;
mod program;

pub use self::listener::{Ending, Supervisor};
pub use self::program::OwnProgram;
