//! `clear`.

use crate::device::{Input, Key, Pace};
use crate::engine::driver::{Driver, Look, Observation};
use crate::engine::text::{self, readback};
use crate::failure::{Result, bail};
use crate::screen::text::quoted;
use crate::screen::{Element, Target};

/// Typed to learn whether what an erased field shows is its placeholder. Number fields take it too.
const PROBE: &str = "1";

/// Gives the field that it emptied.
pub async fn run(driver: &mut Driver, target: &Target) -> Result<Element> {
    let (field, before) = text::focus(driver, target).await?;
    if !field.kind.is_field() {
        bail!(
            Unsupported,
            "{field} does not show its text, so it cannot be seen to be empty; `fill` replaces the text"
        );
    }
    text::erase(driver, &before, &field, Pace::Quick).await?;
    let (old, (left, _)) = (before.real_value(&field), value_now(driver, &field).await?);
    if readback::may_be_left_of(old, &left) {
        // What is left is either text that would not go, or the placeholder.
        driver.send(Input::Text(PROBE.into(), Pace::Quick)).await?;
        let (probed, _) = value_now(driver, &field).await?;
        if probed != left {
            driver.send(Input::key(Key::BACKSPACE)).await?;
        }
        let (at_last, shown) = value_now(driver, &field).await?;
        if probed.contains(&left) || at_last == probed {
            bail!(NotVerified, "{field} still holds {}", quoted(&shown));
        }
    }
    Ok(field)
}

/// The real value, and the value as it may be shown.
async fn value_now(driver: &mut Driver, field: &Element) -> Result<(String, String)> {
    let seen: &Observation = &*driver.observe(Look::Settled).await?;
    match seen.snapshot.find_again(field) {
        Some(now) => Ok((seen.real_value(now).into(), now.value.clone().unwrap_or_default())),
        None => bail!(NotVerified, "{field} left the screen before it could be read back"),
    }
}
