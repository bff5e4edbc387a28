//! Writes a step into the history so that it means the same when it is replayed.

use super::history::History;
use super::waits;
use crate::common::prelude::*;
use crate::engine::typing::Text;
use crate::engine::{BULLET, Driver, Effect, Observation, ScreenAfterStep, Secrets};
use crate::screen::{Element, Selector, Snapshot, Target};
use crate::verbs::grammar::action::{Action, VerbName};
use crate::verbs::grammar::operands::is_written_plainly;
use crate::verbs::grammar::step::Step;
use crate::verbs::maestro::export::Met;
use crate::verbs::wait::Wait;

pub fn record(
    driver: &Driver,
    history: &History,
    step: &Step,
    effect: Option<&Effect>,
    is_first: bool,
) {
    let (mut written, now) = (with_lasting_targets(step, driver), driver.latest());
    if let Some(text) = written.action.text_mut() {
        take_from_variable(text, &driver.journal.lock().secrets);
    }
    effect.inspect(|it| written.action.prepare_replay(it, now.as_ref().map(|it| &*it.snapshot)));
    let element = effect.and_then(|it| it.element.as_ref());
    let found_on = screen_of_target(driver, &step.action);
    if let Some(found_on) = found_on.as_ref().filter(|_| !step.contains) {
        written.contains = !complete_labels(&mut written.action, element, &found_on.snapshot);
    }
    // Within a request, a replay waits just as this run did.
    let left = driver.journal.seen.lock().after_last_step.clone().filter(|_| is_first);
    if let Some((left, found)) = left.zip(driver.first_screen())
        && let Some(wait) = waits::before(&mut written.action, &left, &found)
    {
        history.record(wait.into(), None, Met::default());
    }
    // With an identifier in place of its text, a check of that text would check nothing.
    let is_of_text = step.action.checks_only_text();
    let met = Met::on(found_on.as_deref(), element, is_of_text, driver.conventions().system);
    let element = element.filter(|_| !is_of_text && !written.contains);
    let by_id = element.zip(found_on).and_then(|(it, on)| on.snapshot.target_by_id(it));
    history.record(written, by_id, met);
    // A replay's pause would begin before the thinking time, and end too early.
    if !matches!(step.action, Action::Wait(Wait::Pause { .. })) {
        driver.journal.seen.lock().after_last_step = now.map(|it| ScreenAfterStep {
            snapshot: it.snapshot.clone(),
            at: Instant::now(),
            is_before_effect: step.no_see,
        });
    }
}

/// The screen on which a step found its target.
pub fn screen_of_target(driver: &Driver, action: &Action) -> Option<Arc<Observation>> {
    if action.name() == VerbName::Scroll { driver.latest() } else { driver.step_screen() }
}

/// A test completes no label, so each name that matched in part gets the whole label. Returns false
/// if one could not, and the step needs `--contains`.
fn complete_labels(action: &mut Action, element: Option<&Element>, screen: &Snapshot) -> bool {
    let whole = |name: &Target, it: &Element| {
        let is_by_label =
            name.is_part_of(&Element { value: None, placeholder: None, ..it.clone() });
        // A number in the label may be a count or a clock, and differ next time.
        let is_lasting =
            |label: &String| !label.contains(BULLET) && !label.contains(char::is_numeric);
        it.label.clone().filter(|it| is_by_label && name.nth.is_none() && is_lasting(it))
    };
    let complete = |target: &mut Target, it: Option<&Element>| {
        let Some(it) = it.or_else(|| screen.resolve(target, None).ok()) else { return Some(()) };
        if let Some((name, (anchor, _))) = target.anchor().zip(screen.anchor_of(target, it))
            && name.is_part_of(anchor)
        {
            target.near = Some(whole(&name, anchor)?);
        }
        if target.is_part_of(it) {
            target.selector = Selector::Text(whole(target, it)?);
        }
        Some(())
    };
    // Such a check has matched in full already, or found nothing.
    if action.checks_only_text() {
        return true;
    }
    let is_whole = action.target_mut().is_none_or(|target| complete(target, element).is_some());
    let Some(other) = action.other_target_mut() else { return is_whole };
    let mut completed = other.clone();
    let is_completed = complete(&mut completed, None).is_some() && is_written_plainly(&completed);
    if is_completed {
        *other = completed;
    }
    is_whole && is_completed
}

/// An index means nothing on another run, so it becomes a name, or else a point.
fn with_lasting_targets(step: &Step, driver: &Driver) -> Step {
    let (mut written, shown) = (Step { no_see: false, ..step.clone() }, driver.shown_listing());
    let rename = |target: Option<&mut Target>, may_narrow: bool| {
        if let (Some(target), Some(shown)) = (target, &shown)
            && let Selector::Index(index) = target.selector
            && let Some(element) = shown.screen.elements.get(index)
        {
            *target = Some(shown.stable_target(element))
                .filter(|it| may_narrow || is_written_plainly(it))
                .unwrap_or(Target::at(element.point));
        }
    };
    rename(written.action.target_mut(), true);
    rename(written.action.other_target_mut(), false);
    written
}

fn take_from_variable(text: &mut Text, secrets: &Secrets) {
    if let (None, Some(variable)) = (&text.variable, secrets.variable_of(&text.content)) {
        *text = Text::from_variable(variable);
    }
}
