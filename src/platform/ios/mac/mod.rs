//! The real machine: its programs, their processes and the companion's socket.

mod machine;
mod companion;
mod recorder;
mod release;
pub mod guard;

pub use self::machine::{Mac, Tools};
