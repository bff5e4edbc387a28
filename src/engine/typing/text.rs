//! Text to enter, and what became of it.

use std::fmt;

use crate::common::prelude::*;
use crate::screen::Element;

/// Text to enter. If it comes from a variable, the client fills in `content` before sending it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Text {
    pub content: String,
    pub variable: Option<String>,
    /// If so, its first words may have been meant as a field's name.
    pub is_unquoted: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    /// The field is to hold the text and nothing else.
    Replace,
    AtCaret,
}

/// What became of one line.
#[derive(Default)]
pub struct Entered {
    pub field: Option<Element>,
    pub result: TextResult,
    /// The secure field that the text went into, or may have.
    pub secure_field: Option<Element>,
}

/// What became of a step's whole text.
pub struct Typed {
    pub text: TextMention,
    /// Where the last of the text went.
    pub field: Option<Element>,
    /// Whether a Return or a Tab inside the text may have moved the focus.
    pub may_have_moved: bool,
    pub result: TextResult,
    pub submit: Submit,
}

/// How a message may refer to a text: a secret only by its length.
pub enum TextMention {
    Plain(String),
    Hidden { characters: usize },
}

#[derive(Default)]
pub enum TextResult {
    #[default]
    Exact,
    LengthOnly,
    /// As `LengthOnly`, and typed with keys that another layout would have changed.
    LayoutUnknown,
    /// The field reformatted the text, as a phone mask does.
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

impl Entered {
    pub fn of(field: &Element, result: TextResult) -> Entered {
        Entered { field: Some(field.clone()), result, secure_field: None }
    }
}

impl Text {
    pub fn literal(content: impl Into<String>) -> Text {
        Text { content: content.into(), variable: None, is_unquoted: false }
    }

    pub fn from_variable(name: impl Into<String>) -> Text {
        Text { variable: Some(name.into()), ..Text::literal("") }
    }

    /// Empty if it comes from a variable.
    pub fn as_written(&self) -> &str {
        if self.variable.is_none() { &self.content } else { "" }
    }
}

/// Quotes make no difference to what is entered.
impl PartialEq for Text {
    fn eq(&self, other: &Text) -> bool {
        (&self.content, &self.variable) == (&other.content, &other.variable)
    }
}

/// The content is left out so that it cannot reach a log or a panic message.
impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Text({} bytes)", self.content.len())
    }
}
