//! Takes commands, tool calls, step files and a browser's requests, and gives text, JSON and pages.
//! It knows nothing of how a device is driven.

mod cli;
mod mcp;
mod suite;
pub mod maestro;
mod watch;
mod report;
pub mod caller;
pub mod output;

pub use self::cli::main;
