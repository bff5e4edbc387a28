//! How a step names an element.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::geometry::Point;
use super::kind::Kind;
use crate::common::{is_blank, quoted, shell_word};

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
}

/// How a target's text is compared with an element's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Matching {
    /// The whole text if any element has it, or else a part.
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
    Point(Point),
    Id(String),
    Text(String),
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
        }
    }

    pub fn admits(&self, kind: Kind) -> bool {
        self.kind.is_none_or(|wanted| kind.satisfies(wanted))
    }

    /// As it can be given to a shell, or written in a step.
    pub fn in_shell_words(&self) -> String {
        let (word, is_text) = match &self.selector {
            Selector::Index(index) => (index.to_string(), false),
            Selector::Point(Point { x, y }) => (format!("{x},{y}"), false),
            Selector::Id(id) => (format!("#{id}"), false),
            Selector::Text(text) => (text.clone(), true),
        };
        let looks_otherwise = word.starts_with('#') || !word.contains(char::is_alphabetic);
        let mut words = shell_word(&word);
        words.extend((is_text && looks_otherwise).then_some(" --label"));
        words.extend(self.kind.map(|kind| format!(" --type {kind}")));
        words.extend(self.matching.flag().map(|flag| format!(" {flag}")));
        words.extend(self.near.as_ref().map(|near| format!(" --near {}", shell_word(near))));
        words.extend(self.within.as_ref().map(|it| format!(" --in {}", shell_word(it))));
        words
    }

    /// A label, or else `#identifier`. Digits are a label here.
    pub fn named(name: &str) -> Target {
        match name.strip_prefix('#').filter(|id| !is_blank(id)) {
            Some(id) => Target::new(Selector::Id(id.into())),
            None => Target::text(name),
        }
    }

    pub fn text(text: &str) -> Target {
        Target::new(Selector::Text(text.into()))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.selector {
            Selector::Index(index) => write!(f, "element {index}"),
            Selector::Point(point) => write!(f, "{point}"),
            Selector::Id(id) => f.write_str(&quoted(&format!("#{id}"))),
            Selector::Text(text) => f.write_str(&quoted(text)),
        }?;
        self.kind.map_or(Ok(()), |kind| write!(f, " of type {kind}"))?;
        self.near.as_ref().map_or(Ok(()), |near| write!(f, " near {}", quoted(near)))?;
        self.within.as_ref().map_or(Ok(()), |it| write!(f, " in {}", quoted(it)))
    }
}
