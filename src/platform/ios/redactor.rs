//! Removes users' text from the tools' output, so that the rest can be logged.

use crate::common::prelude::*;

const TEXTS_KEPT: usize = 16;
/// Replacing a shorter text would damage ordinary words. Tools quote it, so `CUT_AT` removes it.
const SHORTEST_REPLACED: usize = 3;
/// The companion prints each request after "called with:", with its strings in quotes.
const CUT_AT: [&str; 5] = ["called with:", "keycode", "\"", "“", " '"];

/// Clones share the registered texts.
#[derive(Clone, Default)]
pub struct Redactor(Arc<Mutex<VecDeque<String>>>);

impl Redactor {
    /// Notes text that is about to be given to a tool.
    pub fn register(&self, text: &str) {
        if text.len() >= SHORTEST_REPLACED {
            push_bounded(&mut lock(&self.0), text.into(), TEXTS_KEPT);
        }
    }

    pub fn redacted(&self, said: &str) -> String {
        let texts = lock(&self.0);
        let mut said = texts.iter().fold(said.to_owned(), |said, text| said.replace(text, "…"));
        if let Some(at) = CUT_AT.iter().filter_map(|mark| said.find(mark)).min() {
            said.replace_range(at.., "…");
        }
        gist(&said)
    }
}

#[cfg(test)]
mod tests {
    use super::Redactor;

    #[test]
    fn only_the_tools_own_words_are_left() {
        let redactor = Redactor::default();
        redactor.register("hunter22");
        for (said, left) in [
            ("accessibility_action called with: [value=hunte...]", "accessibility_action …"),
            ("  value: \"h\\303\\274nter\"", "value: …"),
            ("cannot write hunter22 to the field", "cannot write … to the field"),
            ("press { key { keycode: 11 } }", "press { key { …"),
            ("Start of hid", "Start of hid"),
        ] {
            assert_eq!(redactor.redacted(said), left);
        }
    }
}
