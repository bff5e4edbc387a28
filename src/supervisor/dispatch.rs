//! Answers a request: at once from the registry where it can, else through a simulator's actor.

use std::sync::atomic::Ordering;

use futures_util::future::join_all;
use tracing::{Instrument, info_span};

use super::actors::handle::SimulatorHandle;
use super::agent::Agent;
use super::claims::granting;
use super::claims::table::keep_alive;
use super::context::RequestContext;
use super::fleet::Fleet;
use super::pool::fresh;
use super::reply::*;
use super::state::SupervisorState;
use super::{Command, ProgressSender, Request, Work, watchers};
use crate::common::Build;
use crate::common::prelude::*;
use crate::device::Simulator;
use crate::engine;

/// How long a failed request waits for the platform to say whether its simulator is still up.
const RECHECK_DEADLINE: Duration = Duration::from_secs(5);

pub async fn reply_to(
    request: Request,
    state: &SupervisorState,
    progress: &ProgressSender,
) -> Reply {
    let Request { simulator, sender, settings, command } = request;
    let (began, fleet, name) = (Instant::now(), &*state.fleet, simulator.as_deref());
    fleet.note_request(settings.idle);
    let request = state.next_request.fetch_add(1, Ordering::Relaxed);
    let agent = Agent::new(sender, name);
    let mut context =
        RequestContext { state, fleet, request, name, agent, settings, progress, subject: None };
    let span = info_span!("request", id = request, command = <&str>::from(&command));
    let body = answer(&mut context, command).instrument(span.clone()).await;
    let (udid, ms) = (context.subject.as_ref().map(|it| &it.udid), began.elapsed().as_millis());
    span.in_scope(|| match failure_in(&body) {
        Some(failure) => info!(udid, ms, code = ?failure.code, "failed"),
        None => debug!(udid, ms, "done"),
    });
    let is_one_of_several = fleet.handles().len() > 1;
    let identity = |Simulator { udid, name, .. }| Identity { udid, name, is_one_of_several };
    Reply { host: None, simulator: context.subject.map(identity), body }
}

async fn answer(context: &mut RequestContext<'_>, command: Command) -> Result<Body> {
    let RequestContext { state, fleet, name, .. } = *context;
    Ok(match command {
        Command::Ps => Body::Fleet(watchers::status(state, &fleet.handles())),
        Command::Status => Body::Fleet(watchers::status(state, &[context.find().await?])),
        Command::Holdings => Body::Fleet(watchers::status(state, &context.holdings(name))),
        Command::Tools => Body::Tools(setup(fleet)),
        Command::ToolVersions => Body::Versions(versions(fleet).await),
        Command::History(scope) => {
            let handle = context.find().await?;
            let lines = handle.history.lines(scope, &handle.journal).into_iter().map_into();
            Body::Lines { crash: None, lines: lines.collect(), cursor: None }
        }
        Command::MoreLog(cursor, filter) => {
            let handle = context.find().await?;
            let apps = fleet.platform_of(&handle.simulator).apps(&handle.simulator.udid);
            let (lines, cursor) = cursor.advance(&*apps, &handle.journal, &filter).await?;
            Body::Lines { crash: None, lines, cursor: Some(cursor) }
        }
        Command::LateCrash { watched, needs_report } => {
            let handle = context.find().await?;
            let apps = fleet.platform_of(&handle.simulator).apps(&handle.simulator.udid);
            let crash =
                engine::await_late_crash(&handle.journal, &*apps, &watched, needs_report).await?;
            Body::Evidence(Box::new(engine::Evidence::of_crash(crash, &handle.journal)))
        }
        Command::Updates(cursor) => watchers::updates(context, cursor).await?,
        Command::KeptScreen { id, with_raw } => {
            watchers::kept_screen(context, id, with_raw).await?
        }
        Command::Thumbnail(known) => watchers::thumbnail(context, known).await?,
        Command::Peek(shot) => watchers::peek(context, shot).await?,
        Command::Work(work) => perform_as_agent(context, work).await?,
        Command::Claim(terms) => granting::claim(context, terms).await?,
        Command::Release { force } => Body::Message(granting::release(context, force).await?),
        Command::RenewClaim(id) => {
            let held = fleet.claims().confirmed(|claim| claim.id == id);
            held.iter().for_each(|udid| drop(keep_alive(&fleet.claims, udid)));
            Body::Message(format!("renewed {}", counted(held.len(), "claim")))
        }
        Command::EndClaim(id) => {
            let mut claims = fleet.claims();
            let held = claims.confirmed(|claim| claim.id == id);
            held.iter().for_each(|udid| claims.release(udid));
            Body::Message(format!("ended {}", counted(held.len(), "claim")))
        }
        Command::Prune => Body::Message(fresh::prune(context).await?),
        Command::Stop => {
            let handle = context.find().await?;
            let (name, backend) = (handle.name(), handle.simulator.platform.backend);
            if !handle.release_backend().await {
                let advice = message![shell("simfast stop --all"), " ends everything"];
                bail!(Timeout, ["{name} was told to stop, but has not yet; ", advice]);
            }
            let warning = holder_warning(context, &handle);
            Body::Message(format!("released the {backend} of {name}{warning}"))
        }
        Command::Boot => {
            let handle = context.boot(&context.find_any().await?).await?;
            context.subject = Some(handle.simulator.clone());
            Body::Message(format!("{} is booted, and its screen can be read", handle.name()))
        }
        Command::Shutdown => {
            let handle = context.find().await?;
            fleet.claims().ensure_may_end(&handle.simulator, &context.agent, "shut down")?;
            let warning = holder_warning(context, &handle);
            context.shut_down(&handle.simulator).await?;
            Body::Message(format!("shut down {}{warning}", handle.name()))
        }
    })
}

