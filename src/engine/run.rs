//! The engine's requests: list the screen, or run steps and report on them.

use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::{Engine, Listing, Pace, Report, StepNotes, StepOutcome};
use crate::device::{Device, Input, Reader};
use crate::failure::{Code, Context, Result};
use crate::step::{Action, Button, Step, Text};

const FUTILE_INPUTS_TO_WARN: u32 = 3;

impl<D: Device> Engine<D> {
    pub async fn see(&mut self) -> Result<Report> {
        let began = Instant::now();
        if self.settle().await?.is_none() {
            self.steady_look().await?;
        }
        self.notice_crash().await;
        let listing = self.listing().await?;
        Ok(self
            .finish(
                Report {
                    listing: Some(Listing { previous: None, ..listing }),
                    ..Report::default()
                },
                began,
            )
            .await)
    }

    /// The device's own JSON, rewritten only if it holds a secret.
    pub async fn raw(&mut self) -> Result<String> {
        self.settle().await?;
        let json = self.device.read(Reader::Thorough).await?;
        // This refuses what is too deep for the walk below.
        self.masked_tree(&json)?;
        if !self.journal().has_secrets() {
            return Ok(json);
        }
        let mut reader = serde_json::Deserializer::from_str(&json);
        reader.disable_recursion_limit();
        let mut tree: Value =
            serde::Deserialize::deserialize(&mut reader).context(Code::Unreadable, "not JSON")?;
        let mut unvisited = vec![&mut tree];
        while let Some(value) = unvisited.pop() {
            match value {
                Value::String(text) => self.journal().mask(text),
                Value::Array(items) => unvisited.extend(items),
                Value::Object(members) => unvisited.extend(members.values_mut()),
                _ => {}
            }
        }
        Ok(tree.to_string())
    }

    /// Returns once the screen can be read.
    pub async fn warm(&mut self) -> Result<()> {
        self.look().await.map(drop)
    }

    /// Runs steps until one fails, and lists the screen where that leaves it.
    pub async fn run(&mut self, steps: &[Step]) -> Report {
        let (began, usual_pace) = (Instant::now(), self.request.pace);
        let mut report = Report::default();
        for (position, step) in steps.iter().enumerate() {
            let settle_ms = step.settle_ms.or(usual_pace.settle_ms);
            self.request.pace = Pace { settle_ms, confirm: step.confirm || usual_pace.confirm };
            let is_last = position + 1 == steps.len();
            let outcome = self.run_step(step, is_last, steps.len() > 1).await;
            let written = self.written_form(step, outcome.is_ok());
            if outcome.is_ok() {
                self.journal().record(&written);
            }
            // A plain pause reads nothing, and after `--no-see` the next answer tells.
            let crashed_now = self.pending.is_none() && self.notice_crash().await;
            let message =
                self.journal().masked(outcome.as_ref().unwrap_or_else(|failure| &failure.message));
            let step = self.journal().masked(&as_asked(step, written).to_string());
            report.failure = outcome.as_ref().err().map(|failure| failure.code.with(&message));
            report.steps.push(StepOutcome { step, ok: outcome.is_ok(), message });
            if crashed_now && report.failure.is_none() {
                report.failure =
                    Some(Code::AppCrashed.with(format!("the app died at step {}", position + 1)));
            }
            if report.failure.is_some() {
                break;
            }
        }
        let is_silent = match steps {
            [Step { action: Action::Pause { .. }, .. }] => true,
            _ => steps.last().is_some_and(|step| step.no_see),
        };
        let cannot_list = |code| {
            matches!(
                code,
                Code::Cancelled | Code::Unreadable | Code::NoSimulator | Code::ToolMissing
            )
        };
        if report.failure.as_ref().map_or(!is_silent, |failure| !cannot_list(failure.code)) {
            match self.listing().await {
                // After a failure the agent has to find its way again, so it gets every line.
                Ok(listing) if report.failure.is_some() => {
                    report.listing = Some(Listing { previous: None, ..listing })
                }
                Ok(listing) => report.listing = Some(listing),
                Err(failure) => _ = report.failure.get_or_insert(failure),
            }
        }
        let has_acted = self.request.baseline.is_some();
        report.warning = (has_acted && self.futile_inputs >= FUTILE_INPUTS_TO_WARN).then(|| {
            format!(
                "{} inputs in a row changed nothing, so input may be dead. `simfast stop` renews the companion; if that does not help, leave Device Hub's Resize Mode, upgrade the companion (1.1.8 has no input on Xcode 27), or run `simfast shutdown` and `simfast boot`",
                self.futile_inputs
            )
        });
        self.finish(report, began).await
    }

    async fn run_step(
        &mut self,
        step: &Step,
        is_last: bool,
        is_one_of_many: bool,
    ) -> Result<String> {
        self.request.step = StepNotes::default();
        self.pause(Duration::ZERO).await?;
        let message = self.perform(&step.action).await?;
        if is_last && step.no_see {
            return Ok(message);
        }
        // One listing speaks for a whole batch, so a step without effect must speak for itself.
        Ok(
            match self
                .settle()
                .await
                .map_err(|failure| failure.prefixed(format!("{message}, but then")))?
            {
                Some(false) if is_one_of_many => format!("{message} · no change"),
                _ => message,
            },
        )
    }

