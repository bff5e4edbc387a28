//! Answers a request: at once from the registry where it can, else through a simulator's actor.

use futures_util::future::join_all;
use tokio::sync::watch;
use tracing::{Instrument, info_span};

use super::actors::handle::SimulatorHandle;
use super::agent::Agent;
use super::claims::granting;
use super::context::RequestContext;
use super::fleet::Fleet;
use super::pool::fresh;
use super::state::SupervisorState;
use super::{
    Body, Command, FleetStatus, Identity, Reply, Request, SupervisorSetup, SupervisorStatus,
    UpdateCursor, Updates, Work, failure_in, power, watchers,
};
use crate::common::Build;
use crate::common::prelude::*;
use crate::device::Simulator;
use crate::engine::{self, AppLogFilter};

/// How long a failed request waits for the platform to say whether its simulator is still up.
const SECOND_OPINION: Duration = Duration::from_secs(5);

pub async fn reply_to(
    request: Request,
    shared: &SupervisorState,
    progress: &watch::Sender<String>,
) -> Reply {
    let (mut subject, began) = (None, Instant::now());
    let Request { simulator: name, sender, settings, command } = request;
    shared.fleet.note_request(settings.idle);
    let agent = Agent::new(sender, name.as_deref());
    let context = RequestContext { request: shared.next_request(), agent, settings, progress };
    let span = info_span!("request", id = context.request, command = <&str>::from(&command));
    let body = body(command, name.as_deref(), shared, context, &mut subject)
        .instrument(span.clone())
        .await;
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
    command: Command,
    name: Option<&str>,
    shared: &SupervisorState,
    mut context: RequestContext<'_>,
    subject: &mut Option<Simulator>,
) -> Result<Body> {
    let fleet = &shared.fleet;
    let mut about = |handle: Arc<SimulatorHandle>| {
        *subject = Some(handle.simulator.clone());
        handle
    };
    let agent = &mut context.agent;
    Ok(match command {
        Command::Ps => Body::Fleet(statuses(shared, &fleet.handles())),
        Command::Tools => Body::Tools(setup(fleet)),
        Command::Status => Body::Fleet(statuses(shared, &[about(fleet.find(name, agent).await?)])),
        Command::Holdings => Body::Fleet(statuses(shared, &fleet.holdings(name, &context.agent))),
        Command::History(scope) => {
            let handle = about(fleet.find(name, agent).await?);
            let lines =
                handle.history.lines(scope, &handle.journal).into_iter().map(Into::into).collect();
            Body::Lines { crash: None, lines, cursor: None }
        }
        Command::MoreLog(cursor, filter) => {
            let handle = about(fleet.find(name, agent).await?);
            let apps = fleet.platform_of(&handle.simulator).apps(&handle.simulator.udid);
            let (lines, cursor) = cursor.advance(&*apps, &handle.journal, &filter).await?;
            Body::Lines { crash: None, lines, cursor: Some(cursor) }
        }
        Command::Updates(cursor) => {
            if let Some(known) = cursor.changes {
                watchers::await_news(shared, known).await;
            }
            let handles = match name {
                Some(_) => vec![about(fleet.find(name, agent).await?)],
                None => fleet.handles(),
            };
            news(shared, &handles, &cursor)
        }
        Command::KeptScreen { id, with_raw } => {
            watchers::kept_screen(shared, about(fleet.find(name, agent).await?), id, with_raw)
                .await?
        }
        Command::Thumbnail(known) => {
            watchers::thumbnail(&about(fleet.find(name, agent).await?), known, &context).await?
        }
        Command::Peek(shot) => {
            watchers::peek(&about(fleet.find(name, agent).await?), shot, &context).await?
        }
        Command::ToolVersions => Body::Versions(versions(fleet).await),
        Command::Work(Work::Logs { period, filter }) => {
            let handle = about(fleet.find(name, agent).await?);
            logs(fleet, &handle, period, filter, &context).await?
        }
        Command::Work(work) => {
            let handle = about(fleet.find(name, agent).await?);
            perform_as_agent(fleet, &handle, work, &context).await?
        }
        Command::Claim(terms) => {
            let handle = about(granting::claim(shared, name, &terms, &context).await?);
            let name_clash =
                granting::name_clash(fleet, &terms.holder, &handle.simulator, &context.agent);
            Body::Claimed { holder: terms.holder, name_clash }
        }
        Command::RenewClaim(id) => {
            let held = fleet.claims().confirmed(|claim| claim.id == id);
            held.iter().for_each(|udid| drop(fleet.hold_claim(udid)));
            Body::Message(format!("renewed {}", counted(held.len(), "claim")))
        }
        Command::EndClaim(id) => {
            let mut claims = fleet.claims();
            let held = claims.confirmed(|claim| claim.id == id);
            held.iter().for_each(|udid| claims.release(udid));
            Body::Message(format!("ended {}", counted(held.len(), "claim")))
        }
        Command::Release { force } => {
            Body::Message(match (fleet.find(name, agent).await, &context.agent.name) {
                (Ok(handle), _) => granting::release(fleet, &about(handle), force, &context.agent)?,
                (Err(_), Some(agent))
                    if name.is_none() && fleet.holdings(None, &context.agent).is_empty() =>
                {
                    format!("{} holds no simulator", quoted(agent))
                }
                (Err(failure), _) => return Err(failure),
            })
        }
        Command::Prune => Body::Message(fresh::prune(fleet, &context).await?),
        Command::Stop => {
            let handle = about(fleet.find(name, agent).await?);
            if !handle.release_backend().await {
                bail!(
                    Timeout,
                    [
                        handle.name(),
                        " was told to stop, but has not yet; ",
                        shell("simfast stop --all"),
                        " ends everything"
                    ]
                );
            }
            let warning = holder_warning(fleet, &handle, agent);
            Body::Message(format!(
                "released the {} of {}{warning}",
                handle.simulator.platform.backend,
                handle.name()
            ))
        }
        Command::Boot => {
            let simulator = fleet.find_any(name, agent).await?;
            let handle = about(power::boot(fleet, &simulator, &context).await?);
            Body::Message(format!("{} is booted, and its screen can be read", handle.name()))
        }
        Command::Shutdown => {
            let handle = about(fleet.find(name, agent).await?);
            granting::refuse_anothers(&fleet.claims(), &handle, agent, "shut down")?;
            let warning = holder_warning(fleet, &handle, agent);
            power::shut_down(fleet, &handle.simulator, &context).await?;
            Body::Message(format!("shut down {}{warning}", handle.name()))
        }
    })
}

