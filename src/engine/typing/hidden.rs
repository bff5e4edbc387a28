//! Types into a field that the tree does not show: one inside an accessible view, or behind the
//! boxes of a code. The only evidence is text that newly appears.

use super::fields::{backspace, keys};
use super::readback;
use super::run::{Entered, Entry, Placement, mask_what_it_became};
use super::text::TextResult;
use crate::common::prelude::*;
use crate::device::{Input, Pace};
use crate::engine::driver::{Driver, Look, Observation};
use crate::screen::{Element, Kind, Stability};

/// Keys get lost while the keyboard slides in, and here no loss could be seen.
const KEYBOARD_SLIDE: Duration = Duration::from_millis(600);
/// How much is erased of a text whose length cannot be read.
const UNSEEN_LENGTH: usize = 48;

pub async fn enter(
    driver: &mut Driver,
    entry: Entry<'_>,
    seen: &Arc<Observation>,
    view: Option<&Element>,
) -> Result<Entered> {
    if !entry.has_keys() {
        bail!(
            Unsupported,
            "text beyond ASCII has no keys, and the field is hidden, so its value cannot be set"
        );
    }
    driver.pause_until(Instant::now() + KEYBOARD_SLIDE).await?;
    let mut before = seen.clone();
    if entry.placement == Placement::Replace {
        let shown = view.map_or(0, |view| seen.real_texts(view).concat().chars().count());
        driver.send(Input::CaretToEnd).await?;
        let typed = driver.journal.lock().longest_unseen_text;
        backspace(driver, UNSEEN_LENGTH.max(shown).max(typed), Pace::Quick).await?;
        before = driver.observe(Look::Ready).await?;
    }
    let mut paces = [Pace::Careful, Pace::Slow].into_iter().peekable();
    loop {
        let inputs = keys(entry.text, paces.next().unwrap_or(Pace::Slow));
        let after = driver.act(inputs, |now| shows_anew(&before, now, entry.text)).await?;
        let after = mask_what_it_became(driver, entry, &before, after).await?;
        match (strays(entry, view, &before, &after), paces.peek()) {
            (None, _) => {
                let entered = verdict(entry, view, &before, &after)?;
                if matches!(entered.result, TextResult::Unverified) {
                    note_unseen(driver, entry);
                }
                return Ok(entered);
            }
            (Some(count), Some(_)) => backspace(driver, count, Pace::Slow).await?,
            (Some(_), None) => {
                bail!(NotVerified, "the screen shows only a part of what was entered")
            }
        }
        before = driver.observe(Look::Ready).await?;
    }
}

fn note_unseen(driver: &mut Driver, entry: Entry<'_>) {
    driver.excuse_silence();
    let longest = &mut driver.journal.lock().longest_unseen_text;
    *longest = match entry.placement {
        Placement::Replace => entry.text.len().max(*longest),
        Placement::AtCaret => entry.text.len() + *longest,
    };
}

pub fn verdict(
    entry: Entry<'_>,
    view: Option<&Element>,
    before: &Observation,
    after: &Observation,
) -> Result<Entered> {
    let result = if shows_anew(before, after, entry.text) {
        TextResult::Exact
    } else if after.since(before).title {
        TextResult::ScreenMovedOn
    } else if before.tree().keyboard.is_some() {
        TextResult::Unverified
    } else if view.is_some() {
        bail!(
            NotVerified,
            [
                "typed, not verified: no keyboard came up and no text shows; ",
                Advice::Shot,
                " shows whether it arrived"
            ]
        );
    } else {
        bail!(
            NotVerified,
            [
                "the keys were sent, but no field shows them; tap a field first, or use ",
                step("fill")
            ]
        );
    };
    Ok(Entered { field: view.cloned(), result, secure_field: None })
}

/// Whether the text now shows, in one label or spread over several, more often than it did.
pub fn shows_anew(before: &Observation, after: &Observation, text: &str) -> bool {
    let (wanted, olds, news) = (bare(text), &before.screen().elements, &after.screen().elements);
    let counters: Vec<&Element> = (olds.iter().filter(|old| is_worded_number(old)))
        .filter_map(|old| Some([old, news.iter().find(|new| has_counted_on(old, new))?]))
        .flatten()
        .collect();
    let is_evidence =
        |it: &Element| it.stability != Stability::Ticking && !counters.iter().any(|c| c.is(it));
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
    digits(element) > 0
        && element
            .label
            .as_deref()
            .is_some_and(|it| it.contains(|c: char| c.is_alphabetic() || c == ':'))
}

/// A countdown can reach the very number that was typed, but typing adds digits.
fn has_counted_on(old: &Element, new: &Element) -> bool {
    !old.is(new) && old.same_but_for_digits(new) && digits(new) <= digits(old)
}

fn digits(element: &Element) -> usize {
    element.label.as_deref().map_or(0, |label| label.matches(char::is_numeric).count())
}

/// How many characters the view gained, if those are the text's own with some lost or swapped.
fn strays(
    entry: Entry<'_>,
    view: Option<&Element>,
    before: &Observation,
    after: &Observation,
) -> Option<usize> {
    let view = view.filter(|_| !shows_anew(before, after, entry.text))?;
    let inside = |seen, view: &Element| words(seen, |it| view.frame.encloses(it.frame));
    let (was, is) =
        (inside(before, view), inside(after, after.snapshot.find_again(view).unwrap_or(view)));
    let gained = readback::added(&was, &is).unwrap_or(&is);
    let is_part = was != is && !gained.is_empty() && readback::is_drawn_from(gained, entry.text);
    is_part
        .then(|| match entry.placement {
            Placement::Replace => entry.text.len(),
            Placement::AtCaret => gained.chars().count(),
        })
        .filter(|_| !after.since(before).title)
}

/// All that the chosen elements say, run together.
fn words(seen: &Observation, is_chosen: impl Fn(&Element) -> bool) -> String {
    seen.screen().elements.iter().filter(|it| is_chosen(it)).map(|it| said_by(seen, it)).collect()
}

/// Controls cannot stand in for a field, so they say nothing.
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
