//! Gets one run of text into the focused field, and finds out what became of it.

use std::sync::Arc;

use super::fields::{FieldChange, KEYS_AT_ONCE, changed_fields, erase, focused, set_value};
use super::readback::{self, Readback};
use crate::device::{Input, Key, Trouble};
use crate::engine::driver::{Driver, Look, Observation};
use crate::engine::effect::{TextMention, TextResult};
use crate::failure::{Result, bail};
use crate::screen::text::{counted, quoted};
use crate::screen::{Element, Kind};

/// Not a digit, which could complete a one-time code.
const PROBE: &str = "x";

#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    /// The field is to hold the text and nothing else.
    Replace,
    AtCaret,
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub text: &'a str,
    pub placement: Placement,
    pub is_secret: bool,
}

#[derive(Default)]
pub struct Entered {
    pub field: Option<Element>,
    pub result: TextResult,
    /// The secure field that the text went into, or may have.
    pub secure_field: Option<Element>,
}

pub async fn enter(driver: &mut Driver, entry: Entry<'_>) -> Result<Entered> {
    let before = driver.observe(Look::Ready).await?;
    let tapped = driver.journal().lock().last_tapped_field.clone();
    let field = focused(&before).or(tapped.and_then(|it| before.snapshot.find_again(&it)));
    if field.is_none() && before.tree().reports_focus && !before.screen().keyboard {
        bail!(
            NotFound,
            "no field has the keyboard focus, so nothing was typed; tap a field first, or use fill"
        );
    }
    if entry.is_secret {
        let is_plain = field.is_none_or(|field| field.kind != Kind::SecureTextField);
        driver.journal().lock().secrets.keep(entry.text, is_plain, before.tree());
    }
    let entered = send_and_read_back(driver, entry, &before, field).await;
    let went_to = entered.as_ref().ok().and_then(|it| it.field.as_ref()).or(field);
    let mut secure_fields =
        before.snapshot.everything().filter(|it| it.kind == Kind::SecureTextField);
    let secure_field = secure_fields.find(|it| went_to.is_none_or(|field| field.is(it))).cloned();
    if secure_field.is_some() {
        driver.journal().lock().secrets.keep(entry.text, false, before.tree());
    }
    // Typing that was cut short has left a part of the secret.
    if entered.is_err()
        && let Ok(now) = driver.observe(Look::Settled).await
    {
        _ = mask_what_it_became(driver, entry, &before, now).await;
    }
    entered.map(|entered| Entered { secure_field, ..entered })
}

async fn send_and_read_back(
    driver: &mut Driver,
    entry: Entry<'_>,
    seen: &Arc<Observation>,
    field: Option<&Element>,
) -> Result<Entered> {
    let has_actions = driver.abilities().await?.has_actions;
    let has_keys = entry.text.chars().all(|c| matches!(c, ' '..='~'));
    if !has_keys && !has_actions {
        bail!(
            Unsupported,
            "text beyond ASCII has no keys, and {}",
            driver.advice(Trouble::NoActions)
        );
    }
    // Wrong letters in a secure field could not be seen.
    let is_secure = field.is_some_and(|field| field.kind == Kind::SecureTextField);
    let uses_keys =
        has_keys && !(is_secure && has_actions && driver.journal().lock().keys_are_remapped);
    let replaces = entry.placement == Placement::Replace;
    // Only a change from the erased field is evidence, as the old text may look like the new.
    let before = match field.filter(|field| replaces && field.value.is_some()) {
        Some(field) => {
            erase(driver, seen, field).await?;
            driver.observe(Look::Now).await?
        }
        None => seen.clone(),
    };
    let inputs = match field {
        _ if uses_keys => {
            let keys = entry.text.as_bytes().chunks(KEYS_AT_ONCE);
            keys.map(|keys| Input::Text(String::from_utf8_lossy(keys).into())).collect()
        }
        Some(field) if replaces || field.value.is_none() => {
            vec![set_value(driver, field, entry.text.into()).await?]
        }
        _ => vec![insertion_by_value(driver, entry.text, &before).await?],
    };
    let has_reacted = |now: &Observation| {
        !changed_fields(&before, now).is_empty() || !now.screen().same_layout(before.screen())
    };
    let after = driver.act(inputs, has_reacted).await?;
    let after = mask_what_it_became(driver, entry, &before, after).await?;
    read_back(driver, entry, field, &before, &after, uses_keys && has_actions).await
}

/// A secret that was garbled, formatted, cut short or spread over boxes is a secret still.
async fn mask_what_it_became(
    driver: &mut Driver,
    entry: Entry<'_>,
    before: &Observation,
    after: Arc<Observation>,
) -> Result<Arc<Observation>> {
    let is_same_page = after.screen().same_page(before.screen());
    let masks_more = entry.is_secret
        && driver.journal().lock().secrets.learn(
            entry.text,
            before.tree(),
            after.tree(),
            is_same_page,
        );
    if masks_more { driver.observe(Look::Fresh).await } else { Ok(after) }
}