    async fn perform(&mut self, action: &Action) -> Result<String> {
        match action {
            Action::Tap { target, count, long } => self.tap(target, *count, *long).await,
            Action::Type { text, submit } => self.type_text(text, *submit).await,
            Action::Fill { target, text, submit } => self.fill(target, text, *submit).await,
            Action::Clear(target) => self.clear(target).await,
            Action::Set { target, value } => self.set(target, value).await,
            Action::Key(key) => {
                self.ready_screen().await?;
                self.send(Input::Key { key: *key, times: 1 }).await?;
                Ok(format!("key {key}"))
            }
            Action::Scroll { direction, to: None, within } => {
                self.scroll(*direction, within.as_ref()).await
            }
            Action::Scroll { direction, to: Some(to), within } => {
                self.scroll_to(*direction, to, within.as_ref()).await
            }
            Action::Swipe(direction) => self.swipe(*direction).await,
            Action::SwipeBetween(from, to) => self.swipe_between(*from, *to).await,
            Action::Button(button) => {
                self.glance_before_acting().await?;
                self.send(Input::Button(*button)).await?;
                // iOS waits for a second press of Home, and locking was measured at 1.9 s.
                self.expect_reaction_within(Duration::from_millis(if *button == Button::Home {
                    1500
                } else {
                    2500
                }));
                Ok(format!("pressed {button}"))
            }
            Action::Back => self.back().await,
            Action::Alert(answer) => self.answer_alert(*answer).await,
            Action::Rotate(orientation) => self.rotate(*orientation).await,
            Action::Pause { ms } => {
                self.pause(Duration::from_millis(*ms)).await?;
                self.last_pause_ended = Instant::now();
                Ok(format!("waited {ms} ms"))
            }
            Action::Wait { target, gone, timeout_ms } => {
                self.wait(target, *gone, Duration::from_millis(*timeout_ms)).await
            }
            Action::Assert { target, gone, value, enabled } => {
                self.assert(target, *gone, value.as_deref(), *enabled).await
            }
            Action::Launch(launch) => self.launch(launch).await,
            Action::Open(url) => self.open(url).await,
            Action::Install(app) => self.install(app.copy.as_ref().unwrap_or(&app.path)).await,
            Action::Terminate(bundle) => self.terminate(bundle).await,
            Action::Uninstall(bundle) => self.uninstall(bundle).await,
            Action::Permit { change, service, bundle } => {
                self.permit(*change, service, bundle).await
            }
        }
    }

    /// For actions that need no element, and that may be the way out of an unreadable screen.
    pub(super) async fn glance_before_acting(&mut self) -> Result<()> {
        match self.settle().await {
            Err(failure) if failure.code != Code::Unreadable => return Err(failure),
            _ => {}
        }
        self.pause_until(self.no_input_before).await?;
        if self.latest.as_ref().is_none_or(|sight| sight.ended.elapsed() > self.policy.freshness())
        {
            self.glance().await?;
        }
        Ok(())
    }

    /// The step as it can be replayed: with a lasting target, and without its secret.
    fn written_form(&mut self, step: &Step, succeeded: bool) -> Step {
        let mut written = Step { no_see: false, ..step.clone() };
        let notes = std::mem::take(&mut self.request.step);
        if let (Some(target), Some(stable)) = (written.action.target_mut(), notes.stable_target) {
            *target = stable;
        }
        if let Some(text) = written.action.text_mut().filter(|text| text.variable.is_none()) {
            if let Some(name) = notes.secret_name {
                *text = Text { content: String::new(), variable: Some(name) };
            } else if !succeeded {
                // It may have been meant for a secure field that we never found.
                *text = Text::literal("…");
            }
        }
        written
    }

    pub(super) async fn listing(&mut self) -> Result<Listing> {
        let sight = self.settled_screen().await?;
        self.request.timing.read = sight.ended - sight.began;
        Ok(Listing {
            screen: sight.screen().clone(),
            changed: self
                .request
                .baseline
                .as_ref()
                .map(|baseline| !baseline.screen().same_as(sight.screen())),
            settled: !self.request.not_settled,
            previous: self.journal().shown.replace(sight.screen().clone()),
        })
    }

    async fn finish(&mut self, report: Report, began: Instant) -> Report {
        let mut timing = self.request.timing;
        timing.total = began.elapsed();
        timing.settle = timing.total.saturating_sub(timing.act + timing.read);
        let backend = match report.listing {
            Some(_) => self.device.connect().await.map_or("", |abilities| abilities.backend),
            None => "",
        };
        let (crash, heard_quiet) = (self.request.crash.take(), self.request.heard_quiet);
        Report { crash, timing, backend: backend.into(), heard_quiet, ..report }
    }
}

/// The step in the caller's own terms, less any text that must not be repeated.
fn as_asked(step: &Step, mut written: Step) -> Step {
    let mut asked = step.clone();
    if let Some(text) = asked.action.text_mut()
        && written.action.text_mut() != Some(text)
    {
        *text = Text::literal("…");
    }
    asked
}
