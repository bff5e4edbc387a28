//! `claim`: handing a simulator out.

use tokio::time::timeout_at;

use super::releasing;
use super::table::{Claim, PendingClaim};
use super::waiting::ClaimRequest;
use crate::common::prelude::*;
use crate::device::{Phase, Simulator};
use crate::supervisor::choosing::{Choice, rows};
use crate::supervisor::context::RequestContext;
use crate::supervisor::fleet::Fleet;
use crate::supervisor::pool::fresh::{self, Reserved};
use crate::supervisor::{Body, ClaimTerms, OnDrop};

/// A simulator can also become free by being booted or by finishing a request, which wakes nobody.
const POLL_INTERVAL: Duration = Duration::from_secs(3);

pub async fn claim(context: &mut RequestContext<'_>, terms: ClaimTerms) -> Result<Body> {
    context.fleet.claims().ensure_read()?;
    let is_fresh = terms.pool_size.is_some();
    let mut request = ClaimRequest { number: context.request, udid: None, terms };
    if !is_fresh && context.name.is_some() {
        request.udid = Some(context.find_any().await?.udid);
    } else {
        let system = &mut request.terms.wanted.system;
        context.platform = system.or(context.platform);
        *system = Some(context.fleet.system_of(context.choice()));
    }
    let _turn = match request.terms.may_reuse {
        true => Some(await_turn(context.fleet, folded(&request.terms.holder)).await),
        false => None,
    };
    let mut reserved = None;
    if let Some(held) = held_already(context, &request).await? {
        let (fleet, udid) = (context.fleet, &held.udid);
        if is_fresh {
            // The caller is promised an erased simulator.
            fleet.claims().release(udid);
            let claim = PendingClaim::take(
                &fleet.claims,
                Claim::new(&request.terms, &context.agent),
                |_| Some(&held),
            );
            reserved = claim.map(|claim| Reserved { claim, needs_erasing: true });
        } else {
            let id = fleet.claims().repeat(udid, &request.terms, &context.agent);
            if let Some(id) = id {
                return Ok(granted(context, held, id, request.terms.holder));
            }
        }
    }
    let Reserved { claim, needs_erasing } = match reserved {
        Some(reserved) => reserved,
        None => wait_for_one(context, &request).await?,
    };
    let handle = match context.fleet.handle(&claim.simulator.udid) {
        _ if is_fresh => fresh::make_ready(context, &claim.simulator, needs_erasing).await?,
        Some(handle) => handle,
        None => context.boot(&claim.simulator).await?,
    };
    // The last claim may have lapsed, or ended in a shutdown.
    if !is_fresh && let Err(why) = releasing::put_settings_back(context, &handle).await {
        handle.journal.timeline.note_fault(why);
    }
    claim.confirm(&handle.simulator)?;
    handle.journal.begin_claim();
    handle.history.begin_claim();
    Ok(granted(context, handle.simulator.clone(), request.terms.id, request.terms.holder))
}

fn granted(context: &mut RequestContext, simulator: Simulator, id: u64, holder: String) -> Body {
    let name_clash = name_clash(context, &holder, &simulator);
    context.subject = Some(simulator);
    Body::Claimed { id, holder, name_clash }
}

/// Two claims under one name are made one after the other, so that the second finds the first.
async fn await_turn(fleet: &Fleet, name: String) -> impl Drop + use<'_> {
    let mut changes = fleet.claims().waiting.changed.subscribe();
    while !fleet.claims().names_in_use.insert(name.clone()) {
        _ = changes.changed().await;
    }
    OnDrop(move || {
        let mut claims = fleet.claims();
        claims.names_in_use.remove(&name);
        claims.waiting.changed.send_replace(());
    })
}

/// The simulator that is held under this name, if it is what the request asks for.
async fn held_already(
    context: &RequestContext<'_>,
    request: &ClaimRequest,
) -> Result<Option<Simulator>> {
    let (fleet, ClaimRequest { udid, terms, .. }) = (context.fleet, request);
    if !terms.may_reuse || context.holdings(Some(&terms.holder)).is_empty() {
        return Ok(None);
    }
    let all = fleet.refresh(request.choice()).await?;
    let members = terms.pool_size.map(|_| fleet.pool.members(&all)).transpose()?;
    let suits = |it: &Simulator| {
        udid.iter().all(|udid| it.has_or_had(udid))
            && terms.wanted.admits(it)
            && members.iter().all(|all| {
                all.iter().any(|member| member.is_ours && member.simulator.udid == it.udid)
            })
    };
    let held =
        context.holdings(Some(&terms.holder)).iter().map(|it| it.simulator.clone()).find(suits);
    // A caller with no name of its own is whoever it says that it is.
    if let Some(held) = held.as_ref().filter(|_| context.agent.name.is_some()) {
        fleet.claims().ensure_holder(held, &context.agent, "that name is taken")?;
    }
    Ok(held)
}

