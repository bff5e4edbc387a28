//! The screen as it was last read, and a camera, for watchers who must not wait in the queue.

use std::sync::Arc;

use tokio::sync::{Notify, watch};
use tokio::time::Instant;

use super::events::ScreenId;
use crate::device::Camera;
use crate::screen::{Rect, Snapshot};

#[derive(Default)]
pub struct LiveView {
    state: watch::Sender<LiveState>,
    read_wanted: Notify,
}

#[derive(Clone, Default)]
pub struct LiveState {
    pub camera: Option<Arc<dyn Camera>>,
    pub read: Option<LastRead>,
    /// When something was last being done to the device.
    pub acted_at: Option<Instant>,
    /// Whether any text is being masked, which could show anywhere.
    pub knows_secrets: bool,
    /// While text is entered, what is to be masked is not known yet, so no read is shown.
    pub is_typing: bool,
    /// What the last step left, unless something has been done since.
    pub left_by_step: Option<ScreenId>,
}

#[derive(Clone)]
pub struct LastRead {
    pub snapshot: Arc<Snapshot>,
    pub began: Instant,
    pub secret_frames: Vec<Rect>,
}

impl LiveState {
    pub fn is_since_input(&self, moment: Instant) -> bool {
        self.acted_at.is_none_or(|at| at <= moment)
    }
}

impl LiveView {
    pub fn now(&self) -> LiveState {
        self.state.borrow().clone()
    }

    /// Completes when a read that began at `earliest` or later has been shown. A step that is only
    /// pausing makes one for the purpose.
    pub async fn await_read(&self, earliest: Instant) {
        let mut state = self.state.subscribe();
        self.read_wanted.notify_one();
        _ = state.wait_for(|it| it.read.as_ref().is_some_and(|read| read.began >= earliest)).await;
    }

    pub(super) async fn read_is_wanted(&self) {
        // A wish can outlast the watcher who had it.
        loop {
            self.read_wanted.notified().await;
            if self.state.receiver_count() > 0 {
                return;
            }
        }
    }

    pub(super) fn update(&self, change: impl FnOnce(&mut LiveState)) {
        self.state.send_modify(change);
    }

    pub(super) fn note_input(&self) {
        self.update(|it| (it.acted_at, it.left_by_step) = (Some(Instant::now()), None));
    }
}
