//! `install`.

use std::path::Path;
use std::time::Duration;

use super::installed::is_installed;
use crate::common::{Result, bail};
use crate::engine::driver::Driver;
use crate::engine::effect::Effect;

pub async fn run(driver: &mut Driver, path: &Path) -> Result<Effect> {
    let apps = driver.apps();
    let bundle = driver.change_apps(Duration::ZERO, apps.install(path)).await?;
    driver.excuse_exit(&bundle).await;
    if !is_installed(&*apps, &bundle).await? {
        bail!(NotVerified, "the simulator took {bundle}, but does not list it as installed");
    }
    Ok(Effect::Installed { bundle })
}
