//! `launch`.

use std::time::Duration;

use tokio::time::Instant;

use super::installed;
use crate::common::{Code, Result, bail, clipped};
use crate::device::{App, LaunchOptions};
use crate::engine::driver::{Driver, Look, Observation};
use crate::engine::effect::Effect;
use crate::screen::{Kind, Screen};

/// Others have measured 1.5 to 2 s from a launch to its first screen. Past this we start to doubt.
pub const USUAL_LAUNCH: Duration = Duration::from_millis(2000);
const BLANK_LAUNCH: Duration = Duration::from_secs(8);
const SLOWEST_LAUNCH: Duration = Duration::from_secs(20);

pub async fn run(driver: &mut Driver, options: &LaunchOptions) -> Result<Effect> {
    // A bundle identifier has a dot and no space, and so need not be looked up. A name can too.
    let may_be_an_id =
        options.bundle.contains('.') && !options.bundle.contains(' ') && !options.fresh;
    if may_be_an_id {
        match launch(driver, options).await {
            Err(failure) if failure.code == Code::App && !driver.step_has_acted() => {}
            launched => return launched,
        }
    }
    let App { bundle_id: bundle, name, system } =
        installed::find(&*driver.apps(), &options.bundle).await?;
    if options.fresh && system {
        bail!(
            Unsupported,
            "{} is the system's, and cannot be reinstalled; `simfast claim --fresh` gives an erased simulator",
            clipped(&name)
        );
    }
    if options.fresh {
        let apps = driver.apps();
        driver.change_apps(Duration::ZERO, apps.reinstall(&bundle)).await?;
        driver.excuse_exit(&bundle).await;
    }
    launch(driver, &LaunchOptions { bundle, ..options.clone() }).await
}

async fn launch(driver: &mut Driver, options: &LaunchOptions) -> Result<Effect> {
    let bundle = options.bundle.clone();
    // An app that is running takes no new setting.
    let restart = options.restart || options.fast && !is_running_fast(driver, &bundle).await?;
    // This comes last, as it is the last chance to notice that the old process has crashed.
    let front_before = driver.observe_if_readable().await?.map(|seen| seen.screen().app.clone());
    let pid = driver.launch(&LaunchOptions { restart, ..options.clone() }).await?;
    if options.fast {
        driver.journal().lock().apps.note_fast(&bundle, pid);
    }
    let is_fast = driver.journal().lock().apps.fast_pid(&bundle) == Some(pid);
    let started = Instant::now();
    let is_first_screen = |seen: &Observation| {
        let (screen, waited) = (seen.screen(), seen.ended.saturating_duration_since(started));
        let is_in_doubt = waited >= USUAL_LAUNCH;
        let is_app = match seen.tree().pid {
            Some(front) => front == pid,
            None => {
                !seen.tree().is_system
                    && (is_in_doubt || front_before.as_ref() != Some(&screen.app))
            }
        };
        // A prompt of the system's can come before the app has shown anything.
        let is_prompt = screen.alert && is_in_doubt;
        is_prompt || is_app && waited >= splash_time(screen)
    };
    let seen = match driver.until(is_first_screen, started + SLOWEST_LAUNCH).await {
        Err(death) if death.code == Code::AppCrashed => {
            bail!(AppCrashed, "{bundle} died as it started")
        }
        Ok(None) => driver.observe(Look::Settled).await?,
        Ok(Some(seen)) => seen,
        Err(failure) => return Err(failure.prefixed(format!("launched {bundle}, but then"))),
    };
    if !is_first_screen(&seen) {
        bail!(
            NotVerified,
            "{bundle} is running, but {} is still in front",
            clipped(&seen.screen().app)
        );
    }
    if !seen.tree().is_system {
        driver.journal().lock().apps.name_launched(&seen.screen().app);
    }
    if let Some(ms) = driver.options().settle_ms {
        driver.pause_until(started + Duration::from_millis(ms)).await?;
    }
    Ok(Effect::Launched {
        bundle,
        is_fresh: options.fresh,
        is_fast,
        locale: options.locale.clone(),
    })
}

async fn is_running_fast(driver: &mut Driver, bundle: &str) -> Result<bool> {
    let Some(pid) = driver.journal().lock().apps.fast_pid(bundle) else { return Ok(false) };
    Ok(driver.apps().running().await?.contains_key(&pid))
}

/// For how long after a launch such a screen is taken for the splash.
fn splash_time(screen: &Screen) -> Duration {
    let is_for_show =
        screen.elements.iter().all(|it| it.kind.is_plain() && it.kind != Kind::Heading);
    match screen.elements.len() {
        _ if screen.is_splash() => BLANK_LAUNCH,
        ..=3 if is_for_show => USUAL_LAUNCH * 2,
        _ => Duration::ZERO,
    }
}
