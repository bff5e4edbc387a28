//! Answers those who only look. None of it waits behind an agent's work.

use super::actors::handle::SimulatorHandle;
use super::actors::messages::Job;
use super::context::RequestContext;
use super::state::SupervisorState;
use super::{Body, Settings, Work};
use crate::common::prelude::*;
use crate::engine::{self, AgentId, Listing, PeekAge, Report, ScreenId, Shot, ShotOptions};

/// Claims and boots wake nobody, so they are told at this pace.
const NEWS_AT_LEAST_EVERY: Duration = Duration::from_secs(1);
/// How long the step that is running gets to make a new read.
const NEXT_READ: Duration = Duration::from_millis(300);
/// And if there is no old one to serve, as when the back end has yet to start.
const FIRST_READ: Duration = Duration::from_secs(5);

/// Returns when the fleet has changed since the watcher's last answer, or after a moment.
pub async fn await_news(shared: &SupervisorState, known: u64) {
    let mut changes = shared.fleet.changes.subscribe();
    let changed = async { _ = changes.wait_for(|count| *count != known).await };
    _ = timeout(NEWS_AT_LEAST_EVERY, shared.retiring.run_until_cancelled(changed)).await;
}

pub async fn kept_screen(
    shared: &SupervisorState,
    handle: Arc<SimulatorHandle>,
    id: ScreenId,
    with_raw: bool,
) -> Result<Body> {
    let platform = with_raw.then(|| shared.fleet.platforms.with(handle.simulator.platform).clone());
    let read = move || {
        Result::<_>::Ok(handle.journal.timeline.screen(id, platform.as_deref()).map(Box::new))
    };
    off_thread(Code::Supervisor, "cannot read the screen", read).await.map(Body::KeptScreen)
}

/// It starts no back end, and keeps none from being released.
pub async fn thumbnail(
    handle: &SimulatorHandle,
    known: Option<u64>,
    context: &RequestContext<'_>,
) -> Result<Body> {
    let read_again = async {
        let Some(settings) = handle.queue_status().in_use else { return };
        if handle
            .submit_if_idle(watcher_job(context, Work::Refresh, settings), context.progress)
            .await
            .is_none()
        {
            _ = timeout(NEXT_READ, handle.journal.seen.await_read(Instant::now())).await;
        }
    };
    Ok(Body::Thumbnail(engine::thumbnail::take(&handle.journal.seen, known, read_again).await?))
}

/// A simulator that is free is read afresh. A busy one gives its last read, with that one's age.
pub async fn peek(
    handle: &SimulatorHandle,
    shot: Option<ShotOptions>,
    context: &RequestContext<'_>,
) -> Result<Body> {
    let settings = handle.queue_status().in_use.unwrap_or(context.settings);
    let job = watcher_job(context, shot.map_or(Work::See, Work::Shot), settings);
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
        bail!(
            Unreadable,
            "{} is busy, and its screen has not been read yet; `shot --peek` shows it",
            handle.name()
        );
    }
    let listing = screen.clone().filter(|_| lists).map(Listing::of);
    let peeked =
        Some(PeekAge { age: now.read.filter(|_| lists).map(|it| it.began.elapsed()), during });
    let Some(options) = shot else {
        return Ok(Body::Report(Box::new(Report { listing, peeked, ..Report::default() })));
    };
    let camera =
        now.camera.ok_or(Code::Device.with("the simulator's actor is starting; try again"))?;
    let shot = engine::shot::edited(camera.take(None).await?, options, screen, None).await?;
    Ok(Body::Shot(Box::new(Shot { listing, peeked, ..shot })))
}

/// `settings` are those of whoever is using the simulator, so that the back end stays theirs.
fn watcher_job(context: &RequestContext<'_>, work: Work, settings: Settings) -> Job {
    Job { agent: AgentId::WATCHER, agent_label: None, settings, ..context.job(work) }
}
