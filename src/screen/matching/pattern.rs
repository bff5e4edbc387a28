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

/// These can stand between a negation and what it negates, as in "could not be saved".
const AUXILIARIES: [&str; 7] = ["be", "been", "being", "get", "have", "yet", "currently"];
/// What a system adds to a text's label after a comma, in small letters.
const ROLES_AND_STATES: &str = "tab|button|link|heading|image|selected|checked|unchecked|dimmed|\
    disabled|expanded|collapsed|required|unread|on|off|mixed|back";

const CURRENCIES: [char; 6] = ['$', '€', '£', '¥', '₹', '₩'];

/// How well an element matches, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    Id,
    Label,
    /// An identifier in another case, a placeholder, or the value of an element with no label.
    Alias,
    /// The whole value, or a whole part of the label or value between commas or lines.
    Part,
    /// These two are partial matches.
    Prefix,
    Substring,
}

/// A target's text, ready to be compared with many elements.
pub struct Pattern<'a> {
    target: &'a Target,
    typed: String,
    wanted: String,
    wanted_as_part: String,
    wanted_as_prose: String,
    regex: Option<Regex>,
}

pub fn regex(text: &str) -> Result<Regex> {
    RegexBuilder::new(text).case_insensitive(true).build().map_err(|error| {
        let cause = error.to_string();
        let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
        let (text, cause) = (quoted(text), one_line(cause));
        Code::Usage.with(format!("{text} is not a regular expression: {cause}"))
    })
}

/// Whether `wanted` occurs in `text` from the start of a word, and with its meaning intact.
pub fn contains(text: &str, wanted: &str) -> bool {
    occurrences(&folded(text), &folded(wanted), true).next().is_some()
}

