//! `push`.

use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::installed::is_installed;
use super::launch::USUAL_LAUNCH;
use crate::common::{Code, Result, bail, folded};
use crate::device::Input;
use crate::engine::driver::{Driver, Look, Observation, RETRY};
use crate::engine::effect::{Banner, Effect};
use crate::engine::finger::HOLD;
use crate::screen::Point;
use crate::step::Push;

const BANNER_WAIT: Duration = Duration::from_secs(2);
/// Where a banner is on a model with an island, and on one without or on its side.
const BANNER_HEIGHTS: [i32; 2] = [90, 45];
/// A banner cuts a long text.
const ENOUGH_CHARS: usize = 20;

pub async fn run(driver: &mut Driver, Push { bundle, content, open }: &Push) -> Result<Effect> {
    let (state, apps, payload) = (driver.state(), driver.apps(), content.payload());
    // An app that is not installed is refused in the same words as one without permission.
    if !is_installed(&*apps, bundle).await? {
        bail!(App, "{bundle} is not installed; `simfast apps` lists what is");
    }
    let (before, words) = (driver.observe_if_readable().await?, shown_words(&payload));
    if *open && words.is_none() {
        bail!(
            Usage,
            "the payload has no alert text, so there is no banner to open; leave out --open"
        );
    }
    driver.change_apps(Duration::ZERO, state.push(bundle, &payload)).await?;
    let deadline = Instant::now() + BANNER_WAIT;
    let mut found = None;
    while let (None, Some(words), true) = (found, &words, Instant::now() < deadline) {
        found = find_banner(driver, words, before.as_deref()).await?;
        driver.pause_until(Instant::now() + RETRY * u32::from(found.is_none())).await?;
    }
    let banner = match (found, open) {
        (None, false) => Banner::NoneSeen,
        (Some(at), false) => {
            driver.note_unlisted_effect();
            Banner::At(at)
        }
        (Some(at), true) => {
            open_banner(driver, bundle, at, words.as_deref().unwrap_or_default()).await?
        }
        (None, true) => bail!(
            NotVerified,
            "the push was delivered, but no banner was seen, so nothing was tapped. An app in front often shows none: use `button home` first"
        ),
    };
    Ok(Effect::Pushed { bundle: bundle.clone(), banner })
}

/// The start of the title or the body. A silent push has none.
fn shown_words(payload: &str) -> Option<String> {
    let alert = serde_json::from_str::<Value>(payload).ok()?["aps"]["alert"].take();
    let texts = [&alert["title"], &alert["body"], &alert].map(Value::as_str);
    texts
        .into_iter()
        .flatten()
        .map(folded)
        .find(|it| !it.is_empty())
        .map(|it| it.chars().take(ENOUGH_CHARS).collect())
}

/// A banner is SpringBoard's, so the app's tree may lack it while a point read finds it.
async fn find_banner(
    driver: &mut Driver,
    words: &str,
    before: Option<&Observation>,
) -> Result<Option<Point>> {
    let seen = driver.observe(Look::Settled).await?;
    for y in BANNER_HEIGHTS {
        let at = Point { y, ..seen.screen().bounds.center() };
        let Some(hit) = driver.node_at(at, &seen).await? else { continue };
        let is_the_apps_own = before.is_some_and(|it| {
            !it.tree().is_system && it.tree().nodes.iter().any(|old| old.is_found_as(&hit))
        });
        if !is_the_apps_own
            && hit.label.iter().chain(&hit.value).any(|text| folded(text).contains(words))
        {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

async fn open_banner(driver: &mut Driver, bundle: &str, at: Point, words: &str) -> Result<Banner> {
    driver.send(Input::Tap { at, hold: HOLD, count: 1, may_press: false }).await?;
    let is_an_app = |now: &Observation| !now.tree().is_system && !now.screen().is_splash();
    driver.until(is_an_app, Instant::now() + USUAL_LAUNCH * 4).await?;
    let (seen, apps) = (driver.observe(Look::Settled).await?, driver.apps());
    let is_in_front = match seen.tree().pid {
        Some(pid) => apps.running().await?.get(&pid).is_some_and(|it| it == bundle),
        None => apps
            .list()
            .await?
            .iter()
            .any(|app| app.bundle_id == bundle && app.name == seen.screen().app),
    };
    if !is_in_front || find_banner(driver, words, Some(&seen)).await?.is_some() {
        return Err(Code::NotVerified
            .with(format!("the push's banner was tapped, but was not seen to open {bundle}")));
    }
    driver.note_unlisted_effect();
    Ok(Banner::Opened)
}
