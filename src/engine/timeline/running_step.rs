//! Tells watchers that a step has begun, and how it ended, even if it is cut short.

use super::events::TouchMark;
use super::kept_screens::{PackedScreen, StepScreens};
use crate::common::prelude::*;
use crate::device::Mask;
use crate::engine::driver::{Driver, Observation};
use crate::engine::memory::journal::SharedJournal;
use crate::engine::memory::seen::StepEnd;
use crate::engine::report::StepOutcome;

pub struct RunningStep {
    journal: SharedJournal,
    /// `None` once it has ended.
    step: Option<String>,
    began: Instant,
    part: u32,
}

impl RunningStep {
    /// `step` must hold no text that may turn out to be a secret.
    pub fn begin(driver: &Driver, step: String, is_typing: bool) -> RunningStep {
        let journal = driver.journal.clone();
        let step = journal.lock().secrets.for_output().masked(&step);
        journal.seen.lock().live.is_typing = is_typing;
        journal.seen.lock().live.unpictured = None;
        journal.timeline.begin_step(step.clone());
        RunningStep {
            journal,
            step: Some(step),
            began: Instant::now(),
            part: driver.options().part.id,
        }
    }

    pub fn end(mut self, driver: &mut Driver, outcome: &StepOutcome) {
        let before = driver.step_screen().filter(|_| driver.step_has_acted());
        let screens = [before.as_deref().and_then(packed), self.screen_left(driver)];
        let touches = std::mem::take(&mut driver.request.touches);
        let outcome =
            StepOutcome { screen: None, picture: None, findings: Vec::new(), ..outcome.clone() };
        self.note_end(outcome, touches, screens, driver.latest());
        driver.reader.show_latest();
    }

    /// For a request that has no steps.
    pub fn end_request(mut self, driver: &Driver, failure: Option<Failure>) {
        let screens = [None, self.screen_left(driver)];
        self.note_end(self.plain_outcome(failure), Vec::new(), screens, driver.latest());
    }

    fn screen_left(&self, driver: &Driver) -> Option<PackedScreen> {
        let Some(seen) = driver.latest() else {
            return PackedScreen::of(None, driver.reader.device.last_raw_read().as_deref());
        };
        // A read from before the step counts if the step could have used it in place of a new one.
        let is_recent = seen.began + driver.reader.limits().freshness() >= self.began;
        packed(&seen).filter(|_| is_recent && self.journal.seen.live().is_since_input(seen.began))
    }

    fn plain_outcome(&self, failure: Option<Failure>) -> StepOutcome {
        let step = self.step.clone().unwrap_or_default();
        StepOutcome { step, failure, duration: self.began.elapsed(), ..StepOutcome::default() }
    }

    fn note_end(
        &mut self,
        outcome: StepOutcome,
        touches: Vec<TouchMark>,
        screens: StepScreens,
        read: Option<Arc<Observation>>,
    ) {
        let secrets = self.journal.lock().secrets.for_output();
        let knows_secrets = !secrets.is_empty();
        let read = read.filter(|_| screens[1].is_some());
        let number = self.journal.timeline.end_step(outcome, touches, screens, secrets, self.part);
        let left = read.map(|read| StepEnd { number, at: Instant::now(), read });
        let live = &mut self.journal.seen.lock().live;
        (live.is_typing, live.knows_secrets, live.unpictured) = (false, knows_secrets, left);
        self.step = None;
    }
}

impl Drop for RunningStep {
    fn drop(&mut self) {
        if self.step.is_some() {
            let outcome = self.plain_outcome(Some(Code::Cancelled.with("it was cut short")));
            self.note_end(outcome, Vec::new(), [None, None], None);
        }
    }
}

fn packed(seen: &Observation) -> Option<PackedScreen> {
    PackedScreen::of(Some(seen.screen()), seen.raw.as_deref())
}
