//! How well one element matches a target's text.

use regex::{Regex, RegexBuilder};
use unicode_normalization::char::is_combining_mark;

use crate::common::prelude::*;
use crate::screen::model::{Element, Matching, Selector, Target};

/// Words that negate what follows them, in the languages that put them first.
const NEGATIONS: &str = "not|no|never|cannot|without|non|un|not yet|no longer|nicht|kein|keine|nie|\
    ohne|pas|sans|jamais|sin|nunca|não|sem|senza|niet|geen|inte|ej|ikke|ei|nem|nu|не|нет|ні|без|δεν|\
    לא|لا|غير|tidak|belum|không|chưa|안|못";
/// The same, in scripts that put no space after them.
const ATTACHED_NEGATIONS: [&str; 10] =
    ["不", "未", "非", "无", "無", "没", "沒", "没有", "沒有", "ไม่"];

/// How well an element matches, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    Id,
    Label,
    /// An identifier in another case, or the placeholder of a field with no label.
    Alias,
    Prefix,
    Substring,
}

/// A target's text, ready to be compared with many elements.
pub enum Pattern<'a> {
    Text { typed: &'a str, wanted: String, is_exact: bool },
    Regex(Regex),
}

pub fn regex(text: &str) -> Result<Regex> {
    RegexBuilder::new(text).case_insensitive(true).build().map_err(|error| {
        let cause = error.to_string();
        let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
        let (text, cause) = (quoted(text), one_line(cause));
        Code::Usage.with(format!("{text} is not a regular expression: {cause}"))
    })
}

impl<'a> Pattern<'a> {
    pub fn new(text: &'a str, matching: Matching) -> Result<Pattern<'a>> {
        let is_exact = matching == Matching::Exact;
        Ok(match matching {
            Matching::Regex => Pattern::Regex(regex(text)?),
            _ => Pattern::Text { typed: text, wanted: folded(text), is_exact },
        })
    }

    pub fn tier(&self, element: &Element) -> Option<Tier> {
        match self {
            Pattern::Text { typed, wanted, is_exact: false } => tier(element, typed, wanted),
            Pattern::Text { typed, wanted, is_exact: true } => {
                let is_its_value = element.value.as_deref().is_some_and(|it| folded(it) == *wanted);
                let whole = tier(element, typed, wanted).filter(|tier| *tier < Tier::Prefix);
                whole.or(is_its_value.then_some(Tier::Alias))
            }
            Pattern::Regex(regex) => {
                let is_match = |text: &str| regex.is_match(text) || regex.is_match(&folded(text));
                let finds = |text: &Option<String>| text.as_deref().is_some_and(is_match);
                let others = [&element.value, &element.id, &element.placeholder];
                let by_label = finds(&element.label).then_some(Tier::Label);
                by_label.or(others.into_iter().any(finds).then_some(Tier::Alias))
            }
        }
    }
}

impl Target {
    /// Whether it names the element by only a part of its label or value.
    pub fn is_part_of(&self, element: &Element) -> bool {
        let Some(text) = self.selector.as_label() else { return false };
        let tier = |matching| Pattern::new(&text, matching).ok()?.tier(element);
        let is_loose = self.matching == Matching::Usual && !self.is_id_of(element);
        is_loose && tier(Matching::Usual).is_some() && tier(Matching::Exact).is_none()
    }

    pub(super) fn is_id_of(&self, element: &Element) -> bool {
        matches!(&self.selector, Selector::Id(id) if element.id.as_ref() == Some(id))
    }

    /// Whether it gives the element's name in full. In a row's label, details follow the name after
    /// a comma, and a listing shortens a long label.
    pub(super) fn is_name_of(&self, element: &Element) -> bool {
        let (Selector::Text(text), Some(label)) = (&self.selector, &element.label) else {
            return false;
        };
        let (label, wanted) = (folded(label), folded(text));
        label.split(", ").next() == Some(&wanted) || is_clipped_from(&label, &wanted)
    }
}

fn tier(element: &Element, typed: &str, wanted: &str) -> Option<Tier> {
    let texts = [&element.label, &element.value, &element.id, &element.placeholder];
    let [label, value, id, placeholder] = texts.map(|it| it.as_deref().map(folded));
    let equals = |text: &Option<String>| text.as_deref() == Some(wanted);
    let first_in = |text: &Option<String>| occurrences(text.as_deref()?, wanted).next();
    // An identifier that only repeats the label must not rank a heading above a button.
    if element.id.as_deref() == Some(typed) && element.id != element.label {
        Some(Tier::Id)
    } else if wanted.is_empty() {
        None
    } else if equals(&label) {
        Some(Tier::Label)
    } else if equals(&id) || equals(&placeholder) || label.is_none() && equals(&value) {
        Some(Tier::Alias)
    } else if first_in(&label) == Some(0) || label.iter().any(|it| is_clipped_from(it, wanted)) {
        Some(Tier::Prefix)
    } else {
        [label, value, placeholder].iter().find_map(first_in).map(|_| Tier::Substring)
    }
}

/// A long label that was copied from a listing ends in the ellipsis with which it was shortened.
fn is_clipped_from(label: &str, wanted: &str) -> bool {
    wanted.strip_suffix("...").is_some_and(|start| start.len() > 20 && label.starts_with(start))
}

/// Where `wanted` occurs with its meaning intact. "Follow" does not occur in "Unfollow", nor
/// "Signed in" in "Not signed in", nor "Row 1" in "Row 12".
fn occurrences(name: &str, wanted: &str) -> impl Iterator<Item = usize> {
    name.match_indices(wanted).map(|(at, _)| at).filter(move |&at| {
        let (before, after) = (&name[..at], &name[at + wanted.len()..]);
        !(before.ends_with(is_letter_of_a_word) && wanted.starts_with(is_letter_of_a_word)
            || wanted.starts_with(char::is_numeric) && ends_inside_a_number(before)
            || wanted.ends_with(char::is_numeric) && continues_a_whole_number(after)
            || ends_in_negation(before))
    })
}

fn ends_inside_a_number(text: &str) -> bool {
    let is_after_minus =
        text.strip_suffix(['-', '−']).is_some_and(|it| !it.ends_with(char::is_alphanumeric));
    is_after_minus || text.strip_suffix([',', '.']).unwrap_or(text).ends_with(char::is_numeric)
}

/// A fraction may be left out, as in "$5" for "$5.00" and "iOS 18" for "iOS 18.2".
fn continues_a_whole_number(text: &str) -> bool {
    let digits = |text: &str| text.chars().take_while(|c| c.is_numeric()).count();
    digits(text) > 0 || text.strip_prefix([',', '.']).is_some_and(|group| digits(group) == 3)
}

/// Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese put no spaces between words.
fn is_letter_of_a_word(c: char) -> bool {
    let has_no_spaces = matches!(c, '\u{E00}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' | '\u{3000}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{20000}'..);
    (c.is_alphabetic() || is_combining_mark(c)) && !has_no_spaces
}

fn ends_in_negation(text: &str) -> bool {
    let words = text.strip_suffix([' ', '-']).unwrap_or_default();
    let is_last =
        |word| words.strip_suffix(word).is_some_and(|it| !it.ends_with(char::is_alphanumeric));
    words.ends_with("n't")
        || NEGATIONS.split('|').any(is_last)
        || ATTACHED_NEGATIONS.iter().any(|word| text.ends_with(word))
}
