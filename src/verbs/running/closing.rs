//! A test's second look at its last checks. An app that shows success before its server has answered
//! takes it back a moment later, and no later step would see that.

use crate::common::prelude::*;
use crate::engine::{Driver, LATE_CRASH, Look};
use crate::screen::{Snapshot, Stability};
use crate::verbs::assert::{Assert, Assertion, State};
use crate::verbs::grammar::action::Action;
use crate::verbs::grammar::step::Step;
use crate::verbs::shared::verb::Verb;

/// Gives whether it has waited, and so has also watched for a late crash.
pub async fn check_again(driver: &mut Driver, steps: &[Step]) -> Result<bool> {
    let mut checks = Vec::new();
    for step in steps.iter().rev().take_while(|it| matches!(it.action, Action::Assert(_))) {
        // A check that a later one has outdated was of a passing state.
        if let Some(check) = lasting(step)
            && holds(driver, &check).await?
        {
            checks.push((step, check));
        }
    }
    let Some(end) = driver.latest().filter(|_| !checks.is_empty()) else { return Ok(false) };
    driver.pause_open_to_watchers(Instant::now() + LATE_CRASH).await?;
    let later = driver.observe(Look::Ready).await?;
    for (step, check) in checks.iter().rev() {
        if has_changed(check, &end.snapshot, &later.snapshot) {
            let when = format!("{} s after the last step", LATE_CRASH.as_secs());
            let undone = |why: Failure| why.prefixed(format!("{when}, `{step}` no longer holds"));
            check.run(driver).await.map_err(undone)?;
        }
    }
    Ok(true)
}

/// The step as a check with no patience, if what it says should last. A text may be a toast, and so need not.
fn lasting(step: &Step) -> Option<Assert> {
    let Action::Assert(check) = step.action_to_run(true) else { return None };
    let claim = match check.claim {
        Assertion::Gone { .. } => Assertion::Gone { ignores_loading: true },
        claim @ Assertion::There(State { holds: Some(_), .. }) => claim,
        _ => return None,
    };
    let is_of_the_moment = step.is_optional || check.timeout_ms == Some(0);
    (!is_of_the_moment).then_some(Assert { target: check.target, claim, timeout_ms: Some(0) })
}

async fn holds(driver: &mut Driver, check: &Assert) -> Result<bool> {
    match check.run(driver).await {
        Err(why) if matches!(why.code, Code::AppCrashed | Code::Cancelled) => Err(why),
        outcome => Ok(outcome.is_ok()),
    }
}

/// A page that has moved on by itself has taken nothing back.
fn has_changed(check: &Assert, end: &Snapshot, later: &Snapshot) -> bool {
    if matches!(check.claim, Assertion::Gone { .. }) {
        let target = check.target.loosened();
        return later.find_all(&target, None).is_ok() || later.hidden_match(&target).is_some();
    }
    match [end, later].map(|screen| screen.resolve(&check.target, None)) {
        [Ok(old), Ok(new)] => {
            new.stability != Stability::Ticking
                && (&old.label, &old.value) != (&new.label, &new.value)
        }
        _ => false,
    }
}
