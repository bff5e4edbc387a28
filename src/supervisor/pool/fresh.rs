//! `claim --fresh` and `prune`: the pool's simulators, from their creation to their deletion.

use super::record::PoolMember;
use crate::common::prelude::*;
use crate::device::{DeviceType, ModelFilter, Simulator, Trouble};
use crate::supervisor::actors::handle::SimulatorHandle;
use crate::supervisor::claims::table::{Claim, Claims, PendingClaim};
use crate::supervisor::claims::waiting::Need;
use crate::supervisor::context::RequestContext;
use crate::supervisor::fleet::Fleet;
use crate::supervisor::{ClaimTerms, power};

/// An erase can be refused for a moment after a shutdown.
const ERASE_TRIES: u32 = 5;
const BETWEEN_TRIES: Duration = Duration::from_secs(1);

pub struct Reserved<'a> {
    pub claim: PendingClaim<'a>,
    pub needs_erasing: bool,
}

/// An idle simulator of the pool's, or else a new one. `None` if the pool is full and in use.
pub async fn reserve<'a>(
    fleet: &'a Fleet,
    terms: &ClaimTerms,
    pool_size: usize,
    context: &RequestContext<'_>,
) -> Result<Option<Reserved<'a>>> {
    let (pool, _turn) = (&fleet.pool, fleet.pool_turn.lock().await);
    let members = pool.members(&fleet.refresh().await?)?;
    let claim = || Claim::new(terms, &context.agent);
    let room = pool_size.saturating_sub(members.len());
    let has_turn = |claims: &Claims| {
        let ahead =
            claims.waiting.ahead_of(context.request).filter(|it| matches!(it, Need::FromPool));
        ahead.count() < room + idle(fleet, claims, &members).len()
    };
    let suits = |it: &&Simulator| {
        terms.wanted.admits(it) && (terms.wanted.names_a_model() || it.claim_rank == Some(0))
    };
    let reused = fleet.take(claim(), |claims| {
        idle(fleet, claims, &members).into_iter().find(suits).filter(|_| has_turn(claims))
    });
    if let Some(claim) = reused {
        return Ok(Some(Reserved { claim, needs_erasing: true }));
    }
    // A model that does not exist is an error even while the pool is full.
    let device_type = device_type(fleet, &terms.wanted).await?;
    if !has_turn(&fleet.claims()) {
        return Ok(None);
    }
    if room == 0 && !delete_one(fleet, &members, context).await? {
        return Ok(None);
    }
    let name = pool.announce(&device_type.model)?;
    context.tell(format!("creating {name}"));
    let udid = fleet.platforms.with(device_type.platform).create(&name, &device_type).await?;
    pool.note_created(&name, &udid)?;
    let all = fleet.refresh().await?;
    match fleet.take(claim(), |_| all.iter().find(|it| it.udid == udid)) {
        Some(claim) => Ok(Some(Reserved { claim, needs_erasing: false })),
        None => bail!(
            Device,
            "{name} was created, but {} does not list it",
            device_type.platform.manager
        ),
    }
}

pub async fn make_ready(
    fleet: &Fleet,
    reserved: &Reserved<'_>,
    context: &RequestContext<'_>,
) -> Result<Arc<SimulatorHandle>> {
    let simulator = &reserved.claim.simulator;
    if reserved.needs_erasing {
        erase(fleet, simulator, context).await?;
    }
    let handle = power::boot(fleet, simulator, context).await?;
    context.tell("turning off the keyboard tutorial, autocorrect and password autofill");
    fleet.platform_of(simulator).prepare_for_automation(&simulator.udid).await?;
    Ok(handle)
}

