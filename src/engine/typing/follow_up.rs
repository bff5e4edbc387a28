//! Looks at a field again once it has lost the focus, which is when autocorrect changes a last word.

use strsim::damerau_levenshtein;

use super::readback::{amount, bullets};
use crate::common::prelude::*;
use crate::engine::driver::{Driver, Observation};
use crate::screen::{Element, Kind};

/// The most letters that autocorrect is taken to change in a word.
const MOST_EDITS: usize = 2;

/// Remembers what a field holds, now that its text has been read back.
pub fn note(driver: &mut Driver, field: Option<&Element>) {
    let field = field.filter(|it| it.kind.is_field());
    let (Some(field), Some(seen)) = (field, driver.latest()) else { return };
    let Some(now) = seen.snapshot.find_again(field) else { return };
    let filled = &mut driver.request.filled;
    filled.retain(|(earlier, _)| {
        seen.snapshot.find_again(earlier).is_some_and(|it| it.node != now.node)
    });
    filled.push((now.clone(), seen.real_value(now).into()));
}

/// The focus has moved to `next`, and nothing else was done. The app may format what it has, but not lose
/// it, or make it another amount.
pub fn refuse_loss(driver: &mut Driver, seen: &Observation, next: &Element) -> Result<()> {
    let is_next =
        |it: &Element| seen.snapshot.find_again(next).is_some_and(|next| next.node == it.node);
    driver
        .request
        .filled
        .retain(|(field, _)| seen.snapshot.find_again(field).is_some_and(|it| !is_next(it)));
    driver.request.filled.iter().try_for_each(|(field, was)| refuse_change(seen, field, was))
}

fn refuse_change(seen: &Observation, field: &Element, was: &str) -> Result<()> {
    let Some(now) = seen.snapshot.find_again(field) else { return Ok(()) };
    let is = seen.real_value(now);
    if now.kind == Kind::SecureTextField {
        // Some readers show any password as the same few bullets.
        return if bullets(was) > 0 && bullets(is) == 0 { Err(changed(now)) } else { Ok(()) };
    }
    let amounts = amount(was).zip(amount(is)).filter(|_| !was.contains(char::is_alphabetic));
    // Bare digits may be a postcode, whose leading zeros count.
    let are_codes = [was, is].iter().all(|it| it.chars().all(|c| c.is_ascii_digit()));
    if amounts.map_or(!keeps_letters_of(was, is), |(old, new)| old != new || are_codes && was != is)
        || is_autocorrection(was, is)
    {
        return Err(changed(now));
    }
    Ok(())
}

/// After a step, which may itself have emptied or changed a field. Unless it only moved the focus, only
/// what looks like autocorrect counts, and not a suggestion that was `touched`.
pub fn refuse_autocorrection(driver: &mut Driver, touched: Option<&Element>) -> Result<()> {
    let Some(seen) = driver.latest() else { return Ok(()) };
    if let Some(next) = touched.filter(|it| it.kind.is_field()) {
        let others =
            |it: &(Element, String)| seen.snapshot.find_again(&it.0).is_some_and(|it| !it.is(next));
        let mut filled = driver.request.filled.iter().filter(|it| others(it));
        filled.try_for_each(|(field, was)| refuse_change(&seen, field, was))?;
    }
    let mut kept = Vec::new();
    for (field, was) in std::mem::take(&mut driver.request.filled) {
        let Some(now) = seen.snapshot.find_again(&field) else { continue };
        let is = seen.real_value(now);
        let was_chosen = touched.is_some_and(|it| !it.kind.is_field() && it.says(is));
        if touched.is_some_and(|before| before.is(now) && is_other_amount(before, &was, is)) {
            return Err(changed(now));
        } else if is == was && (now.focused || !seen.tree().reports_focus) {
            kept.push((field, was));
        } else if !now.focused && !was_chosen && is_autocorrection(&was, is) {
            return Err(changed(now));
        }
    }
    driver.request.filled = kept;
    Ok(())
}

/// For a field that the step itself filled, and that showed as `before` until then. A form that is
/// reset goes back to that, or to nothing.
fn is_other_amount(before: &Element, was: &str, is: &str) -> bool {
    let earlier = [&before.value, &before.placeholder].map(|it| it.as_deref().and_then(amount));
    let (Some(old), Some(new)) = (amount(was), amount(is)) else { return false };
    ![0, old].contains(&new) && !earlier.contains(&Some(new)) && !was.contains(char::is_alphabetic)
}

fn changed(field: &Element) -> Failure {
    let held = quoted(field.value.as_deref().unwrap_or_default());
    let what =
        format!("{field} changed to {held} when it lost the focus, which is not what was entered");
    Code::NotVerified.with(message![
        "{what}. If autocorrect did that, ",
        Advice::ClaimFresh,
        " gives a simulator without it"
    ])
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

/// Whether every letter and digit is still there, in order. Zeros may go, as they pad numbers.
fn keeps_letters_of(was: &str, is: &str) -> bool {
    let is = folded(is);
    let mut rest = is.chars();
    folded(was).chars().filter(|c| c.is_alphanumeric() && *c != '0').all(|c| rest.any(|it| it == c))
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
