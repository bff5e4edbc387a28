//! Compares what a field holds with what was entered into it. No I/O.
//!
//! An empty field reports its placeholder as its value, so `before` may never have been its text.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;

use crate::common::text::as_typed;
use crate::engine::secrets::known::BULLET;

/// A shorter run of digits with separators is as likely a decimal number as a phone number.
const SHORTEST_PHONE_NUMBER: usize = 7;

#[derive(Debug, PartialEq)]
pub enum Readback {
    Exact,
    /// The field reformatted the text, as a phone mask does.
    Formatted,
    Garbled,
}

pub fn judge(before: &str, after: &str, entered: &str) -> Readback {
    if additions(before, after).any(|added| added == entered) {
        Readback::Exact
    } else if additions(before, after).any(|added| is_formatted(added, entered))
        || !before.is_empty() && is_formatted(after, &format!("{before}{entered}"))
    {
        Readback::Formatted
    } else {
        Readback::Garbled
    }
}

/// Whether `after` is the entered text, between a prefix and a suffix that erasing had `left`.
pub fn is_between_affixes(left: &str, after: &str, entered: &str) -> bool {
    let is_suffix = |end: &str| end.is_empty() || end.starts_with([' ', '@', '%', '.', '/']);
    insertions(left, after).any(|[start, added, end]| {
        let is_sign = start.contains(['-', '−']) && !start.contains(char::is_alphanumeric);
        (start.is_empty() || is_prefix(start) && !is_sign && !entered.starts_with(start.trim()))
            && is_suffix(end)
            && judge("", added, entered) != Readback::Garbled
    })
}

/// Whether it looks like a field's own prefix, such as "+1 " or "https://", and not like a default
/// that comes back when the field is emptied, such as "0".
pub fn is_prefix(text: &str) -> bool {
    let is_country_code =
        text.strip_prefix('+').is_some_and(|it| it.len() <= 4 && it.parse::<u16>().is_ok());
    is_country_code || text.ends_with([' ', '-', '/', ':', '@', '#', '(', '+', '$', '€', '£', '¥'])
}

/// Whether a field holds every line of a text. Some readers give a space for a line's end.
pub fn has_lines(held: &str, entered: &str) -> bool {
    let [held, entered] = [held, entered].map(|it| it.split_whitespace().join(" "));
    as_typed(&held).contains(&as_typed(&entered)) || is_formatted(&held, &entered)
}

/// A secure field shows only its length, and clears itself when editing starts again.
pub fn judge_secure(before: &str, after: &str, entered: &str) -> Readback {
    // The last character typed can show for a moment.
    let held = after.graphemes(true).count();
    let lengths = [entered.graphemes(true).count(), entered.encode_utf16().count()];
    let is_right = lengths.iter().any(|&added| held == added || held == bullets(before) + added);
    if is_right && bullets(after) + 1 >= held { Readback::Exact } else { Readback::Garbled }
}

/// Whether the field gained the entered text with some of its characters left out, and no others.
pub fn only_lacks(before: &str, after: &str, entered: &str) -> bool {
    additions(before, after).any(|added| {
        let mut rest = entered.chars();
        added.chars().all(|c| rest.any(|wanted| wanted == c))
    })
}

/// What was put into `before` to give `after`, if `before` is still there.
pub fn added<'a>(before: &'a str, after: &'a str) -> Option<&'a str> {
    insertions(before, after).next().map(|[_, added, _]| added)
}

/// Whether every letter and digit of `held` is one of those entered, in any order. A mask adds
/// separators of its own to digits.
pub fn has_only_chars_of(held: &str, entered: &str) -> bool {
    let is_number = !entered.contains(char::is_alphabetic);
    let mut left: Vec<char> = entered.chars().collect();
    held.chars().all(|c| match left.iter().position(|it| *it == c) {
        Some(at) => {
            left.swap_remove(at);
            true
        }
        None => is_number && " -()./".contains(c),
    })
}

