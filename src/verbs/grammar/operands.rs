//! Sorts a step's words into its flags and its operands.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use strum::VariantArray;

use super::spec::{Spec, TARGET_FLAGS, Takes};
use super::variables::{Variables, check_name};
use super::words::{self, Word};
use super::{MAX_STEP_BYTES, MAX_WAIT_MS};
use crate::common::prelude::*;
use crate::engine::typing::Text;
use crate::screen::{Kind, Matching, Point, Position, Selector, Target, regex};

pub const NO_JSON_FLAG: &str = "there is no --json; write `--format json` in its place";
const QUOTE_TEXT: &str = "To type it, put the whole text in quotes, or write -- before the text";

#[derive(Clone, Default)]
pub struct Operands {
    pub verb: String,
    pub words: Vec<Word>,
    pub flags: Vec<(&'static str, String)>,
    /// The values that variables have put into them.
    pub values: Vec<String>,
    /// The texts that variables have made, and each as a pattern in which the values are only text.
    pub patterns: Vec<(String, String)>,
    /// For each flag, how many words came before it.
    pub flags_after: Vec<usize>,
}

impl Operands {
    pub fn sort(verb: &str, spec: &Spec, words: Vec<Word>) -> Result<Operands> {
        let mut sorted = Operands { verb: verb.into(), ..Operands::default() };
        let mut words = words.into_iter().peekable();
        while let Some(word) = words.next() {
            let is_at_start = sorted.words.len() <= spec.text_after.unwrap_or(0);
            if word.text == "--" && !word.quoted && is_at_start && words.peek().is_some() {
                sorted.words.extend(words);
                break;
            }
            if !looks_like_flag(&word) {
                if !word.quoted {
                    spec.flag(&word.text)?;
                }
                sorted.words.push(word);
                continue;
            }
            let (name, attached) = word.text.split_once('=').unzip();
            let name = name.unwrap_or(&word.text);
            let Some((flag, takes)) = spec.flag(name)? else {
                let known = spec.all_flags().map(|(flag, _)| format!("--{flag}")).join(", ");
                if let Some(before) = spec.text_after {
                    // At the start of the text it could be a password.
                    let name =
                        if sorted.words.len() > before { quoted(name) } else { "like that".into() };
                    bail!(Usage, "{verb} has no flag {name}. {QUOTE_TEXT}. Its flags are {known}");
                }
                if name == "--json" {
                    bail!(Usage, "{NO_JSON_FLAG}");
                }
                bail!(Usage, "{verb} has no flag {}; it takes {known}", quoted(name));
            };
            let value = match (takes, attached) {
                (Takes::Nothing, None) => Some(String::new()),
                (Takes::Nothing, Some(_)) => bail!(Usage, "--{flag} takes no value"),
                (_, Some(value)) => Some(value.into()),
                (Takes::Word | Takes::Words, None) => words.next().map(|word| word.text),
                // Here a phrase would take the target and the text too.
                (Takes::Phrase, None) if spec.text_after.is_some() && is_at_start => {
                    words.next().map(|word| word.text)
                }
                (Takes::Phrase, None) => {
                    // Its first word is its value, unless that is another flag of the step's.
                    let is_own_flag = |it: &Word| {
                        looks_like_flag(it)
                            && spec.flag(it.text.split('=').next().unwrap_or_default()) != Ok(None)
                    };
                    let mut phrase = Vec::from_iter(words.next_if(|it| !is_own_flag(it)));
                    phrase.extend(std::iter::from_fn(|| words.next_if(|it| !looks_like_flag(it))));
                    for word in phrase.iter().filter(|it| !it.quoted) {
                        spec.flag(&word.text)?;
                    }
                    (!phrase.is_empty()).then(|| joined(&phrase))
                }
            };
            if value.is_none() && flag == "gone" {
                bail!(Usage, "--gone comes before its target here, as in: {verb} --gone Loading");
            }
            let Some(value) = value else { bail!(Usage, "--{flag} needs a value") };
            if sorted.has(flag) && takes != Takes::Words {
                bail!(Usage, "--{flag} is given twice");
            }
            sorted.flags.push((flag, value));
            sorted.flags_after.push(sorted.words.len());
        }
        if let Some(before) = spec.text_after.filter(|it| sorted.words.len() > *it) {
            if sorted.is_split_after(before) {
                bail!(Usage, "a flag stands in the middle of the text. {QUOTE_TEXT}");
            }
            let text = words::as_text(&sorted.words.split_off(before));
            sorted.words.push(text);
        }
        Ok(sorted)
    }

