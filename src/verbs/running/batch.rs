//! Runs a request's steps in order, and reports how each went.

use super::history::{HIDDEN_TEXT, History};
use super::{closing, forms, prompts, replay};
use crate::common::prelude::*;
use crate::engine::typing::{self, Text};
use crate::engine::{
    Driver, Effect, Engine, Exhibits, FlowPart, Look, Report, RunningStep, SettleOptions,
    StepOutcome, effect,
};
use crate::screen::Nearness;
use crate::verbs::assert::{Assert, Assertion};
use crate::verbs::grammar::action::{Action, VerbName};
use crate::verbs::grammar::aliases;
use crate::verbs::grammar::step::Step;
use crate::verbs::record::{self, Record};
use crate::verbs::shared::verb::Secret;
use crate::verbs::wait::Wait;

/// The value of a condition that holds.
pub const CONDITION_HOLDS: &str = "yes";

/// Where a step stands in its request.
struct Place {
    /// From 1.
    number: usize,
    steps: usize,
    begins_flow: bool,
}

/// Runs steps until one fails or the app dies, and lists the screen where that leaves it.
pub async fn run(engine: &mut Engine, history: &History, steps: &[Step]) -> Report {
    let (driver, began) = (&mut engine.driver, Instant::now());
    let mut report = run_steps(driver, history, steps).await;
    let mut has_watched_app = false;
    let (is_test, goes_on) = (driver.options().is_test, driver.options().part.goes_on);
    if report.failure.is_none() && is_test && !goes_on && driver.request_has_acted() {
        match closing::check_again(driver, steps).await {
            Ok(has_waited) => has_watched_app = has_waited,
            Err(failure) => report.failure = Some(failure),
        }
    }
    end_recording_that_was_cut_short(driver, history, steps, &mut report).await;
    let mut seen = None;
    let is_listed = !goes_on || report.failure.is_some();
    // A test's report needs the screen of a failure.
    let last_run = steps.get(report.steps.len().saturating_sub(1));
    let is_unwanted = !is_test && last_run.into_iter().chain(steps.last()).any(|it| it.no_see);
    let is_unwanted = is_unwanted && report.failure.is_some();
    while is_listed
        && seen.is_none()
        && ends_in_listing(steps, report.failure.as_ref(), is_unwanted)
    {
        match driver.observe(Look::Settled).await {
            Ok(settled) => seen = Some(settled),
            // A death is reported once, so the next read lists what the app left.
            Err(death) if death.code == Code::AppCrashed => report.failure = Some(death),
            Err(failure) => {
                if report.failure.is_none() {
                    driver.journal.timeline.note_fault(failure.clone());
                    report.failure = Some(failure);
                }
                break;
            }
        }
    }
    let mut report = engine.finish(report, seen.as_deref(), false, began).await;
    if report.listing.take_if(|_| is_unwanted).is_some() {
        engine.note_listing_unread();
    }
    if has_watched_app {
        report.running_apps.clear();
    }
    report
}

async fn run_steps(driver: &mut Driver, history: &History, steps: &[Step]) -> Report {
    let (usual, mut report) =
        (driver.options(), Report { steps_asked: steps.len(), ..Report::default() });
    for (number, step) in (1..).zip(steps) {
        let options = SettleOptions {
            settle_ms: step.settle_ms.or(usual.settle_ms),
            confirm: step.confirm || usual.confirm,
            is_condition: step.is_condition,
            ..usual
        };
        let is_typing = step.clone().action.text_mut().is_some();
        for secret in
            step.secrets.iter().map(|it| it.content.clone()).chain(step.action.named_secrets())
        {
            driver.journal.lock().secrets.keep_named(&secret);
        }
        let running = RunningStep::begin(driver, shown(step, true), is_typing);
        let is_recording = |it: &Step| it.action.name() == VerbName::Record;
        let begins_flow = options.is_test
            && !options.part.continues
            && steps.iter().position(|it| !is_recording(it)) == Some(number - 1);
        let place = Place { number, steps: steps.len(), begins_flow };
        let mut outcome = run_step(driver, history, step, options, place).await;
        running.end(driver, &outcome);
        report.failure = outcome.failure.clone();
        // The step did what it says, and the death is the request's failure.
        let has_effect = outcome.effect.is_some();
        if outcome.failure.take_if(|it| it.code == Code::AppCrashed && has_effect).is_some() {
            // A later part of a flow counts its steps anew.
            let step =
                if options.part.continues { "this step".into() } else { format!("step {number}") };
            report.failure = Some(Code::AppCrashed.with(format!("the app died at {step}")));
        }
        if let (Action::Record(record), true) = (&step.action, has_effect) {
            report.is_recording = matches!(record, Record::Start { .. });
        }
        report.files.extend(driver.take_files(number - 1));
        report.steps.push(outcome);
        report.drop_oldest_listings();
        if report.failure.is_some() {
            break;
        }
    }
    if !usual.part.goes_on {
        report.failure = report.failure.or(typing::refuse_unseen_text(driver).err());
    }
    report
}

