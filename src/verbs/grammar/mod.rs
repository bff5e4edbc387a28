//! The step grammar, shared by the shell, `do`, step files and MCP. Nothing here does I/O.

pub mod file;
pub mod branches;
mod flow_secrets;
mod late_step;
pub mod step;
pub mod aliases;
pub mod action;
pub mod line;
pub mod operands;
pub mod spec;
pub mod variables;
mod words;

pub const MAX_STEP_BYTES: usize = 64 << 10;
pub const MAX_STEPS: usize = 1000;
pub const MAX_WAIT_MS: u64 = 10 * 60 * 1000;
