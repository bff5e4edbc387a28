//! `assert`.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::presence::{absence, refuse_dead_app, refuse_partial_tree};
use crate::common::{Code, Failure, Result, bail, counted, folded, quoted};
use crate::engine::aim::{self, Aim, refuse_secret_text, refuse_secrets, shown_listing};
use crate::engine::driver::{Driver, Look, Observation, RETRY};
use crate::engine::effect::Effect;
use crate::engine::text;
use crate::screen::{Element, Target};
use crate::step::{Assertion, Holding};

/// Keeps trying until the timeout, or for as long as any step waits for its target.
pub async fn run(
    driver: &mut Driver,
    target: &Target,
    claim: &Assertion,
    timeout: Option<Duration>,
) -> Result<Effect> {
    refuse_secrets(driver, target, None)?;
    let mut deadline = timeout.map(|timeout| Instant::now() + timeout);
    loop {
        let seen = driver.observe(Look::Ready).await?;
        let deadline = *deadline.get_or_insert(driver.target_deadline());
        let outcome = match claim {
            Assertion::Gone => gone(driver, seen.clone(), target).await,
            Assertion::Count(count) => numbers(driver, seen.clone(), target, *count).await,
            Assertion::There { holds, enabled } => {
                there(driver, seen.clone(), target, holds.as_ref(), *enabled).await
            }
        };
        match outcome {
            Err(why)
                if why.code == Code::AssertionFailed && Instant::now() < deadline
                    || aim::is_worth_waiting(driver, &why, &seen, deadline) =>
            {
                driver.pause_until(Instant::now() + RETRY).await?
            }
            outcome => return outcome.map_err(refuted),
        }
    }
}

async fn gone(driver: &mut Driver, seen: Arc<Observation>, target: &Target) -> Result<Effect> {
    let seen = without_presumptions(driver, seen).await?;
    refuse_secrets(driver, target, Some(&seen))?;
    absence(&seen.snapshot, target)?;
    refuse_dead_app(driver, target)?;
    Ok(Effect::Gone { target: target.clone(), after: None })
}

async fn numbers(
    driver: &mut Driver,
    seen: Arc<Observation>,
    target: &Target,
    count: usize,
) -> Result<Effect> {
    let seen = without_presumptions(driver, seen).await?;
    let matches = seen.snapshot.find_all(target, None)?;
    if matches.len() != count {
        let found = counted(matches.len(), "element");
        bail!(AssertionFailed, "{target} matches {found} on screen, not {count}");
    }
    refuse_partial_tree(&seen.snapshot, &format!("how many match {target}"))?;
    for nth in 1..=count {
        let target = Target { nth: Some(nth), ..target.clone() };
        aim::on_screen(driver, seen.clone(), &aim::chooser(|now| now.resolve(&target, None)))
            .await?;
    }
    Ok(Effect::Counted { target: target.clone(), count, first: matches[0].clone() })
}

async fn there(
    driver: &mut Driver,
    seen: Arc<Observation>,
    target: &Target,
    holds: Option<&Holding>,
    enabled: Option<bool>,
) -> Result<Effect> {
    let shown = shown_listing(driver);
    let choose = aim::chooser(|now| match (holds, enabled) {
        (None, None) => Ok(now.find_all(target, shown.as_deref())?[0]),
        _ => now.resolve(target, shown.as_deref()),
    });
    let Aim { element, seen } = aim::on_screen(driver, seen, &choose).await?;
    match holds {
        Some(Holding::Value(wanted)) => check_value(driver, &seen, &element, wanted)?,
        Some(Holding::Nothing) => check_empty(driver, &seen, &element).await?,
        None => {}
    }
    if enabled == Some(element.disabled) {
        let state = if element.disabled { "disabled" } else { "enabled" };
        bail!(AssertionFailed, "{element} is {state}");
    }
    Ok(Effect::Asserted {
        element,
        checked_value: matches!(holds, Some(Holding::Value(_))),
        checked_empty: holds == Some(&Holding::Nothing),
        checked_enabled: enabled.is_some(),
    })
}

fn check_value(driver: &Driver, seen: &Observation, element: &Element, wanted: &str) -> Result<()> {
    let held = element.value.as_deref().unwrap_or_default();
    if !element.kind.has_state() {
        refuse_secret_text(driver, wanted, Some(seen).filter(|it| it.real_value(element) != held))?;
    }
    // Typed text has to be exact. A state is a word, however it is written.
    let is_equal = held == wanted || !element.kind.is_field() && folded(held) == folded(wanted);
    if !is_equal {
        bail!(AssertionFailed, "{element} has the value {}, not {}", quoted(held), quoted(wanted));
    }
    Ok(())
}

async fn check_empty(driver: &mut Driver, seen: &Observation, field: &Element) -> Result<()> {
    if !field.kind.is_field() {
        bail!(Unsupported, "{field} is not a text field, so it cannot be seen to be empty");
    }
    let shown = quoted(field.value.as_deref().unwrap_or_default());
    match text::is_empty(driver, seen, field).await? {
        Some(true) => Ok(()),
        Some(false) => bail!(AssertionFailed, "{field} holds {shown}"),
        None => bail!(
            AssertionFailed,
            "{field} shows {shown}, which is not known to be its placeholder; if it is, assert that with --value"
        ),
    }
}

async fn without_presumptions(
    driver: &mut Driver,
    seen: Arc<Observation>,
) -> Result<Arc<Observation>> {
    if seen.snapshot.question.is_some() { driver.observe(Look::Closer).await } else { Ok(seen) }
}

fn refuted(failure: Failure) -> Failure {
    match failure.code {
        Code::NotFound | Code::OffScreen | Code::Covered => {
            Code::AssertionFailed.with(failure.message)
        }
        _ => failure,
    }
}