    /// Whether a flag stands between two of the words that follow the first `skipped`.
    pub fn is_split_after(&self, skipped: usize) -> bool {
        self.flags_after.iter().any(|count| (skipped + 1..self.words.len()).contains(count))
    }

    pub fn without(&self, flag: &str) -> Operands {
        let flags = self.flags.iter().filter(|(name, _)| *name != flag).cloned().collect();
        Operands { flags, ..self.clone() }
    }

    /// Applies `--escapes`, which lets one line hold any text.
    pub fn unescape(&mut self) -> Result<()> {
        if !self.has("escapes") {
            return Ok(());
        }
        let texts = self.words.iter_mut().map(|word| &mut word.text);
        for text in texts.chain(self.flags.iter_mut().map(|(_, value)| value)) {
            *text = serde_json::from_str(&format!("\"{text}\""))
                .context(Code::Usage, "--escapes reads text as the inside of a JSON string")?;
        }
        Ok(())
    }

    pub fn expand(&mut self, variables: &Variables) -> Result<()> {
        if self.has("regex") {
            let texts = self.flags.iter().map(|(_, value)| value.clone()).chain([self.phrase()]);
            let texts = texts.chain(self.words.iter().map(|word| word.text.clone()));
            let both = |it: String| Ok((variables.expand(&it)?, variables.expand_in_pattern(&it)?));
            self.patterns = texts.map(both).collect::<Result<_>>()?;
        }
        let (texts, mut bytes) = (self.words.iter_mut().map(|word| &mut word.text), 0);
        for text in texts.chain(self.flags.iter_mut().map(|(_, value)| value)) {
            let expanded = variables.expand(text)?;
            self.values
                .extend(variables.values_in(text).filter(|it| !it.is_empty()).map(String::from));
            bytes += expanded.len();
            *text = expanded;
            if bytes > MAX_STEP_BYTES {
                bail!(Limit, "a variable takes the step over the limit of 64 KiB");
            }
        }
        Ok(())
    }

    /// One of its texts as a regular expression, which is checked.
    pub fn pattern(&self, text: &str) -> Result<String> {
        let pattern = self.patterns.iter().find(|it| it.0 == text).map_or(text, |it| &it.1);
        regex(pattern).map(|_| pattern.into())
    }

    /// A variable's value is text, even if it looks like an index, a point or an identifier.
    pub fn selector(&self, text: &str) -> Selector {
        let written = selector(text);
        let is_syntax = |value: &String| match written {
            Selector::Index(_) => text.contains(value),
            Selector::Point(_) => value.contains(',') && text.contains(value),
            Selector::Id(_) => value.starts_with('#') && text.starts_with(value),
            Selector::Text(_) => false,
        };
        if self.values.iter().any(is_syntax) { Selector::Text(text.into()) } else { written }
    }

    pub fn has(&self, flag: &str) -> bool {
        self.value(flag).is_some()
    }

    pub fn value(&self, flag: &str) -> Option<&str> {
        self.values(flag).next()
    }

    pub fn values(&self, flag: &str) -> impl Iterator<Item = &str> {
        self.flags.iter().filter(move |(name, _)| *name == flag).map(|(_, value)| value.as_str())
    }

    pub fn number(&self, name: &str, range: RangeInclusive<u64>) -> Result<Option<u64>> {
        let (Some(value), least, most) = (self.value(name), range.start(), range.end()) else {
            return Ok(None);
        };
        match value.parse() {
            Ok(number) if range.contains(&number) => Ok(Some(number)),
            _ => bail!(
                Usage,
                [flag(name), " takes a number from {least} to {most}, not ", quoted(value)]
            ),
        }
    }

