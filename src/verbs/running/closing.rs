//! A test's second look at its last checks. An app that shows success before its server has answered
//! takes it back a moment later, and no later step would see that.

use crate::common::prelude::*;
use crate::engine::{Driver, LATE_CRASH, Look, Observation, RETRY};
use crate::screen::{Element, Gap, Stability, Target};
use crate::verbs::assert::{Assert, Assertion, Holding, State};
use crate::verbs::grammar::action::Action;
use crate::verbs::grammar::step::Step;
use crate::verbs::set::Set;
use crate::verbs::shared::absence::in_tree;
use crate::verbs::shared::verb::Verb;
use crate::verbs::wait::Wait;

/// Gives whether it has waited, and so has also watched for a late crash.
pub async fn check_again(driver: &mut Driver, steps: &[Step]) -> Result<bool> {
    let Some(last) = driver.latest() else { return Ok(false) };
    // The identifiers of its parts have this word on both platforms.
    if last.tree().nodes.iter().any(|it| it.id.as_ref().is_some_and(|id| id.contains("redbox"))) {
        bail!(AssertionFailed, "the flow ends on React Native's error screen");
    }
    let mut checks = Vec::new();
    let is_check = |it: &&Step| {
        matches!(it.action, Action::Assert(_) | Action::Wait(Wait::Gone { .. }) | Action::Set(_))
    };
    for step in steps.iter().rev().take_while(is_check) {
        // A check that a later one has outdated was of a passing state.
        if let Some(check) = lasting(step, &last)
            && holds(driver, &check).await?
        {
            checks.push((step, check));
        }
    }
    let has_app = driver.journal.lock().apps.watched().next().is_some();
    let is_watched = !checks.is_empty() || has_app && driver.options().watches_last_screen;
    let Some(end) = driver.latest().filter(|_| is_watched) else { return Ok(false) };
    let (before, deadline) = (driver.read_before_input(), Instant::now() + LATE_CRASH);
    let change = |check: &Assert, now: &Observation| match check.claim {
        Assertion::Gone { .. } => {
            Some(format!("{} has come", in_tree(&now.snapshot, &check.target.loosened())?))
        }
        _ => changed_value(&check.target, before.as_deref(), &end, now),
    };
    loop {
        let (is_last_look, has_changed) = (Instant::now() >= deadline, |now: &Observation| {
            trouble(&end, now).is_some() || checks.iter().any(|it| change(&it.1, now).is_some())
        });
        let now = match driver.until(has_changed, deadline).await? {
            Some(now) => now,
            // An app that has gone blank has not been seen to keep its result.
            None => driver.observe(Look::Settled).await?,
        };
        let when = format!("within {} s after the last step", LATE_CRASH.as_secs());
        let advice = "if that is meant, end with a check of it";
        for (step, check) in checks.iter().rev() {
            if let Some(change) = change(check, &now)
                && !holds(driver, check).await?
            {
                bail!(AssertionFailed, "`{step}` passed, but {when} {change}; {advice}");
            }
        }
        if let Some(trouble) = trouble(&end, &now) {
            bail!(AssertionFailed, "every step passed, but {when} {trouble}; {advice}");
        }
        if is_last_look || !has_changed(&now) && Instant::now() >= deadline {
            return Ok(true);
        }
        driver.pause_until(Instant::now() + RETRY).await?;
    }
}

/// The step as a check with no patience, if what it says should last. A text may be a toast, and so need not.
fn lasting(step: &Step, end: &Observation) -> Option<Assert> {
    let check = match step.action_to_run(true) {
        Action::Assert(check) => check,
        Action::Wait(Wait::Gone { target, timeout_ms, ignores_loading }) => {
            Assert { target, claim: Assertion::Gone { ignores_loading }, timeout_ms }
        }
        Action::Set(Set { target, .. }) => {
            let holds = Some(Holding::Value(in_tree(&end.snapshot, &target)?.value.clone()?));
            let claim = Assertion::There(State { holds, enabled: None });
            Assert { target, claim, timeout_ms: None }
        }
        _ => return None,
    };
    let claim = match check.claim {
        Assertion::Gone { .. } => Assertion::Gone { ignores_loading: true },
        claim @ Assertion::There(State { holds: Some(_), .. }) => claim,
        _ => return None,
    };
    let is_of_the_moment = step.is_optional || check.timeout_ms == Some(0);
    (!is_of_the_moment).then_some(Assert { target: check.target, claim, timeout_ms: Some(0) })
}

/// What no check names, and yet undoes them all.
fn trouble(end: &Observation, now: &Observation) -> Option<String> {
    let is_error = |it: &&Element| {
        it.reports_failure() && !end.snapshot.everything().any(|old| old.same_but_for_digits(it))
    };
    // A list that has lost its last row is as bare, so the page must be another.
    let is_blank = |seen: &Observation| {
        seen.screen().gaps.contains(&Gap::MainArea)
            || seen.has_only_its_bar() && seen.since(end).page
    };
    let error = now.screen().elements.iter().find(is_error).map(|it| format!("{it} has come"));
    error.or((is_blank(now) && !is_blank(end)).then(|| "the page has gone blank".into()))
}

async fn holds(driver: &mut Driver, check: &Assert) -> Result<bool> {
    match check.run(driver).await {
        Err(why) if matches!(why.code, Code::AppCrashed | Code::Cancelled) => Err(why),
        outcome => Ok(outcome.is_ok()),
    }
}

/// A page that moves on, a toast that fades and a clock that runs have taken nothing back.
fn changed_value(
    target: &Target,
    before_input: Option<&Observation>,
    end: &Observation,
    now: &Observation,
) -> Option<String> {
    let (is_alert, checked) = (now.screen().alert, in_tree(&end.snapshot, target)?);
    let first = before_input.and_then(|seen| in_tree(&seen.snapshot, target));
    let are_same = |a: &Element, b: &Element| (&a.label, &a.value) == (&b.label, &b.value);
    match in_tree(&now.snapshot, target) {
        _ if now.since(end).page && !is_alert => None,
        // On Android no reader gives the page that is under a dialog.
        None if now.snapshot.shows_only_alert() && !now.tree().is_system => {
            Some(format!("an alert has come up, and hides {checked}"))
        }
        None => (first.is_some() && !is_alert).then(|| format!("{checked} has gone")),
        Some(it) => {
            let is_clock = it.stability == Stability::Ticking
                && !first.is_some_and(|first| are_same(first, it));
            let held = quoted(it.value.as_deref().or(it.label.as_deref()).unwrap_or_default());
            (!are_same(checked, it) && !is_clock).then(|| format!("{it} has the value {held}"))
        }
    }
}
