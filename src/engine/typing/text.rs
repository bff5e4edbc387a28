//! Text to enter, and what became of it.

use std::fmt;

use crate::common::prelude::*;
use crate::screen::Element;

/// Text to enter. If it comes from a variable, the client fills in `content` before sending it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Text {
    pub content: String,
    pub variable: Option<String>,
}

pub struct Typed {
    pub text: TextMention,
    /// Where the last of the text went.
    pub field: Option<Element>,
    /// Whether a Return or a Tab inside the text may have moved the focus.
    pub may_have_moved: bool,
    pub result: TextResult,
    pub submit: Submit,
}

/// Text as far as it may be repeated.
pub enum TextMention {
    Plain(String),
    Hidden { characters: usize },
}

#[derive(Default)]
pub enum TextResult {
    #[default]
    Exact,
    LengthOnly,
    /// The field dressed the text up, as a phone mask does.
    Formatted(TextMention),
    /// The keys gave other text, so the value was set.
    SetDirectly,
    /// The field is hidden, and nothing on screen shows its text.
    Unverified,
    /// The field showed this very text before, perhaps as its placeholder.
    AsBefore,
    ScreenMovedOn,
}

pub enum Submit {
    NotAsked,
    Pressed,
    /// The screen had moved on, and Return would have gone to the next page.
    Withheld,
}

impl Text {
    pub fn literal(content: impl Into<String>) -> Text {
        Text { content: content.into(), variable: None }
    }

    /// Empty if it comes from a variable.
    pub fn as_written(&self) -> &str {
        if self.variable.is_none() { &self.content } else { "" }
    }
}

/// The content is left out so that it cannot reach a log or a panic message.
impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Text({} bytes)", self.content.len())
    }
}
