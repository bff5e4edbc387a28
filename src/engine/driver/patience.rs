//! How long a step goes on trying. An app that is still loading is given more time.

use super::observation::Observation;
use super::state::{Driver, LastInput};
use crate::common::prelude::*;
use crate::engine::settle::table::{LATE_EFFECT, LATEST_RESPONSE};
use crate::screen::{Certainty, Diff, Element, Snapshot};

/// A test has no agent to look again.
const WAIT_IN_TEST: Duration = Duration::from_secs(5);
const LONGEST_LOADING: Duration = Duration::from_secs(30);
/// A text such as "Processing" that stays for this long after input is a status.
const LONGEST_UNSURE_LOADING: Duration = Duration::from_secs(10);

pub struct Patience {
    /// When to give up on a target that is probably miswritten.
    soon: Instant,
    pub end: Instant,
    /// Loading puts off the other two until this at most.
    limit: Instant,
}

impl Patience {
    /// A check tries for its own `timeout`, or else for at least `usual` and while the app loads.
    pub fn of_check(driver: &Driver, timeout: Option<Duration>, usual: Duration) -> Patience {
        let (now, soon) = (Instant::now(), driver.target_deadline());
        match timeout.map(|it| now + it) {
            Some(end) => Patience { soon: end, end, limit: end },
            None => Patience {
                soon,
                end: soon.max(now + usual),
                limit: soon.max(now + LONGEST_LOADING),
            },
        }
    }

    /// An action waits for loading only in a test. An agent would rather see the screen.
    pub fn of_action(driver: &Driver) -> Patience {
        let usual = Patience::of_check(driver, None, Duration::ZERO);
        if driver.options().is_test { usual } else { Patience { limit: usual.end, ..usual } }
    }

    /// When to give up, now that `seen` has not shown what is wanted.
    pub fn deadline(&mut self, driver: &Driver, seen: &Observation, is_near_miss: bool) -> Instant {
        if seen.loading_sign().is_some() || driver.may_be_loading(seen) {
            self.soon = self.soon.max(driver.target_deadline().min(self.limit));
            self.end = self.end.max(self.soon);
        }
        if is_near_miss { self.soon } else { self.end }
    }
}

impl Observation {
    /// What is listed, but for the title and the back button.
    pub fn content(&self) -> impl Iterator<Item = &Element> {
        let title = self.screen().title_element().map(|it| it.node);
        self.screen().elements.iter().filter(move |it| !it.is_back && title != Some(it.node))
    }

    pub fn has_only_its_bar(&self) -> bool {
        self.content().next().is_none()
    }

    /// A spinner, or a text that can only mean that the app is at work.
    pub fn loading_sign(&self) -> Option<&Element> {
        self.screen().elements.iter().find(|it| it.shows_loading() == Some(Certainty::Certain))
    }
}

impl Driver {
    /// Whether recent input has brought up a blank page, or a text that may mean loading.
    pub fn may_be_loading(&self, seen: &Observation) -> bool {
        let is_recent = |it: &&LastInput| it.at.elapsed() < LONGEST_UNSURE_LOADING;
        let Some(LastInput { before, .. }) = self.input.last.as_ref().filter(is_recent) else {
            return false;
        };
        let is_new = |it: &Element| {
            !before.iter().any(|old| old.screen().elements.iter().any(|old| old.is(it)))
        };
        let screen = seen.screen();
        seen.has_only_its_bar() && screen.gaps.is_empty()
            || screen.is_splash()
            || screen.elements.iter().any(|it| it.shows_loading().is_some() && is_new(it))
    }

    pub fn read_before_input(&self) -> Option<Arc<Observation>> {
        self.input.last.as_ref()?.before.clone()
    }

    pub fn screen_before_input(&self) -> Option<&Snapshot> {
        Some(&self.input.last.as_ref()?.before.as_ref()?.snapshot)
    }

