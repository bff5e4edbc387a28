//! Answers a request: at once from the registry where it can, else through a simulator's actor.

use std::sync::atomic::Ordering;

use futures_util::future::join_all;
use tracing::{Instrument, info_span};

use super::actors::handle::SimulatorHandle;
use super::agent::Agent;
use super::choosing::Choice;
use super::claims::table::keep_alive;
use super::claims::{granting, releasing};
use super::context::RequestContext;
use super::fleet::Fleet;
use super::masking::Masking;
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
/// How long another agent's `wait` or `assert` may keep a simulator from its holder.
const LONGEST_IN_THE_WAY: Duration = Duration::from_secs(2);

pub async fn reply_to(
    request: Request,
    state: &SupervisorState,
    progress: &ProgressSender,
) -> Reply {
    let Request { simulator, platform, sender, settings, command } = request;
    let (began, fleet, name) = (Instant::now(), &*state.fleet, simulator.as_deref());
    fleet.note_request(settings.idle);
    let request = state.next_request.fetch_add(1, Ordering::Relaxed);
    let agent = Agent::new(sender, name);
    let mut context = RequestContext {
        state,
        fleet,
        request,
        name,
        platform,
        agent,
        settings,
        progress,
        subject: None,
    };
    let span = info_span!("request", id = request, command = <&str>::from(&command));
    let masking = Masking::of(fleet);
    let mut body = answer(&mut context, command).instrument(span.clone()).await;
    let (udid, ms) = (context.subject.as_ref().map(|it| &it.udid), began.elapsed().as_millis());
    masking.apply(fleet, udid.map(String::as_str), &mut body);
    span.in_scope(|| match failure_in(&body) {
        Some(failure) => info!(udid, ms, code = ?failure.code, "failed"),
        None => debug!(udid, ms, "done"),
    });
    let is_one_of_several = fleet.handles().len() > 1;
    let identity = |Simulator { udid, name, platform, .. }| Identity {
        udid,
        name,
        platform: platform.system,
        is_one_of_several,
    };
    Reply { host: None, simulator: context.subject.map(identity), body }
}