/// Why the holder's name would not lead to the simulator that it has just claimed.
fn name_clash(context: &RequestContext, holder: &str, claimed: &Simulator) -> Option<String> {
    let why = match context.fleet.choose(&context.fleet.booted(), Choice::named(holder)) {
        Ok(other) if other.udid != claimed.udid => format!("also means {}", one_line(&other.name)),
        Err(_) if context.holdings(Some(holder)).len() > 1 => "holds another simulator too".into(),
        _ => return None,
    };
    Some(format!("{} {why}, so name this one by its UDID", quoted(holder)))
}

async fn wait_for_one<'a>(
    context: &RequestContext<'a>,
    request: &ClaimRequest,
) -> Result<Reserved<'a>> {
    let (fleet, ClaimRequest { number, terms, .. }) = (context.fleet, request);
    let deadline = Instant::now() + terms.wait;
    let _place_in_line = (!terms.wait.is_zero()).then(|| {
        fleet.claims().waiting.requests.push(request.clone());
        OnDrop(|| fleet.claims().waiting.leave(*number))
    });
    loop {
        let mut changes = fleet.claims().waiting.changed.subscribe();
        let reserved = match terms.pool_size {
            Some(size) => fresh::reserve(context, terms, size).await?,
            None => reserve(context, request).await?,
        };
        match reserved {
            Some(reserved) => return Ok(reserved),
            None if Instant::now() >= deadline => return Err(none_free(fleet, request)),
            None => {}
        }
        let (wanted, ahead) = (&terms.wanted, fleet.claims().waiting.ahead_of(*number).count());
        context.tell(format!("waiting for a free {wanted}, with {ahead} ahead in the line"));
        let change = timeout_at(deadline.min(Instant::now() + POLL_INTERVAL), changes.changed());
        if context.state.retiring.run_until_cancelled(change).await.is_none() {
            bail!(Cancelled, "the supervisor was stopped or replaced during the wait; claim again");
        }
    }
}

async fn reserve<'a>(
    context: &RequestContext<'a>,
    request: &ClaimRequest,
) -> Result<Option<Reserved<'a>>> {
    let (fleet, wanted) = (context.fleet, &request.terms.wanted);
    let mut all = fleet.refresh(request.choice()).await?;
    if request.udid.is_none() {
        // The pool's simulators hold what their last holder left, and only a fresh claim erases that.
        let members = fleet.pool.members(&all)?;
        all.retain(|it| members.iter().all(|member| member.simulator.udid != it.udid));
        all.retain(|it| !it.is_physical && wanted.system == Some(it.platform.system));
    }
    if !wanted.admits_all() && !all.iter().any(|it| wanted.admits(it)) {
        let rows = rows(&all.iter().collect_vec(), |it| &it.model);
        let sdk = fleet.platforms.with(fleet.system_of(request.choice()))?.conventions().sdk;
        let advice = message![flag("fresh"), " creates one, if {sdk}"];
        bail!(NoSimulator, ["there is no {wanted} (", advice, " can); these exist:{rows}"]);
    }
    // The least recently used comes first, as somebody may be using a simulator without a claim.
    all.sort_by_cached_key(|it| {
        let status = fleet.handle(&it.udid).map(|handle| handle.queue_status());
        let has_failed = status.as_ref().is_some_and(|status| status.health.phase == Phase::Failed);
        (status.is_none(), has_failed, status.and_then(|status| status.last_used), it.claim_rank)
    });
    let claim = Claim::new(&request.terms, &context.agent);
    let claim = PendingClaim::take(&fleet.claims, claim, |claims| {
        let mut free = all.iter().filter(|it| claims.get(&it.udid).is_none()).collect_vec();
        // Each request that came earlier is left one simulator.
        for earlier in claims.waiting.ahead_of(request.number) {
            if let Some(at) = free.iter().position(|it| earlier.accepts(it)) {
                free.remove(at);
            }
        }
        free.into_iter().find(|it| request.accepts(it))
    });
    Ok(claim.map(|claim| Reserved { claim, needs_erasing: false }))
}

fn none_free(fleet: &Fleet, ClaimRequest { udid, terms, .. }: &ClaimRequest) -> Failure {
    let ClaimTerms { wanted, boot, .. } = terms;
    let lack = match (terms.pool_size, udid.as_ref().map(|udid| fleet.handle(udid))) {
        (Some(size), _) => message!["the pool is full, at {size} (SIMFAST_POOL_SIZE sets that)"],
        (_, Some(None)) if !boot => message!["that simulator is not booted (--boot starts it)"],
        (_, Some(Some(it))) if !wanted.admits(&it.simulator) => {
            message!["that simulator is no {wanted}"]
        }
        (_, Some(_)) => message!["that simulator is not free"],
        _ if !boot => message!["no {wanted} is free (--boot starts one that is shut down)"],
        _ => message!["no {wanted} is free, booted or not (", flag("fresh"), " creates one)"],
    };
    let waited = match terms.wait.as_secs_f64() {
        0.0 => message![" (", flag("wait"), " queues for one)"],
        seconds => message![", after a wait of {seconds} s"],
    };
    Code::NoneFree.with(message![lack, waited, "; ", fleet.claims().describe()])
}
