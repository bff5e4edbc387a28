//! Runs a request's steps in order, and writes each down so that it can be replayed.

use tokio::time::Instant;
use tracing::{debug, info};

use super::aim::shown_listing;
use super::driver::{Driver, SettleOptions};
use super::effect::Effect;
use super::last_screen::LastScreen;
use super::replay;
use super::report::{Report, StepOutcome};
use super::steps;
use crate::failure::Code;
use crate::step::{Step, Text};

/// Stops at the first step that fails, or during which the app dies.
pub async fn run(driver: &mut Driver, steps: &[Step]) -> Report {
    let (usual, mut report) =
        (driver.options(), Report { steps_asked: steps.len(), ..Report::default() });
    for (number, step) in (1..).zip(steps) {
        let options = SettleOptions {
            settle_ms: step.settle_ms.or(usual.settle_ms),
            confirm: step.confirm || usual.confirm,
        };
        let mut outcome = run_step(driver, step, options, number, steps.len()).await;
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
    number: usize,
    steps: usize,
) -> StepOutcome {
    let (began, mut effect) = (Instant::now(), None);
    let result = async {
        driver.begin_step(options).await?;
        effect = Some(steps::perform(driver, &step.action).await?);
        // With `--no-see` the request ends with its input, and the next answer tells the rest.
        match steps {
            _ if step.no_see && number == steps => Ok(None),
            1 => driver.await_step().await,
            _ => driver.await_step_of_batch().await,
        }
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
    let element = effect.as_ref().and_then(Effect::element);
    let mut written = replay::written_form(step, shown.as_deref(), is_kept, &journal.secrets);
    let asked = as_asked(step, written.clone());
    if is_kept {
        let now = driver.latest();
        if let Some((element, now)) = element.zip(now.as_ref()) {
            replay::complete_assertion(&mut written, element, &now.snapshot);
        }
        // Within a request, a replay waits just as this run did.
        let left = journal.last_screen.clone().filter(|_| number == 1);
        if let Some((left, found)) = left.zip(driver.first_screen()) {
            left.wait_before(&mut written, &found.snapshot, found.ended)
                .inspect(|wait| journal.record(wait));
        }
        journal.record(&written);
        journal.last_screen =
            LastScreen::after(step, now.map(|it| it.snapshot.clone()), journal.last_screen.take());
    }
    let subject = step.action.subject();
    StepOutcome {
        step: journal.secrets.masked(&asked.to_string()),
        is_partial_match: subject.zip(element).is_some_and(|(target, it)| target.is_part_of(it)),
        effect,
        changed_nothing: result == Ok(Some(false)),
        failure: result.err().map(|it| it.code.with(journal.secrets.masked(&it.message))),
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
