//! What every stand-in tool needs: its command line, the stored devices, the clock and files.

mod command;
mod device;
pub mod clock;
pub mod files;
pub mod video;

pub use self::command::{Command, Exit, ToolResult, no_output};
pub use self::device::{Device, DeviceState};
