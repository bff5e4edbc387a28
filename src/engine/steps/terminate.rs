//! `terminate`.

use std::time::Duration;

use tokio::time::Instant;

use super::installed::is_installed;
use crate::common::{Result, bail};
use crate::engine::driver::{Driver, RETRY};
use crate::engine::effect::Effect;

const SLOWEST_EXIT: Duration = Duration::from_secs(3);

pub async fn run(driver: &mut Driver, bundle: &str) -> Result<Effect> {
    let apps = driver.apps();
    let was_running = driver.change_apps(Duration::ZERO, apps.terminate(bundle)).await?;
    if !was_running {
        is_installed(&*apps, bundle).await?;
    }
    let deadline = Instant::now() + SLOWEST_EXIT;
    while was_running && apps.running().await?.values().any(|it| it == bundle) {
        if Instant::now() >= deadline {
            bail!(NotVerified, "{bundle} was told to end, but is still running");
        }
        driver.pause_until(Instant::now() + RETRY * 2).await?;
    }
    driver.excuse_exit(bundle).await;
    Ok(Effect::Terminated { bundle: bundle.into(), was_running })
}
