//! One step: hands it to the code for its verb, waits for its effect, and writes it down.

use std::time::Duration;

use tokio::time::Instant;

use super::secrets::Secrets;
use super::{Engine, StepNotes, StepOutcome};
use crate::device::{Device, Input};
use crate::failure::{Failure, Result};
use crate::step::{Action, Button, Key, Step, Text};

/// iOS waits for a second press of Home.
const HOME_REACTION: Duration = Duration::from_millis(1500);
/// Others have measured locking at 1.9 s on a real simulator.
const BUTTON_REACTION: Duration = Duration::from_millis(2500);

/// Where a step stands among those of its request.
#[derive(Clone, Copy)]
pub struct Position {
    pub number: usize,
    pub count: usize,
}

impl<D: Device> Engine<D> {
    pub(super) async fn run_step(
        &mut self,
        step: &Step,
        position: Position,
    ) -> (StepOutcome, Option<Failure>) {
        let result = self.perform_and_settle(step, position).await;
        let notes = std::mem::take(&mut self.request.step);
        let (ok, aimed_at) = (result.is_ok(), notes.aimed_at);
        let mut journal = self.journal();
        let written = written_form(step, notes, ok, &mut journal.secrets);
        if ok {
            journal.record(&written);
        }
        let message =
            journal.secrets.masked(result.as_ref().unwrap_or_else(|failure| &failure.message));
        let failure = result.err().map(|failure| failure.code.with(&message));
        let step = journal.secrets.masked(&as_asked(step, written).to_string());
        (StepOutcome { step, ok, message, aimed_at }, failure)
    }

    async fn perform_and_settle(&mut self, step: &Step, position: Position) -> Result<String> {
        self.pause(Duration::ZERO).await?;
        let message = self.perform(&step.action).await?;
        if step.no_see && position.number == position.count {
            return Ok(message);
        }
        match self.settle().await {
            Err(failure) => Err(failure.prefixed(format!("{message}, but then"))),
            // One listing speaks for a whole batch, so a step without effect must speak for itself.
            Ok(Some(false)) if position.count > 1 => Ok(format!("{message} · no change")),
            Ok(_) => Ok(message),
        }
    }

    async fn perform(&mut self, action: &Action) -> Result<String> {
        match action {
            Action::Tap { target, count, long } => self.tap(target, *count, *long).await,
            Action::Type { text, submit } => self.type_text(text, *submit).await,
            Action::Fill { target, text, submit } => self.fill(target, text, *submit).await,
            Action::Clear(target) => self.clear(target).await,
            Action::Set { target, value } => self.set(target, value).await,
            Action::Key(key) => self.press_key(*key).await,
            Action::Scroll { direction, to: None, within } => {
                self.scroll(*direction, within.as_ref()).await
            }
            Action::Scroll { direction, to: Some(to), within } => {
                self.scroll_to(*direction, to, within.as_ref()).await
            }
            Action::Swipe(direction) => self.swipe(*direction).await,
            Action::SwipeBetween(from, to) => self.swipe_between(*from, *to).await,
            Action::Button(button) => self.press_button(*button).await,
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

    async fn press_key(&mut self, key: Key) -> Result<String> {
        self.ready_screen().await?;
        self.send(Input::Key { key, times: 1 }).await?;
        Ok(format!("key {key}"))
    }

    async fn press_button(&mut self, button: Button) -> Result<String> {
        self.glance_before_acting().await?;
        self.send(Input::Button(button)).await?;
        self.expect_reaction_within(match button {
            Button::Home => HOME_REACTION,
            _ => BUTTON_REACTION,
        });
        Ok(format!("pressed {button}"))
    }
}

/// The step as it can be replayed: with a lasting target, and without its secret.
fn written_form(step: &Step, notes: StepNotes, succeeded: bool, secrets: &mut Secrets) -> Step {
    let mut written = Step { no_see: false, ..step.clone() };
    if let (Some(target), Some(stable)) = (written.action.target_mut(), notes.stable_target) {
        *target = stable;
    }
    if let Some(text) = written.action.text_mut().filter(|text| text.variable.is_none()) {
        if let Some(name) = notes.secret_name {
            let variable = Some(secrets.variable_for(&text.content, &name));
            *text = Text { content: String::new(), variable };
        } else if !succeeded {
            // It may have been meant for a secure field that we never found.
            *text = Text::literal("…");
        }
    }
    written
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