fn holder_warning(fleet: &Fleet, handle: &SimulatorHandle, agent: &Agent) -> String {
    let claims = fleet.claims();
    let anothers = claims.get(&handle.simulator.udid).filter(|claim| !claim.is_of(agent));
    anothers
        .map(|claim| format!("\nwarning: it was held by {}", one_line(&claim.holder)))
        .unwrap_or_default()
}

/// Only a simulator that is free is also checked for a crash.
async fn logs(
    fleet: &Fleet,
    handle: &SimulatorHandle,
    period: Option<Duration>,
    filter: AppLogFilter,
    context: &RequestContext<'_>,
) -> Result<Body> {
    let job = context.job(Work::Logs { period, filter: filter.clone() });
    let is_anothers =
        fleet.claims().get(&handle.simulator.udid).is_some_and(|it| !it.is_of(&context.agent));
    let _in_use = (!is_anothers).then(|| fleet.hold_claim(&handle.simulator.udid));
    if let Some(answer) = handle.submit_if_idle(job, context.progress).await {
        return answer;
    }
    let apps = fleet.platform_of(&handle.simulator).apps(&handle.simulator.udid);
    let (lines, cursor) = engine::recent_log(&*apps, &handle.journal, period, &filter).await?;
    Ok(Body::Lines { crash: None, lines, cursor: Some(cursor) })
}