async fn read_back(
    driver: &mut Driver,
    entry: Entry<'_>,
    field: Option<&Element>,
    before: &Observation,
    after: &Observation,
    may_repair: bool,
) -> Result<Entered> {
    let done = |field: &Element, result| {
        Ok(Entered { field: Some(field.clone()), result, secure_field: None })
    };
    let changed = changed_fields(before, after);
    let remaining = field.and_then(|field| after.snapshot.find_again(field));
    let mut verdicts = changed.iter().map(|&change| (entry.judge(change), change.field));
    match (verdicts.find(|(verdict, _)| *verdict != Readback::Garbled), &changed[..]) {
        (Some((_, new)), _)
            if entry.placement == Placement::Replace && remaining.is_some_and(|it| !it.is(new)) =>
        {
            bail!(NotVerified, "the text went into {new}, which had the keyboard focus")
        }
        (Some((_, new)), _) if new.kind == Kind::SecureTextField => {
            done(new, TextResult::LengthOnly)
        }
        (Some((Readback::Exact, new)), _) => done(new, TextResult::Exact),
        (Some((_, new)), _) => done(new, TextResult::Formatted(entry.held_by(new))),
        (None, []) => match (field, remaining) {
            (_, Some(now)) if after.screen().same_page(before.screen()) => {
                bail!(
                    NotVerified,
                    "the text was not seen to arrive: {now} still shows {}",
                    entry.holding(now)
                )
            }
            (Some(field), _) => done(field, TextResult::ScreenMovedOn),
            (None, _) => bail!(
                NotVerified,
                "the keys were sent, but no field shows them; tap a field first, or use fill"
            ),
        },
        // A code can be spread over one box for each character.
        (None, [first, _, ..])
            if changed.iter().map(|it| it.is).collect::<String>() == entry.text =>
        {
            done(first.field, TextResult::Exact)
        }
        // Characters that are only missing were refused by the app, or are still on their way.
        (None, &[garbled])
            if may_repair && !readback::only_lacks(garbled.was, garbled.is, entry.text) =>
        {
            driver.journal().lock().keys_are_remapped |= is_remapped(garbled.is, entry.text);
            repair(driver, entry, garbled)
                .await
                .and_then(|field| done(&field, TextResult::SetDirectly))
        }
        (None, [FieldChange { field, .. }, ..]) => {
            bail!(NotVerified, "{field} holds {}, not what was entered", entry.holding(field))
        }
    }
}

/// Sets the value that the keys should have given, unless the field's earlier text would be lost.
async fn repair(
    driver: &mut Driver,
    entry: Entry<'_>,
    garbled: FieldChange<'_>,
) -> Result<Element> {
    let FieldChange { field, was, is } = garbled;
    let whole = match field.kind {
        _ if entry.placement == Placement::Replace => Some(entry.text.into()),
        Kind::SecureTextField => (readback::bullets(was) == 0).then(|| entry.text.into()),
        _ => readback::corrected(was, is, entry.text.len(), entry.text),
    };
    let mut left = field.clone();
    if let Some(whole) = whole {
        let has_changed = |now: &Observation| {
            now.snapshot.find_again(field).is_none_or(|it| now.real_value(it) != is)
        };
        let setting = set_value(driver, field, whole).await?;
        let seen = driver.act([setting], has_changed).await?;
        if let Some(now) = seen.snapshot.find_again(field) {
            if entry.judge(FieldChange { field: now, was, is: seen.real_value(now) })
                != Readback::Garbled
            {
                return Ok(now.clone());
            }
            left = now.clone();
        }
    }
    bail!(NotVerified, "{field} holds {}, not what was entered", entry.holding(&left))
}

/// Setting a value replaces all of it. One typed key shows which field has the focus, where its
/// caret is, and whether its value was only a placeholder.
async fn insertion_by_value(
    driver: &mut Driver,
    text: &str,
    before: &Observation,
) -> Result<Input> {
    let probed = driver
        .act([Input::Text(PROBE.into())], |now| !changed_fields(before, now).is_empty())
        .await?;
    let [FieldChange { field, was, is }] = changed_fields(before, &probed)[..] else {
        bail!(
            NotVerified,
            "no field showed the trial key \"{PROBE}\" that finds the caret; use fill"
        );
    };
    let Some(whole) = readback::corrected(was, is, PROBE.len(), text) else {
        driver.send(Input::Key { key: Key::BACKSPACE, times: 1 }).await?;
        bail!(
            Unsupported,
            "{field} hides its text, which setting its value would lose, and keys cannot type this; use fill"
        );
    };
    set_value(driver, field, whole).await
}

impl Entry<'_> {
    fn judge(&self, FieldChange { field, was, is }: FieldChange) -> Readback {
        let earlier = if self.placement == Placement::Replace { "" } else { was };
        match field.kind {
            Kind::SecureTextField => readback::judge_secure(earlier, is, self.text),
            _ => readback::judge(earlier, is, self.text),
        }
    }

    fn held_by(&self, field: &Element) -> TextMention {
        let value = field.value.as_deref().unwrap_or_default();
        match field.kind {
            Kind::SecureTextField => TextMention::Hidden { characters: readback::bullets(value) },
            _ if self.is_secret => TextMention::Hidden { characters: value.chars().count() },
            _ => TextMention::Plain(value.into()),
        }
    }

    fn holding(&self, field: &Element) -> String {
        match self.held_by(field) {
            TextMention::Hidden { characters } => counted(characters, "character"),
            TextMention::Plain(value) => quoted(&value),
        }
    }
}

/// Smart punctuation and capitals come from the field. Other ASCII for ASCII comes from the layout.
fn is_remapped(held: &str, entered: &str) -> bool {
    held.is_ascii() && held.len() == entered.len() && !held.eq_ignore_ascii_case(entered)
}
