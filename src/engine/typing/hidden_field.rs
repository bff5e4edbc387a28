//! Types into a field that the tree does not show: one inside an accessible view, or behind the
//! boxes of a code. The only evidence is text that newly appears.

use super::fields::backspace;
use super::line::Line;
use super::readback;
use super::text::{Entered, TextResult};
use crate::common::prelude::*;
use crate::device::{Input, Pace};
use crate::engine::driver::{Look, Observation};
use crate::screen::{Element, Kind, Stability};

/// Keys get lost while the keyboard slides in, and here no loss could be seen.
const KEYBOARD_SLIDE: Duration = Duration::from_millis(600);
/// How much is erased of a text whose length cannot be read.
const UNSEEN_LENGTH: usize = 48;

impl Line<'_> {
    pub async fn enter_hidden(
        &mut self,
        seen: &Arc<Observation>,
        view: Option<&Element>,
    ) -> Result<Entered> {
        if !self.has_keys() {
            let why = "the field is hidden, so its value cannot be set";
            bail!(Unsupported, "{}, and {why}", self.why_no_keys());
        }
        self.driver.pause_until(Instant::now() + KEYBOARD_SLIDE).await?;
        let (text, mut before) = (self.text, seen.clone());
        if self.replaces() {
            let shown = view.map_or(0, |view| seen.real_texts(view).concat().chars().count());
            self.driver.send(Input::CaretToEnd).await?;
            let typed = self.driver.journal.lock().longest_unseen_text;
            backspace(self.driver, UNSEEN_LENGTH.max(shown).max(typed), Pace::Quick).await?;
            before = self.driver.observe(Look::Ready).await?;
        }
        for pace in [Pace::Careful, Pace::Slow] {
            let keys = [Input::Text(text.into(), pace)];
            let after = self.driver.act(keys, |now| shows_anew(&before, now, text)).await?;
            let after = self.mask_what_it_became(&before, after).await?;
            let Some(count) = view.and_then(|it| mistyped(text, it, &before, &after)) else {
                let entered = self.hidden_result(view, &before, &after)?;
                if matches!(entered.result, TextResult::Unverified) {
                    self.note_unseen();
                }
                return Ok(entered);
            };
            if pace == Pace::Careful {
                let count = if self.replaces() { text.len() } else { count };
                backspace(self.driver, count, Pace::Slow).await?;
                before = self.driver.observe(Look::Ready).await?;
            }
        }
        bail!(NotVerified, "the screen shows only a part of what was entered")
    }

    pub fn hidden_result(
        &self,
        view: Option<&Element>,
        before: &Observation,
        after: &Observation,
    ) -> Result<Entered> {
        let result = if shows_anew(before, after, self.text) {
            TextResult::Exact
        } else if after.since(before).title {
            TextResult::ScreenMovedOn
        } else if before.tree().keyboard.is_some() {
            TextResult::Unverified
        } else if view.is_some() {
            let why = "typed, not verified: no keyboard came up and no text shows";
            bail!(NotVerified, ["{why}; ", Advice::Shot, " shows whether it arrived"]);
        } else {
            let why = "the keys were sent, but no field shows them";
            bail!(NotVerified, ["{why}; tap a field first, or use ", step("fill")]);
        };
        Ok(Entered { field: view.cloned(), result, secure_field: None })
    }

    fn note_unseen(&mut self) {
        self.driver.note_no_effect_expected();
        let longest = &mut self.driver.journal.lock().longest_unseen_text;
        let length = self.text.len();
        *longest = if self.replaces() { length.max(*longest) } else { length + *longest };
    }
}

/// Whether the text now shows, in one label or spread over several, more often than it did.
pub fn shows_anew(before: &Observation, after: &Observation, text: &str) -> bool {
    let (wanted, olds, news) = (bare(text), &before.screen().elements, &after.screen().elements);
    let worded_numbers = olds.iter().filter(|old| is_worded_number(old));
    let counter = |old| Some([old, news.iter().find(|new| has_counted_on(old, new))?]);
    let counters = worded_numbers.filter_map(counter).flatten().collect_vec();
    let is_counter = |it: &Element| counters.iter().any(|counter| counter.is(it));
    let is_evidence = |it: &Element| it.stability != Stability::Ticking && !is_counter(it);
    let times = |seen: &Observation| words(seen, is_evidence).matches(&wanted).count();
    let times_hidden = |seen: &Observation| -> usize {
        let labels = seen.snapshot.hidden.iter().map(|it| said_by(seen, &it.element));
        labels.map(|it| it.matches(&wanted).count()).sum()
    };
    let gained = times(after).saturating_sub(times(before));
    // A label that has only come into view is not new.
    !wanted.is_empty() && gained > 0 && gained + times_hidden(after) > times_hidden(before)
}

fn is_worded_number(element: &Element) -> bool {
    let label = element.label.as_deref().unwrap_or_default();
    digits(element) > 0 && label.contains(|c: char| c.is_alphabetic() || c == ':')
}

/// A countdown can reach the very number that was typed, but typing adds digits.
fn has_counted_on(old: &Element, new: &Element) -> bool {
    !old.is(new) && old.same_but_for_digits(new) && digits(new) <= digits(old)
}

fn digits(element: &Element) -> usize {
    element.label.as_deref().map_or(0, |label| label.matches(char::is_numeric).count())
}

/// How many characters the view gained, if those are the text's own with some lost or swapped.
fn mistyped(text: &str, view: &Element, old: &Observation, new: &Observation) -> Option<usize> {
    let inside = |seen, view: &Element| words(seen, |it| view.frame.encloses(it.frame));
    let (was, is) = (inside(old, view), inside(new, new.snapshot.find_again(view).unwrap_or(view)));
    let gained = readback::added(&was, &is).unwrap_or(&is);
    let is_part = was != is && !gained.is_empty() && readback::has_only_chars_of(gained, text);
    let is_mistyped = is_part && !shows_anew(old, new, text) && !new.since(old).title;
    is_mistyped.then(|| gained.chars().count())
}

/// All that the chosen elements say, run together.
fn words(seen: &Observation, is_chosen: impl Fn(&Element) -> bool) -> String {
    seen.screen().elements.iter().filter(|it| is_chosen(it)).map(|it| said_by(seen, it)).collect()
}

/// A control's text is never the typed text, so it is left out.
fn said_by(seen: &Observation, element: &Element) -> String {
    match seen.real_texts(element) {
        _ if element.kind.has_state() || element.kind == Kind::Button => String::new(),
        [label, value] if label == value => bare(label),
        both => bare(&both.concat()),
    }
}

/// A code's boxes are read with spaces or commas between them.
fn bare(text: &str) -> String {
    text.replace(|c: char| c.is_whitespace() || c == ',', "")
}
