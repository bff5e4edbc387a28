//! Answers a request: at once from the registry where it can, else through a simulator's actor.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, debug, info, info_span};

use super::fleet::Fleet;
use super::handle::SimulatorHandle;
use super::messages::Job;
use super::state::SupervisorState;
use crate::device::{Phase, Simulator};
use crate::failure::{Code, Result, bail};
use crate::screen::text::one_line;
use crate::wire::{
    Body, Build, ClaimTerms, Command, FleetStatus, Identity, Reply, Request, Settings,
    SupervisorSetup, SupervisorStatus, Work, failure_in,
};

/// How long a failed request waits for the platform to say whether its simulator is still up.
const SECOND_OPINION: Duration = Duration::from_secs(5);

/// The request in hand, as far as its jobs need it.
struct Asker<'a> {
    request: u64,
    settings: Settings,
    progress: &'a watch::Sender<String>,
}

impl Asker<'_> {
    async fn submit(&self, handle: &SimulatorHandle, work: Work) -> Result<Body> {
        let job = Job {
            request: self.request,
            work,
            settings: self.settings,
            cancel: CancellationToken::new(),
        };
        handle.submit(job, self.progress).await
    }
}

pub async fn reply_to(
    request: Request,
    shared: &SupervisorState,
    progress: &watch::Sender<String>,
) -> Reply {
    let (mut subject, began) = (None, Instant::now());
    shared.fleet.note_request(request.settings.idle);
    let asker = Asker { request: shared.next_request(), settings: request.settings, progress };
    let span = info_span!("request", id = asker.request, command = <&str>::from(&request.command));
    let body = body(request, shared, &asker, &mut subject).instrument(span.clone()).await;
    let (udid, ms) = (subject.as_ref().map(|it| &it.udid), began.elapsed().as_millis());
    span.in_scope(|| match failure_in(&body) {
        Some(failure) => info!(udid, ms, code = ?failure.code, "failed"),
        None => debug!(udid, ms, "done"),
    });
    let is_one_of_several = shared.fleet.handles().len() > 1;
    let identity = |Simulator { udid, name, .. }| Identity { udid, name, is_one_of_several };
    Reply { host: None, simulator: subject.map(identity), body }
}

async fn body(
    request: Request,
    shared: &SupervisorState,
    asker: &Asker<'_>,
    subject: &mut Option<Simulator>,
) -> Result<Body> {
    let Request { simulator: name, command, .. } = request;
    let (fleet, name) = (&shared.fleet, name.as_deref());
    let mut about = |handle: Arc<SimulatorHandle>| {
        *subject = Some(handle.simulator.clone());
        handle
    };
    let named = fleet.find(name);
    Ok(match command {
        Command::Ps => statuses(shared, &fleet.handles()),
        Command::Tools => Body::Tools(setup(fleet)),
        Command::Status => statuses(shared, &[about(named.await?)]),
        Command::History => Body::Lines { crash: None, lines: about(named.await?).history() },
        Command::Work(work) => perform(fleet, &about(named.await?), work, asker).await?,
        Command::Claim(terms) => {
            about(claim(fleet, name, &terms, asker).await?);
            Body::Claimed
        }
        Command::Release => release(fleet, &about(named.await?)),
        Command::Stop => {
            let handle = about(named.await?);
            if !handle.release_backend().await {
                bail!(
                    Timeout,
                    "{} was told to stop, but has not yet; `simfast stop --all` ends everything",
                    name_of(&handle)
                );
            }
            Body::Message(format!("released the companion of {}", name_of(&handle)))
        }
        Command::Boot => {
            let handle = about(boot(fleet, &fleet.find_any(name).await?, asker).await?);
            Body::Message(format!("{} is booted, and its screen can be read", name_of(&handle)))
        }
        Command::Shutdown => shut_down(fleet, &about(named.await?), asker).await?,
    })
}

/// A simulator that goes away behind our back shows as any kind of trouble with its tools, so the
/// list is checked before they are blamed.
async fn perform(
    fleet: &Fleet,
    handle: &SimulatorHandle,
    work: Work,
    asker: &Asker<'_>,
) -> Result<Body> {
    let _in_use = fleet.hold_claim(&handle.simulator.udid);
    let mut result = asker.submit(handle, work.clone()).await;
    let failure = match &mut result {
        Ok(Body::Report(report)) => report.failure.as_mut(),
        Ok(_) => None,
        Err(failure) => Some(failure),
    };
    let Some(failure) = failure
        .filter(|it| matches!(it.code, Code::NoSimulator | Code::Device | Code::OutcomeUnknown))
    else {
        return result;
    };
    if let Ok(now) = timeout(SECOND_OPINION, fleet.find_afresh(Some(&handle.simulator.udid))).await
        && let Some(closed) = handle.why_closed().filter(|why| why.code == Code::NoSimulator)
    {
        *failure = match now {
            // A step that held on a fresh boot would prove nothing about the one that it was for.
            Ok(rebooted) if work.may_retry() && !matches!(work, Work::Steps(_)) => {
                return asker.submit(&rebooted, work).await;
            }
            _ if failure.message.contains(&closed.message) && !work.may_retry() => failure.clone(),
            _ if failure.code == Code::OutcomeUnknown => failure.clone().prefixed(closed),
            Ok(_) => Code::NoSimulator.with("the simulator was rebooted; `see` shows its screen"),
            Err(gone) => gone,
        };
    }
    result
}