    /// Whether the app is still working on the last input, and may yet change or take back the element.
    /// An agent sees that in its answer, so it waits only for a figure, which may have come from a cache,
    /// or for what is just as it was before.
    pub fn may_be_outdated(&self, seen: &Observation, element: &Element) -> bool {
        let Some(before) = self.screen_before_input() else { return false };
        if !self.may_be_loading(seen) {
            return false;
        }
        let is_surely_loading = seen.loading_sign().is_some();
        let old = || before.screen.elements.iter().filter(|old| old.is(element));
        let is_same =
            old().any(|old| (&old.value, old.disabled) == (&element.value, element.disabled));
        let mut texts = element.label.iter().chain(&element.value);
        let is_figure = texts.any(|it| it.contains(char::is_numeric) && !it.contains('%'));
        let is_provisional = || match Diff::between(before, &seen.snapshot).page {
            true => {
                is_surely_loading && seen.screen().title_element().is_none_or(|it| !it.is(element))
            }
            // A control is often disabled for just as long as the work lasts.
            false => !is_same && !element.disabled,
        };
        // A new sign of loading is there to be checked while it lasts.
        let is_new_content = element.shows_loading().is_none()
            && (is_surely_loading && is_figure || self.options().is_test && is_provisional());
        is_surely_loading && is_same || is_new_content
    }

    /// The element that the last input tapped, if that has led nowhere so far.
    pub fn tapped_in_vain(&self, seen: &Observation) -> Option<&Element> {
        let LastInput { before, tapped, has_effect, .. } = self.input.last.as_ref()?;
        let is_in_vain = !has_effect && !seen.since(before.as_ref()?).page;
        tapped.as_ref().filter(|it| is_in_vain && !it.selected)
    }

    /// A check has found this element. If it is new, the app has responded as the caller expected.
    pub fn note_found(&mut self, element: &Element) {
        let Some(last) = &mut self.input.last else { return };
        let was_there =
            last.before.iter().any(|it| it.snapshot.everything().any(|old| old.is(element)));
        last.has_effect |= !was_there;
        if !was_there && !last.expected.iter().any(|it| it.is(element)) {
            last.expected.push(element.clone());
        }
    }

    /// Whether a check has found an error message that the last input brought.
    pub fn has_found_error(&self) -> bool {
        self.input.last.iter().flat_map(|it| &it.expected).any(Element::reports_failure)
    }

    /// Whether a check has found this element to be the last input's effect.
    pub fn was_expected(&self, element: &Element) -> bool {
        self.input.last.iter().flat_map(|it| &it.expected).any(|it| it.is(element))
    }

    /// Whether the last input has had no clear effect, and still may. It has had one if
    /// `shows_effect` is true of the screen before it.
    pub fn is_response_due(
        &self,
        seen: &Observation,
        shows_effect: impl Fn(&Snapshot) -> bool,
    ) -> bool {
        let Some(LastInput { at, before: Some(before), has_effect: false, .. }) = &self.input.last
        else {
            return false;
        };
        at.elapsed() < LATEST_RESPONSE
            && !seen.since(before).page
            && !shows_effect(&before.snapshot)
    }

    /// How long to wait for a target that is not usable yet. After an earlier step's input the
    /// wait is longer, as the target may be a part of the effect.
    fn target_deadline(&self) -> Instant {
        let is_needed = self.options().is_test && !self.request.is_optional;
        let in_test = self.options().target_wait_ms.map_or(WAIT_IN_TEST, Duration::from_millis);
        let least = if is_needed { in_test } else { Duration::ZERO };
        let usual = Instant::now() + self.reader.limits().label_wait().max(least);
        let after_input = self.request.acted_at.map(|at| at + LATE_EFFECT);
        let late_response = self.request.late_response.as_ref().map(|(_, until)| *until);
        after_input.into_iter().chain(late_response).fold(usual, Instant::max)
    }
}