async fn answer(context: &mut RequestContext<'_>, command: Command) -> Result<Body> {
    let RequestContext { state, fleet, name, .. } = *context;
    Ok(match command {
        Command::Ps => {
            if context.platform.is_some() {
                _ = fleet.refresh(context.choice()).await;
            }
            Body::Fleet(watchers::status(state, &fleet.handles()))
        }
        Command::Status => Body::Fleet(watchers::status(state, &[context.find().await?])),
        Command::Holdings => Body::Fleet(watchers::status(state, &context.holdings(name))),
        Command::Tools => Body::Tools(setup(context).await?),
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
        Command::LateCrash(watched) => {
            let handle = context.find().await?;
            let apps = fleet.platform_of(&handle.simulator).apps(&handle.simulator.udid);
            let crash = engine::await_late_crash(&handle.journal, &*apps, &watched).await?;
            Body::Evidence(Box::new(engine::Evidence::of_crash(crash)))
        }
        Command::Updates(cursor) => watchers::updates(context, cursor).await?,
        Command::KeptScreen { id, with_raw } => {
            watchers::kept_screen(context, id, with_raw).await?
        }
        Command::Thumbnail(known) => watchers::thumbnail(context, known).await?,
        Command::Peek(shot) => watchers::peek(context, shot).await?,
        Command::Work(work) => perform_as_agent(context, work).await?,
        Command::Claim(terms) => granting::claim(context, terms).await?,
        Command::Release => Body::Message(releasing::release(context).await?),
        Command::CheckHolder => {
            let handle = context.find().await?;
            let mut claims = fleet.claims();
            claims.ensure_holder(&handle.simulator, &context.agent, "nothing was run")?;
            match claims.get(&handle.simulator.udid) {
                Some(it) => {
                    Body::Claimed { id: it.id, holder: it.holder.clone(), name_clash: None }
                }
                None => Body::Message("nobody holds it".into()),
            }
        }
        Command::CheckAllHolders => {
            fleet.claims().ensure_read()?;
            let holders =
                fleet.handles().iter().filter_map(|it| context.other_holder(it)).join(", ");
            if !holders.is_empty() {
                let why =
                    format!("simulators are held by {holders}, whose work this would cut off");
                bail!(Held, ["{why}, so nothing was stopped. ", Advice::Force]);
            }
            Body::Message("nobody else holds one".into())
        }
        Command::RenewClaim(id) => {
            fleet.claims().renew(id).map(|()| Body::Message("renewed".into()))?
        }
        Command::EndClaim(id) => {
            if let Some(Err(why)) = releasing::end(context, id).await {
                warn!(code = ?why.code, "the settings were not put back");
            }
            Body::Message("ended".into())
        }
        Command::Prune => Body::Message(fresh::prune(context).await?),
        Command::Stop => {
            let handle = context.find().await?;
            fleet.claims().ensure_holder(
                &handle.simulator,
                &context.agent,
                "nothing was stopped",
            )?;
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
            fleet.claims().ensure_holder(
                &handle.simulator,
                &context.agent,
                "it was not shut down",
            )?;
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

/// Anybody may look at a simulator, but only its holder may act on it.
async fn perform_as_agent(context: &mut RequestContext<'_>, work: Work) -> Result<Body> {
    let (fleet, handle) = (context.fleet, context.find().await?);
    let (udid, other_holder) = (&handle.simulator.udid, context.other_holder(&handle));
    if work.acts() {
        fleet.claims().ensure_holder(&handle.simulator, &context.agent, "nothing was done")?;
    }
    // Somebody who only looks must not keep alive the claim of a holder who has gone.
    let _in_use = other_holder.is_none().then(|| keep_alive(&fleet.claims, udid));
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
    let Some(holder) = other_holder else {
        if fleet.claims().get(udid).is_some() {
            handle.holder_has_work.notify_waiters();
        }
        return perform(context, &handle, work).await;
    };
    let (acts, may_wait_long) = (work.acts(), matches!(work, Work::Steps(_)));
    context.settings.settle.is_onlooker = !acts;
    let held = format!("{} is held by {holder}", handle.name());
    let in_the_way = async {
        handle.holder_has_work.notified().await;
        sleep(LONGEST_IN_THE_WAY).await
    };
    let mut body = tokio::select! {
        body = perform(context, &handle, work) => body?,
        () = in_the_way, if may_wait_long && !acts => bail!(Held, "{held}, who needs it now, so the wait was cut short"),
    };
    if let (Body::Report(report), true) = (&mut body, acts) {
        report.warn(held);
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
    let recheck = context.fleet.find_afresh(Choice::named(&handle.simulator.udid));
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

async fn setup(context: &RequestContext<'_>) -> Result<SupervisorSetup> {
    let (fleet, held) = (context.fleet, context.holdings(context.name));
    let choice = held.first().map_or(context.choice(), |it| Choice::named(&it.simulator.udid));
    let list_failure = fleet.refresh(choice).await.err();
    let system = fleet.system_of(choice);
    Ok(SupervisorSetup {
        machine: machine(),
        socket: fleet.dir.socket(),
        are_virtual: fleet.dir.virtual_count.is_some(),
        system,
        tools: fleet.platforms.with(system)?.tool_paths(),
        list_failure,
    })
}

fn machine() -> String {
    format!("{} {}", std::env::consts::OS, std::env::consts::ARCH)
}

async fn versions(fleet: &Fleet) -> Vec<(String, String)> {
    let kind = if fleet.dir.virtual_count.is_some() { ", with virtual simulators" } else { "" };
    let ours = ("simfast".into(), format!("{} on {}{kind}", Build::ours(), machine()));
    let tools = join_all(fleet.platforms.0.iter().map(|it| it.tool_versions())).await;
    [vec![ours], tools.concat()].concat()
}