/// Claims are advisory, so another agent's input goes through, with a warning.
async fn perform_as_agent(
    fleet: &Fleet,
    handle: &SimulatorHandle,
    work: Work,
    context: &RequestContext<'_>,
) -> Result<Body> {
    let udid = &handle.simulator.udid;
    let others_claim = fleet.claims().get(udid).filter(|it| !it.is_of(&context.agent)).cloned();
    // A watcher must not keep alive the claim of a holder who has gone.
    let may_be_holder =
        others_claim.is_none() || !context.agent.is_identified() && matches!(work, Work::Steps(_));
    let _in_use = may_be_holder.then(|| fleet.hold_claim(udid));
    let acts = matches!(work, Work::RehearseCancelling(_))
        || matches!(&work, Work::Steps(steps) if steps.iter().any(|step| step.action.acts()));
    let mut body = perform(fleet, handle, work, context).await?;
    if let (Body::Report(report), Some(claim), true) = (&mut body, others_claim, acts) {
        let held = format!(
            "{} is held by {}. If that is you, name the simulator by that name; if not, claim another",
            handle.name(),
            one_line(&claim.holder)
        );
        report.warn(held);
    }
    Ok(body)
}

/// A simulator that goes away behind our back shows as any kind of trouble with its tools, so the
/// list is checked before they are blamed.
async fn perform(
    fleet: &Fleet,
    handle: &SimulatorHandle,
    work: Work,
    context: &RequestContext<'_>,
) -> Result<Body> {
    let mut result = context.submit(handle, work.clone()).await;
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
                return context.submit(&rebooted, work).await;
            }
            _ if failure.message.contains(&*closed.message) && !work.may_retry() => failure.clone(),
            _ if failure.code == Code::OutcomeUnknown => failure.clone().prefixed(closed),
            Ok(_) => Code::NoSimulator.with(message![
                "the simulator was rebooted; ",
                Advice::See,
                " shows its screen"
            ]),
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
        tools: fleet
            .platforms
            .0
            .iter()
            .map(|it| (it.conventions().system.into(), it.tool_paths()))
            .collect(),
    }
}

async fn versions(fleet: &Fleet) -> Vec<(String, String)> {
    let SupervisorSetup { platform, are_virtual, .. } = setup(fleet);
    let kind = if are_virtual { ", with virtual simulators" } else { "" };
    let ours = ("simfast".into(), format!("{} on {platform}{kind}", Build::ours()));
    [vec![ours], join_all(fleet.platforms.0.iter().map(|it| it.tool_versions())).await.concat()]
        .concat()
}

fn news(shared: &SupervisorState, handles: &[Arc<SimulatorHandle>], cursor: &UpdateCursor) -> Body {
    // Read first, so that a change while the rest is gathered is not slept through.
    let changes = *shared.fleet.changes.borrow();
    let events = handles.iter().map(|handle| {
        let udid = &handle.simulator.udid;
        let known = cursor.events.get(udid).copied().unwrap_or_default();
        (udid.clone(), handle.journal.timeline.events_after(known))
    });
    Body::Updates(Box::new(Updates {
        events: events.collect(),
        fleet: statuses(shared, handles),
        changes,
    }))
}

fn statuses(shared: &SupervisorState, handles: &[Arc<SimulatorHandle>]) -> FleetStatus {
    let supervisor = SupervisorStatus {
        pid: std::process::id(),
        version: Build::ours().version,
        uptime: shared.started.elapsed(),
        discovery_error: shared.fleet.discovery_error(),
    };
    let claims = shared.fleet.claims();
    let holder = |udid| claims.get(udid).map(|claim| claim.holder.clone());
    let simulators = handles.iter().map(|it| it.status(holder(&it.simulator.udid))).collect();
    FleetStatus { supervisor, simulators }
}
