//! Writes a step into the history so that it means the same when it is replayed.

use super::history::History;
use super::waits;
use crate::common::prelude::*;
use crate::engine::typing::Text;
use crate::engine::{Driver, Effect, ScreenAfterStep, Secrets};
use crate::screen::{Selector, Target};
use crate::verbs::assert::{Assert, Assertion};
use crate::verbs::grammar::action::{Action, VerbName};
use crate::verbs::grammar::operands::is_written_plainly;
use crate::verbs::grammar::step::Step;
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
    // Within a request, a replay waits just as this run did.
    let left = driver.journal.seen.lock().after_last_step.clone().filter(|_| is_first);
    if let Some((left, found)) = left.zip(driver.first_screen())
        && let Some(wait) = waits::before(&mut written.action, &left, &found)
    {
        history.record(wait.into(), None);
    }
    let found_on =
        if step.action.name() == VerbName::Scroll { now.clone() } else { driver.step_screen() };
    let element =
        effect.and_then(|it| it.element.as_ref()).filter(|_| !checks_only_text(&step.action));
    history
        .record(written, element.zip(found_on).and_then(|(it, on)| on.snapshot.target_by_id(it)));
    // A replay's pause would begin before the thinking time, and end too early.
    if !matches!(step.action, Action::Wait(Wait::Pause { .. })) {
        driver.journal.seen.lock().after_last_step = now.map(|it| ScreenAfterStep {
            snapshot: it.snapshot.clone(),
            at: Instant::now(),
            is_before_effect: step.no_see,
        });
    }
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
                .unwrap_or(Target::new(Selector::Point(element.point)));
        }
    };
    rename(written.action.target_mut(), true);
    rename(written.action.other_target_mut(), false);
    written
}

fn take_from_variable(text: &mut Text, secrets: &Secrets) {
    if let (None, variable @ Some(_)) = (&text.variable, secrets.variable_of(&text.content)) {
        *text = Text { content: String::new(), variable };
    }
}

/// With an identifier in place of the text, such a step would no longer check anything.
fn checks_only_text(action: &Action) -> bool {
    match action {
        Action::Assert(Assert { claim: Assertion::There(state), .. }) => state.is_any(),
        _ => matches!(action, Action::Assert(_) | Action::Wait(_)),
    }
}