async fn run_step(
    driver: &mut Driver,
    history: &History,
    step: &Step,
    options: SettleOptions,
    Place { number, steps, begins_flow }: Place,
) -> StepOutcome {
    let (began, mut effect) = (Instant::now(), None);
    let action = &step.action_to_run(options.is_test);
    let needs_app = action.needs_app();
    let result = async {
        let is_optional = step.is_optional || step.is_condition;
        let begin = |driver: &mut Driver| driver.begin_step(options, is_optional, needs_app);
        begin(driver)?;
        if begins_flow {
            prompts::dismiss_leftovers(driver, action).await?;
        }
        if needs_app && !options.is_onlooker {
            prompts::answer_granted(driver, Some(action)).await?;
        }
        begin(driver)?;
        if action.acts() && action.name() != VerbName::Record {
            record::begin_again_after_secret(driver).await?;
        }
        history.undo.note(driver, action).await?;
        let mut done = action.run(driver).await;
        let may_repeat = !driver.step_has_acted() && needs_app && !options.is_onlooker;
        if done.as_ref().is_err_and(|it| may_repeat && it.code != Code::AppCrashed)
            && prompts::answer_granted(driver, Some(action)).await?
        {
            begin(driver)?;
            done = action.run(driver).await;
        }
        let done = done?;
        let done = effect.insert(with_row(driver, action, done));
        if let Some(found) = done.element.as_ref().filter(|_| action.checks_only_text()) {
            driver.note_found(found);
        }
        if matches!(action, Action::Assert(_) | Action::Wait(Wait::For { .. } | Wait::Gone { .. }))
        {
            typing::note_check(driver, done.element.as_ref());
        }
        // With `--no-see` the request ends with its input, and the next answer tells the rest.
        let FlowPart { continues, goes_on, .. } = options.part;
        if step.no_see && number == steps && !goes_on {
            return Ok(None);
        }
        let change = driver.await_step(steps > 1 || continues || goes_on).await?;
        let touched = done.element.as_ref();
        typing::refuse_autocorrection(driver, touched, action.only_moves_focus()).await?;
        forms::follow(driver, action, touched)?;
        if number == steps && action.acts() && !options.is_onlooker {
            prompts::answer_granted(driver, None).await?;
        }
        Ok(change)
    };
    let result = result.await.map_err(|failure: Failure| {
        let hint =
            aliases::hint_after_miss(&step.action).filter(|_| failure.code == Code::NotFound);
        prompts::with_alert_named(driver, action, failure.followed_by(hint.unwrap_or_default()))
    });
    let (result, skipped) = match result {
        Err(why)
            if step.is_condition
                && matches!(why.code, Code::AssertionFailed | Code::NotFound)
                && !driver.has_app_died() =>
        {
            effect = Some(effect!["no: ", why.message.to_string()]);
            (Ok(None), None)
        }
        Ok(change) if step.is_condition => {
            effect = effect.map(|it| effect!["yes: ", it].with_value(CONDITION_HOLDS));
            (Ok(change), None)
        }
        Err(failure) if step.is_optional => match skip(driver, action, failure) {
            Ok(why) => (Ok(None), Some(why)),
            Err(failure) => (Err(failure), None),
        },
        result => (result, None),
    };
    let has_acted = driver.step_has_acted();
    let (verb, ms) = (step.action.name().to_string(), began.elapsed().as_millis());
    match &result {
        Ok(_) => debug!(verb, ms, "step done"),
        Err(failure) => info!(verb, ms, code = ?failure.code, has_acted, "step failed"),
    }

    let has_killed_app = has_acted && result.as_ref().is_err_and(|it| it.code == Code::AppCrashed);
    let is_kept = result.is_ok() || has_killed_app;
    if is_kept && !options.is_onlooker && !step.is_condition {
        let kept = if skipped.is_some() { &without_text(step) } else { step };
        replay::record(
            driver,
            history,
            kept,
            effect.as_ref(),
            number == 1 && !options.part.continues,
        );
    }
    let Exhibits { picture, findings } = std::mem::take(driver.exhibits());
    let secrets = &driver.journal.lock().secrets;
    let text = step.action.clone().text_mut().map(|it| it.content.clone());
    let is_known = text.as_ref().is_some_and(|it| secrets.variable_of(it).is_some());
    // Text that was not entered may have been meant for a secure field that was never found.
    let asked = shown(step, !is_kept || skipped.is_some() || is_known);
    let matched = step.action.target().zip(effect.as_ref().and_then(|it| it.element.as_ref()));
    StepOutcome {
        step: asked,
        has_secret: text.is_some_and(|it| secrets.is_one(&it)),
        is_partial_match: matched.is_some_and(|(target, it)| target.is_part_of(it)),
        effect,
        skipped,
        duration: began.elapsed(),
        screen: driver.latest().filter(|_| options.lists_each_step).map(|it| it.screen().clone()),
        picture,
        findings,
        change: result.clone().ok().flatten(),
        failure: result.err(),
    }
}