/// Deletes the pool's idle simulators, and says what was done.
pub async fn prune(fleet: &Fleet, context: &RequestContext<'_>) -> Result<String> {
    let (_turn, mut deleted) = (fleet.pool_turn.lock().await, 0);
    loop {
        let members = fleet.pool.members(&fleet.refresh().await?)?;
        if !delete_one(fleet, &members, context).await? {
            let deleted = counted(deleted, "simulator");
            return Ok(format!("deleted {deleted} of simfast's own; {} in use", members.len()));
        }
        deleted += 1;
    }
}

/// The least recently used first, as somebody whose claim has lapsed may still be at one.
fn idle<'a>(fleet: &Fleet, claims: &Claims, members: &'a [PoolMember]) -> Vec<&'a Simulator> {
    let status =
        |it: &Simulator| fleet.handle(&it.udid).map(|it| it.queue_status()).unwrap_or_default();
    let ours = members.iter().filter(|it| it.is_ours).map(|it| &it.simulator);
    let mut idle: Vec<_> =
        ours.filter(|it| claims.get(&it.udid).is_none() && !status(it).is_busy).collect();
    idle.sort_by_cached_key(|it| status(it).last_used);
    idle
}

async fn device_type(fleet: &Fleet, wanted: &ModelFilter) -> Result<DeviceType> {
    let all = fleet.platforms.device_types().await?;
    let suits =
        |it: &&DeviceType| wanted.admits_model(&it.model) && wanted.admits_runtime(&it.runtime);
    all.iter().find(suits).cloned().ok_or_else(|| {
        let list = |name: fn(&DeviceType) -> &str| {
            let names: BTreeSet<_> = all.iter().map(name).map(one_line).collect();
            Vec::from_iter(names).join(", ")
        };
        let advice =
            fleet.platforms.0.iter().map(|it| (it.conventions().advice)(Trouble::NoSuchDeviceType));
        let cause = message![fleet.platforms.sdk_names(), " cannot create any {wanted}"];
        let (runtimes, models) = (list(|it| &it.runtime), list(|it| &it.model));
        Code::NoSimulator.with(message![
            advice.fold(cause, Message::and),
            "\n  runtimes: {runtimes}\n  models: {models}"
        ])
    })
}

async fn erase(fleet: &Fleet, simulator: &Simulator, context: &RequestContext<'_>) -> Result<()> {
    let mut tries = 1..ERASE_TRIES;
    loop {
        turn_off(fleet, simulator, context).await?;
        context.tell(format!("erasing {}", one_line(&simulator.name)));
        match fleet.platform_of(simulator).erase(&simulator.udid).await {
            Err(failure) if failure.code != Code::Timeout && tries.next().is_some() => {
                sleep(BETWEEN_TRIES).await
            }
            erased => return erased,
        }
    }
}

/// A claim that was killed can have left it booting.
async fn turn_off(
    fleet: &Fleet,
    simulator: &Simulator,
    context: &RequestContext<'_>,
) -> Result<()> {
    if fleet.refresh().await?.iter().any(|it| it.udid == simulator.udid && !it.is_shut_down) {
        // If it is on its way down already this fails, and the step that follows tells if that matters.
        _ = power::shut_down(fleet, simulator, context).await;
    }
    Ok(())
}

/// Says whether one was idle.
async fn delete_one(
    fleet: &Fleet,
    members: &[PoolMember],
    context: &RequestContext<'_>,
) -> Result<bool> {
    let first_idle = |claims: &Claims| idle(fleet, claims, members).first().copied();
    let Some(reserved) = fleet.take(Claim::reservation("simfast"), first_idle) else {
        return Ok(false);
    };
    let Simulator { udid, name, platform, .. } = &reserved.simulator;
    turn_off(fleet, &reserved.simulator, context).await?;
    context.tell(format!("deleting {}", one_line(name)));
    fleet.platform_of(&reserved.simulator).delete(udid).await?;
    if fleet.refresh().await?.iter().any(|it| it.udid == *udid) {
        bail!(NotVerified, "{} is still there after `{} delete`", one_line(name), platform.manager);
    }
    fleet.pool.forget(name).map(|()| true)
}
