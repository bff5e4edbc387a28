//! Words for text that was entered.

use super::prelude::*;
use crate::engine::typing::{Submit, TextMention, TextResult, Typed};

/// The text, as far as it may be repeated, and whether Return followed it.
pub fn text(typed: &Typed) -> Effect {
    let text = match &typed.text {
        TextMention::Hidden { characters } => counted(*characters, "hidden character").into(),
        TextMention::Plain(text) => Part::Typed(text.clone()),
    };
    effect![text, submitted(&typed.submit)]
}

pub fn submitted(submit: &Submit) -> &'static str {
    match submit {
        Submit::NotAsked => "",
        Submit::Pressed => " + return",
        Submit::Withheld => ", without return,",
    }
}

pub fn remark(result: TextResult) -> Effect {
    match result {
        TextResult::Exact => Effect::default(),
        TextResult::LengthOnly => effect!["; checked by length only"],
        TextResult::Formatted(TextMention::Plain(held)) => {
            effect!["; it shows ", Part::Quoted(held)]
        }
        TextResult::Formatted(TextMention::Hidden { characters }) => {
            effect!["; it shows ", counted(characters, "character")]
        }
        TextResult::SetDirectly => {
            effect!["; the keys gave other text, so the value was set directly"]
        }
        TextResult::Unverified => {
            effect!["; typed, not verified, as the app does not show this field's text"]
        }
        TextResult::AsBefore => effect![
            "; typed, not verified, as the field showed the same text before, perhaps as its placeholder"
        ],
        TextResult::ScreenMovedOn => effect!["; the screen moved on, so it could not be read back"],
    }
}

/// For a step that succeeds even if its text holds what was meant as a comment or a variable.
pub fn hint_about_literal(driver: &mut Driver, verb: &str, text: &str) {
    if text.contains(" # ") {
        driver.hint(format!(
            "{verb} took the # and what follows as text; a comment needs a line of its own"
        ));
    } else if text.contains("${") {
        driver.hint(format!(
            "{verb} took ${{…}} as text; a variable needs a `var` line in the same file"
        ));
    }
}
