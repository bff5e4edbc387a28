//! Answers a request: at once from the registry where it can, else through a simulator's actor.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::timeout;

use super::Shared;
use super::fleet::Fleet;
use super::slot::Slot;
use crate::device::Simulator;
use crate::failure::{Code, Result, bail};
use crate::screen::text::one_line;
use crate::wire::{
    Body, Build, Claim, Command, FleetStatus, Identity, Reply, Request, Settings, SupervisorStatus,
    ToolsInForce, Work,
};

/// How long a failed request waits for simctl to say whether its simulator is still up.
const SECOND_OPINION: Duration = Duration::from_secs(5);

type Progress = watch::Sender<String>;

pub(super) async fn reply_to(request: Request, shared: &Shared, progress: &Progress) -> Reply {
    let mut subject = None;
    shared.fleet.note_request(request.settings.idle);
    let body = body(request, shared, progress, &mut subject).await;
    let is_one_of_several = shared.fleet.slots().len() > 1;
    let identity = |Simulator { udid, name, .. }| Identity { udid, name, is_one_of_several };
    Reply { host: None, simulator: subject.map(identity), body }
}

async fn body(
    request: Request,
    shared: &Shared,
    progress: &Progress,
    subject: &mut Option<Simulator>,
) -> Result<Body> {
    let Request { simulator: name, settings, command } = request;
    let (fleet, name) = (&shared.fleet, name.as_deref());
    let mut about = |slot: Arc<Slot>| {
        *subject = Some(slot.simulator.clone());
        slot
    };
    let named = fleet.find(name);
    Ok(match command {
        Command::Ps => statuses(shared, &fleet.slots()),
        Command::Tools => Body::Tools(tools_in_force(fleet)),
        Command::Status => statuses(shared, &[about(named.await?)]),
        Command::History => Body::Lines { crash: None, lines: about(named.await?).history() },
        Command::Work(work) => {
            perform(fleet, &about(named.await?), work, settings, progress).await?
        }
        Command::Claim(terms) => {
            about(claim(fleet, name, &terms, settings, progress).await?);
            Body::Claimed
        }
        Command::Release => release(fleet, &about(named.await?)),
        Command::Stop => {
            let slot = about(named.await?);
            if !slot.release_companion().await {
                bail!(
                    Timeout,
                    "{} was told to stop, but has not yet; `simfast stop --all` ends everything",
                    name_of(&slot)
                );
            }
            Body::Message(format!("released the companion of {}", name_of(&slot)))
        }
        Command::Boot => {
            let slot = about(boot(fleet, &fleet.find_any(name).await?, settings, progress).await?);
            Body::Message(format!("{} is booted, and its screen can be read", name_of(&slot)))
        }
        Command::Shutdown => shut_down(fleet, &about(named.await?), progress).await?,
    })
}

/// A simulator that goes away behind our back shows as any kind of trouble with its tools, so the
/// list is checked before they are blamed.
async fn perform(
    fleet: &Fleet,
    slot: &Slot,
    work: Work,
    settings: Settings,
    progress: &Progress,
) -> Result<Body> {
    let _in_use = fleet.hold_claim(&slot.simulator.udid);
    let mut result = slot.submit(work.clone(), settings, progress).await;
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
    if let Ok(now) = timeout(SECOND_OPINION, fleet.find_afresh(Some(&slot.simulator.udid))).await
        && let Some(closed) = slot.why_closed().filter(|why| why.code == Code::NoSimulator)
    {
        *failure = match now {
            Ok(rebooted) if work.only_reads() => {
                return rebooted.submit(work, settings, progress).await;
            }
            _ if failure.message.contains(&closed.message) && !work.only_reads() => failure.clone(),
            _ if failure.code == Code::OutcomeUnknown => failure.clone().prefixed(closed),
            Ok(_) => Code::NoSimulator.with("the simulator was rebooted; `see` shows its screen"),
            Err(gone) => gone,
        };
    }
    result
}

fn tools_in_force(fleet: &Fleet) -> ToolsInForce {
    let tools = &fleet.simctl.tools;
    ToolsInForce {
        platform: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        socket: fleet.dir.socket(),
        are_virtual: fleet.dir.virtual_count.is_some(),
        xcrun: tools.xcrun(),
        companion: tools.companion(),
        will_download: tools.will_download(),
        axe: tools.axe(),
    }
}

fn statuses(shared: &Shared, slots: &[Arc<Slot>]) -> Body {
    let supervisor = SupervisorStatus {
        pid: std::process::id(),
        version: Build::ours().version,
        uptime: shared.started.elapsed(),
        discovery_error: shared.fleet.discovery_error(),
    };
    let claims = shared.fleet.claims();
    let simulators =
        slots.iter().map(|slot| slot.status(claims.holder(&slot.simulator.udid))).collect();
    Body::Fleet(FleetStatus { supervisor, simulators })
}

async fn boot(
    fleet: &Fleet,
    simulator: &Simulator,
    settings: Settings,
    progress: &Progress,
) -> Result<Arc<Slot>> {
    progress.send_replace(format!("booting {}", one_line(&simulator.name)));
    fleet.simctl.boot(&simulator.udid).await?;
    let slot = fleet.find_afresh(Some(&simulator.udid)).await?;
    slot.submit(Work::Warm, settings, progress).await?;
    Ok(slot)
}

async fn shut_down(fleet: &Fleet, slot: &Slot, progress: &Progress) -> Result<Body> {
    let (udid, name) = (&slot.simulator.udid, name_of(slot));
    progress.send_replace(format!("shutting down {name}"));
    slot.release_companion().await;
    fleet.simctl.shut_down(udid).await?;
    fleet.refresh().await?;
    if fleet.slot(udid).is_some() {
        bail!(NotVerified, "{name} is still booted");
    }
    Ok(Body::Message(format!("shut down {name}")))
}

async fn claim(
    fleet: &Fleet,
    name: Option<&str>,
    terms: &Claim,
    settings: Settings,
    progress: &Progress,
) -> Result<Arc<Slot>> {
    let mut candidates = match name {
        Some(_) => vec![fleet.find_any(name).await?],
        None => fleet.refresh().await?,
    };
    let is_phone = |simulator: &Simulator| name.is_some() || simulator.runtime.starts_with("iOS");
    candidates.retain(|it| is_phone(it) && (it.is_booted() || terms.boot && it.is_shut_down()));
    // The least recently used is the least likely to be somebody's who never claimed it.
    candidates.sort_by_cached_key(|it| {
        let slot = fleet.slot(&it.udid);
        (
            slot.as_ref()
                .map_or((true, false, None), |slot| (false, slot.has_failed(), slot.last_used())),
            !it.name.contains("iPhone"),
        )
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
    let slot = match fleet.slot(&simulator.udid) {
        Some(slot) => slot,
        None => boot(fleet, &simulator, settings, progress).await?,
    };
    unannounced.keep();
    Ok(slot)
}

fn release(fleet: &Fleet, slot: &Slot) -> Body {
    Body::Message(match fleet.claims().release(&slot.simulator.udid) {
        Some(holder) => format!("released {} from {}", name_of(slot), one_line(&holder)),
        None => format!("{} was not claimed", name_of(slot)),
    })
}

fn name_of(slot: &Slot) -> String {
    one_line(&slot.simulator.name)
}