    pub fn milliseconds(&self, flag: &str) -> Result<Option<u64>> {
        self.value(flag).map(milliseconds).transpose()
    }

    pub fn phrase(&self) -> String {
        joined(&self.words)
    }

    pub fn refuse_both(&self, first: &str, second: &str) -> Result<()> {
        if self.has(first) && self.has(second) {
            bail!(Usage, "--{first} and --{second} exclude each other");
        }
        Ok(())
    }

    pub fn refuse_words(&self) -> Result<()> {
        match self.phrase() {
            phrase if phrase.is_empty() => Ok(()),
            phrase => bail!(Usage, "{} does not take {}", self.verb, quoted(&phrase)),
        }
    }

    /// The text to enter: the word at `position`, or else the variable that `--from-env` names.
    pub fn text(&self, position: usize) -> Result<Text> {
        match (self.words.get(position), self.value("from-env")) {
            (Some(word), None) => {
                Ok(Text { is_unquoted: !word.quoted, ..Text::literal(&word.text) })
            }
            (None, Some(name)) => check_name(name).map(|()| Text::from_variable(name)),
            (Some(_), Some(_)) => {
                bail!(
                    Usage,
                    "give either the text or --from-env, and quote a target of several words"
                )
            }
            (None, None) => {
                bail!(
                    Usage,
                    "the text to enter is missing; give it, or --from-env VAR. Text that looks like a flag needs -- before it"
                )
            }
        }
    }

    /// All the words, as a target.
    pub fn subject(&self) -> Result<Target> {
        self.target(&self.phrase())
    }

    /// A flag's value, as a target that no flag narrows.
    pub fn plain_target(&self, flag: &str) -> Option<Target> {
        self.value(flag).map(|text| Target::new(self.selector(text)))
    }

    /// Reads `text` as a target, narrowed by this step's flags.
    pub fn target(&self, text: &str) -> Result<Target> {
        if text.trim().is_empty() {
            bail!(Usage, "a target is needed: an index, a label, #identifier or X,Y");
        }
        let kind = self.value("type").map(kind).transpose()?;
        let nth = self.number("nth", 1..=10_000)?.map(|nth| nth as usize);
        self.refuse_both("exact", "regex").and(self.refuse_both("exact", "contains"))?;
        let matching = match self.has("regex") {
            true => Matching::Regex,
            false if self.has("exact") => Matching::Exact,
            false => Matching::Usual,
        };
        let [near, within] = ["near", "in"].map(|flag| self.value(flag).map(String::from));
        if near.iter().chain(&within).any(|name| is_blank(name)) {
            bail!(Usage, "--near and --in each need a label or an #identifier");
        }
        let is_narrowed =
            ["type", "nth", "near", "in", "exact", "contains"].iter().any(|it| self.has(it));
        let selector = match self.selector(text) {
            _ if matching == Matching::Regex => Selector::Text(self.pattern(text)?),
            _ if self.has("label") => Selector::Text(text.into()),
            // An index or a point needs no narrowing, so with it the digits are a label.
            Selector::Index(_) | Selector::Point(_) if is_narrowed => Selector::Text(text.into()),
            selector => selector,
        };
        Ok(Target { kind, nth, matching, near, within, ..Target::new(selector) })
    }

    /// The target of a gesture that can do without one.
    pub fn target_after(&self, flag: &str) -> Result<Option<Target>> {
        let stray = TARGET_FLAGS.iter().find(|(name, _)| self.has(name));
        match (self.value(flag), stray) {
            (Some(text), _) => self.target(text).map(Some),
            (None, Some((name, _))) => {
                bail!(Usage, "--{name} narrows a target, so give one with --{flag}")
            }
            (None, None) => Ok(None),
        }
    }

