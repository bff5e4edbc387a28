//! How a step names an element.

use std::fmt;

use super::geometry::{Point, Position};
use super::kind::Kind;
use crate::common::prelude::*;
use crate::common::shell_word;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub selector: Selector,
    pub kind: Option<Kind>,
    /// Which of several matches, from 1.
    pub nth: Option<usize>,
    pub matching: Matching,
    /// The label or `#identifier` of something beside it.
    pub near: Option<String>,
    /// The label or `#identifier` of a container.
    pub within: Option<String>,
    /// Whether a part of a text is refused. The step's runner sets this, and the next two.
    pub is_whole: bool,
    /// Whether the text has to show, so that an identifier does not count unless written with `#`.
    pub is_text_only: bool,
    /// Whether text that was typed into a field is no match.
    pub skips_input: bool,
    /// Whether it is sought in a page's content, of which the back button is no part.
    pub is_content: bool,
}

/// How a target's text is compared with an element's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Matching {
    /// Matches the whole text if any element has it, and otherwise a part of a text.
    Usual,
    Exact,
    Regex,
}

impl Matching {
    pub fn flag(self) -> Option<&'static str> {
        match self {
            Matching::Usual => None,
            Matching::Exact => Some("--exact"),
            Matching::Regex => Some("--regex"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Selector {
    Index(usize),
    Point(Position),
    Id(String),
    Text(String),
}

impl Selector {
    /// The text to compare with labels. `#general` can be a label as well as an identifier.
    pub fn as_label(&self) -> Option<String> {
        match self {
            Selector::Text(text) => Some(text.clone()),
            Selector::Id(id) => Some(format!("#{id}")),
            Selector::Index(_) | Selector::Point(_) => None,
        }
    }
}

impl Target {
    pub fn new(selector: Selector) -> Target {
        Target {
            selector,
            kind: None,
            nth: None,
            matching: Matching::Usual,
            near: None,
            within: None,
            is_whole: false,
            is_text_only: false,
            skips_input: false,
            is_content: false,
        }
    }

    /// The same target, matched as freely as it can be.
    pub fn loosened(&self) -> Target {
        let (is_whole, is_text_only, skips_input, is_content) = Default::default();
        Target { is_whole, is_text_only, skips_input, is_content, ..self.clone() }
    }

    /// What `--near` names.
    pub fn anchor(&self) -> Option<Target> {
        let Target { is_whole, skips_input, .. } = *self;
        Some(Target { is_whole, skips_input, ..Target::named(self.near.as_ref()?) })
    }

    pub fn admits(&self, kind: Kind) -> bool {
        self.kind.is_none_or(|wanted| kind.satisfies(wanted))
    }

    /// The target as arguments that can be pasted into a shell or a step.
    pub fn in_shell_words(&self) -> String {
        let word = match &self.selector {
            Selector::Index(index) => index.to_string(),
            Selector::Point(at) => at.to_string(),
            name => name.as_label().unwrap_or_default(),
        };
        let is_text = matches!(self.selector, Selector::Text(_));
        let needs_label_flag = word.starts_with('#') || !word.contains(char::is_alphabetic);
        let mut words = shell_word(&word);
        words.extend((is_text && needs_label_flag).then_some(" --label"));
        words.extend(self.kind.map(|kind| format!(" --type {kind}")));
        words.extend(self.matching.flag().map(|flag| format!(" {flag}")));
        words.extend(self.near.as_ref().map(|near| format!(" --near {}", shell_word(near))));
        words.extend(self.within.as_ref().map(|it| format!(" --in {}", shell_word(it))));
        words
    }

    /// Parses a label or an `#identifier`. Digits mean a label here, and never an index.
    pub fn named(name: &str) -> Target {
        match name.strip_prefix('#').filter(|id| !is_blank(id)) {
            Some(id) => Target::new(Selector::Id(id.into())),
            None => Target::text(name),
        }
    }

    pub fn at(point: Point) -> Target {
        Target::new(Selector::Point(Position::At(point)))
    }

    pub fn text(text: &str) -> Target {
        Target::new(Selector::Text(text.into()))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.selector {
            Selector::Index(index) => write!(f, "element {index}"),
            Selector::Point(point) => write!(f, "({point})"),
            name => f.write_str(&quoted(&name.as_label().unwrap_or_default())),
        }?;
        self.kind.map_or(Ok(()), |kind| write!(f, " of type {kind}"))?;
        self.near.as_ref().map_or(Ok(()), |near| write!(f, " near {}", quoted(near)))?;
        self.within.as_ref().map_or(Ok(()), |it| write!(f, " in {}", quoted(it)))
    }
}
