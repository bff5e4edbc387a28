//! One simulator's recent events. Watchers read them at their own pace, and never hold up a step.

use std::sync::MutexGuard;

use tokio::sync::watch;

use super::events::{EndedStep, Event, EventBatch, EventCursor, EventKind, ScreenId, TouchMark};
use super::kept_screens::{KeptScreen, KeptScreens, StepScreens};
use crate::common::prelude::*;
use crate::device::Platform;
use crate::engine::report::{Crash, StepOutcome};
use crate::engine::secrets::known::Secrets;
use crate::engine::secrets::masking::maskable;

/// Each step makes two events.
pub const MAX_EVENTS: usize = 1000;

/// It has a lock of its own, as the journal's is held while a large tree is worked on.
pub struct Timeline {
    id: u64,
    ring: Mutex<Ring>,
    /// Counts the changes on every simulator.
    changes: watch::Sender<u64>,
}

#[derive(Default)]
struct Ring {
    events: VecDeque<Event>,
    next: u64,
    screens: KeptScreens,
    /// Whose request is being served.
    agent: Option<String>,
    running: Option<(String, Instant)>,
    last_error: Option<(Option<String>, Failure, Instant)>,
    /// As of the last step's end. Events are masked as they leave, so these cover earlier ones too.
    secrets: Arc<Secrets>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CurrentStep {
    pub step: String,
    pub agent: Option<String>,
    pub elapsed: Duration,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LastError {
    pub step: Option<String>,
    pub failure: Failure,
    pub age: Duration,
}

impl Timeline {
    pub fn new(changes: watch::Sender<u64>) -> Timeline {
        Timeline { id: fastrand::u64(1..), ring: Mutex::default(), changes }
    }

    /// With a cursor from another timeline, it starts at the beginning of this one.
    pub fn events_after(&self, cursor: EventCursor) -> EventBatch {
        let ring = self.lock();
        let wanted = if cursor.timeline == self.id { cursor.next } else { 0 };
        let oldest = ring.next - ring.events.len() as u64;
        let read_before = wanted.saturating_sub(oldest) as usize;
        let events = ring.events.iter().skip(read_before).cloned().collect_vec();
        let cursor = EventCursor { timeline: self.id, next: ring.next };
        EventBatch { lost: oldest.saturating_sub(wanted), events, cursor }
    }

    /// The raw read is given only if there is a platform to mask it.
    pub fn screen(&self, id: ScreenId, platform: Option<&dyn Platform>) -> Option<KeptScreen> {
        let ring = self.lock();
        let (KeptScreen { screen, raw }, secrets) = (ring.screens.get(id)?, ring.secrets.clone());
        drop(ring);
        let raw = raw.and_then(|raw| platform?.masked_raw_read(raw, &*secrets).ok());
        Some(KeptScreen { screen, raw })
    }

    pub fn doing(&self) -> Option<CurrentStep> {
        let ring = self.lock();
        let (step, began) = ring.running.as_ref()?;
        let (step, agent) = (step.clone(), ring.agent.clone());
        Some(CurrentStep { step, agent, elapsed: began.elapsed() })
    }

    pub fn last_error(&self) -> Option<LastError> {
        let ring = self.lock();
        let (step, failure, at) = ring.last_error.clone()?;
        Some(LastError { step, failure, age: at.elapsed() })
    }

    /// A new holder is not to blame for the last one's error.
    pub fn forget_last_error(&self) {
        self.lock().last_error = None;
    }

    pub fn secrets(&self) -> Arc<Secrets> {
        self.lock().secrets.clone()
    }

    pub fn serve(&self, agent: Option<String>) {
        self.lock().agent = agent;
    }

    pub fn note_fault(&self, failure: Failure) {
        let (mut ring, kind) = (self.lock(), EventKind::Fault(failure.to_string()));
        ring.last_error = Some((None, failure, Instant::now()));
        self.push(ring, kind);
    }

    pub fn note_crash(&self, crash: &Crash) {
        let mut ring = self.lock();
        if !crash.is_earlier {
            let failure = Code::AppCrashed.with(format!("{} died", crash.app_id));
            ring.last_error = Some((None, failure, Instant::now()));
        }
        self.push(ring, EventKind::Crash(crash.clone()));
    }

    /// For a change that is no event, such as one of the simulator's state.
    pub fn wake_watchers(&self) {
        self.changes.send_modify(|count| *count += 1);
    }

    pub fn begin_step(&self, step: String) {
        let mut ring = self.lock();
        ring.running = Some((step.clone(), Instant::now()));
        self.push(ring, EventKind::StepBegan(step));
    }

    /// Gives the number of its event.
    pub fn end_step(
        &self,
        outcome: StepOutcome,
        touches: Vec<TouchMark>,
        screens: StepScreens,
        secrets: Secrets,
        part: u32,
    ) -> u64 {
        let mut ring = self.lock();
        let [before, after] = screens.map(|screen| Some(ring.screens.keep(screen?)));
        (ring.running, ring.secrets) = (None, Arc::new(secrets));
        if let Some(failure) = outcome.failure.clone() {
            ring.last_error = Some((Some(outcome.step.clone()), failure, Instant::now()));
        }
        let (ended, number) = (EndedStep { outcome, touches, before, after, part }, ring.next);
        self.push(ring, EventKind::StepEnded(Box::new(ended)));
        number
    }

    fn push(&self, mut ring: MutexGuard<'_, Ring>, kind: EventKind) {
        let agent = ring.agent.clone().filter(|_| !matches!(kind, EventKind::Fault(_)));
        let event = Event { number: ring.next, at: SystemTime::now(), agent, kind };
        ring.next += 1;
        push_bounded(&mut ring.events, event, MAX_EVENTS);
        drop(ring);
        self.wake_watchers();
    }

    fn lock(&self) -> MutexGuard<'_, Ring> {
        lock(&self.ring)
    }
}

maskable!(CurrentStep { step; agent elapsed });
maskable!(LastError { step failure; age });
