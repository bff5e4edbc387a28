//! `wait`.

use std::time::Duration;

use tokio::time::Instant;

use super::presence::{absence, refuse_dead_app};
use crate::common::{Code, Failure, Result};
use crate::engine::aim::{self, refuse_secrets};
use crate::engine::driver::{Driver, Look, Observation, RETRY};
use crate::engine::effect::Effect;
use crate::screen::{Element, Target};

pub async fn pause(driver: &mut Driver, ms: u64) -> Result<Effect> {
    let end = Instant::now() + Duration::from_millis(ms);
    // The screen is read only to tell whether the app was alive before, and is after.
    if driver.is_watching_app() {
        driver.observe_if_readable().await?;
    }
    driver.pause_open_to_watchers(end).await?;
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
    let outcome = match gone {
        true => until_gone(driver, target, began + timeout).await?.map(|()| None),
        false => until_there(driver, target, began + timeout).await?.map(Some),
    };
    let after = began.elapsed();
    match outcome {
        Ok(Some(element)) => Ok(Effect::Found { element, after }),
        Ok(None) => Ok(Effect::Gone { target: target.clone(), after: Some(after) }),
        Err(why) => Err(Code::Timeout.with(format!("after {} ms, {why}", timeout.as_millis()))),
    }
}

/// The inner failure is why the condition did not hold at the deadline.
async fn until_there(
    driver: &mut Driver,
    target: &Target,
    deadline: Instant,
) -> Result<Result<Element>> {
    let choose = aim::chooser(|now| Ok(now.find_all(target, None)?[0]));
    loop {
        let may_be_there = |now: &Observation| {
            let in_doubt =
                |why: Failure| why.code == Code::Covered || now.snapshot.question.is_some();
            choose(&now.snapshot).map_or_else(in_doubt, |_| true)
        };
        let found = match driver.until(may_be_there, deadline).await? {
            Some(seen) => aim::on_screen(driver, seen, &choose).await,
            None => return Ok(Err(unreadable())),
        };
        match found {
            Err(failure) if !aim::may_pass(&failure) => return Err(failure),
            Err(_) if Instant::now() < deadline => {
                driver.pause_until(Instant::now() + RETRY).await?
            }
            found => return Ok(found.map(|aim| aim.element)),
        }
    }
}

async fn until_gone(driver: &mut Driver, target: &Target, deadline: Instant) -> Result<Result<()>> {
    let condition = |now: &Observation| absence(&now.snapshot, target);
    if driver.observe_if_readable().await?.is_some_and(|seen| seen.snapshot.question.is_some()) {
        driver.observe(Look::Closer).await?;
    }
    let seen = driver.until(|now| condition(now).is_ok(), deadline).await?;
    refuse_secrets(driver, target, seen.as_deref())?;
    let outcome = seen.map_or(Err(unreadable()), |seen| condition(&seen));
    if outcome.is_ok() {
        refuse_dead_app(driver, target)?;
    }
    Ok(outcome)
}

fn unreadable() -> Failure {
    Code::Unreadable.with("the screen cannot be read")
}
