//! Runs a request's steps in order, and writes each down so that it can be replayed.

use tokio::time::Instant;
use tracing::{debug, info};

use super::aim::shown_listing;
use super::driver::{Driver, SettleOptions};
use super::effect::Effect;
use super::last_screen::LastScreen;
use super::report::{Report, StepOutcome};
use super::running_step::RunningStep;
use super::{replay, steps};
use crate::common::{Code, Failure, Result, shown_path};
use crate::step::{Action, Assertion, Step, Text, Verb};

/// Stops at the first step that fails, or during which the app dies.
pub async fn run(driver: &mut Driver, steps: &[Step]) -> Report {
    let (usual, mut report) =
        (driver.options(), Report { steps_asked: steps.len(), ..Report::default() });
    for (number, step) in (1..).zip(steps) {
        let options = SettleOptions {
            settle_ms: step.settle_ms.or(usual.settle_ms),
            confirm: step.confirm || usual.confirm,
            ..usual
        };
        let running = RunningStep::begin(driver, step);
        let mut outcome = run_step(driver, step, options, number, steps.len()).await;
        running.end(driver, &outcome);
        report.failure = outcome.failure.clone();
        // The step did what it says, and the death is the request's failure.
        let has_effect = outcome.effect.is_some();
        if outcome.failure.take_if(|it| it.code == Code::AppCrashed && has_effect).is_some() {
            report.failure = Some(Code::AppCrashed.with(format!("the app died at step {number}")));
        }
        report.files.extend(driver.take_files(number - 1));
        report.steps.push(outcome);
        if report.failure.is_some() {
            break;
        }
    }
    end_recording_that_was_cut_short(driver, steps, &mut report).await;
    report
}

/// The video of a batch that failed is the one that is wanted most, so it is saved all the same.
async fn end_recording_that_was_cut_short(
    driver: &mut Driver,
    steps: &[Step],
    report: &mut Report,
) {
    let is_start = |it: &StepOutcome| matches!(it.effect, Some(Effect::StartedRecording { .. }));
    if report.failure.as_ref().is_some_and(|it| it.code == Code::Cancelled) {
        driver.recorder.take_if(|_| report.steps.iter().any(is_start));
        return;
    }
    let mut not_run = steps.iter().enumerate().skip(report.steps.len());
    let next = not_run.find(|(_, step)| step.action.verb() == Verb::Record);
    if let Some((step, Step { action: stop @ Action::StopRecording { .. }, .. })) = next
        && let Ok(Effect::SavedVideo { path, .. }) = steps::perform(driver, stop).await
    {
        report.warn(format!(
            "the recording was stopped at the failure, and goes to {}",
            shown_path(&path)
        ));
        driver.journal().lock().record(&steps[step], None);
        report.files.extend(driver.take_files(step));
    }
}

/// What an optional step's failure comes to: why it is skipped, or the failure that stands. Only a
/// target that is nowhere counts. One that is covered or disabled has come.
fn skip(driver: &Driver, action: &Action, failure: Failure) -> Result<String> {
    if driver.has_app_died() && failure.code != Code::AppCrashed {
        return Err(failure
            .code
            .with(format!("{failure}; the step is not skipped, as the app has died")));
    }
    let is_absent = |target| {
        driver.latest().is_some_and(|seen| {
            seen.snapshot.find_all(&target, None).is_err_and(|it| it.code == Code::NotFound)
        })
    };
    let did_not_come = match action {
        Action::Alert(_) => failure.code == Code::NotFound,
        Action::Wait { gone: true, .. } | Action::Assert { claim: Assertion::Gone, .. } => false,
        _ if driver.step_has_acted() && action.verb() != Verb::Scroll => false,
        _ => {
            matches!(failure.code, Code::NotFound | Code::Timeout | Code::AssertionFailed)
                && action.subject().is_some_and(is_absent)
        }
    };
    if did_not_come { Ok(failure.message.to_string()) } else { Err(failure) }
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
            _ => driver.await_step(steps > 1).await,
        }
    };
    let result = result.await.map_err(|failure| match step.action.hint_after_miss() {
        Some(hint) if failure.code == Code::NotFound => {
            failure.code.with(format!("{failure}; {hint}"))
        }
        _ => failure,
    });
    step.action.hint_after_success().into_iter().for_each(|hint| driver.hint(hint));
    let (result, skipped) = match result {
        Err(failure) if step.is_optional => match skip(driver, &step.action, failure) {
            Ok(why) => (Ok(None), Some(why)),
            Err(failure) => (Err(failure), None),
        },
        result => (result, None),
    };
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
        // An app's name differs from one language to the next.
        if let (Action::Launch(launch), Some(Effect::Launched { bundle, .. })) =
            (&mut written.action, &effect)
        {
            launch.bundle = bundle.clone();
        }
        // Within a request, a replay waits just as this run did.
        let left = journal.last_screen.clone().filter(|_| number == 1);
        if let Some((left, found)) = left.zip(driver.first_screen()) {
            left.wait_before(&mut written, &found.snapshot, found.ended)
                .inspect(|wait| journal.record(wait, None));
        }
        let found_on =
            if step.action.verb() == Verb::Scroll { now.clone() } else { driver.step_screen() };
        let by_id = element
            .zip(found_on)
            .and_then(|(it, on)| replay::target_by_id(&step.action, it, &on.snapshot));
        journal.record(&written, by_id);
        journal.last_screen =
            LastScreen::after(step, now.map(|it| it.snapshot.clone()), journal.last_screen.take());
    }
    let subject = step.action.subject();
    StepOutcome {
        step: journal.secrets.masked(&asked.to_string()),
        is_partial_match: subject.zip(element).is_some_and(|(target, it)| target.is_part_of(it)),
        effect,
        skipped: skipped.map(|it| journal.secrets.masked(&it)),
        duration: began.elapsed(),
        screen: driver.latest().filter(|_| options.lists_each_step).map(|it| it.screen().clone()),
        change: result.clone().ok().flatten(),
        failure: result
            .err()
            .map(|it| it.code.with(it.message.map_text(|text| journal.secrets.masked(text)))),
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
