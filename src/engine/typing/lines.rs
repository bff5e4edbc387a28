//! A step's whole text. Return and Tab can submit or move the focus, so the text between them is
//! entered and read back a piece at a time.

use super::entry;
use super::run::{Entered, Entry, Placement};
use super::text::{Submit, Text, TextMention, TextResult, Typed};
use crate::common::prelude::*;
use crate::device::{Input, Key};
use crate::engine::driver::{Driver, Look};
use crate::screen::Element;

pub async fn enter_lines(
    driver: &mut Driver,
    text: &Text,
    mut placement: Placement,
    then_submit: bool,
) -> Result<Typed> {
    let (mut entered, mut is_secret) = (Entered::default(), text.variable.is_some());
    let has_moved_on = |entered: &Entered| matches!(entered.result, TextResult::ScreenMovedOn);
    for piece in text.content.replace("\r\n", "\n").split_inclusive(['\n', '\t']) {
        let line = piece.trim_end_matches(['\n', '\t']);
        if has_moved_on(&entered) {
            bail!(NotVerified, "the screen moved on after a line, so the rest was not typed");
        }
        if !line.is_empty() || placement == Placement::Replace {
            entered = entry::enter(
                driver,
                Entry { text: line, placement, is_secret: text.variable.is_some() },
            )
            .await?;
        }
        if let Some(secure) = entered.secure_field.take().filter(|_| text.variable.is_none()) {
            driver.journal.lock().secrets.variable_for(&text.content, &variable_name(&secure));
            is_secret = true;
        }
        if line.len() < piece.len() && !has_moved_on(&entered) {
            press(driver, if piece.ends_with('\n') { Key::Return } else { Key::Tab }).await?;
            driver.journal.lock().last_tapped_field = None;
        }
        placement = Placement::AtCaret;
    }
    let submit = match then_submit && has_moved_on(&entered) {
        true => Submit::Withheld,
        false => submit(driver, then_submit).await?,
    };
    Ok(Typed {
        text: match is_secret {
            true => TextMention::Hidden { characters: text.content.chars().count() },
            false => TextMention::Plain(driver.journal.lock().secrets.masked(&text.content)),
        },
        field: entered.field,
        may_have_moved: text.content.trim_end().contains(['\n', '\t']),
        result: entered.result,
        submit,
    })
}

pub async fn submit(driver: &mut Driver, is_asked_for: bool) -> Result<Submit> {
    match is_asked_for {
        true => press(driver, Key::Return).await.map(|()| Submit::Pressed),
        false => Ok(Submit::NotAsked),
    }
}

async fn press(driver: &mut Driver, key: Key) -> Result<()> {
    driver.observe(Look::Ready).await?;
    driver.send(Input::key(key)).await
}

/// The variable that a replay reads this field's secret from.
fn variable_name(field: &Element) -> String {
    let name = field.label.as_deref().or(field.id.as_deref()).unwrap_or_default();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    ["SECRET"].into_iter().chain(words.take(4)).collect::<Vec<_>>().join("_").to_uppercase()
}
