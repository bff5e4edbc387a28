//! From a target to an element that a point read has just found at its point.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::driver::{Driver, Look, Observation, RETRY};
use crate::device::Input;
use crate::failure::{Code, Result, bail};
use crate::screen::{Element, Hit, Selector, Snapshot, Target};

/// Fewer than half of the touches that are not held land.
pub const HOLD: Duration = Duration::from_millis(100);

pub struct Aim {
    pub element: Element,
    pub seen: Arc<Observation>,
}

impl Aim {
    /// One tap. The accessibility action does it where a touch could miss.
    pub async fn tap(&self, driver: &mut Driver) -> Result<Input> {
        let Aim { element, .. } = self;
        driver.journal().lock().last_tapped_field =
            Some(element.clone()).filter(|it| it.kind.is_field());
        Ok(match element.point_is_estimate && driver.abilities().await?.has_actions {
            true => Input::Press { at: element.point },
            false => Input::Tap { at: element.point, hold: HOLD, count: 1, may_press: true },
        })
    }

    pub fn set_value(&self, value: String) -> Input {
        Input::SetValue { at: self.element.point, value }
    }
}

pub async fn at_target(driver: &mut Driver, target: &Target) -> Result<Aim> {
    refuse_secrets(driver, target, None)?;
    let shown = shown_listing(driver);
    at(driver, |snapshot| snapshot.resolve(target, shown.as_ref().map(|it| &it.screen))).await
}

/// Waits a little for what `choose` wants to appear, be enabled and be uncovered.
pub async fn at(
    driver: &mut Driver,
    choose: impl Fn(&Snapshot) -> Result<&Element> + Send,
) -> Result<Aim> {
    let mut seen = driver.observe(Look::Ready).await?;
    let deadline = Instant::now() + driver.target_wait();
    loop {
        let chosen = choose(&seen.snapshot).cloned();
        let failure = match async { check(driver, &seen, chosen?).await }.await {
            Ok(aim) => return Ok(aim),
            Err(failure) => failure,
        };
        let may_pass = matches!(
            failure.code,
            Code::NotFound | Code::OffScreen | Code::Covered | Code::Disabled
        );
        if !may_pass || Instant::now() >= deadline {
            return Err(failure);
        }
        driver.pause_until(Instant::now() + RETRY).await?;
        seen = driver.observe(Look::Ready).await?;
    }
}

pub async fn check(driver: &mut Driver, seen: &Arc<Observation>, element: Element) -> Result<Aim> {
    if element.disabled {
        bail!(Disabled, "{element} is disabled");
    }
    match driver.hit_test(seen, &element).await? {
        Hit::Target { disabled: true } => bail!(Disabled, "{element} is disabled"),
        Hit::Target { .. } | Hit::Container => Ok(Aim { element, seen: seen.clone() }),
        Hit::Other(cover) => bail!(Covered, "{element} is covered by {cover} at {}", element.point),
        Hit::Nothing => bail!(
            Covered,
            "{element} is listed, but a check found nothing at {}; `shot` shows what is there",
            element.point
        ),
    }
}

/// The screen is masked as it is read, so a secret would seem to be gone, or match something else.
/// Only `seen` can tell that of a short one.
pub fn refuse_secrets(driver: &Driver, target: &Target, seen: Option<&Observation>) -> Result<()> {
    match &target.selector {
        Selector::Text(text) => refuse_secret_text(driver, text, seen),
        Selector::Index(_) | Selector::Point(_) | Selector::Id(_) => Ok(()),
    }
}

pub fn refuse_secret_text(driver: &Driver, text: &str, seen: Option<&Observation>) -> Result<()> {
    if driver.journal().lock().secrets.occur_in(text) || seen.is_some_and(|seen| seen.hides(text)) {
        bail!(
            Unsupported,
            "the step looks for a secret, which is masked on screen; use an index, an identifier or other words"
        );
    }
    Ok(())
}

/// The listing that an index refers to.
pub fn shown_listing(driver: &Driver) -> Option<Arc<Snapshot>> {
    driver.journal().lock().shown.clone()
}
