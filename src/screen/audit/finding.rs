//! What an audit reports.

use std::fmt;

use crate::common::prelude::*;
use crate::screen::model::Element;
use crate::screen::snapshot::Snapshot;

const ELEMENTS_NAMED: usize = 4;

/// One fault, and all the elements that have it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub severity: Severity,
    pub rule: Rule,
    pub problem: String,
    pub elements: Vec<Element>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[strum(serialize_all = "snake_case")]
pub enum Rule {
    NoLabel,
    CodeName,
    Twins,
    SmallTarget,
    Contrast,
    FixedText,
    LostText,
}

/// A screen reader also visits what is scrolled out of view, but not what a modal view covers.
pub fn visited(seen: &Snapshot) -> impl Iterator<Item = &Element> {
    let scrolled_out = seen.hidden.iter().filter(|it| it.reason.side().is_some());
    seen.screen.elements.iter().chain(scrolled_out.map(|it| &it.element))
}

impl Finding {
    pub(super) fn of(
        element: &Element,
        severity: Severity,
        rule: Rule,
        problem: impl Into<String>,
    ) -> Finding {
        Finding { severity, rule, problem: problem.into(), elements: vec![element.clone()] }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named =
            self.elements.iter().take(ELEMENTS_NAMED).map(|it| format!("{it} at {}", it.point));
        let more = self
            .elements
            .len()
            .checked_sub(ELEMENTS_NAMED + 1)
            .map(|it| format!("and {} more in the JSON", it + 1));
        write!(f, "{}: {}: {}", self.severity, self.problem, named.chain(more).join(", "))
    }
}