/// Adds the row that `--near` chose.
fn with_row(driver: &Driver, action: &Action, effect: Effect) -> Effect {
    let row = || {
        let seen = replay::screen_of_target(driver, action)?;
        let (anchor, nearness) =
            seen.snapshot.anchor_of(&action.target()?, effect.element.as_ref()?)?;
        Some(match nearness {
            Nearness::InRow => effect![" · in the row of ", anchor],
            Nearness::UnderHeading => effect![" · under ", anchor],
            Nearness::Nearest => effect![" · the nearest to ", anchor, ", which is in no row"],
        })
    };
    let row = row().unwrap_or_default();
    effect.and(row)
}

/// The step in the caller's own terms, without what may be a secret.
fn shown(step: &Step, hides_text: bool) -> String {
    let mut shown = if hides_text { without_text(step) } else { step.clone() };
    if let Secret::Launched(options) = shown.action.secret() {
        options.env.iter_mut().for_each(|(_, value)| *value = HIDDEN_TEXT.into());
    }
    shown.to_string()
}

fn without_text(step: &Step) -> Step {
    let mut step = step.clone();
    if let Some(text) = step.action.text_mut().filter(|it| it.variable.is_none()) {
        *text = Text::literal(HIDDEN_TEXT);
    }
    step
}

/// Gives the reason why an optional step is skipped, or else the failure that stands. Only a target
/// that is nowhere is skipped: one that is covered or disabled is there.
fn skip(driver: &Driver, action: &Action, failure: Failure) -> Result<String> {
    if driver.has_app_died() && failure.code != Code::AppCrashed {
        return Err(failure.followed_by("; the step is not skipped, as the app has died"));
    }
    let is_absent = |target| {
        driver.latest().is_some_and(|seen| {
            seen.snapshot.find_all(&target, None).is_err_and(|it| it.code == Code::NotFound)
        })
    };
    let did_not_come = match action {
        Action::Alert(_) => failure.code == Code::NotFound,
        Action::Wait(Wait::Gone { .. })
        | Action::Assert(Assert { claim: Assertion::Gone { .. }, .. }) => false,
        _ if driver.step_has_acted() && action.name() != VerbName::Scroll => false,
        _ => {
            matches!(failure.code, Code::NotFound | Code::Timeout | Code::AssertionFailed)
                && action.target().is_some_and(is_absent)
        }
    };
    if did_not_come { Ok(failure.to_string()) } else { Err(failure) }
}

/// The video of a batch that failed is the one that is wanted most, so it is saved all the same.
async fn end_recording_that_was_cut_short(
    driver: &mut Driver,
    history: &History,
    steps: &[Step],
    report: &mut Report,
) {
    if report.failure.as_ref().is_some_and(|it| it.code == Code::Cancelled) {
        driver.recorder.take_if(|_| report.is_recording);
        return;
    }
    let mut not_run = steps.iter().enumerate().skip(report.steps.len());
    if let Some((index, stop)) = not_run.find(|(_, step)| step.action.name() == VerbName::Record)
        && matches!(stop.action, Action::Record(Record::Stop { .. }))
        && let Ok(Some(path)) = stop.action.run(driver).await.map(|it| it.value)
    {
        report.warn(format!("the recording was stopped at the failure, and goes to {path}"));
        history.record(stop.clone(), None, Default::default());
        report.files.extend(driver.take_files(index));
    }
}

fn ends_in_listing(steps: &[Step], failure: Option<&Failure>, is_unwanted: bool) -> bool {
    match (steps, failure.map(|failure| failure.code)) {
        (_, Some(Code::Cancelled | Code::Unreadable | Code::NoSimulator | Code::ToolMissing)) => {
            false
        }
        // The message gives indexes, which need a listing behind them.
        (_, Some(Code::Ambiguous)) => true,
        ([Step { action: Action::Audit(_), .. }], None | Some(Code::AssertionFailed)) => false,
        (_, Some(_)) => !is_unwanted,
        ([Step { action: Action::Wait(Wait::Pause { .. }), .. }], None) => false,
        (_, None) => steps.last().is_none_or(|step| !step.no_see),
    }
}
