//! Sets a field's value through accessibility: for text that has no keys, is long, or was garbled.

use super::fields::{FieldChange, changed_fields, set_value};
use super::readback::{self, Readback};
use super::run::{Entry, Placement};
use crate::common::prelude::*;
use crate::device::{Input, Key, Pace};
use crate::engine::driver::{Driver, Observation};
use crate::screen::{Element, Kind};

/// Not a digit, which could complete a one-time code.
const PROBE: &str = "x";

/// Puts the text in. Where it can, it leaves the last character to a key, so that the app gets the
/// change event that setting a value may not send. Gives the inputs that are still to be sent.
pub async fn enter(
    driver: &mut Driver,
    entry: Entry<'_>,
    field: Option<&Element>,
    before: &Observation,
) -> Result<Vec<Input>> {
    let (field, mut whole) = match field {
        Some(field) if entry.placement == Placement::Replace || field.value.is_none() => {
            (field.clone(), entry.text.to_owned())
        }
        _ => with_insertion(driver, entry.text, before).await?,
    };
    let may_end_in_a_key = entry.text.is_ascii()
        && whole.ends_with(entry.text)
        && field.kind != Kind::SecureTextField
        && !driver.journal.lock().keys_are_remapped;
    let last = if may_end_in_a_key { whole.pop() } else { None };
    let setting = set_value(driver, &field, whole).await?;
    driver.send(setting).await?;
    Ok(last
        .into_iter()
        .flat_map(|last| [Input::CaretToEnd, Input::Text(last.into(), Pace::Careful)])
        .collect())
}

/// Sets the value that the keys should have given, unless the field's earlier text would be lost.
pub async fn repair(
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
async fn with_insertion(
    driver: &mut Driver,
    text: &str,
    before: &Observation,
) -> Result<(Element, String)> {
    let probed = driver
        .act([Input::Text(PROBE.into(), Pace::Quick)], |now| {
            !changed_fields(before, now).is_empty()
        })
        .await?;
    let [FieldChange { field, was, is }] = changed_fields(before, &probed)[..] else {
        bail!(
            NotVerified,
            ["no field showed the trial key \"{PROBE}\" that finds the caret; use ", step("fill")]
        );
    };
    let Some(whole) = readback::corrected(was, is, PROBE.len(), text) else {
        driver.send(Input::key(Key::Backspace)).await?;
        bail!(
            Unsupported,
            [
                "{field} hides its text, which setting its value would lose, and keys cannot type this; use ",
                step("fill")
            ]
        );
    };
    Ok((field.clone(), whole))
}
