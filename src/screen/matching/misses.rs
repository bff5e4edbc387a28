//! Says why a target matches nothing, and what it may have meant.

use strsim::normalized_damerau_levenshtein;

use super::pattern::{Pattern, contains};
use crate::common::prelude::*;
use crate::common::text::where_they_differ;
use crate::screen::model::{Element, Matching, Selector, Target};
use crate::screen::snapshot::Snapshot;

impl Snapshot {
    /// The failure for a target that matches nothing. It suggests up to three similar elements.
    pub(super) fn miss(&self, target: &Target) -> Failure {
        let failure = Code::NotFound.with(format!("no element matches {target}"));
        if let Some(near_miss) = self.near_miss(target) {
            return failure.followed_by(near_miss);
        }
        let (Selector::Text(text) | Selector::Id(text)) = &target.selector else { return failure };
        // A longer text is not a mistyped label, and comparing it would be slow.
        let start = |text: &str, length| folded(text).chars().take(length).collect::<String>();
        let wanted = start(text, 100);
        let likeness = |it: &Element| {
            let names = [&it.label, &it.id, &it.value].into_iter().flatten();
            let starts = names.map(|name| start(name, wanted.chars().count() + 2));
            starts.map(|it| normalized_damerau_levenshtein(&wanted, &it)).fold(0.0, f64::max)
        };
        let scored = self.everything().map(|it| (likeness(it), it));
        let mut similar: Vec<_> = scored.filter(|(score, _)| *score >= 0.55).collect();
        similar.sort_by(|a, b| b.0.total_cmp(&a.0));
        let names: Vec<String> = similar.iter().take(3).map(|(_, it)| it.to_string()).collect();
        match names.is_empty() {
            true if self.shows_only_alert() => failure.followed_by("; an alert hides the page"),
            true => failure,
            false => {
                let difference =
                    where_they_differ(text, similar[0].1.label.as_deref().unwrap_or_default());
                failure.followed_by(format!("{difference}; did you mean {}?", names.join(" or ")))
            }
        }
    }

    /// For a target that matches nothing: what it would match if it were written another way.
    pub fn near_miss(&self, target: &Target) -> Option<Message> {
        let (text, is_in_scope) = (target.selector.as_label()?, self.scope(target).ok()?);
        let best = |target: Target| {
            let pattern = Pattern::new(&target).ok()?;
            let listed = self.screen.elements.iter().filter(|it| is_in_scope(it));
            listed
                .min_by_key(|it| pattern.tier(it).map_or(u8::MAX, |tier| tier as u8))
                .filter(|it| pattern.tier(it).is_some())
        };
        if best(target.clone()).is_some() {
            return None;
        }
        let like = |text: &str, matching| Target { matching, ..Target::text(text) };
        let is_in_field = |it: &Element| {
            it.may_hold_input() && it.value.iter().any(|value| contains(value, &text))
        };
        let is_in_label = |it: &Element| {
            target.is_part_of(&Element { value: None, placeholder: None, ..it.clone() })
        };
        let loosely = best(target.loosened());
        let in_part = best(Target { is_whole: false, ..target.clone() });
        if let Some(it) = in_part.filter(|it| !is_in_field(it) || is_in_label(it)) {
            let value = it.value.as_deref().filter(|_| !is_in_label(it) && it.label.is_some());
            let value =
                value.map(|it| format!(", with the value {},", quoted(it))).unwrap_or_default();
            let advice = message!["write the whole text, or add ", flag("contains")];
            Some(message![" in full: {it}{value} only contains it; ", advice])
        } else if let Some(it) = loosely.filter(|it| is_in_field(it)) {
            let advice = message!["name a field by its label, and check it with ", flag("value")];
            Some(message![" outside a field: only {it} shows it; ", advice])
        } else if let Some(it) = loosely.filter(|it| it.is_back && target.is_content) {
            Some(message![" but {it}, which is the back button"])
        } else if let Some(it) = loosely.filter(|it| is_in_label(it)) {
            Some(message![
                ": {it} only contains it, and means something else; write the whole text"
            ])
        } else if let Some(it @ Element { id: Some(id), .. }) = loosely {
            Some(message![
                " as text: it is the identifier of {it}, which is written #",
                clipped(id)
            ])
        } else if target.matching != Matching::Usual || !looks_like_a_pattern(&text) {
            None
        } else if let Some(it) = best(like(&text, Matching::Regex)) {
            Some(message![" as plain text, but {it} matches it as a pattern; add ", flag("regex")])
        } else {
            let it = best(like(&text.replace('*', ".*"), Matching::Regex))?;
            Some(message![", as * is plain text; to match {it}, write .* and add ", flag("regex")])
        }
    }
}

/// Brackets, dots and dollar signs are left out, as ordinary labels have them.
fn looks_like_a_pattern(text: &str) -> bool {
    let has_syntax = ["*", ".+", "\\", "(?", "]+", "]{"].iter().any(|it| text.contains(it))
        || text.starts_with('^')
        || text.ends_with('$')
        || text.contains('|') && !text.contains(" | ");
    has_syntax && text.contains(char::is_alphanumeric)
}