/// Whether the field has put in separators of its own. A keyboard only swaps one character for another,
/// and never a space.
pub fn has_own_format(held: &str, entered: &str) -> bool {
    let separators = |text: &str| text.matches(|c: char| !c.is_alphanumeric()).count();
    match held.chars().count() == entered.chars().count() {
        true => {
            held.chars().zip(entered.chars()).any(|(is, typed)| typed == ' ' && !is.is_whitespace())
        }
        false => separators(held) > separators(entered),
    }
}

pub fn bullets(value: &str) -> usize {
    value.matches(BULLET).count()
}

/// What the field should hold: `wanted` in the place of the `typed` characters that it gained.
/// `None` if its earlier text cannot be told from what was typed.
pub fn corrected(before: &str, after: &str, typed: usize, wanted: &str) -> Option<String> {
    let is_all_new = after.chars().count() <= typed;
    match insertions(before, after).next().filter(|_| !is_all_new) {
        // Masked text is not the field's real text, and must not be written back.
        Some([start, _, end]) => (bullets(before) == 0).then(|| format!("{start}{wanted}{end}")),
        None => is_all_new.then(|| wanted.into()),
    }
}

/// Each text that may have been entered, which is all of `after` if `before` was a placeholder.
fn additions<'a>(before: &'a str, after: &'a str) -> impl Iterator<Item = &'a str> {
    insertions(before, after).map(|[_, added, _]| added).chain([after])
}

/// Every way to split `after` into the start of `before`, an insertion and the rest, latest first.
fn insertions<'a>(before: &'a str, after: &'a str) -> impl Iterator<Item = [&'a str; 3]> {
    let places = before.char_indices().map(|(at, _)| at).chain([before.len()]).rev();
    places.filter_map(move |at| {
        let (start, end) = before.split_at(at);
        Some([start, after.strip_prefix(start)?.strip_suffix(end)?, end])
    })
}

fn is_formatted(held: &str, entered: &str) -> bool {
    let has_cents = held
        .split(['.', ','])
        .skip(1)
        .last()
        .is_some_and(|it| it.matches(char::is_numeric).count() == 2);
    let amounts = amounts(entered, held);
    if let (Some((typed, is)), true) = (amounts, has_cents) {
        // Bare digits can fill an amount from the cents, so that 75 becomes "$0.75".
        return is == typed
            || is.checked_mul(100) == Some(typed) && entered.bytes().all(|it| it.is_ascii_digit());
    }
    let is_separator = |c: char| !c.is_alphanumeric();
    let mut expected = entered.chars().peekable();
    let only_gained_separators =
        held.chars().all(|c| expected.next_if_eq(&c).is_some() || is_separator(c))
            && expected.next().is_none();
    let digits = |text: &str| text.replace(|c: char| c.is_whitespace() || "-()+./".contains(c), "");
    let number = digits(entered);
    // A mask can put in the country's code.
    let code_and_rest = held.split_once([' ', '(', '-']).filter(|_| !entered.starts_with('+'));
    let national =
        code_and_rest.filter(|it| it.0.starts_with('+') && is_prefix(it.0)).map(|it| it.1);
    let is_same_number = number.len() >= SHORTEST_PHONE_NUMBER
        && number.chars().all(|c| c.is_ascii_digit())
        && (digits(held) == number || national.is_some_and(|it| digits(it) == number));
    let is_in_one_case = entered.len() > 1
        && [entered.to_uppercase(), entered.to_lowercase()].contains(&held.into());
    let has_other_spaces = as_typed(held) == as_typed(entered);
    let is_restyled = is_same_number || is_in_one_case || has_other_spaces;
    // A minus sign or a decimal point is no mere separator.
    let is_same_amount = amounts.is_none_or(|(typed, is)| is == typed);
    !entered.is_empty() && (only_gained_separators && is_same_amount || is_restyled)
}

