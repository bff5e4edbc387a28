//! Recognises a text with which an app reports a failure. Only English is known.

use std::sync::LazyLock;

use regex::Regex;

use super::element::Element;
use crate::common::prelude::*;

const FAILURE: &str = "error|failed|failure|went wrong|exception|unable to|could not|couldn't|\
    declined|unsuccessful|timed out|no internet|no connection|try again|invalid|\
    expired";
const NONE_FAILED: &str = r"\b(no|0|without) (error|fail)|(errors?|failed|failures?):? 0\b";

impl Element {
    pub fn reports_failure(&self) -> bool {
        static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
            [FAILURE, NONE_FAILED].map(|it| Regex::new(it).expect("the pattern is well formed"))
        });
        let text = folded(self.label.as_deref().unwrap_or_default());
        match self.kind.is_text() {
            true => PATTERNS[0].is_match(&text) && !PATTERNS[1].is_match(&text),
            false => ["retry", "try again"].contains(&&*text),
        }
    }
}
