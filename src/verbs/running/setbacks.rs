//! What counts as an app taking back the result on which a flow has ended. No I/O.

use crate::common::prelude::*;
use crate::engine::Observation;
use crate::screen::{Element, Gap, Kind};
use crate::verbs::assert::{Assert, Assertion};
use crate::verbs::shared::absence::in_tree;

/// An icon, a title, a text and a button.
const MOST_OF_A_MESSAGE: usize = 4;

/// The two screens between which a flow's last input had its effect.
pub struct Ending {
    pub before: Option<Arc<Observation>>,
    pub end: Arc<Observation>,
    pub is_checked: bool,
    pub expects_errors: bool,
}

impl Ending {
    /// Why `now` may go against a check that held at the end. A page may move on, a toast may fade
    /// and a clock may run. Any other change of what was checked counts.
    pub fn against(&self, check: &Assert, now: &Observation) -> Option<String> {
        let (target, end) = (&check.target, &*self.end);
        if let Assertion::Gone { .. } = check.claim {
            return Some(format!("{} has come", in_tree(&now.snapshot, &target.loosened())?));
        }
        let (checked, diff) = (in_tree(&end.snapshot, target)?, now.since(end));
        let mut in_its_place =
            now.screen().elements.iter().filter(|it| it.frame.overlaps(checked.frame));
        let is_clock =
            checked.ticks() && in_its_place.clone().any(|it| it.same_but_for_digits(checked));
        if checked.shows_loading().is_some() || is_clock || end.screen().alert {
            return None;
        }
        let has_moved_on = diff.page || diff.title && !now.screen().alert;
        let Some(it) = in_tree(&now.snapshot, target).filter(|_| !has_moved_on) else {
            let successor =
                in_its_place.find(|it| !end.snapshot.everything().any(|old| old.is(it)));
            let is_no_toast = self.before.iter().any(|it| {
                in_tree(&it.snapshot, target).is_some()
                    || checked.kind.is_control() && end.since(it).page
            });
            return match successor {
                _ if now.screen().alert => None,
                _ if has_moved_on => self.is_back(now).then(|| "the page before is back".into()),
                Some(it) => Some(format!("{it} has taken the place of {checked}")),
                None => is_no_toast.then(|| format!("{checked} has gone")),
            };
        };
        let count = |seen: &Observation| seen.snapshot.find_every(target).map_or(0, |it| it.len());
        if matches!(check.claim, Assertion::Count(_)) && count(now) != count(end) {
            Some(format!("it matches {}", counted(count(now), "element")))
        } else if it.disabled != checked.disabled {
            Some(format!("{it} is {}", if it.disabled { "disabled" } else { "enabled" }))
        } else {
            let held = quoted(it.value.as_deref().or(it.label.as_deref()).unwrap_or_default());
            let is_same = (&it.label, &it.value) == (&checked.label, &checked.value);
            (!is_same).then(|| format!("{it} has the value {held}"))
        }
    }

    fn is_back(&self, now: &Observation) -> bool {
        self.before.as_ref().is_some_and(|it| self.end.since(it).page && !now.since(it).title)
    }

    /// What no check names, and yet undoes them all.
    pub fn trouble(&self, now: &Observation) -> Option<String> {
        let (end, shown) = (&*self.end, &now.screen().elements);
        // A list that has lost its last row is as bare, so the page must be another.
        let is_blank = |seen: &Observation| {
            seen.screen().gaps.contains(&Gap::MainArea)
                || seen.has_only_its_bar() && seen.since(end).page
        };
        let is_question = |it: &Element| it.label.iter().any(|it| it.contains(['?', '？', '؟']));
        // In any language, an alert that only has OK to offer is seldom good news.
        let is_notice = now.screen().alert
            && !(end.screen().alert || now.tree().is_system || shown.iter().any(is_question))
            && shown.iter().filter(|it| it.kind == Kind::Button).count() == 1;
        let notice = shown.iter().find(|it| it.kind.is_text() && is_notice && self.is_checked);
        // A list may be about any subject.
        let diff = now.since(end);
        let is_content = !diff.page && diff.came.len() > MOST_OF_A_MESSAGE;
        let error = new_error(end, now).filter(|_| !(self.expects_errors || is_content));
        let news = error.or(notice).map(|it| format!("{it} has come"));
        news.or((is_blank(now) && !is_blank(end)).then(|| "the page has gone blank".into()))
    }
}

pub fn new_error<'a>(earlier: &Observation, now: &'a Observation) -> Option<&'a Element> {
    // A quiz has "Try again" too.
    let is_message = |it: &&Element| it.kind.is_text() || now.screen().alert;
    now.screen()
        .elements
        .iter()
        .filter(is_message)
        .find(|it| it.reports_failure() && !has(earlier, it))
}

fn has(seen: &Observation, element: &Element) -> bool {
    seen.snapshot.everything().any(|it| it.same_but_for_digits(element))
}
