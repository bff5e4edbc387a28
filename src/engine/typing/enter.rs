//! Enters a step's whole text. Return and Tab can submit or move the focus, so the text between
//! them is entered and read back a line at a time.

use futures_util::future::OptionFuture;

use super::fields::{self, focused};
use super::line::Line;
use super::text::{Entered, Placement, Submit, Text, TextMention, TextResult, Typed};
use super::{follow_up, readback};
use crate::common::prelude::*;
use crate::device::{Input, Key};
use crate::engine::driver::{Driver, Look};
use crate::screen::{Element, Kind};

pub async fn enter_lines(
    driver: &mut Driver,
    text: &Text,
    mut placement: Placement,
    then_submit: bool,
) -> Result<Typed> {
    let (mut entered, is_secret) = (Entered::default(), text.variable.is_some());
    let (mut is_hidden, mut fields, replaces) =
        (is_secret, Vec::new(), placement == Placement::Replace);
    let has_moved_on = |entered: &Entered| matches!(entered.result, TextResult::ScreenMovedOn);
    for piece in text.content.replace("\r\n", "\n").split_inclusive(['\n', '\t']) {
        let line = piece.trim_end_matches(['\n', '\t']);
        if has_moved_on(&entered) {
            bail!(NotVerified, "the screen moved on after a line, so the rest was not typed");
        }
        if !line.is_empty() || placement == Placement::Replace {
            let has_right_layout = Some(true);
            entered =
                Line { driver, text: line, placement, is_secret, has_right_layout }.enter().await?;
            follow_up::note(driver, entered.field.as_ref());
            fields.push(entered.field.clone());
        }
        if let Some(secure) = entered.secure_field.take().filter(|_| !is_secret) {
            driver.journal.lock().secrets.variable_for(&text.content, &variable_name(&secure));
            is_hidden = true;
        }
        if line.len() < piece.len() && !has_moved_on(&entered) {
            press(driver, if piece.ends_with('\n') { Key::Return } else { Key::Tab }).await?;
            driver.journal.lock().last_tapped_field = None;
        }
        placement = Placement::AtCaret;
    }
    if let [Some(first), .., Some(last)] = &fields[..]
        && first.is(last)
        && !text.content.contains('\t')
        && !has_moved_on(&entered)
    {
        refuse_lost_lines(driver, (first, last), &text.content, replaces).await?;
    }
    let is_withheld = then_submit && has_moved_on(&entered);
    let submit = if is_withheld { Submit::Withheld } else { submit(driver, then_submit).await? };
    if driver.options().is_test && matches!(entered.result, TextResult::Unverified) {
        driver.request.unseen_text = driver.latest();
    }
    let may_have_moved = text.content.trim_end().contains(['\n', '\t']);
    let text = match is_hidden {
        true => TextMention::Hidden { characters: text.content.chars().count() },
        false => TextMention::Plain(text.content.clone()),
    };
    Ok(Typed { text, field: entered.field, may_have_moved, result: entered.result, submit })
}

pub async fn submit(driver: &mut Driver, is_asked_for: bool) -> Result<Submit> {
    match is_asked_for {
        true => press(driver, Key::Return).await.map(|()| Submit::Pressed),
        false => Ok(Submit::NotAsked),
    }
}

impl Line<'_> {
    async fn enter(&mut self) -> Result<Entered> {
        let before = self.driver.observe(Look::ForKeys).await?;
        let tapped = self.driver.journal.lock().last_tapped_field.clone();
        let field = focused(&before).or(tapped.and_then(|it| before.snapshot.find_again(&it)));
        if field.is_none() && before.tree().reports_focus && !before.screen().keyboard {
            let why = "no field has the keyboard focus, so nothing was typed";
            bail!(NotFound, ["{why}; tap a field first, or use ", step("fill")]);
        }
        fields::refuse_unmoved_focus(self.driver, &before)?;
        let is_secure = |field: &&Element| field.kind == Kind::SecureTextField;
        if self.is_secret {
            let is_plain = field.filter(is_secure).is_none();
            let node =
                field.filter(|it| is_plain && it.kind.is_field()).map(|it| &before.tree()[it.node]);
            let secrets = &mut self.driver.journal.lock().secrets;
            secrets.keep(self.text, is_plain, before.tree());
            secrets.note_entry(before.tree(), node);
        }
        let is_hidden = field.map_or(before.tree().reports_focus, |it| !it.kind.is_field());
        let may_be_secure = field
            .into_iter()
            .chain(before.snapshot.everything().filter(|_| field.is_none()))
            .any(|it| is_secure(&it));
        if (is_hidden || may_be_secure) && self.has_keys() {
            let is_remapped = self.driver.journal.lock().keys_are_remapped;
            let early = OptionFuture::from(self.driver.request.layout_check.take()).await;
            self.has_right_layout = match early {
                _ if is_remapped => Some(false),
                Some(Ok(Some(true))) => Some(true),
                _ => self.driver.state().has_us_keys_for(self.text).await,
            };
        }
        let entered = match is_hidden {
            true => self.enter_hidden(&before, field).await,
            false => self.enter_visible(before.clone(), field.cloned()).await,
        };
        let went_to = entered.as_ref().ok().and_then(|it| it.field.as_ref()).or(field);
        let mut secure_fields = before.snapshot.everything().filter(is_secure);
        let secure_field = secure_fields.find(|it| went_to.is_none_or(|to| to.is(it))).cloned();
        if secure_field.is_some() {
            self.driver.journal.lock().secrets.keep(self.text, false, before.tree());
        }
        // Typing that was cut short has left a part of the secret.
        if entered.is_err()
            && let Ok(now) = self.driver.observe(Look::Settled).await
        {
            _ = self.mask_what_it_became(&before, now).await;
        }
        let mut journal = self.driver.journal.lock();
        journal.secrets.note_entry(before.tree(), None);
        if self.is_secret || secure_field.is_some() {
            journal.note_secret_on_screen();
        }
        entered.map(|entered| Entered { secure_field, ..entered })
    }
}

/// Each line has been read back, but entering one can undo those before it. Where Return sends a
/// message or moves the focus, no field is meant to have them all.
async fn refuse_lost_lines(
    driver: &mut Driver,
    (first, last): (&Element, &Element),
    text: &str,
    replaces: bool,
) -> Result<()> {
    let seen = driver.observe(Look::Settled).await?;
    let [first, last] = [first, last].map(|it| seen.snapshot.find_again(it));
    let Some(field) = last.filter(|last| first.is_some_and(|it| it.node == last.node)) else {
        return Ok(());
    };
    let held = seen.real_value(field);
    let takes_lines = held.contains('\n') || replaces && field.kind == Kind::TextView;
    if takes_lines && !readback::has_lines(held, text) {
        let shown = quoted(field.value.as_deref().unwrap_or_default());
        bail!(NotVerified, "{field} holds {shown}, not all the lines that were entered");
    }
    Ok(())
}

async fn press(driver: &mut Driver, key: Key) -> Result<()> {
    driver.observe(Look::Ready).await?;
    driver.send(Input::key(key)).await
}

/// The variable that a replay reads this field's secret from.
fn variable_name(field: &Element) -> String {
    let name = field.label.as_deref().or(field.id.as_deref()).unwrap_or_default();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    ["SECRET"].into_iter().chain(words.take(4)).join("_").to_uppercase()
}
