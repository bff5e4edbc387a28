//! Tells watchers that a step has begun, and how it ended, even if it is cut short.

use tokio::time::Instant;

use super::driver::{Driver, Observation};
use super::events::TouchMark;
use super::journal::SharedJournal;
use super::kept_screens::PackedScreen;
use super::report::StepOutcome;
use crate::common::{Code, Failure};
use crate::device::Mask;
use crate::step::{Step, Text};

pub struct RunningStep {
    journal: SharedJournal,
    /// `None` once it has ended.
    step: Option<String>,
    began: Instant,
}

impl RunningStep {
    pub fn begin(driver: &Driver, step: &Step) -> RunningStep {
        let mut shown = step.clone();
        let text = shown.action.text_mut();
        driver.journal().live.update(|it| it.is_typing = text.is_some());
        if let Some(text) = text.filter(|it| it.variable.is_none()) {
            *text = Text::literal("…");
        }
        RunningStep::begin_request(driver, &shown.to_string())
    }

    /// For a request that has no steps.
    pub fn begin_request(driver: &Driver, name: &str) -> RunningStep {
        let journal = driver.journal().clone();
        journal.timeline.begin_step(name.into());
        RunningStep { journal, step: Some(name.into()), began: Instant::now() }
    }

    pub fn end(mut self, driver: &mut Driver, outcome: &StepOutcome) {
        let before = driver.step_screen().filter(|_| driver.step_has_acted());
        let screens = [before.as_deref().and_then(packed), self.screen_left(driver)];
        self.note_end(
            StepOutcome { screen: None, ..outcome.clone() },
            driver.take_touches(),
            screens,
        );
        driver.show_latest();
    }

    pub fn end_request(mut self, driver: &Driver, failure: Option<Failure>) {
        let screens = [None, self.screen_left(driver)];
        self.note_end(self.plain_outcome(failure), Vec::new(), screens);
    }

    fn screen_left(&self, driver: &Driver) -> Option<PackedScreen> {
        match driver.latest() {
            None => PackedScreen::of(None, driver.last_raw_read().as_deref().map(String::as_str)),
            Some(seen) => packed(&seen).filter(|_| driver.may_still_show(&seen, self.began)),
        }
    }

    fn plain_outcome(&self, failure: Option<Failure>) -> StepOutcome {
        let step = self.step.clone().unwrap_or_default();
        StepOutcome { step, failure, duration: self.began.elapsed(), ..StepOutcome::default() }
    }

    fn note_end(
        &mut self,
        outcome: StepOutcome,
        touches: Vec<TouchMark>,
        screens: [Option<PackedScreen>; 2],
    ) {
        let secrets = self.journal.lock().secrets.clone();
        let knows_secrets = !secrets.is_empty();
        let left = self.journal.timeline.end_step(outcome, touches, screens, secrets);
        self.journal.live.update(|it| {
            (it.is_typing, it.knows_secrets, it.left_by_step) = (false, knows_secrets, left);
        });
        self.step = None;
    }
}

impl Drop for RunningStep {
    fn drop(&mut self) {
        if self.step.is_some() {
            let outcome = self.plain_outcome(Some(Code::Cancelled.with("it was cut short")));
            self.note_end(outcome, Vec::new(), [None, None]);
        }
    }
}

fn packed(seen: &Observation) -> Option<PackedScreen> {
    PackedScreen::of(Some(seen.screen()), seen.raw.as_deref().map(String::as_str))
}
