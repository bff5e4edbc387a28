//! Boots a simulator, and shuts one down.

use super::Work;
use super::actors::handle::SimulatorHandle;
use super::context::RequestContext;
use super::fleet::Fleet;
use crate::common::prelude::*;
use crate::device::Simulator;

/// Returns when its screen can be read.
pub async fn boot(
    fleet: &Fleet,
    simulator: &Simulator,
    context: &RequestContext<'_>,
) -> Result<Arc<SimulatorHandle>> {
    context.tell(format!("booting {}", one_line(&simulator.name)));
    fleet.platform_of(simulator).boot(&simulator.udid).await?;
    let handle = fleet.find_afresh(Some(&simulator.udid)).await?;
    context.submit(&handle, Work::Warm).await?;
    Ok(handle)
}

pub async fn shut_down(
    fleet: &Fleet,
    simulator: &Simulator,
    context: &RequestContext<'_>,
) -> Result<()> {
    let (udid, name) = (&simulator.udid, one_line(&simulator.name));
    context.tell(format!("shutting down {name}"));
    if let Some(handle) = fleet.handle(udid) {
        handle.release_backend().await;
    }
    fleet.platform_of(simulator).shut_down(udid).await?;
    fleet.refresh().await?;
    if fleet.handle(udid).is_some() {
        bail!(NotVerified, "{name} is still booted");
    }
    Ok(())
}
