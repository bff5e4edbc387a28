//! One run of a stand-in tool: what it is given, and how it ends.

use std::io;
use std::str::FromStr;

#[derive(Default)]
pub struct Command {
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    /// If this is `None`, the process's own stdin is read when the tool asks for it.
    pub stdin: Option<String>,
}

/// A tool that succeeds returns what it writes to stdout.
pub type ToolResult<T = String> = Result<T, Exit>;

/// How a tool fails: its exit code and what it writes to stderr.
pub struct Exit(pub u8, pub String);

impl Command {
    pub fn words(&self) -> Vec<&str> {
        self.args.iter().map(String::as_str).collect()
    }

    pub fn has(&self, flag: &str) -> bool {
        self.args.iter().any(|word| word == flag)
    }

    pub fn value<T: FromStr>(&self, flag: &str) -> Option<T> {
        self.args.iter().skip_while(|word| *word != flag).nth(1)?.parse().ok()
    }

    pub fn read_stdin(&self) -> io::Result<String> {
        self.stdin.clone().map_or_else(|| io::read_to_string(io::stdin()), Ok)
    }
}

impl From<io::Error> for Exit {
    fn from(error: io::Error) -> Exit {
        Exit(1, error.to_string())
    }
}

pub fn no_output(outcome: Result<(), impl Into<Exit>>) -> ToolResult {
    outcome.map(|()| String::new()).map_err(Into::into)
}
