//! Boots a simulator, and shuts one down.

use std::sync::Arc;

use super::asker::Asker;
use super::fleet::Fleet;
use super::handle::SimulatorHandle;
use crate::device::Simulator;
use crate::failure::{Result, bail};
use crate::screen::text::one_line;
use crate::wire::Work;

/// Returns when its screen can be read.
pub async fn boot(
    fleet: &Fleet,
    simulator: &Simulator,
    asker: &Asker<'_>,
) -> Result<Arc<SimulatorHandle>> {
    asker.tell(format!("booting {}", one_line(&simulator.name)));
    fleet.platform.boot(&simulator.udid).await?;
    let handle = fleet.find_afresh(Some(&simulator.udid)).await?;
    asker.submit(&handle, Work::Warm).await?;
    Ok(handle)
}

pub async fn shut_down(fleet: &Fleet, simulator: &Simulator, asker: &Asker<'_>) -> Result<()> {
    let (udid, name) = (&simulator.udid, one_line(&simulator.name));
    asker.tell(format!("shutting down {name}"));
    if let Some(handle) = fleet.handle(udid) {
        handle.release_backend().await;
    }
    fleet.platform.shut_down(udid).await?;
    fleet.refresh().await?;
    if fleet.handle(udid).is_some() {
        bail!(NotVerified, "{name} is still booted");
    }
    Ok(())
}
