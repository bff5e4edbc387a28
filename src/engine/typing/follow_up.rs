//! Looks at a field again once it has lost the focus, which is when autocorrect changes a last word.

use strsim::damerau_levenshtein;
use unicode_segmentation::UnicodeSegmentation;

use super::readback::{amount, amounts, bullets};
use crate::common::prelude::*;
use crate::engine::driver::{Driver, Filled, Observation};
use crate::screen::{Element, Kind};

/// The most letters that autocorrect is taken to change in a word.
const MOST_EDITS: usize = 2;

/// Remembers what a field holds, now that its text has been read back.
pub fn note(driver: &mut Driver, field: Option<&Element>) {
    let field = field.filter(|it| it.kind.is_field());
    let (Some(field), Some(seen)) = (field, driver.latest()) else { return };
    let Some(now) = seen.snapshot.find_again(field) else { return };
    let first = driver.step_screen();
    let filled = &mut driver.request.filled;
    filled.retain(|earlier| {
        seen.snapshot.find_again(&earlier.field).is_some_and(|it| it.node != now.node)
    });
    let before =
        first.as_ref().and_then(|it| it.snapshot.find_again(field)).unwrap_or(field).clone();
    filled.push(Filled { field: now.clone(), text: seen.real_value(now).into(), before });
}

/// The focus has moved to `next`, and nothing else was done. The app may format what it has, but not lose
/// it, or make it another amount.
pub fn refuse_loss(driver: &mut Driver, seen: &Observation, next: &Element) -> Result<()> {
    let is_next =
        |it: &Element| seen.snapshot.find_again(next).is_some_and(|next| next.node == it.node);
    let filled = &mut driver.request.filled;
    filled.retain(|it| seen.snapshot.find_again(&it.field).is_some_and(|it| !is_next(it)));
    filled.iter().try_for_each(|it| refuse_change(seen, it))
}

fn refuse_change(seen: &Observation, Filled { field, text: was, .. }: &Filled) -> Result<()> {
    let Some(now) = seen.snapshot.find_again(field) else { return Ok(()) };
    let is = seen.real_value(now);
    if has_lost_text(now.kind, was, is) {
        return Err(changed(now, is_autocorrection(was, is)));
    }
    Ok(())
}

pub fn has_lost_text(kind: Kind, was: &str, is: &str) -> bool {
    if kind == Kind::SecureTextField {
        // An empty one shows its placeholder, and the last character typed can show for a moment.
        let length = |it: &str| if bullets(it) > 0 { it.graphemes(true).count() } else { 0 };
        return length(was) > 0 && length(is) != length(was);
    }
    // Bare digits may be a postcode, whose leading zeros count.
    let are_codes = [was, is].iter().all(|it| it.chars().all(|c| c.is_ascii_digit()));
    amounts(was, is)
        .map_or(!keeps_text_of(was, is), |(old, new)| old != new || are_codes && was != is)
        || is_autocorrection(was, is)
        || has_longer_words(was, is)
}

/// A field may put words around a text, or spaces into it, but not lengthen its words or repeat it.
fn has_longer_words(was: &str, is: &str) -> bool {
    let words = |text: &str| {
        let text = folded(text).replace('0', "");
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|it| !it.is_empty())
            .map(String::from)
            .collect_vec()
    };
    let (whole, words) = (words(was).concat(), words(is));
    let begins_it = |first: &usize| {
        let mut rest = Some(&*whole);
        words[*first..].iter().any(|word| {
            rest = rest.and_then(|it| it.strip_prefix(word));
            rest == Some("")
        })
    };
    was.contains(char::is_alphabetic) && (0..words.len()).filter(begins_it).count() != 1
}

/// After a step, which may itself have emptied or changed a field. Unless it only moved the focus, only
/// what looks like autocorrect counts, and not a suggestion that was `touched`.
pub async fn refuse_autocorrection(
    driver: &mut Driver,
    touched: Option<&Element>,
    only_moves_focus: bool,
) -> Result<()> {
    let Some(seen) = driver.latest() else { return Ok(()) };
    let next = touched.filter(|it| it.kind.is_field());
    let mut kept = Vec::new();
    for filled in std::mem::take(&mut driver.request.filled) {
        let Some(now) = seen.snapshot.find_again(&filled.field) else { continue };
        if only_moves_focus || next.is_some_and(|next| !now.is(next)) {
            refuse_change(&seen, &filled)?;
        }
        let (was, is) = (&*filled.text, seen.real_value(now));
        let was_chosen = touched.is_some_and(|it| !it.kind.is_field() && it.says(is));
        // A key, such as Return, has no element. A button, such as Max, may set any amount.
        let was_submitted =
            touched.map_or(!now.focused && seen.tree().reports_focus, |it| it.is(now));
        if was_submitted
            && is_rewritten(driver, &seen, &filled, now)
            && driver.reader.device.read_placeholder(now.point).await? != now.value
        {
            return Err(changed(now, false));
        } else if is == was && (now.focused || !seen.tree().reports_focus) {
            kept.push(filled);
        } else if !now.focused && !was_chosen && is_autocorrection(was, is) {
            return Err(changed(now, true));
        }
    }
    driver.request.filled = kept;
    Ok(())
}

