//! Takes users' text out of what the tools say, so that the rest can be logged.

use crate::common::prelude::*;

const TEXTS_KEPT: usize = 16;
/// A shorter text would blot out ordinary words. Tools quote what they repeat, so it is cut anyway.
const SHORTEST_REPLACED: usize = 3;
/// The companion prints each request after "called with:", with its strings in quotes.
const CUT_AT: [&str; 5] = ["called with:", "keycode", "\"", "“", " '"];

/// Its clones share what they know.
#[derive(Clone, Default)]
pub struct Redactor(Arc<Mutex<VecDeque<String>>>);

impl Redactor {
    /// Notes text that is about to be given to a tool.
    pub fn expect(&self, text: &str) {
        let mut texts = lock(&self.0);
        if text.len() >= SHORTEST_REPLACED {
            push_bounded(&mut texts, text.into(), TEXTS_KEPT);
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
        redactor.expect("hunter22");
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
