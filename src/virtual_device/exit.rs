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

pub fn wrong_state(action: &str, state: &str) -> Exit {
    let why = format!("Unable to {action} in current state: {state}");
    error(149, "com.apple.CoreSimulator.SimError", 405, &why)
}

/// As simctl words one.
pub fn error(exit: u8, domain: &str, code: i32, why: &str) -> Exit {
    Exit(
        exit,
        format!(
            "An error was encountered processing the command (domain={domain}, code={code}):\n{why}"
        ),
    )
}
