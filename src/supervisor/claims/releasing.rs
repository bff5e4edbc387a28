//! `release`: taking a simulator back, as it was before its claim.

use crate::common::prelude::*;
use crate::supervisor::actors::handle::SimulatorHandle;
use crate::supervisor::context::RequestContext;
use crate::supervisor::{Work, failure_in};
use crate::verbs::UndoScope;

/// It includes the wait for any work that is running.
const UNDO_TIMEOUT: Duration = Duration::from_secs(20);

pub async fn release(context: &mut RequestContext<'_>) -> Result<String> {
    context.fleet.claims().ensure_read()?;
    let handle = match (context.find().await, &context.agent.name) {
        (Err(_), Some(agent)) if context.name.is_none() && context.holdings(None).is_empty() => {
            return Ok(format!("{} holds no simulator", quoted(agent)));
        }
        (found, _) => found?,
    };
    let (fleet, udid, name) = (context.fleet, &handle.simulator.udid, handle.name());
    let claim = fleet.claims().get(udid).map(|it| (it.id, one_line(&it.holder)));
    let Some((id, holder)) = claim else { return Ok(format!("{name} was not claimed")) };
    fleet.claims().ensure_holder(&handle.simulator, &context.agent, "it was not released")?;
    match end(context, id).await {
        None => bail!(
            Held,
            "{name} is still being readied for {holder}; end that claim's command to free it"
        ),
        Some(Ok(())) => Ok(format!("released {name} from {holder}")),
        Some(Err(why)) => Ok(format!("released {name} from {holder}\nwarning: {why}")),
    }
}

/// `None` if no such claim has been granted. The claim ends even if its settings cannot be put back.
pub async fn end(context: &RequestContext<'_>, id: u64) -> Option<Result<()>> {
    let find = || context.fleet.claims().confirmed(|claim| claim.id == id).pop();
    let mut outcome = Ok(());
    if let Some(handle) = context.fleet.handle(&find()?) {
        outcome = put_settings_back(context, &handle).await;
        find().inspect(|_| handle.history.undo.end_claim());
    }
    find().inspect(|udid| context.fleet.claims().release(udid));
    Some(outcome)
}

pub async fn put_settings_back(
    context: &RequestContext<'_>,
    handle: &SimulatorHandle,
) -> Result<()> {
    let not_done = |why: Failure| why.prefixed("the settings were not put back");
    let platform = context.fleet.platform_of(&handle.simulator);
    let by_platform = platform.put_back(&handle.simulator.udid).await.map_err(not_done);
    if handle.history.undo.is_empty() {
        return by_platform;
    }
    context.tell("putting the settings back");
    let done = timeout(UNDO_TIMEOUT, context.submit(handle, Work::Undo(UndoScope::Claim))).await;
    let done = done.unwrap_or(Err(Code::Timeout.with("the simulator stayed busy")));
    failure_in(&done).map_or(by_platform, |why| Err(not_done(why.clone())))
}
