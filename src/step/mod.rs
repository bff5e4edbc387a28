//! The step grammar, shared by the shell, `do`, step files and MCP. Nothing here does I/O.

mod file;
mod parse;
mod verb_operands;
mod state_operands;
pub mod habits;
mod print;
mod operands;
mod variables;
mod words;
mod action;
mod device_state;
mod verb;
mod limits;

#[cfg(test)]
mod tests;

pub use self::action::{
    Action, AlertAnswer, Assertion, Button, CallerFile, Comparison, Hold, Holding, Key,
    LaunchOptions, Orientation, Permit, Pinch, Step, Text,
};
pub use self::device_state::{Push, PushContent, Setting, Stimulus};
#[cfg(test)]
pub use self::file::parse_file;
pub use self::file::{Flow, parse_batch};
pub use self::limits::{
    DEFAULT_TIMEOUT_MS, MAX_RECORDING_SECONDS, MAX_STEP_BYTES, MAX_STEPS, MAX_WAIT_MS,
};
pub use self::operands::is_written_plainly;
pub use self::parse::check_size;
pub use self::variables::Variables;
pub use self::verb::{Purpose, Takes, Verb, VerbSpec};
pub use self::verb_operands::is_video;