fn setup(fleet: &Fleet) -> SupervisorSetup {
    SupervisorSetup {
        platform: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        socket: fleet.dir.socket(),
        are_virtual: fleet.dir.virtual_count.is_some(),
        tools: fleet.platform.tool_paths(),
    }
}

fn statuses(shared: &SupervisorState, handles: &[Arc<SimulatorHandle>]) -> Body {
    let supervisor = SupervisorStatus {
        pid: std::process::id(),
        version: Build::ours().version,
        uptime: shared.started.elapsed(),
        discovery_error: shared.fleet.discovery_error(),
    };
    let claims = shared.fleet.claims();
    let simulators =
        handles.iter().map(|handle| handle.status(claims.holder(&handle.simulator.udid))).collect();
    Body::Fleet(FleetStatus { supervisor, simulators })
}

async fn boot(
    fleet: &Fleet,
    simulator: &Simulator,
    asker: &Asker<'_>,
) -> Result<Arc<SimulatorHandle>> {
    asker.progress.send_replace(format!("booting {}", one_line(&simulator.name)));
    fleet.platform.boot(&simulator.udid).await?;
    let handle = fleet.find_afresh(Some(&simulator.udid)).await?;
    asker.submit(&handle, Work::Warm).await?;
    Ok(handle)
}

async fn shut_down(fleet: &Fleet, handle: &SimulatorHandle, asker: &Asker<'_>) -> Result<Body> {
    let (udid, name) = (&handle.simulator.udid, name_of(handle));
    asker.progress.send_replace(format!("shutting down {name}"));
    handle.release_backend().await;
    fleet.platform.shut_down(udid).await?;
    fleet.refresh().await?;
    if fleet.handle(udid).is_some() {
        bail!(NotVerified, "{name} is still booted");
    }
    Ok(Body::Message(format!("shut down {name}")))
}

async fn claim(
    fleet: &Fleet,
    name: Option<&str>,
    terms: &ClaimTerms,
    asker: &Asker<'_>,
) -> Result<Arc<SimulatorHandle>> {
    let mut candidates = match name {
        Some(_) => vec![fleet.find_any(name).await?],
        None => fleet.refresh().await?,
    };
    candidates.retain(|it| {
        (name.is_some() || it.claim_rank.is_some())
            && (it.is_booted || terms.boot && it.is_shut_down)
    });
    // The least recently used is the least likely to be somebody's who never claimed it.
    candidates.sort_by_cached_key(|it| {
        let status = fleet.handle(&it.udid).map(|handle| handle.queue_status());
        let has_failed = status.as_ref().is_some_and(|status| status.health.phase == Phase::Failed);
        (status.is_none(), has_failed, status.and_then(|status| status.last_used), it.claim_rank)
    });
    let lack = match (name, &candidates[..], terms.boot) {
        (Some(_), [], false) => "that simulator is not booted (--boot starts it)",
        (Some(_), ..) => "that simulator is not free",
        (None, _, true) => {
            "no simulator is free, booted or not (`xcrun simctl create` makes another)"
        }
        (None, _, false) => "no simulator is free (--boot starts one that is shut down)",
    };
    let simulator = {
        let mut claims = fleet.claims();
        let free = claims.take_first_free(&candidates, &terms.holder, terms.ttl)?;
        free.ok_or_else(|| Code::NoneFree.with(format!("{lack}; {}", claims.holdings())))?
    };
    // If the boot fails or the caller goes away, nobody has heard of this claim.
    let unannounced = fleet.hold_claim(&simulator.udid).provisional();
    let handle = match fleet.handle(&simulator.udid) {
        Some(handle) => handle,
        None => boot(fleet, &simulator, asker).await?,
    };
    unannounced.keep();
    Ok(handle)
}

fn release(fleet: &Fleet, handle: &SimulatorHandle) -> Body {
    Body::Message(match fleet.claims().release(&handle.simulator.udid) {
        Some(holder) => format!("released {} from {}", name_of(handle), one_line(&holder)),
        None => format!("{} was not claimed", name_of(handle)),
    })
}

fn name_of(handle: &SimulatorHandle) -> String {
    one_line(&handle.simulator.name)
}
