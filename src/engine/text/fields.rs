//! Focusing a field, emptying it, and setting its value.

use std::sync::Arc;

use crate::device::{Input, Key};
use crate::engine::aim;
use crate::engine::driver::{Driver, Observation};
use crate::failure::{Code, Result, bail};
use crate::screen::{Element, Kind, Target};

/// Keys sent as one gesture. A caller that goes away is noticed between gestures.
pub const KEYS_AT_ONCE: usize = 100;

/// Taps a field, and makes sure that keys would not go to another.
pub async fn focus(driver: &mut Driver, target: &Target) -> Result<(Element, Arc<Observation>)> {
    let as_field = Target { kind: target.kind.or(Some(Kind::TextField)), ..target.clone() };
    let aim = aim::at_target(driver, &as_field).await?;
    let field = &aim.element;
    if !field.kind.is_field() {
        bail!(Unsupported, "{field} is not a text field");
    }
    let tap = aim.tap(driver).await?;
    if field.focused {
        return Ok((aim.element, aim.seen));
    }
    let seen = driver.act([tap], |now| !now.tree().reports_focus || focused(now).is_some()).await?;
    // A search bar can give way to a new field when it is tapped.
    let field = match (seen.snapshot.find_again(field), focused(&seen)) {
        (Some(now), _) if now.focused || !seen.tree().reports_focus => now,
        (None, Some(successor)) if successor.kind == field.kind => successor,
        // Not every reader that has traits marks the focus, but a keyboard that rises shows it.
        (Some(now), None) if seen.screen().keyboard && !aim.seen.screen().keyboard => now,
        _ => bail!(NotVerified, "{field} did not take the keyboard focus, so nothing was typed"),
    };
    Ok((field.clone(), seen))
}

/// Selecting all would be shorter, but Command-A is Command-Q on a French keyboard.
pub async fn erase(driver: &mut Driver, seen: &Observation, field: &Element) -> Result<()> {
    let mut length = seen.real_value(field).chars().count();
    if length > KEYS_AT_ONCE && driver.abilities().await?.has_actions {
        let emptying = set_value(driver, field, String::new()).await?;
        return driver.send(emptying).await;
    }
    if length > 0 {
        driver.send(Input::CaretToEnd).await?;
    }
    while length > 0 {
        let times = length.min(KEYS_AT_ONCE);
        driver.send(Input::Key { key: Key::BACKSPACE, times }).await?;
        length -= times;
    }
    Ok(())
}

/// The input that sets the field's value, at a point that has just been checked.
pub async fn set_value(driver: &mut Driver, field: &Element, value: String) -> Result<Input> {
    let out_of_reach =
        || Code::OffScreen.with(format!("{field} is out of reach, so its value cannot be set"));
    let aim = aim::at(driver, |now| {
        let is_listed = |it: &&Element| now.screen.elements.iter().any(|shown| shown.is(it));
        now.find_again(field).filter(is_listed).ok_or_else(out_of_reach)
    });
    Ok(aim.await?.set_value(value))
}

pub fn focused(seen: &Observation) -> Option<&Element> {
    seen.snapshot.everything().find(|it| it.focused && it.kind.is_field())
}

/// A field whose value differs between two reads.
#[derive(Clone, Copy)]
pub struct FieldChange<'a> {
    pub field: &'a Element,
    /// These two are unmasked.
    pub was: &'a str,
    pub is: &'a str,
}

pub fn changed_fields<'a>(before: &'a Observation, after: &'a Observation) -> Vec<FieldChange<'a>> {
    let change = |old: &'a Element| {
        let field = after.snapshot.find_again(old)?;
        Some(FieldChange { field, was: before.real_value(old), is: after.real_value(field) })
    };
    let fields = before.snapshot.everything().filter(|it| it.kind.is_field());
    fields.filter_map(change).filter(|change| change.was != change.is).collect()
}
