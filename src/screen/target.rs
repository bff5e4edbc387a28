//! How a step names an element.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::geometry::Point;
use super::kind::Kind;
use super::text::quoted;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub selector: Selector,
    pub kind: Option<Kind>,
    /// Which of several matches, from 1.
    pub nth: Option<usize>,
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
        Target { selector, kind: None, nth: None }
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
        self.kind.map_or(Ok(()), |kind| write!(f, " of type {kind}"))
    }
}
