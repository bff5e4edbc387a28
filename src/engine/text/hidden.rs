//! Types into a field that the tree does not show: one inside an accessible view, or behind the
//! boxes of a code. The only evidence is text that newly appears.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::fields::{backspace, keys};
use super::readback;
use super::run::{Entered, Entry, Placement, mask_what_it_became};
use crate::device::{Input, Pace};
use crate::engine::driver::{Driver, Look, Observation};
use crate::engine::effect::TextResult;
use crate::failure::{Result, bail};
use crate::screen::{Element, Kind};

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
        backspace(driver, UNSEEN_LENGTH.max(shown), Pace::Quick).await?;
        before = driver.observe(Look::Ready).await?;
    }
    let mut paces = [Pace::Careful, Pace::Slow].into_iter().peekable();
    loop {
        let inputs = keys(entry.text, paces.next().unwrap_or(Pace::Slow));
        let after = driver.act(inputs, |now| shows_anew(&before, now, entry.text)).await?;
        let after = mask_what_it_became(driver, entry, &before, after).await?;
        match (strays(entry, view, &before, &after), paces.peek()) {
            (None, _) => return verdict(entry, view, &before, &after),
            (Some(count), Some(_)) => backspace(driver, count, Pace::Slow).await?,
            (Some(_), None) => {
                bail!(NotVerified, "the screen shows only a part of what was entered")
            }
        }
        before = driver.observe(Look::Ready).await?;
    }
}

pub fn verdict(
    entry: Entry<'_>,
    view: Option<&Element>,
    before: &Observation,
    after: &Observation,
) -> Result<Entered> {
    let result = if shows_anew(before, after, entry.text) {
        TextResult::Exact
    } else if !after.screen().same_page(before.screen()) {
        TextResult::ScreenMovedOn
    } else if before.tree().keyboard.is_some() {
        TextResult::Unverified
    } else if view.is_some() {
        bail!(
            NotVerified,
            "typed, not verified: no keyboard came up and no text shows; `shot` shows whether it arrived"
        );
    } else {
        bail!(
            NotVerified,
            "the keys were sent, but no field shows them; tap a field first, or use fill"
        );
    };
    Ok(Entered { field: view.cloned(), result, secure_field: None })
}

/// Whether the text now shows, in one label or spread over several, more often than it did.
pub fn shows_anew(before: &Observation, after: &Observation, text: &str) -> bool {
    let wanted = bare(text);
    let times = |seen: &Observation| words(seen, None).matches(&wanted).count();
    !wanted.is_empty() && times(after) > times(before)
}

/// How many characters the view gained, if those are the text's own with some lost or swapped.
fn strays(
    entry: Entry<'_>,
    view: Option<&Element>,
    before: &Observation,
    after: &Observation,
) -> Option<usize> {
    let view = view.filter(|_| !shows_anew(before, after, entry.text))?;
    let (was, is) = (
        words(before, Some(view)),
        words(after, Some(after.snapshot.find_again(view).unwrap_or(view))),
    );
    let gained = readback::added(&was, &is).unwrap_or(&is);
    let is_part = was != is && !gained.is_empty() && readback::is_drawn_from(gained, entry.text);
    is_part
        .then(|| match entry.placement {
            Placement::Replace => entry.text.len(),
            Placement::AtCaret => gained.chars().count(),
        })
        .filter(|_| after.screen().same_page(before.screen()))
}

/// All that the screen says, or all inside one view, run together.
fn words(seen: &Observation, view: Option<&Element>) -> String {
    let elements = seen.screen().elements.iter().filter(|it| {
        !it.kind.has_state()
            && it.kind != Kind::Button
            && view.is_none_or(|view| view.frame.encloses(it.frame))
    });
    let said = |it| match seen.real_texts(it) {
        [label, value] if label == value => bare(label),
        both => bare(&both.concat()),
    };
    elements.map(said).collect()
}

/// A code's boxes are read with spaces or commas between them.
fn bare(text: &str) -> String {
    text.replace(|c: char| c.is_whitespace() || c == ',', "")
}
