//! Runs a request's steps in order, and writes each down so that it can be replayed.

use tokio::time::Instant;
use tracing::{debug, info};

use super::aim::shown_listing;
use super::driver::{Driver, SettleOptions};
use super::report::{Report, StepOutcome};
use super::secrets::Secrets;
use super::steps;
use crate::failure::Code;
use crate::screen::{Selector, Snapshot, Target};
use crate::step::{Action, Step, Text};

/// Stops at the first step that fails, or during which the app dies.
pub async fn run(driver: &mut Driver, steps: &[Step]) -> Report {
    let (usual, mut report) =
        (driver.options(), Report { steps_asked: steps.len(), ..Report::default() });
    for (number, step) in (1..).zip(steps) {
        let options = SettleOptions {
            settle_ms: step.settle_ms.or(usual.settle_ms),
            confirm: step.confirm || usual.confirm,
        };
        let mut outcome = run_step(driver, step, options, number == steps.len()).await;
        report.failure = outcome.failure.clone();
        // The step did what it says, and the death is the request's failure.
        let has_effect = outcome.effect.is_some();
        if outcome.failure.take_if(|it| it.code == Code::AppCrashed && has_effect).is_some() {
            report.failure = Some(Code::AppCrashed.with(format!("the app died at step {number}")));
        }
        report.steps.push(outcome);
        if report.failure.is_some() {
            break;
        }
    }
    report
}

async fn run_step(
    driver: &mut Driver,
    step: &Step,
    options: SettleOptions,
    is_last: bool,
) -> StepOutcome {
    let (began, mut effect) = (Instant::now(), None);
    let result = async {
        driver.begin_step(options).await?;
        effect = Some(steps::perform(driver, &step.action).await?);
        // With `--no-see` the request ends with its input, and the next answer tells the rest.
        if step.no_see && is_last { Ok(None) } else { driver.await_step().await }
    };
    let result = result.await;
    let has_acted = driver.step_has_acted();
    let (verb, ms) = (step.action.verb().to_string(), began.elapsed().as_millis());
    match &result {
        Ok(_) => debug!(verb, ms, "step done"),
        Err(failure) => info!(verb, ms, code = ?failure.code, has_acted, "step failed"),
    }

    let shown = shown_listing(driver);
    let mut journal = driver.journal().lock();
    let has_killed_app = has_acted && result.as_ref().is_err_and(|it| it.code == Code::AppCrashed);
    let is_kept = result.is_ok() || has_killed_app;
    let written = written_form(step, shown.as_deref(), is_kept, &journal.secrets);
    if is_kept {
        journal.record(&written);
    }
    StepOutcome {
        step: journal.secrets.masked(&as_asked(step, written).to_string()),
        effect,
        changed_nothing: result == Ok(Some(false)),
        failure: result.err().map(|it| it.code.with(journal.secrets.masked(&it.message))),
    }
}

/// The step as it can be replayed: with a lasting target, and without its secret.
fn written_form(step: &Step, shown: Option<&Snapshot>, is_kept: bool, secrets: &Secrets) -> Step {
    let mut written = Step { no_see: false, ..step.clone() };
    // `scroll --in` takes no narrowing flags, so only a plain name or the point can be written.
    let may_narrow = !matches!(step.action, Action::Scroll { .. });
    if let Some(target) = written.action.target_mut()
        && let (Selector::Index(index), Some(shown)) = (&target.selector, shown)
        && let Some(element) = shown.screen.elements.get(*index)
    {
        *target = Some(shown.stable_target(element))
            .filter(|it| may_narrow || it.kind.is_none() && it.nth.is_none())
            .unwrap_or(Target::new(Selector::Point(element.point)));
    }
    if let Some(text) = written.action.text_mut().filter(|text| text.variable.is_none()) {
        if let variable @ Some(_) = secrets.variable_of(&text.content) {
            *text = Text { content: String::new(), variable };
        } else if !is_kept {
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