fn holder_warning(context: &RequestContext, handle: &SimulatorHandle) -> String {
    let holder = context.other_holder(handle);
    holder.map(|holder| format!("\nwarning: it was held by {holder}")).unwrap_or_default()
}

/// Claims are advisory, so another agent's input goes through, with a warning.
async fn perform_as_agent(context: &mut RequestContext<'_>, work: Work) -> Result<Body> {
    let (fleet, handle) = (context.fleet, context.find().await?);
    let (udid, other_holder) = (&handle.simulator.udid, context.other_holder(&handle));
    // Somebody who only looks must not keep alive the claim of a holder who has gone.
    let may_be_holder = !context.agent.is_identified() && matches!(work, Work::Steps(_));
    let _in_use =
        (other_holder.is_none() || may_be_holder).then(|| keep_alive(&fleet.claims, udid));
    // `logs` does not wait for other work. It checks for a crash only if the simulator is free.
    if let Work::Logs { period, filter } = &work {
        let job = context.job(work.clone());
        if let Some(answer) = handle.submit_if_idle(job, context.progress).await {
            return answer;
        }
        let apps = fleet.platform_of(&handle.simulator).apps(udid);
        let (lines, cursor) = engine::recent_log(&*apps, &handle.journal, *period, filter).await?;
        return Ok(Body::Lines { crash: None, lines, cursor: Some(cursor) });
    }
    let acts = matches!(work, Work::RehearseCancelling(_))
        || matches!(&work, Work::Steps(steps) if steps.iter().any(|step| step.action.acts()));
    let mut body = perform(context, &handle, work).await?;
    if let (Body::Report(report), Some(holder), true) = (&mut body, other_holder, acts) {
        let advice = "If that is you, name the simulator by that name; if not, claim another";
        report.warn(format!("{} is held by {holder}. {advice}", handle.name()));
    }
    Ok(body)
}

/// If another program shuts the simulator down, its tools fail in all sorts of ways. So after such
/// a failure this checks whether the simulator is still up, and reports it if not.
async fn perform(
    context: &RequestContext<'_>,
    handle: &SimulatorHandle,
    work: Work,
) -> Result<Body> {
    let mut result = context.submit(handle, work.clone()).await;
    let failure = match &mut result {
        Ok(Body::Report(report)) => report.failure.as_mut(),
        other => other.as_mut().err(),
    };
    let recheck = context.fleet.find_afresh(Some(&handle.simulator.udid));
    if let Some(failure) = failure
        && matches!(failure.code, Code::NoSimulator | Code::Device | Code::OutcomeUnknown)
        && let Ok(now) = timeout(RECHECK_DEADLINE, recheck).await
        && let Some(closed) = handle.why_closed().filter(|why| why.code == Code::NoSimulator)
    {
        let rebooted = message!["the simulator was rebooted; ", Advice::See, " shows its screen"];
        *failure = match now {
            // Steps are not run again, as a pass on the new boot would prove nothing about the old.
            Ok(handle) if work.may_retry() && !matches!(work, Work::Steps(_)) => {
                return context.submit(&handle, work).await;
            }
            _ if failure.message.contains(&*closed.message) && !work.may_retry() => failure.clone(),
            _ if failure.code == Code::OutcomeUnknown => failure.clone().prefixed(closed),
            Ok(_) => Code::NoSimulator.with(rebooted),
            Err(gone) => gone,
        };
    }
    result
}

fn setup(Fleet { dir, platforms, .. }: &Fleet) -> SupervisorSetup {
    let platform = format!("{} {}", std::env::consts::OS, std::env::consts::ARCH);
    let tools = platforms.0.iter().map(|it| (it.conventions().system.into(), it.tool_paths()));
    let (socket, are_virtual) = (dir.socket(), dir.virtual_count.is_some());
    SupervisorSetup { platform, socket, are_virtual, tools: tools.collect() }
}

async fn versions(fleet: &Fleet) -> Vec<(String, String)> {
    let SupervisorSetup { platform, are_virtual, .. } = setup(fleet);
    let kind = if are_virtual { ", with virtual simulators" } else { "" };
    let ours = ("simfast".into(), format!("{} on {platform}{kind}", Build::ours()));
    let tools = join_all(fleet.platforms.0.iter().map(|it| it.tool_versions())).await;
    [vec![ours], tools.concat()].concat()
}
