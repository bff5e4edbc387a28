//! `open`.

use super::launch::USUAL_LAUNCH;
use crate::common::Result;
use crate::engine::driver::{Driver, Look};
use crate::engine::effect::{Effect, UrlTaker};

pub async fn run(driver: &mut Driver, url: &str) -> Result<Effect> {
    let (before, apps) = (driver.observe_if_readable().await?, driver.apps());
    driver.change_apps(USUAL_LAUNCH * 2, apps.open(url)).await?;
    let seen = driver.observe(Look::Settled).await?;
    let taker = if seen.tree().is_system && seen.screen().alert {
        UrlTaker::Prompt
    } else if before.is_some_and(|before| seen.since(&before).is_none()) {
        UrlTaker::NoneSeen
    } else {
        UrlTaker::App(seen.screen().app.clone())
    };
    Ok(Effect::Opened { url: driver.journal().lock().secrets.masked(url), taker })
}
