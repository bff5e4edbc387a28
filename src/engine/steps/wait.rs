//! `wait`.

use std::time::Duration;

use tokio::time::Instant;

use super::presence::{absence, refuse_dead_app};
use crate::engine::aim::refuse_secrets;
use crate::engine::driver::{Driver, Observation};
use crate::engine::effect::Effect;
use crate::failure::{Code, Result};
use crate::screen::{Element, Target};

pub async fn pause(driver: &mut Driver, ms: u64) -> Result<Effect> {
    let end = Instant::now() + Duration::from_millis(ms);
    // The screen is read only to tell whether the app was alive before, and is after.
    if driver.is_watching_app() {
        driver.observe_if_readable().await?;
    }
    driver.pause_until(end).await?;
    if driver.is_watching_app() {
        driver.observe_if_readable().await?;
    }
    Ok(Effect::Paused { ms })
}

pub async fn for_target(
    driver: &mut Driver,
    target: &Target,
    gone: bool,
    timeout: Duration,
) -> Result<Effect> {
    refuse_secrets(driver, target, None)?;
    let began = Instant::now();
    let condition = |now: &Observation| -> Result<Option<Element>> {
        match gone {
            true => absence(&now.snapshot, target).map(|()| None),
            false => Ok(Some(now.snapshot.find_all(target, None)?[0].clone())),
        }
    };
    let seen = driver.until(|now| condition(now).is_ok(), began + timeout).await?;
    refuse_secrets(driver, target, seen.as_deref().filter(|_| gone))?;
    let found = seen
        .map_or(Err(Code::Unreadable.with("the screen cannot be read")), |seen| condition(&seen));
    let after = began.elapsed();
    match found {
        Ok(Some(element)) => Ok(Effect::Found { element, after }),
        Ok(None) => refuse_dead_app(driver, target)
            .map(|()| Effect::Gone { target: target.clone(), after: Some(after) }),
        Err(failure) => {
            Err(Code::Timeout.with(format!("after {} ms, {failure}", timeout.as_millis())))
        }
    }
}
