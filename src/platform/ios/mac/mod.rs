//! The real machine: its programs, their processes and the companion's socket.

mod machine;
mod process;
mod recorder;
mod tools;
mod download;
mod command;
pub mod guard;

pub use self::machine::Mac;
pub use self::tools::Tools;
