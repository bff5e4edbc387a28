//! The one store of what was last seen on a simulator, and of who has seen it.

use std::sync::MutexGuard;

use tokio::sync::{Notify, watch};

use super::agents::AgentViews;
use crate::common::prelude::*;
use crate::device::Camera;
use crate::engine::driver::observation::Observation;
use crate::screen::Snapshot;

const MAX_TITLES: usize = 32;
const MAX_PAGES: usize = 256;

/// Its lock is held only for a moment, so watchers never wait for a step.
#[derive(Default)]
pub struct SeenStore {
    seen: Mutex<Seen>,
    read_shown: watch::Sender<()>,
    read_wanted: Notify,
}

#[derive(Default)]
pub struct Seen {
    /// The last read. It is `None` during a read, and after one that failed or was empty.
    pub latest: Option<Arc<Observation>>,
    pub live: LiveState,
    pub agents: AgentViews,
    pub after_last_step: Option<ScreenAfterStep>,
    pub titles: VecDeque<String>,
    /// A hash of the text of each of the last screens that were seen at rest.
    pub pages: VecDeque<u64>,
}

/// What watchers are served from.
#[derive(Clone, Default)]
pub struct LiveState {
    pub camera: Option<Arc<dyn Camera>>,
    /// The last read in which every secret is known to be masked.
    pub read: Option<Arc<Observation>>,
    /// When something was last being done to the device.
    pub acted_at: Option<Instant>,
    /// Whether any text is being masked, which could show anywhere.
    pub knows_secrets: bool,
    /// While text is entered, what is to be masked is not known yet, so no read is shown.
    pub is_typing: bool,
    /// The last step, until another begins or a picture has been taken of what it left.
    pub unpictured: Option<StepEnd>,
}

#[derive(Clone)]
pub struct StepEnd {
    /// Of its event.
    pub number: u64,
    pub at: Instant,
    pub read: Arc<Observation>,
}

/// The screen that the last step in the history left.
#[derive(Clone)]
pub struct ScreenAfterStep {
    pub snapshot: Arc<Snapshot>,
    pub at: Instant,
    /// With `--no-see`, it is the screen from before the step's effect.
    pub is_before_effect: bool,
}

impl SeenStore {
    pub fn lock(&self) -> MutexGuard<'_, Seen> {
        lock(&self.seen)
    }

    pub fn live(&self) -> LiveState {
        self.lock().live.clone()
    }

    /// Lets watchers have the last read, unless it is from before some input.
    pub fn show_latest(&self, camera: Arc<dyn Camera>, knows_secrets: bool) {
        let Seen { latest, live, .. } = &mut *self.lock();
        let is_safe = |it: &Arc<Observation>| !live.is_typing && live.is_since_input(it.began);
        live.read = latest.clone().filter(is_safe).or(live.read.take());
        (live.camera, live.knows_secrets) = (Some(camera), knows_secrets);
        self.read_shown.send_replace(());
    }

    /// Completes when a read that began at `earliest` or later has been shown. A step that is only
    /// pausing makes one for the purpose.
    pub async fn await_read(&self, earliest: Instant) {
        let mut shown = self.read_shown.subscribe();
        self.read_wanted.notify_one();
        while self.live().read.is_none_or(|read| read.began < earliest) {
            _ = shown.changed().await;
        }
    }

    pub async fn read_is_wanted(&self) {
        // Ignore requests from watchers that have disconnected.
        loop {
            self.read_wanted.notified().await;
            if self.read_shown.receiver_count() > 0 {
                return;
            }
        }
    }

    pub fn note_input(&self) {
        let live = &mut self.lock().live;
        (live.acted_at, live.unpictured) = (Some(Instant::now()), None);
    }
}

impl Seen {
    pub fn note_page(&mut self, wording: u64) {
        if self.pages.back() != Some(&wording) {
            push_bounded(&mut self.pages, wording, MAX_PAGES);
        }
    }

    pub fn note_title(&mut self, title: &str) {
        if !self.titles.iter().any(|seen| seen == title) {
            push_bounded(&mut self.titles, title.into(), MAX_TITLES);
        }
    }
}

impl LiveState {
    pub fn is_since_input(&self, moment: Instant) -> bool {
        self.acted_at.is_none_or(|at| at <= moment)
    }
}
