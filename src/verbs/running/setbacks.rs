//! What counts as an app taking back the result on which a flow has ended. No I/O.

use crate::common::prelude::*;
use crate::engine::Observation;
use crate::screen::{Element, Gap, Kind, Stability, Target};
use crate::verbs::assert::{Assert, Assertion};
use crate::verbs::shared::absence::in_tree;

/// The two screens between which a flow's last input had its effect.
pub struct Ending {
    pub before: Option<Arc<Observation>>,
    pub end: Arc<Observation>,
    pub is_checked: bool,
}

impl Ending {
    /// How `now` goes against a check that held at the end.
    pub fn against(
        &self,
        Assert { target, claim, .. }: &Assert,
        now: &Observation,
    ) -> Option<String> {
        match claim {
            Assertion::Gone { .. } => {
                Some(format!("{} has come", in_tree(&now.snapshot, &target.loosened())?))
            }
            Assertion::Count(count) => match now.snapshot.find_every(target) {
                Ok(all) if all.len() > *count && !now.since(&self.end).page => {
                    Some(format!("it matches {}", counted(all.len(), "element")))
                }
                _ => self.undone(target, now),
            },
            Assertion::There(state) if state.is_any() => self.undone(target, now),
            Assertion::There(_) => self.changed_state(target, now),
        }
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
        let news = new_error(end, now).or(notice).map(|it| format!("{it} has come"));
        news.or((is_blank(now) && !is_blank(end)).then(|| "the page has gone blank".into()))
    }

    /// A toast fades and a page moves on. Here, all that the last input replaced is back.
    fn undone(&self, target: &Target, now: &Observation) -> Option<String> {
        let (before, checked) = (self.before.as_ref()?, in_tree(&self.end.snapshot, target)?);
        let mut replaced = before.screen().elements.iter().filter(|it| !has(&self.end, it));
        let first = replaced.next()?;
        let is_passing = checked.shows_loading().is_some() || self.end.screen().alert;
        let is_undone = !has(now, checked) && has(now, first) && replaced.all(|it| has(now, it));
        (is_undone && !is_passing).then(|| format!("{checked} has gone, and {first} is back"))
    }

    /// A page that moves on, a toast that fades and a clock that runs have taken nothing back.
    fn changed_state(&self, target: &Target, now: &Observation) -> Option<String> {
        let (is_alert, checked) = (now.screen().alert, in_tree(&self.end.snapshot, target)?);
        let first = self.before.as_ref().and_then(|seen| in_tree(&seen.snapshot, target));
        let are_same = |a: &Element, b: &Element| (&a.label, &a.value) == (&b.label, &b.value);
        match in_tree(&now.snapshot, target) {
            _ if now.since(&self.end).page && !is_alert => None,
            // On Android no reader gives the page that is under a dialog.
            None if now.snapshot.shows_only_alert() && !now.tree().is_system => {
                Some(format!("an alert has come up, and hides {checked}"))
            }
            None => (first.is_some() && !is_alert).then(|| format!("{checked} has gone")),
            Some(it) if it.disabled != checked.disabled => {
                Some(format!("{it} is {}", if it.disabled { "disabled" } else { "enabled" }))
            }
            Some(it) => {
                let is_clock = it.stability == Stability::Ticking
                    && !first.is_some_and(|first| are_same(first, it));
                let held = quoted(it.value.as_deref().or(it.label.as_deref()).unwrap_or_default());
                (!are_same(checked, it) && !is_clock).then(|| format!("{it} has the value {held}"))
            }
        }
    }
}

pub fn new_error<'a>(earlier: &Observation, now: &'a Observation) -> Option<&'a Element> {
    now.screen().elements.iter().find(|it| it.reports_failure() && !has(earlier, it))
}

fn has(seen: &Observation, element: &Element) -> bool {
    seen.snapshot.everything().any(|it| it.same_but_for_digits(element))
}
