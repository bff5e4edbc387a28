//! How a stand-in tool ends.

use std::io;

/// What it prints if it succeeds.
pub type Printed = Result<String, Exit>;

/// How a tool fails: its exit code and what it writes to stderr.
pub struct Exit(pub u8, pub String);

impl From<io::Error> for Exit {
    fn from(error: io::Error) -> Exit {
        Exit(1, error.to_string())
    }
}
