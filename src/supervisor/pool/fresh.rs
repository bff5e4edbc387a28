//! `claim --fresh` and `prune`: the pool's simulators, from their creation to their deletion.

use super::record::PoolMember;
use crate::common::prelude::*;
use crate::device::{Conventions, DeviceType, ModelFilter, Simulator, Trouble};
use crate::supervisor::ClaimTerms;
use crate::supervisor::actors::handle::SimulatorHandle;
use crate::supervisor::choosing::Choice;
use crate::supervisor::claims::table::{Claim, Claims, PendingClaim};
use crate::supervisor::context::RequestContext;
use crate::supervisor::fleet::Fleet;

/// An erase can be refused for a moment after a shutdown.
const ERASE_TRIES: u32 = 5;
const BETWEEN_TRIES: Duration = Duration::from_secs(1);

pub struct Reserved<'a> {
    pub claim: PendingClaim<'a>,
    pub needs_erasing: bool,
}

/// An idle simulator of the pool's, or else a new one. `None` if the pool is full and in use.
pub async fn reserve<'a>(
    context: &RequestContext<'a>,
    terms: &ClaimTerms,
    pool_size: usize,
) -> Result<Option<Reserved<'a>>> {
    let (fleet, wanted) = (context.fleet, &terms.wanted);
    let _turn = fleet.pool.turn.lock().await;
    let members = fleet.pool.members(&fleet.refresh(context.choice()).await?)?;
    let claim = || Claim::new(terms, &context.agent);
    let room = pool_size.saturating_sub(members.len());
    let has_turn = |claims: &Claims| {
        let ahead = claims.waiting.ahead_of(context.request);
        let fresh_ahead = ahead.filter(|it| it.terms.pool_size.is_some()).count();
        fresh_ahead < room + idle(fleet, claims, &members).len()
    };
    let suits =
        |it: &&Simulator| wanted.admits(it) && (wanted.names_a_model() || it.claim_rank == Some(0));
    let reused = PendingClaim::take(&fleet.claims, claim(), |claims| {
        idle(fleet, claims, &members).into_iter().find(suits).filter(|_| has_turn(claims))
    });
    if let Some(claim) = reused {
        return Ok(Some(Reserved { claim, needs_erasing: true }));
    }
    // A model that does not exist is an error even while the pool is full.
    let device_type = device_type(fleet, wanted).await?;
    if !has_turn(&fleet.claims()) {
        return Ok(None);
    }
    if room == 0 && !delete_one(context, &members).await? {
        return Ok(None);
    }
    let (name, platform) = (fleet.pool.register(&device_type.model)?, device_type.platform);
    context.tell(format!("creating {name}"));
    let udid = fleet.platforms.with(platform.system)?.create(&name, &device_type).await?;
    fleet.pool.note_created(&name, &udid)?;
    let all = fleet.refresh(context.choice()).await?;
    match PendingClaim::take(&fleet.claims, claim(), |_| all.iter().find(|it| it.udid == udid)) {
        Some(claim) => Ok(Some(Reserved { claim, needs_erasing: false })),
        None => bail!(Device, "{name} was created, but {} does not list it", platform.manager),
    }
}

pub async fn make_ready(
    context: &RequestContext<'_>,
    simulator: &Simulator,
    needs_erasing: bool,
) -> Result<Arc<SimulatorHandle>> {
    if needs_erasing {
        erase(context, simulator).await?;
    }
    let handle = context.boot(simulator).await?;
    context.tell("turning off the keyboard tutorial, autocorrect and password autofill");
    context.fleet.platform_of(simulator).prepare_for_automation(&simulator.udid).await?;
    Ok(handle)
}