/// A check has passed on this element, or on the absence of one. If that is news, the app has taken
/// any text that it did not show.
pub fn note_check(driver: &mut Driver, found: Option<&Element>) {
    let now = driver.latest();
    driver.request.unseen_text.take_if(|then| match found {
        Some(found) => !then.snapshot.everything().any(|old| {
            old.is(found) && (&old.value, old.disabled) == (&found.value, found.disabled)
        }),
        None => now.is_some_and(|now| now.since(then).has_lost_words()),
    });
}

/// For a caller that checks its text by itself, or not at all.
pub fn expect_nothing_more(driver: &mut Driver) {
    (driver.request.filled, driver.request.unseen_text) = Default::default();
}

/// At the end of a flow.
pub fn refuse_unseen_text(driver: &Driver) -> Result<()> {
    if driver.request.unseen_text.is_some() {
        let why = "text was typed into a field that does not show it, and no later check shows that it arrived";
        bail!(NotVerified, ["{why}; add an ", step("assert"), " of what the app does with it"]);
    }
    Ok(())
}

/// Return may empty a field, reset it or complete it, but not leave something else in it.
fn is_rewritten(driver: &Driver, seen: &Observation, filled: &Filled, now: &Element) -> bool {
    let Filled { text: was, before, .. } = filled;
    let (is, earlier) = (seen.real_value(now), [&before.value, &before.placeholder]);
    let mut earlier = earlier.into_iter().chain([&now.placeholder]).flatten();
    if let Some((old, new)) = amounts(was, is) {
        return ![0, old].contains(&new) && earlier.all(|it| amount(it) != Some(new));
    }
    // A browser's address, or the next step of a form, comes with another page.
    let has_moved_on = driver.read_before_input().is_none_or(|it| seen.since(&it).page);
    let is_reset = is.is_empty() || earlier.any(|it| Some(it) == now.value.as_ref());
    now.kind != Kind::SecureTextField && !has_moved_on && !is_reset && !keeps_text_of(was, is)
}

fn changed(field: &Element, may_be_autocorrect: bool) -> Failure {
    let held = quoted(field.value.as_deref().unwrap_or_default());
    let what =
        format!("{field} changed to {held} when it lost the focus, which is not what was entered");
    let advice = message![
        ". If autocorrect did that, ",
        Advice::ClaimFresh,
        " gives a simulator without it"
    ];
    Code::NotVerified.with(what).followed_by(if may_be_autocorrect {
        advice
    } else {
        Message::default()
    })
}

/// Whether only the last word differs, in a few letters, or a capital has come. A completion is the
/// app's, and so is text that is all in one case.
fn is_autocorrection(was: &str, is: &str) -> bool {
    if was != is && was.to_lowercase() == is.to_lowercase() {
        return is != is.to_lowercase() && is != is.to_uppercase();
    }
    let (was, is) = (folded(was), folded(is));
    let start = was.rfind(' ').map_or(0, |at| at + 1);
    let Some((old, new)) = is.strip_prefix(&was[..start]).map(|new| (&was[start..], new)) else {
        return false;
    };
    let is_word = |text: &str| {
        text.contains(char::is_alphabetic)
            && text.chars().all(|c| c.is_alphabetic() || "' ".contains(c))
    };
    is_word(old)
        && is_word(new)
        && !old.starts_with(new)
        && !new.starts_with(old)
        && damerau_levenshtein(old, new) <= MOST_EDITS
}

/// Whether every character but spaces is still there, in order. Zeros may go, as they pad numbers, and
/// so may a number's separators. In an email address, every character counts.
fn keeps_text_of(was: &str, is: &str) -> bool {
    let is = folded(is);
    if was.find('@').is_some_and(|at| at > 0) && !was.trim().contains(' ') {
        return is.contains(&folded(was));
    }
    let (mut rest, is_number) = (is.chars(), !was.contains(char::is_alphabetic));
    let counts = |c: &char| !" 0".contains(*c) && (c.is_alphanumeric() || !is_number);
    folded(was).chars().filter(counts).all(|c| rest.any(|it| it == c))
}

#[cfg(test)]
mod tests {
    #[test]
    fn autocorrect_is_told_from_what_an_app_does() {
        let judged = |(was, is)| super::is_autocorrection(was, is);
        assert_eq!(
            [("Jonn", "John"), ("Dear Jonn", "Dear John"), ("dont", "don't"), ("ada", "Ada")]
                .map(judged),
            [true; 4]
        );
        assert_eq!(
            [("Os", "Oslo"), ("hi", ""), ("1", "2"), ("ADA", "ada"), ("a b", "c b")].map(judged),
            [false; 5]
        );
    }
}
