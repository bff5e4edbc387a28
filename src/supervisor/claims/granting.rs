//! `claim` and `release`: handing a simulator out, and taking it back.

use tokio::time::timeout_at;

use super::table::{Claim, Claims};
use super::waiting::Need;
use crate::common::prelude::*;
use crate::device::{Phase, Simulator};
use crate::supervisor::actors::handle::SimulatorHandle;
use crate::supervisor::agent::Agent;
use crate::supervisor::choosing::choose;
use crate::supervisor::context::RequestContext;
use crate::supervisor::fleet::Fleet;
use crate::supervisor::pool::fresh::{self, Reserved};
use crate::supervisor::state::SupervisorState;
use crate::supervisor::{ClaimTerms, power};

/// A simulator can also become free by being booted, or by finishing a request.
const LOOK_AGAIN: Duration = Duration::from_secs(3);

/// Dropping it leaves the line.
struct PlaceInLine<'a>(&'a Fleet, u64);

pub async fn claim(
    shared: &SupervisorState,
    name: Option<&str>,
    terms: &ClaimTerms,
    context: &RequestContext<'_>,
) -> Result<Arc<SimulatorHandle>> {
    let fleet = &*shared.fleet;
    let need = match (terms.pool_size, name) {
        (Some(_), _) => Need::FromPool,
        (None, None) => {
            Need::Existing { udid: None, wanted: terms.wanted.clone(), may_boot: terms.boot }
        }
        (None, Some(_)) => {
            let udid = Some(fleet.find_any(name, &context.agent).await?.udid);
            Need::Existing { udid, wanted: terms.wanted.clone(), may_boot: terms.boot }
        }
    };
    let reserved = wait_for_one(shared, &need, terms, context).await?;
    let handle = match (&need, fleet.handle(&reserved.claim.simulator.udid)) {
        (Need::FromPool, _) => fresh::make_ready(fleet, &reserved, context).await?,
        (_, Some(handle)) => handle,
        (_, None) => power::boot(fleet, &reserved.claim.simulator, context).await?,
    };
    reserved.claim.confirm(&handle.simulator)?;
    handle.journal.begin_claim();
    handle.history.begin_claim();
    Ok(handle)
}

/// Why the holder's name would not lead to the simulator that it has just claimed.
pub fn name_clash(
    fleet: &Fleet,
    holder: &str,
    claimed: &Simulator,
    agent: &Agent,
) -> Option<String> {
    let why = match choose(&fleet.booted(), Some(holder)) {
        Ok(other) if other.udid != claimed.udid => format!("also means {}", one_line(&other.name)),
        Err(_) if fleet.holdings(Some(holder), agent).len() > 1 => {
            "holds another simulator too".into()
        }
        _ => return None,
    };
    Some(format!("{} {why}, so name this one by its UDID", quoted(holder)))
}

pub fn release(
    fleet: &Fleet,
    handle: &SimulatorHandle,
    force: bool,
    agent: &Agent,
) -> Result<String> {
    let (mut claims, udid, name) = (fleet.claims(), &handle.simulator.udid, handle.name());
    let Some(claim) = claims.get(udid) else { return Ok(format!("{name} was not claimed")) };
    let holder = one_line(&claim.holder);
    if !force {
        refuse_anothers(&claims, handle, agent, "released")?;
    }
    claims.release(udid);
    match claims.get(udid) {
        Some(_) => bail!(
            Held,
            "{name} is still being readied for {holder}; end that claim's command to free it"
        ),
        None => Ok(format!("released {name} from {holder}")),
    }
}

/// For what would end a claim. `deed` is as in "so it was not released".
pub fn refuse_anothers(
    claims: &Claims,
    handle: &SimulatorHandle,
    agent: &Agent,
    deed: &str,
) -> Result<()> {
    let anothers =
        claims.get(&handle.simulator.udid).filter(|it| agent.is_identified() && !it.is_of(agent));
    let Some(holder) = anothers.map(|claim| one_line(&claim.holder)) else { return Ok(()) };
    bail!(
        Held,
        [
            handle.name(),
            " is held by {holder}, so it was not {deed}. If you had it, your claim has ended already",
            Advice::ForceRelease,
            " from {holder}"
        ]
    )
}