    /// A shorter touch is often dropped, and some back ends hold none for longer.
    pub fn duration_ms(&self) -> Result<Option<u64>> {
        match self.milliseconds("duration")? {
            Some(ms @ (..50 | 10_001..)) => {
                bail!(Usage, [flag("duration"), " takes a number from 50 to 10000 ms, not {ms}"])
            }
            ms => Ok(ms),
        }
    }
}

/// For steps that outlast the present screen, and with it the meaning of an index.
pub fn refuse_index(target: Target) -> Result<Target> {
    if let Selector::Index(index) = target.selector {
        bail!(
            Usage,
            "an index cannot be waited for, counted or scrolled to; name the element, or add --label if its label is {index}"
        );
    }
    Ok(target)
}

/// Whether a target can be written as one word, with no flag.
pub fn is_written_plainly(target: &Target) -> bool {
    *target == Target::new(target.selector.clone())
        && !matches!(&target.selector, Selector::Text(text) if selector(text) != target.selector)
}

pub fn selector(text: &str) -> Selector {
    if text.bytes().all(|byte| byte.is_ascii_digit())
        && !is_padded(text)
        && let Ok(index) = text.parse()
    {
        Selector::Index(index)
    } else if let Some(point) = point(text) {
        Selector::Point(point)
    } else if let Some(id) = text.strip_prefix('#').filter(|id| !is_blank(id)) {
        Selector::Id(id.into())
    } else {
        Selector::Text(text.into())
    }
}

/// `X,Y`, `X%,Y%`, or `(X,Y)` as a listing prints it.
pub fn point(text: &str) -> Option<Position> {
    let bare = text.strip_prefix('(').and_then(|text| text.strip_suffix(')')).unwrap_or(text);
    let (x, y) = bare.split_once(',')?;
    let length = |text: &str| {
        text.parse::<f64>().ok().filter(|length| length.is_finite() && !is_padded(text))
    };
    Some(match [x, y].map(|it| it.trim().strip_suffix('%')) {
        [Some(x), Some(y)] => Position::Percent(length(x)?, length(y)?),
        _ => Position::At(Point::rounded(length(x.trim())?, length(y.trim())?)),
    })
}

/// No listing pads a number with zeros, so "05" and "1,000" can only be labels.
fn is_padded(number: &str) -> bool {
    matches!(number.as_bytes(), [b'0', b'0'..=b'9', ..])
}

/// A duration: `500`, `500ms`, `2s` or `1m`.
pub fn milliseconds(text: &str) -> Result<u64> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = match &*text[number.len()..].to_lowercase() {
        "" | "ms" => 1.0,
        "s" | "sec" | "secs" | "second" | "seconds" => 1000.0,
        "m" | "min" | "minute" | "minutes" => 60_000.0,
        _ => f64::NAN,
    };
    match number.trim().parse::<f64>().map(|it| it * unit) {
        Ok(ms) if ms > MAX_WAIT_MS as f64 => {
            bail!(Limit, "{ms} ms is over the limit of 10 minutes for one wait")
        }
        Ok(ms) if ms >= 0.0 => Ok(ms.round() as u64),
        _ => bail!(Usage, "expected milliseconds or a unit, as in 500 or 2s, not {}", quoted(text)),
    }
}

pub fn choice<T: FromStr + VariantArray + Display>(what: impl Display, word: &str) -> Result<T> {
    let choices = T::VARIANTS.iter().format(", ");
    word.parse().or_else(|_| bail!(Usage, "{what} is one of {choices}, not {}", quoted(word)))
}

pub fn joined(words: &[Word]) -> String {
    words.iter().map(|word| &word.text).join(" ")
}

pub fn looks_like_flag(word: &Word) -> bool {
    let name = word.text.split('=').next().unwrap_or_default();
    !word.quoted
        && name.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic))
        && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
}

fn kind(name: &str) -> Result<Kind> {
    match Kind::from_name(name).filter(|kind| kind.is_listed()) {
        Some(kind) => Ok(kind),
        None => {
            let listed = Kind::VARIANTS.iter().filter(|it| it.is_listed()).join(", ");
            bail!(Usage, [flag("type"), " is one of {listed}, not ", quoted(name)])
        }
    }
}