/// Both as amounts, if a number was entered and the field holds one.
pub fn amounts(entered: &str, held: &str) -> Option<(i128, i128)> {
    amount(entered).zip(amount(held)).filter(|_| !entered.contains(char::is_alphabetic))
}

/// A number with any currency and grouping, as its sign and its hundredths: "-$1,000.5" is -100050.
pub fn amount(text: &str) -> Option<i128> {
    static AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(\D{0,5}?)(\d{1,3}(?:[\s.,'’]\d{3})+|\d+)(?:[.,](\d{0,2}))?\s?\D{0,4}$")
            .expect("the pattern is well formed")
    });
    let found = AMOUNT.captures(text.trim())?;
    let whole = found[2].replace(|c: char| !c.is_ascii_digit(), "");
    let hundredths: i128 =
        format!("{whole}{:0<2}", found.get(3).map_or("", |it| it.as_str())).parse().ok()?;
    Some(if found[1].contains(['-', '−']) { -hundredths } else { hundredths })
}

#[cfg(test)]
mod tests {
    use super::Readback::{Exact, Formatted, Garbled};
    use super::*;

    #[test]
    fn tells_formatting_from_garbling() {
        for (before, after, entered, expected) in [
            ("Email", "a@b.c", "a@b.c", Exact),
            ("one", "one two", " two", Exact),
            ("ad", "abcd", "bc", Exact),
            ("Phone", "(555) 123-4567", "5551234567", Formatted),
            ("Phone", "(555) 123-4567", "555-123-4567", Formatted),
            ("(555", "(555) 123", "123", Formatted),
            ("", "+1 (555) 123-4567", "5551234567", Formatted),
            ("", "+1 (155) 512-3456", "5551234567", Garbled),
            ("", "AB1 2CD", "ab1 2cd", Formatted),
            ("", "$0.75", "75", Formatted),
            ("", "75,00\u{A0}kr", "75", Formatted),
            ("", "$7.50", "7.5", Formatted),
            ("", "1\u{202F}000", "1 000", Formatted),
            ("", "$0.75", "7.5", Garbled),
            ("", "$0.07", "75", Garbled),
            ("", "$1.00", "$100", Garbled),
            ("", "$5.00", "-5", Garbled),
            ("", "-50", "50", Garbled),
            ("", "12.5", "125", Garbled),
            ("", "1,250", "1250", Formatted),
            ("", "1.000,00 €", "1000", Formatted),
            ("", "it’s", "it's", Garbled),
            ("", "a\"b.c", "a@b.c", Garbled),
            ("", "Hello", "hello", Garbled),
            ("", "15", "1.5", Garbled),
            ("", "hel", "hello", Garbled),
        ] {
            assert_eq!(judge(before, after, entered), expected, "{before} + {entered} = {after}");
        }
    }

    #[test]
    fn a_correction_keeps_earlier_text_and_drops_a_placeholder() {
        assert_eq!(corrected("one ", "one zes", 3, "yes").as_deref(), Some("one yes"));
        assert_eq!(corrected("ad", "axd", 1, "é").as_deref(), Some("aéd"));
        assert_eq!(corrected("Name", "zes", 3, "yes").as_deref(), Some("yes"));
        assert_eq!(corrected("teh", "the zes", 4, " yes"), None);
        assert_eq!(corrected("••••", "••••x", 1, "é"), None);
    }

    #[test]
    fn a_filter_or_a_length_limit_is_not_garbling() {
        assert!(only_lacks("", "12", "1a2") && only_lacks("ab", "abcd", "cdef"));
        assert!(!only_lacks("", "zes", "yes") && !only_lacks("", "a—b", "a--b"));
    }

    #[test]
    fn a_secure_field_is_judged_by_its_length() {
        assert_eq!(judge_secure("Password", "•••", "abc"), Exact);
        assert_eq!(judge_secure("••", "•••••", "abc"), Exact);
        assert_eq!(judge_secure("Password", "•", "abc"), Garbled);
        assert_eq!(judge_secure("Password", "Password", "12345678"), Garbled);
    }
}
