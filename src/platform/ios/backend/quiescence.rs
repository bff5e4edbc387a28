//! The quiet signal. One stream is kept open, since each new one starts a process in the simulator.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use futures_util::StreamExt;
use tokio::sync::{Notify, watch};
use tokio_util::task::AbortOnDropHandle;
use tracing::instrument::WithSubscriber;

use crate::common::prelude::*;
use crate::device::Activity;
use crate::platform::ios::idb::AccessibilityQuiescenceRequest as Request;
use crate::platform::ios::idb::accessibility_quiescence_request::QuietWindow;
use crate::platform::ios::idb::accessibility_quiescence_response::{Event, State};
use crate::platform::ios::machine::{CompanionProcess, Reply};
use crate::screen::Tree;

/// How long the app must stay idle before it is reported quiet.
const QUIET_WINDOW: Duration = Duration::from_millis(20);
const REOPEN_AFTER: Duration = Duration::from_secs(1);
/// Two streams at once both stick at busy, so the old one is given this long to end.
const BETWEEN_STREAMS: Duration = Duration::from_millis(100);
/// The stream is replaced once reads have disagreed with it for this long.
const LONGEST_ASTRAY: Duration = Duration::from_millis(1500);

pub struct QuietSignal {
    activity: watch::Receiver<Option<Activity>>,
    stream: Arc<Stream>,
    /// The process that the stream followed when the last read found another in front.
    wrong_pid: Option<u64>,
    astray_since: Option<Instant>,
    _task: AbortOnDropHandle<()>,
}

#[derive(Default)]
struct Stream {
    /// The process that it follows, or 0 until it has said.
    pid: AtomicU64,
    reopen: Notify,
}

impl QuietSignal {
    pub fn start(companion: Arc<dyn CompanionProcess>) -> QuietSignal {
        let ((publish, activity), stream) = (watch::channel(None), Arc::<Stream>::default());
        let task =
            tokio::spawn(stream.clone().keep_open(companion, publish).with_current_subscriber());
        let _task = AbortOnDropHandle::new(task);
        QuietSignal { activity, stream, wrong_pid: None, astray_since: None, _task }
    }

    /// False once the companion has said that it has no such stream.
    pub fn exists(&self) -> bool {
        self.activity.has_changed().is_ok()
    }

    /// `None` while the stream is known to speak of another process than the one in front.
    pub fn activity(&self) -> Option<watch::Receiver<Option<Activity>>> {
        (self.wrong_pid != Some(self.stream.pid.load(Relaxed))).then(|| self.activity.clone())
    }

    /// After a relaunch the stream can stay on the old process, and the new one is then unreadable
    /// until a new stream binds to it.
    pub fn note_read(&mut self, tree: Option<&Tree>) {
        let followed = self.stream.pid.load(Relaxed);
        let is_other = |pid: u32| followed != 0 && followed != u64::from(pid);
        self.wrong_pid = tree.and_then(|it| it.pid).is_some_and(is_other).then_some(followed);
        if tree.is_some() && self.wrong_pid.is_none() {
            self.astray_since = None;
        } else if self.astray_since.get_or_insert_with(Instant::now).elapsed() >= LONGEST_ASTRAY {
            self.astray_since = None;
            self.stream.reopen.notify_waiters();
        }
    }
}

impl Stream {
    /// Returns, and so closes `activity`, only if this companion has no such stream.
    async fn keep_open(
        self: Arc<Self>,
        companion: Arc<dyn CompanionProcess>,
        activity: watch::Sender<Option<Activity>>,
    ) {
        loop {
            let pause = tokio::select! {
                ending = self.follow(&*companion, &activity) => match ending {
                    Err(status) if status.code() == tonic::Code::Unimplemented => return,
                    _ => REOPEN_AFTER,
                },
                () = self.reopen.notified() => BETWEEN_STREAMS,
            };
            self.pid.store(0, Relaxed);
            activity.send_replace(None);
            sleep(pause).await;
        }
    }

    async fn follow(
        &self,
        companion: &dyn CompanionProcess,
        activity: &watch::Sender<Option<Activity>>,
    ) -> Reply<()> {
        let quiet_window = Some(QuietWindow::QuietWindowMs(QUIET_WINDOW.as_millis() as u32));
        let mut stream = companion.accessibility_quiescence(Request { quiet_window }).await?;
        let mut idle_since = None;
        while let Some(message) = stream.next().await.transpose()? {
            self.pid.store(message.pid, Relaxed);
            let state = match message.event {
                Some(Event::State(change)) => Some(change.state()),
                Some(Event::TargetChanged(_) | Event::TargetExited(_)) => None,
                _ => continue,
            };
            let quiet = state.map(|state| state == State::Quiet);
            let since = idle_since.take().filter(|_| quiet == Some(true));
            if activity.borrow().map(|known| known.quiet) != quiet {
                debug!(?quiet, "quiet signal");
                let since = since.unwrap_or_else(Instant::now);
                activity.send_replace(quiet.map(|quiet| Activity { quiet, since }));
            }
            // If the app stays idle, a read that begins now will have seen its final screen.
            if state == Some(State::Settling) {
                idle_since = Some(Instant::now());
                activity.send_modify(|_| {});
            }
        }
        Ok(())
    }
}
