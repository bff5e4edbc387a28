//! Recognises a text with which an app reports a failure. Only English is known.

use super::element::Element;
use crate::common::prelude::*;

const ERROR_WORDS: [&str; 8] =
    ["error", "failed", "failure", "went wrong", "exception", "unable to", "could not", "couldn't"];

impl Element {
    pub fn reports_failure(&self) -> bool {
        let text = self.label.as_deref().filter(|_| self.kind.is_text()).map(folded);
        text.is_some_and(|text| ERROR_WORDS.iter().any(|word| text.contains(word)))
    }
}
