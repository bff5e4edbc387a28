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
        TextResult::LayoutUnknown => effect![
            "; checked by length only, and not verified, as the keyboard's layout is unknown"
        ],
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

/// Refuses a text whose first words belong to a field's name, as in `type Email a@example.com` and
/// `fill First name Ada`. `start` is what the step has given of that name.
pub async fn refuse_name_in_text(driver: &mut Driver, start: &str, text: &Text) -> Result<()> {
    if !text.is_unquoted {
        return Ok(());
    }
    let seen = driver.observe(Look::Ready).await?;
    let (start, all) = (folded(start), folded(&format!("{start} {}", text.content)));
    let is_named = |name: &&str| {
        let name = folded(name);
        name.len() > start.len()
            && (all.starts_with(&format!("{name} ")) || all == name && !start.is_empty())
    };
    let fields = seen.screen().elements.iter().filter(|it| it.kind.is_field());
    let Some(name) = fields.filter_map(|it| it.label.as_deref()).find(is_named) else {
        return Ok(());
    };
    let fill = step(format!("fill {} TEXT", Target::text(name).in_shell_words()));
    let why = "the text begins with words of a field's name, so nothing was typed";
    bail!(Usage, ["{why}; write ", fill, ", or put the whole text in quotes to type all of it"])
}
