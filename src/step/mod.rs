//! The step grammar, shared by the shell, `do`, step files and MCP. Nothing here does I/O.

mod file;
mod parse;
mod print;
mod operands;
mod words;
mod action;
mod verb;
mod limits;

#[cfg(test)]
mod tests;

pub use self::action::{
    Action, AlertAnswer, Assertion, Bundle, Button, Holding, Key, LaunchOptions, Orientation,
    Permit, Step, Text,
};
pub use self::file::{parse_batch, parse_file};
pub use self::limits::{DEFAULT_TIMEOUT_MS, MAX_STEP_BYTES, MAX_STEPS, MAX_WAIT_MS};
pub use self::parse::check_size;
pub use self::verb::{Verb, VerbSpec};
