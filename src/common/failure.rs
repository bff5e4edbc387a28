//! The one error type that reaches users: a stable code for programs and a sentence for people.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::message::Message;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub code: Code,
    pub message: Message,
}

/// The names are released: docs/output.md lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::EnumIter)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    Usage,
    Limit,
    NoSimulator,
    AmbiguousSimulator,
    NoneFree,
    Held,
    NotFound,
    OffScreen,
    Ambiguous,
    StaleIndex,
    Covered,
    Disabled,
    NotVerified,
    AssertionFailed,
    FlowFailed,
    Timeout,
    OutcomeUnknown,
    Unreadable,
    Unsupported,
    App,
    AppCrashed,
    Device,
    ToolMissing,
    Sandbox,
    RuntimeDir,
    Version,
    Supervisor,
    Remote,
    Login,
    File,
    Cancelled,
}

impl Code {
    pub fn with(self, message: impl Into<Message>) -> Failure {
        // A path or a tool's output can hold control characters, which a terminal would obey.
        let inert = |text: &str| text.replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}");
        Failure { code: self, message: message.into().map_text(inert) }
    }
}

impl Failure {
    pub fn prefixed(self, prefix: impl fmt::Display) -> Failure {
        self.code.with(Message::from(format!("{prefix}: ")).and(self.message))
    }

    pub fn followed_by(self, more: impl Into<Message>) -> Failure {
        self.code.with(self.message.and(more))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

/// Turns a library's error into a [`Failure`] that names what was being attempted.
pub trait Context<T> {
    fn context(self, code: Code, attempt: impl fmt::Display) -> Result<T>;
}

impl<T, E: fmt::Display> Context<T> for Result<T, E> {
    fn context(self, code: Code, attempt: impl fmt::Display) -> Result<T> {
        self.map_err(|error| code.with(format!("{attempt}: {error}")))
    }
}

/// Returns early with a [`Failure`] of the given code. It takes what `format!` does or, in
/// brackets, what `message!` does.
macro_rules! bail {
    ($code:ident, [$($part:tt)+]) => {
        return Err($crate::common::Code::$code.with($crate::common::message![$($part)+]))
    };
    ($code:ident, $($message:tt)+) => {
        return Err($crate::common::Code::$code.with(format!($($message)+)))
    };
}
pub(crate) use bail;

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    #[test]
    fn every_code_is_documented() {
        for code in super::Code::iter() {
            let row = format!("| {} |", serde_json::json!(code)).replace('"', "`");
            assert!(include_str!("../../docs/output.md").contains(&row), "{row}");
        }
    }
}
