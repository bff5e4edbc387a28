//! The waits that a replay needs. An agent's thinking time hides them, so whatever happened to the
//! screen between two commands is what a replay has to wait for.

use crate::common::prelude::*;
use crate::engine::{BULLET, Observation, ScreenAfterStep};
use crate::screen::{Diff, Element, Selector, Snapshot, Stability, Target};
use crate::verbs::assert::{Assert, Assertion, State};
use crate::verbs::grammar::MAX_WAIT_MS;
use crate::verbs::grammar::action::Action;
use crate::verbs::grammar::spec::Purpose;
use crate::verbs::wait::{DEFAULT_TIMEOUT_MS, Wait};

/// A replay waits this long for the effect of input in any case.
const USUAL_REACTION: Duration = Duration::from_secs(1);

/// The wait that takes a replay from the screen that was `left` to the one that `action` `found`.
/// An action that waits by itself is given the time that it needs instead.
pub fn before(action: &mut Action, left: &ScreenAfterStep, found: &Observation) -> Option<Action> {
    let passed = found.ended.saturating_duration_since(left.at);
    let is_usual_reaction = left.is_before_effect && passed < USUAL_REACTION;
    let ignores_loading = found.loading_sign().is_some();
    let (left, found) = (&*left.snapshot, &*found.snapshot);
    let diff = Diff::between(left, found);
    if diff.is_none() || is_usual_reaction || action.name().spec().purpose == Purpose::Apps {
        return None;
    }
    // The next run may be slower.
    let needed = (passed.as_secs() + 1) * 1500;
    let timeout_ms = needed.clamp(DEFAULT_TIMEOUT_MS, MAX_WAIT_MS);
    let wait = |target: Target, is_gone| {
        // Without a timeout of its own, a wait gives up soon on a screen that has a near miss.
        let is_usual =
            timeout_ms == DEFAULT_TIMEOUT_MS && left.near_miss(&as_check(&target)).is_none();
        let timeout_ms = (!is_usual).then_some(timeout_ms);
        Some(Action::Wait(match is_gone {
            true => Wait::Gone { target, timeout_ms, ignores_loading },
            false => Wait::For { target, timeout_ms },
        }))
    };
    let subject = action.target().filter(|it| !matches!(it.selector, Selector::Point(_)));
    let is_on =
        |screen: &Snapshot, target: &Target| screen.find_all(&as_check(target), None).is_ok();
    match (action, subject) {
        (
            Action::Wait(Wait::For { timeout_ms: own, .. } | Wait::Gone { timeout_ms: own, .. }),
            _,
        ) => {
            *own = if needed > own.unwrap_or(DEFAULT_TIMEOUT_MS) { Some(timeout_ms) } else { *own };
            return None;
        }
        (Action::Wait(Wait::Pause { .. }), _) => return None,
        (Action::Assert(Assert { claim: Assertion::Gone { .. }, .. }), Some(target))
            if left.find_all(&target, None).is_ok() =>
        {
            return wait(target, true);
        }
        (_, Some(target)) if is_on(found, &target) && !is_on(left, &target) => {
            return wait(target, false);
        }
        (action, Some(target)) if !diff.page => {
            let state = |screen: &Snapshot| {
                let matches = screen.find_all(&target, None).ok()?;
                Some((matches.len(), matches[0].disabled, matches[0].value.clone()))
            };
            match (action, state(left), state(found)) {
                (Action::Assert(Assert { timeout_ms: own, .. }), old, new) if old != new => {
                    *own = own.filter(|ms| *ms >= needed).or(Some(timeout_ms));
                    return None;
                }
                (_, Some((_, true, _)), Some((_, false, _)))
                    if found
                        .find_all(
                            &Target { is_whole: true, skips_input: true, ..target.clone() },
                            None,
                        )
                        .is_ok() =>
                {
                    let claim = Assertion::There(State { holds: None, enabled: Some(true) });
                    return Some(Action::Assert(Assert {
                        target,
                        claim,
                        timeout_ms: Some(timeout_ms),
                    }));
                }
                _ => {}
            }
        }
        _ => {}
    }
    // What has come on the same page may be other data next time, but what has gone will go.
    let came = landmark(found, left).map(|target| (target, false));
    let gone = landmark(left, found).filter(|_| found.screen.gaps.is_empty()).map(|it| (it, true));
    let (target, is_gone) = if diff.page { came.or(gone) } else { gone.or(came) }?;
    wait(target, is_gone)
}

fn as_check(target: &Target) -> Target {
    Target { is_whole: true, is_text_only: true, skips_input: true, ..target.clone() }
}

/// A name that finds something on one screen and nothing on the other: the title if that will do,
/// and one without digits if there is one.
fn landmark(on: &Snapshot, not_on: &Snapshot) -> Option<Target> {
    let target = |it: &Element| {
        let label = it.label.as_deref().filter(|label| !label.contains(BULLET))?;
        let may_be_a_clock = it.stability == Stability::Ticking
            || not_on.screen.elements.iter().any(|other| other.same_but_for_digits(it));
        let is_absent = |target: &Target| {
            not_on.find_all(target, None).is_err() && not_on.hidden_match(target).is_none()
        };
        let names = [None, Some(it.kind)].map(|kind| Target { kind, ..Target::text(label) });
        names.into_iter().find(is_absent).filter(|_| !may_be_a_clock)
    };
    let others = || on.screen.elements.iter().filter(|it| !it.is_back);
    let elements = || on.screen.title_element().into_iter().chain(others());
    let has_no_digits =
        |it: &&Element| !it.label.iter().any(|label| label.contains(char::is_numeric));
    elements().filter(has_no_digits).chain(elements()).find_map(target)
}