impl<'a> Pattern<'a> {
    pub fn new(target: &'a Target) -> Result<Pattern<'a>> {
        let typed = target.selector.as_label().unwrap_or_default();
        let regex = (target.matching == Matching::Regex).then(|| regex(&typed)).transpose()?;
        let (wanted_as_part, wanted_as_prose) =
            (parts(&typed), parts(&without_commas_of_prose(&typed)));
        Ok(Pattern {
            target,
            wanted: folded(&typed),
            wanted_as_part,
            wanted_as_prose,
            typed,
            regex,
        })
    }

    pub fn tier(&self, element: &Element) -> Option<Tier> {
        let Target { skips_input, is_content, kind, .. } = *self.target;
        let value = element.value.as_deref();
        if kind.is_none() && is_content && element.is_back {
            None
        } else if kind.is_none() && element.may_hold_input() {
            // What was typed is no sign that the app has taken it, so it names its field only as a guess.
            let guess = || self.tier_with(element, value).filter(|_| !skips_input);
            self.tier_with(element, None).or_else(|| guess().map(|_| Tier::Substring))
        } else {
            self.tier_with(element, value)
        }
    }

    fn tier_with(&self, element: &Element, value: Option<&str>) -> Option<Tier> {
        let Target { is_text_only, is_whole, matching, .. } = *self.target;
        let label = element.label.as_deref();
        let id = element.id.as_deref().filter(|_| !is_text_only);
        // A placeholder shows only while it is the value, but it still names a field with no label.
        let placeholder =
            element.placeholder.as_deref().filter(|_| !is_text_only || label.is_none());
        if let Some(regex) = &self.regex {
            let finds = |text: Option<&str>| {
                text.is_some_and(|it| regex.is_match(it) || regex.is_match(&folded(it)))
            };
            let by_label = finds(label).then_some(Tier::Label);
            return by_label
                .or([value, id, placeholder].into_iter().any(finds).then_some(Tier::Alias));
        }
        let worst = match matching {
            Matching::Exact => Tier::Alias,
            _ if is_whole => Tier::Part,
            _ => Tier::Substring,
        };
        self.text_tier([label, value, id, placeholder], element.kind.is_text())
            .filter(|tier| *tier <= worst)
    }

    /// Whether the label has the text once its joined words are parted, as "NetworkError" has "Error".
    pub fn is_in_joined_words(&self, element: &Element) -> bool {
        let label = element.label.as_deref().unwrap_or_default();
        // One small letter is no word, as in "iPhone".
        let mut starts =
            label.char_indices().tuple_windows().filter_map(|((_, a), (_, b), (at, c))| {
                (a.is_alphabetic() && b.is_lowercase() && c.is_uppercase()).then_some(at)
            });
        self.target.matching == Matching::Usual && starts.any(|at| self.starts(&label[at..]))
    }

    fn starts(&self, text: &str) -> bool {
        // Only as much is folded as could match, so that a long label takes linear time.
        let start: String = text.chars().take(self.typed.len()).collect();
        folded(&start).starts_with(&self.wanted)
    }

    fn text_tier(&self, texts: [Option<&str>; 4], is_text: bool) -> Option<Tier> {
        let ([label, value, id, placeholder], wanted) =
            (texts.map(|it| it.map(folded)), &*self.wanted);
        let equals = |text: &Option<String>| text.as_deref() == Some(wanted);
        let is_check = self.target.is_text_only;
        let first_in =
            |text: &Option<String>| occurrences(text.as_deref()?, wanted, is_check).next();
        let is_named_by_value = label.is_none() || self.target.matching == Matching::Exact;
        let has_part = |text: &&str| {
            let prose = without_commas_of_prose(text);
            // One comma that joins shows that a control is a row, whose texts may begin in any way.
            let has_whole = match is_text || !prose.contains(", ") {
                true => parts(&prose).contains(&self.wanted_as_prose),
                false => parts(text).contains(&self.wanted_as_part),
            };
            has_whole || wanted.ends_with("...") && folded(&clipped(text)) == wanted
        };
        // An identifier that only repeats the label must not rank a heading above a button.
        if texts[2] == Some(&self.typed) && texts[2] != texts[0] {
            Some(Tier::Id)
        } else if wanted.is_empty() {
            None
        } else if equals(&label) {
            Some(Tier::Label)
        } else if equals(&id) || equals(&placeholder) || is_named_by_value && equals(&value) {
            Some(Tier::Alias)
        } else if equals(&value) || texts[..2].iter().flatten().any(has_part) {
            Some(Tier::Part)
        } else if first_in(&label) == Some(0) || label.iter().any(|it| is_clipped_from(it, wanted))
        {
            Some(Tier::Prefix)
        } else {
            [label, value, placeholder].iter().find_map(first_in).map(|_| Tier::Substring)
        }
    }
}

impl Target {
    /// Whether it names the element by only a piece of its label or value.
    pub fn is_part_of(&self, element: &Element) -> bool {
        let tier = Pattern::new(&self.loosened()).ok().and_then(|it| it.tier(element));
        !self.is_id_of(element) && tier >= Some(Tier::Prefix)
    }

    pub(super) fn is_id_of(&self, element: &Element) -> bool {
        matches!(&self.selector, Selector::Id(id) if element.id.as_ref() == Some(id))
    }
}

/// The text with a comma and a space around each of the parts that a system joins into one label.
/// The comma of "1,500" has no space after it, and so divides nothing.
fn parts(text: &str) -> String {
    // A line that ends in "not" goes on in the next.
    let line =
        |it| if ends_in_negation(&format!("{} ", folded(it))) { [it, " "] } else { [it, ", "] };
    let (start, last) =
        text.rsplit_once('\n').map_or((None, text), |(start, last)| (Some(start), last));
    let text: String =
        start.into_iter().flat_map(|it| it.split('\n')).flat_map(line).chain([last]).collect();
    let joined = folded(&text.replace(['，', '、', '،'], ", "));
    format!(", {}, ", joined.replace(" ,", ","))
}

/// A sentence goes on after its comma in small letters, as "Paid, but not sent" and "Welcome, undefined"
/// do, unless that is a role or a state, as in "Todos, tab".
fn without_commas_of_prose(text: &str) -> String {
    let is_word = |word: &str| !word.is_empty() && word.chars().all(char::is_lowercase);
    let goes_on = |part: &str| {
        let first = part.split(' ').next().unwrap_or_default();
        let is_pronoun = ["I ", "I'", "I’"].iter().any(|it| part.starts_with(it));
        (is_pronoun || is_word(first.trim_end_matches(['.', '!', '?'])))
            && !ROLES_AND_STATES.split('|').contains(&part)
    };
    let mut parts = text.split(", ");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |so_far, part| so_far + if goes_on(part) { " " } else { ", " } + part)
}

