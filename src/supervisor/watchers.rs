//! Answers the requests that only look. None of them waits behind an agent's work.

use super::actors::handle::SimulatorHandle;
use super::actors::messages::Job;
use super::context::RequestContext;
use super::state::SupervisorState;
use super::{Body, FleetStatus, SupervisorStatus, UpdateCursor, Updates, Work};
use crate::common::Build;
use crate::common::prelude::*;
use crate::engine::{self, Listing, PeekAge, Report, ScreenId, Shot, ShotOptions};

/// Claims and boots do not wake watchers, so a watcher is answered at least this often.
const UPDATE_INTERVAL: Duration = Duration::from_secs(1);
/// How long to wait for the running step to read the screen again.
const NEXT_READ: Duration = Duration::from_millis(300);
/// How long to wait if the screen has never been read, as when the back end has yet to start.
const FIRST_READ: Duration = Duration::from_secs(5);

pub fn status(state: &SupervisorState, handles: &[Arc<SimulatorHandle>]) -> FleetStatus {
    let (pid, version) = (std::process::id(), Build::ours().version);
    let inventory = state.fleet.inventory();
    let discovery_error = inventory.fault().map(Failure::to_string);
    let (uptime, claims) = (state.started.elapsed(), state.fleet.claims());
    let holder = |udid| claims.get(udid).map(|claim| claim.holder.clone());
    let simulators = handles.iter().map(|it| it.status(holder(&it.simulator.udid))).collect();
    FleetStatus {
        supervisor: SupervisorStatus { pid, version, uptime, discovery_error },
        simulators,
        usual: inventory.usual,
    }
}

/// A watcher that has had an answer before first waits a moment for the fleet to change.
pub async fn updates(context: &mut RequestContext<'_>, cursor: UpdateCursor) -> Result<Body> {
    let RequestContext { state, fleet, name, .. } = *context;
    if let Some(known) = cursor.changes {
        let mut changes = fleet.changes.subscribe();
        let changed = async { _ = changes.wait_for(|count| *count != known).await };
        _ = timeout(UPDATE_INTERVAL, state.retiring.run_until_cancelled(changed)).await;
    }
    if cursor.changes.is_none() && context.platform.is_some() {
        _ = fleet.refresh(context.choice()).await;
    }
    let handles = if name.is_some() { vec![context.find().await?] } else { fleet.handles() };
    // The count is read first, so that the next request sees any change made from here on.
    let (changes, mut events) = (*fleet.changes.borrow(), BTreeMap::new());
    for handle in &handles {
        let known = cursor.events.get(&handle.simulator.udid).copied().unwrap_or_default();
        events.insert(handle.simulator.udid.clone(), handle.journal.timeline.events_after(known));
    }
    Ok(Body::Updates(Box::new(Updates { events, fleet: status(state, &handles), changes })))
}

pub async fn kept_screen(
    context: &mut RequestContext<'_>,
    id: ScreenId,
    raw: bool,
) -> Result<Body> {
    let handle = context.find().await?;
    let platform = raw.then(|| context.fleet.platforms.of(&handle.simulator).clone());
    let read = move || Result::<_>::Ok(handle.journal.timeline.screen(id, platform.as_deref()));
    let screen = off_thread(Code::Supervisor, "cannot read the screen", read).await?;
    Ok(Body::KeptScreen(screen.map(Box::new)))
}

/// It starts no back end, and keeps none from being released.
pub async fn thumbnail(context: &mut RequestContext<'_>, known: Option<u64>) -> Result<Body> {
    let handle = context.find().await?;
    let read_again = async {
        let Some(settings) = handle.queue_status().in_use else { return };
        let job = Job { agent: None, settings, ..context.job(Work::Refresh) };
        if handle.submit_if_idle(job, context.progress).await.is_none() {
            _ = timeout(NEXT_READ, handle.journal.seen.await_read(Instant::now())).await;
        }
    };
    let take = |last| engine::thumbnail::take(&handle.journal, last, read_again);
    Ok(Body::Thumbnail(context.state.thumbnails.get(&handle.simulator.udid, known, take).await?))
}

/// A simulator that is free is read afresh. A busy one gives its last read, with that one's age.
pub async fn peek(context: &mut RequestContext<'_>, shot: Option<ShotOptions>) -> Result<Body> {
    let handle = context.find().await?;
    // A watcher's own settings could switch the back end under the agent that is using it.
    let settings = handle.queue_status().in_use.unwrap_or(context.settings);
    let job = Job { agent: None, settings, ..context.job(shot.map_or(Work::See, Work::Shot)) };
    if let Some(answer) = handle.submit_if_idle(job, context.progress).await {
        return answer;
    }
    let (seen, lists) = (&handle.journal.seen, shot.is_none_or(|it| it.marks));
    if lists || shot.is_some_and(|it| it.points) {
        let patience = if seen.live().read.is_some() { NEXT_READ } else { FIRST_READ };
        _ = timeout(patience, seen.await_read(Instant::now())).await;
    }
    let (now, during) = (seen.live(), handle.journal.timeline.doing().map(|it| it.step));
    let screen = now.read.as_ref().map(|it| it.snapshot.screen.clone());
    if lists && screen.is_none() {
        let unread = "its screen has not been read yet; `shot --peek` shows it";
        bail!(Unreadable, "{} is busy, and {unread}", handle.name());
    }
    let listing = screen.clone().filter(|_| lists).map(Listing::of);
    let age = now.read.filter(|_| lists).map(|it| it.began.elapsed());
    let peeked = Some(PeekAge { age, during });
    let Some(options) = shot else {
        return Ok(Body::Report(Box::new(Report { listing, peeked, ..Report::default() })));
    };
    let starting = "the simulator's actor is starting; try again";
    let camera = now.camera.ok_or(Code::Device.with(starting))?;
    let shot = engine::shot::edited(camera.take(None).await?, options, screen, None).await?;
    Ok(Body::Shot(Box::new(Shot { listing, peeked, ..shot })))
}
