//! `permit`.

use std::time::Duration;

use super::installed::is_installed;
use crate::common::{Result, bail};
use crate::device::Permit;
use crate::engine::driver::Driver;
use crate::engine::effect::Effect;

pub async fn run(
    driver: &mut Driver,
    change: Permit,
    service: &str,
    bundle: &str,
) -> Result<Effect> {
    let apps = driver.apps();
    if !is_installed(&*apps, bundle).await? {
        bail!(App, "{bundle} is not installed; `simfast apps` lists what is");
    }
    driver.change_apps(Duration::ZERO, apps.permit(change, service, bundle)).await?;
    let ended_app = driver.excuse_exit(bundle).await;
    Ok(Effect::Permitted { change, service: service.into(), bundle: bundle.into(), ended_app })
}
