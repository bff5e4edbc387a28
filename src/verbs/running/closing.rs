//! A test's second look at its last steps. An app that shows success before its server has answered
//! takes it back a moment later, and no later step would see that.

use super::setbacks::{self, Ending};
use crate::common::prelude::*;
use crate::engine::typing::entries;
use crate::engine::{Driver, LATE_CRASH, Look, Observation, RETRY};
use crate::verbs::assert::{Assert, Assertion, State};
use crate::verbs::grammar::action::Action;
use crate::verbs::grammar::step::Step;
use crate::verbs::shared::absence::in_tree;
use crate::verbs::shared::verb::Verb;
use crate::verbs::wait::Wait;

const END_WITH_IT: &str = "if that is meant, end with a check of it";

/// Gives whether it has waited, and so has also watched for a late crash.
pub async fn check_again(driver: &mut Driver, steps: &[Step]) -> Result<bool> {
    let Some(last) = driver.latest() else { return Ok(false) };
    // The identifiers of its parts have this word on both platforms.
    if last.tree().nodes.iter().any(|it| it.id.as_ref().is_some_and(|id| id.contains("redbox"))) {
        bail!(AssertionFailed, "the flow ends on React Native's error screen");
    }
    let last_steps = steps.iter().rev().filter(|it| !matches!(it.action, Action::Set(_)));
    let mut checks = last_steps.map_while(|step| Some((step, as_check(step)?))).collect_vec();
    let is_checked = !checks.is_empty();
    checks
        .iter()
        .try_for_each(|(step, check)| refuse_error_in_its_place(driver, step, check, &last))?;
    refuse_dead_ending(driver, &checks, &last)?;
    let is_of_the_moment = checks.first().is_some_and(|it| it.1.timeout_ms == Some(0));
    checks.retain(|(step, check)| !step.is_optional && check.timeout_ms != Some(0));
    let has_app = driver.journal.lock().apps.watched().next().is_some();
    // A result that shows in place is the kind that an app shows before it knows.
    let is_in_place = driver.read_before_input().is_some_and(|it| !last.since(&it).page);
    let is_watched = has_app && driver.options().watches_last_screen
        || is_in_place && !checks.is_empty()
        || entries::are_kept(driver)
        || checks.iter().any(|it| is_of_a_state(&it.1));
    if !is_watched {
        return Ok(false);
    }
    let mut lasting = Vec::new();
    for (step, check) in checks {
        // A check that a later one has outdated was of a passing state.
        let check = Assert { timeout_ms: Some(0), ..check };
        if holds(driver, &check).await? {
            lasting.push((step, check));
        }
    }
    let (before, end) = (driver.read_before_input(), driver.latest().unwrap_or(last));
    let expects_errors = is_of_the_moment || driver.has_found_error();
    let ending =
        Ending { before, end, is_checked: is_checked && !is_of_the_moment, expects_errors };
    watch(driver, &ending, &lasting).await.map(|()| true)
}

async fn watch(driver: &mut Driver, ending: &Ending, checks: &[(&Step, Assert)]) -> Result<()> {
    let (deadline, entries) = (Instant::now() + LATE_CRASH, entries::take(driver));
    let when = format!("within {} s after the last step", LATE_CRASH.as_secs());
    let trouble = |now: &Observation| {
        entries.iter().find_map(|it| it.change_in(now)).or_else(|| ending.trouble(now))
    };
    let has_changed = |now: &Observation| {
        trouble(now).is_some() || checks.iter().any(|it| ending.against(&it.1, now).is_some())
    };
    loop {
        let is_last_look = Instant::now() >= deadline;
        let now = match driver.until(has_changed, deadline).await? {
            Some(now) => now,
            // An app that has gone blank has not been seen to keep its result.
            None => driver.observe(Look::Settled).await?,
        };
        for (step, check) in checks {
            if let Some(change) = ending.against(check, &now)
                && !holds(driver, check).await?
            {
                let why = format!("`{step}` passed, but {when} {change}");
                bail!(AssertionFailed, "{why}; {END_WITH_IT}, or add --timeout 0");
            }
        }
        if let Some(trouble) = trouble(&now) {
            let why = format!("every step passed, but {when} {trouble}");
            bail!(AssertionFailed, "{why}; {END_WITH_IT}, or with a check that has --timeout 0");
        }
        if is_last_look || !has_changed(&now) && Instant::now() >= deadline {
            return Ok(());
        }
        driver.pause_until(Instant::now() + RETRY).await?;
    }
}

/// A flow must not pass on a dead button, just because the text that it checks was there before.
fn refuse_dead_ending(
    driver: &Driver,
    checks: &[(&Step, Assert)],
    end: &Observation,
) -> Result<()> {
    let is_plain =
        |it: &Assert| !is_of_a_state(it) && it.timeout_ms != Some(0) && it.target.kind.is_none();
    if let (Some(tapped), Some((step, _))) = (driver.tapped_in_vain(end), checks.first())
        && checks.iter().all(|it| is_plain(&it.1))
        && driver.read_before_input().is_some_and(|it| end.since(&it).is_none())
    {
        let why = format!("tapping {tapped} changed nothing, and `{step}` held before it too");
        bail!(
            NotVerified,
            "{why}; check what the tap brings, or if that is nothing, add --timeout 0"
        );
    }
    Ok(())
}

/// "Uploading" is just as gone when "Upload failed" has taken its place.
fn refuse_error_in_its_place(
    driver: &Driver,
    step: &Step,
    check: &Assert,
    end: &Observation,
) -> Result<()> {
    let (Assertion::Gone { .. }, Some(before)) = (&check.claim, driver.read_before_input()) else {
        return Ok(());
    };
    let was_there = matches!(step.action, Action::Wait(_))
        || in_tree(&before.snapshot, &check.target.loosened()).is_some();
    match setbacks::new_error(&before, end).filter(|_| was_there && !driver.has_found_error()) {
        Some(error) => {
            bail!(AssertionFailed, "`{step}` passed, but {error} has come; {END_WITH_IT}")
        }
        None => Ok(()),
    }
}

fn as_check(step: &Step) -> Option<Assert> {
    let gone = Assertion::Gone { ignores_loading: true };
    Some(match step.action_to_run(true) {
        Action::Assert(Assert { target, claim: Assertion::Gone { .. }, timeout_ms })
        | Action::Wait(Wait::Gone { target, timeout_ms, .. }) => {
            Assert { target, claim: gone, timeout_ms }
        }
        Action::Wait(Wait::For { target, timeout_ms }) => {
            Assert { target, claim: Assertion::There(State::default()), timeout_ms }
        }
        Action::Assert(check) => check,
        _ => return None,
    })
}

/// Whether it says more than that a text has shown.
fn is_of_a_state(check: &Assert) -> bool {
    check.claim != Assertion::There(State::default())
}

async fn holds(driver: &mut Driver, check: &Assert) -> Result<bool> {
    match check.run(driver).await {
        Err(why) if matches!(why.code, Code::AppCrashed | Code::Cancelled) => Err(why),
        outcome => Ok(outcome.is_ok()),
    }
}
