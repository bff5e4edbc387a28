//! `uninstall`.

use std::time::Duration;

use super::installed::is_installed;
use crate::common::{Result, bail};
use crate::engine::driver::Driver;
use crate::engine::effect::Effect;

pub async fn run(driver: &mut Driver, bundle: &str) -> Result<Effect> {
    let apps = driver.apps();
    // Removing succeeds either way.
    let was_installed = is_installed(&*apps, bundle).await?;
    if was_installed {
        driver.change_apps(Duration::ZERO, apps.uninstall(bundle)).await?;
        driver.excuse_exit(bundle).await;
        if is_installed(&*apps, bundle).await? {
            bail!(NotVerified, "{bundle} is still installed");
        }
    }
    Ok(Effect::Uninstalled { bundle: bundle.into(), was_installed })
}
