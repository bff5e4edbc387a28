//! `assert`.

use super::presence::{absence, refuse_dead_app};
use crate::engine::aim::{self, Aim, refuse_secret_text, refuse_secrets, shown_listing};
use crate::engine::driver::{Driver, Look};
use crate::engine::effect::Effect;
use crate::failure::{Code, Failure, Result, bail};
use crate::screen::Target;
use crate::screen::text::{folded, quoted};

pub async fn gone(driver: &mut Driver, target: &Target) -> Result<Effect> {
    let mut seen = driver.observe(Look::Ready).await?;
    if seen.snapshot.question.is_some() {
        seen = driver.observe(Look::Closer).await?;
    }
    refuse_secrets(driver, target, Some(&seen))?;
    absence(&seen.snapshot, target).map_err(refuted)?;
    refuse_dead_app(driver, target)?;
    Ok(Effect::Gone { target: target.clone(), after: None })
}

pub async fn present(
    driver: &mut Driver,
    target: &Target,
    value: Option<&str>,
    enabled: Option<bool>,
) -> Result<Effect> {
    refuse_secrets(driver, target, None)?;
    let (seen, shown) = (driver.observe(Look::Ready).await?, shown_listing(driver));
    let shown = shown.as_ref().map(|it| &it.screen);
    let choose = aim::chooser(|now| match (value, enabled) {
        (None, None) => Ok(now.find_all(target, shown)?[0]),
        _ => now.resolve(target, shown),
    });
    let Aim { element, seen } = &aim::on_screen(driver, seen, &choose).await.map_err(refuted)?;
    if let Some(wanted) = value {
        let held = element.value.as_deref().unwrap_or_default();
        if !element.kind.has_state() {
            refuse_secret_text(
                driver,
                wanted,
                Some(&**seen).filter(|it| it.real_value(element) != held),
            )?;
        }
        // Typed text has to be exact. A state is a word, however it is written.
        let is_equal = held == wanted || !element.kind.is_field() && folded(held) == folded(wanted);
        if !is_equal {
            bail!(
                AssertionFailed,
                "{element} has the value {}, not {}",
                quoted(held),
                quoted(wanted)
            );
        }
    }
    if enabled == Some(element.disabled) {
        bail!(
            AssertionFailed,
            "{element} is {}",
            if element.disabled { "disabled" } else { "enabled" }
        );
    }
    Ok(Effect::Asserted {
        element: element.clone(),
        checked_value: value.is_some(),
        checked_enabled: enabled.is_some(),
    })
}

fn refuted(failure: Failure) -> Failure {
    match failure.code {
        Code::NotFound | Code::OffScreen | Code::Covered => {
            Code::AssertionFailed.with(failure.message)
        }
        _ => failure,
    }
}