/// Deletes the pool's idle simulators, and says what was done.
pub async fn prune(context: &RequestContext<'_>) -> Result<String> {
    context.fleet.claims().ensure_read()?;
    let (_turn, mut deleted) = (context.fleet.pool.turn.lock().await, 0);
    loop {
        let members =
            context.fleet.pool.members(&context.fleet.refresh(context.choice()).await?)?;
        if !delete_one(context, &members).await? {
            let deleted = counted(deleted, "simulator");
            return Ok(format!("deleted {deleted} of simfast's own; {} in use", members.len()));
        }
        deleted += 1;
    }
}

/// The least recently used comes first, as somebody whose claim has expired may still be using one.
fn idle<'a>(fleet: &Fleet, claims: &Claims, members: &'a [PoolMember]) -> Vec<&'a Simulator> {
    let status = |udid| fleet.handle(udid).map(|it| it.queue_status()).unwrap_or_default();
    let ours = members.iter().filter(|it| it.is_ours).map(|it| &it.simulator);
    let idle = ours.filter(|it| claims.get(&it.udid).is_none() && !status(&it.udid).is_busy);
    idle.sorted_by_cached_key(|it| status(&it.udid).last_used).collect()
}

async fn device_type(fleet: &Fleet, wanted: &ModelFilter) -> Result<DeviceType> {
    let platform =
        fleet.platforms.with(fleet.system_of(Choice { name: None, platform: wanted.system }))?;
    let all = platform.device_types().await?;
    let mut of_model = all.iter().filter(|it| wanted.admits_model(&it.model));
    if let Some(found) = of_model.find(|it| wanted.admits_runtime(&it.runtime)) {
        return Ok(found.clone());
    }
    let runtimes = all.iter().map(|it| one_line(&it.runtime)).sorted().dedup().join(", ");
    let models = all.iter().map(|it| one_line(&it.model)).sorted().dedup().join(", ");
    let Conventions { sdk, advice, .. } = platform.conventions();
    let why = message!["{sdk} cannot create any {wanted}", advice(Trouble::NoSuchDeviceType)];
    bail!(NoSimulator, [why, "\n  runtimes: {runtimes}\n  models: {models}"])
}

async fn erase(context: &RequestContext<'_>, simulator: &Simulator) -> Result<()> {
    let mut tries = 1..ERASE_TRIES;
    loop {
        turn_off(context, simulator).await?;
        context.tell(format!("erasing {}", one_line(&simulator.name)));
        match context.fleet.platform_of(simulator).erase(&simulator.udid).await {
            Err(failure) if failure.code != Code::Timeout && tries.next().is_some() => {}
            erased => return erased,
        }
        sleep(BETWEEN_TRIES).await;
    }
}

/// It may be booted, or still booting if the command that claimed it was killed.
async fn turn_off(context: &RequestContext<'_>, simulator: &Simulator) -> Result<()> {
    let all = context.fleet.refresh(context.choice()).await?;
    if all.iter().any(|it| it.udid == simulator.udid && !it.is_shut_down) {
        // This fails if it is already shutting down. Any failure that matters shows in the next step.
        _ = context.shut_down(simulator).await;
    }
    Ok(())
}

/// Deletes an idle simulator, and says whether there was one.
async fn delete_one(context: &RequestContext<'_>, members: &[PoolMember]) -> Result<bool> {
    let (fleet, claim) = (context.fleet, Claim::reservation("simfast"));
    let first_idle = |claims: &Claims| idle(fleet, claims, members).first().copied();
    let Some(claim) = PendingClaim::take(&fleet.claims, claim, first_idle) else {
        return Ok(false);
    };
    let Simulator { udid, name, platform, .. } = &claim.simulator;
    turn_off(context, &claim.simulator).await?;
    context.tell(format!("deleting {}", one_line(name)));
    fleet.platform_of(&claim.simulator).delete(udid).await?;
    if fleet.refresh(context.choice()).await?.iter().any(|it| it.udid == *udid) {
        bail!(NotVerified, "{} is still there after `{} delete`", one_line(name), platform.manager);
    }
    fleet.pool.forget(name).map(|()| true)
}