async fn wait_for_one<'a>(
    shared: &'a SupervisorState,
    need: &Need,
    terms: &ClaimTerms,
    context: &RequestContext<'_>,
) -> Result<Reserved<'a>> {
    let (fleet, deadline) = (&*shared.fleet, Instant::now() + terms.wait);
    let _place = (!terms.wait.is_zero()).then(|| {
        fleet.claims().waiting.join(context.request, need.clone());
        PlaceInLine(fleet, context.request)
    });
    loop {
        let mut changes = fleet.claims().waiting.changes();
        let reserved = match terms.pool_size {
            Some(size) => fresh::reserve(fleet, terms, size, context).await?,
            None => reserve(fleet, need, terms, context).await?,
        };
        match reserved {
            Some(reserved) => return Ok(reserved),
            None if Instant::now() >= deadline => return Err(none_free(fleet, need, terms)),
            None => {}
        }
        let ahead = fleet.claims().waiting.ahead_of(context.request).count();
        context
            .tell(format!("waiting for a free {}, with {ahead} ahead in the line", terms.wanted));
        let change = timeout_at(deadline.min(Instant::now() + LOOK_AGAIN), changes.changed());
        if shared.retiring.run_until_cancelled(change).await.is_none() {
            bail!(Cancelled, "the supervisor was stopped or replaced during the wait; claim again");
        }
    }
}

async fn reserve<'a>(
    fleet: &'a Fleet,
    need: &Need,
    terms: &ClaimTerms,
    context: &RequestContext<'_>,
) -> Result<Option<Reserved<'a>>> {
    let mut all = fleet.refresh().await?;
    if !matches!(need, Need::Existing { udid: Some(_), .. }) {
        // They hold what their last holder left, and only a fresh claim erases that.
        let members = fleet.pool.members(&all).unwrap_or_default();
        all.retain(|it| members.iter().all(|member| member.simulator.udid != it.udid));
    }
    if !terms.wanted.admits_all() && !all.iter().any(|it| terms.wanted.admits(it)) {
        let row =
            |it: &Simulator| format!("\n  {} {} ({})", it.udid, one_line(&it.model), it.runtime);
        let rows: String = all.iter().map(row).collect();
        let (wanted, sdk) = (&terms.wanted, fleet.platforms.sdk_names());
        bail!(
            NoSimulator,
            [
                "there is no {wanted} (",
                flag("fresh"),
                " creates one, if {sdk} can); these exist:{rows}"
            ]
        );
    }
    // The least recently used is the least likely to be somebody's who never claimed it.
    all.sort_by_cached_key(|it| {
        let status = fleet.handle(&it.udid).map(|handle| handle.queue_status());
        let has_failed = status.as_ref().is_some_and(|status| status.health.phase == Phase::Failed);
        (status.is_none(), has_failed, status.and_then(|status| status.last_used), it.claim_rank)
    });
    let claim = fleet.take(Claim::new(terms, &context.agent), |claims| {
        let free = all.iter().filter(|it| claims.get(&it.udid).is_none()).collect();
        claims.waiting.left_for(context.request, free).into_iter().find(|it| need.is_met_by(it))
    });
    Ok(claim.map(|claim| Reserved { claim, needs_erasing: false }))
}

fn none_free(fleet: &Fleet, need: &Need, terms: &ClaimTerms) -> Failure {
    let wanted = &terms.wanted;
    let lack = match need {
        Need::FromPool => message![
            "the pool is full, at ",
            terms.pool_size.unwrap_or_default().to_string(),
            " (SIMFAST_POOL_SIZE sets that)"
        ],
        Need::Existing { udid: Some(udid), .. } => match fleet.handle(udid) {
            None if !terms.boot => message!["that simulator is not booted (--boot starts it)"],
            Some(handle) if !wanted.admits(&handle.simulator) => {
                message!["that simulator is no {wanted}"]
            }
            _ => message!["that simulator is not free"],
        },
        _ if terms.boot => {
            message!["no {wanted} is free, booted or not (", flag("fresh"), " creates one)"]
        }
        _ => message!["no {wanted} is free (--boot starts one that is shut down)"],
    };
    let waited = match terms.wait.as_secs_f64() {
        0.0 => message![" (", flag("wait"), " queues for one)"],
        seconds => message![", after a wait of {seconds} s"],
    };
    Code::NoneFree.with(message![lack, waited, "; ", fleet.claims().in_words()])
}

impl Drop for PlaceInLine<'_> {
    fn drop(&mut self) {
        self.0.claims().waiting.leave(self.1);
    }
}