/// A long label that was copied from a listing ends in the ellipsis with which it was shortened.
fn is_clipped_from(label: &str, wanted: &str) -> bool {
    wanted.strip_suffix("...").is_some_and(|start| start.len() > 20 && label.starts_with(start))
}

/// Where `wanted` occurs with its meaning intact. "Follow" does not occur in "Unfollow", nor
/// "Signed in" in "Not signed in", nor "Row 1" in "Row 12". A check is stricter, as nobody reads its answer.
fn occurrences(name: &str, wanted: &str, is_check: bool) -> impl Iterator<Item = usize> {
    name.match_indices(wanted).map(|(at, _)| at).filter(move |&at| {
        let (before, after) = (&name[..at], &name[at + wanted.len()..]);
        !(before.ends_with(is_letter_of_a_word) && wanted.starts_with(is_letter_of_a_word)
            || wanted.trim_start_matches(CURRENCIES).starts_with(char::is_numeric)
                && ends_inside_a_number(before.trim_end_matches(CURRENCIES))
            || wanted.ends_with(char::is_numeric)
                && continues_a_number(after, is_check && wanted.contains(CURRENCIES))
            || is_check
                && (is_between_groups(before, &name[at..])
                    || is_between_groups(&name[..at + wanted.len()], after))
            || ends_in_negation(if is_check { without_auxiliaries(before) } else { before }))
    })
}

/// Whether the two meet at the space in a number such as "1 250".
fn is_between_groups(start: &str, end: &str) -> bool {
    let has_space = start.ends_with(' ') || end.starts_with(' ');
    let group = end.trim_start().chars().take_while(|c| c.is_numeric()).count();
    has_space && start.trim_end().ends_with(char::is_numeric) && group == 3
}

fn ends_inside_a_number(text: &str) -> bool {
    let is_after_minus =
        text.strip_suffix(['-', '−']).is_some_and(|it| !it.ends_with(char::is_alphanumeric));
    is_after_minus || text.strip_suffix([',', '.']).unwrap_or(text).ends_with(char::is_numeric)
}

/// A fraction may be left out, as in "iOS 18" for "iOS 18.2". That of a price must be zero.
fn continues_a_number(text: &str, is_price: bool) -> bool {
    let digits = |text: &str| text.chars().take_while(|c| c.is_numeric()).collect::<String>();
    let group = text.strip_prefix([',', '.']).map(digits).unwrap_or_default();
    !digits(text).is_empty()
        || group.chars().count() == 3
        || is_price && group.contains(|c| c != '0')
}

/// Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese put no spaces between words.
fn is_letter_of_a_word(c: char) -> bool {
    let has_no_spaces = matches!(c, '\u{E00}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' | '\u{3000}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{20000}'..);
    (c.is_alphabetic() || is_combining_mark(c)) && !has_no_spaces
}

fn without_auxiliaries(text: &str) -> &str {
    let shorter =
        |word: &&str| text.strip_suffix(' ')?.strip_suffix(word).filter(|it| it.ends_with(' '));
    AUXILIARIES.iter().find_map(shorter).map_or(text, without_auxiliaries)
}

fn ends_in_negation(text: &str) -> bool {
    let words = text.strip_suffix([' ', '-']).unwrap_or_default();
    let is_last =
        |word| words.strip_suffix(word).is_some_and(|it| !it.ends_with(char::is_alphanumeric));
    words.ends_with("n't")
        || NEGATIONS.split('|').any(is_last)
        || ATTACHED_NEGATIONS.iter().any(|word| text.ends_with(word))
}
