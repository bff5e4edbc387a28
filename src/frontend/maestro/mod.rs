//! Runs Maestro's flows as they are. The client interprets them, and runs their scripts.

mod interpreter;
mod pictures;
mod workspace;
mod flow;
mod commands;
mod selectors;
mod scripts;
mod http;
mod faker;
mod options;
mod yaml;

pub use self::flow::{Flow, Header};
pub use self::interpreter::{Interpreter, Settings};
pub use self::workspace::Workspace;
