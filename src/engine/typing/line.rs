//! One line that is being typed, and how to compare a field with it.

use super::fields::FieldChange;
use super::readback::{self, Readback};
use super::text::{Placement, TextMention};
use crate::common::prelude::*;
use crate::engine::driver::{Driver, Look, Observation};
use crate::screen::{Element, Kind};

/// Text with no Return or Tab in it, on its way into the focused field.
pub struct Line<'a> {
    pub driver: &'a mut Driver,
    pub text: &'a str,
    pub placement: Placement,
    pub is_secret: bool,
    /// Whether the keyboard's layout gives the text. It matters only where wrong letters would not show.
    pub has_right_layout: Option<bool>,
}

impl Line<'_> {
    pub fn replaces(&self) -> bool {
        self.placement == Placement::Replace
    }

    pub fn has_keys(&self) -> bool {
        self.text.chars().all(|c| matches!(c, ' '..='~')) && self.has_right_layout != Some(false)
    }

    pub fn why_no_keys(&self) -> &'static str {
        match self.has_right_layout {
            Some(false) => {
                "keys would mistype this text unseen, as the keyboard's layout is not US (switch it to English (US))"
            }
            _ => "text beyond ASCII has no keys",
        }
    }

    pub fn compare(&self, FieldChange { field, was, is }: FieldChange) -> Readback {
        let earlier = if self.replaces() { "" } else { was };
        match field.kind {
            Kind::SecureTextField => readback::judge_secure(earlier, is, self.text),
            _ => match readback::judge(earlier, is, self.text) {
                Readback::Garbled if readback::is_between_affixes(was, is, self.text) => {
                    Readback::Formatted
                }
                judged => judged,
            },
        }
    }

    /// How many characters the field gained, if they are the text's own with some lost or swapped,
    /// or follow what lost backspaces left.
    pub fn mistyped_length(&self, FieldChange { field, was, is }: FieldChange) -> Option<usize> {
        if field.kind == Kind::SecureTextField {
            // It may have cleared itself, so only an empty one shows how many are ours.
            return (self.replaces() || readback::bullets(was) == 0).then(|| is.chars().count());
        }
        let gained = readback::added(was, is).unwrap_or(is);
        readback::has_only_chars_of(gained, self.text).then(|| gained.chars().count())
    }

    pub fn only_lacks(&self, FieldChange { field, was, is }: FieldChange) -> bool {
        if field.kind == Kind::SecureTextField {
            return is.chars().count() < self.text.chars().count();
        }
        readback::only_lacks(if self.replaces() { "" } else { was }, is, self.text)
            || readback::has_only_chars_of(is, self.text) && is.len() != self.text.len()
    }

    pub fn held_by(&self, field: &Element) -> TextMention {
        let value = field.value.as_deref().unwrap_or_default();
        match field.kind {
            Kind::SecureTextField => TextMention::Hidden { characters: readback::bullets(value) },
            _ if self.is_secret => TextMention::Hidden { characters: value.chars().count() },
            _ => TextMention::Plain(value.into()),
        }
    }

    /// What the field holds, as an error message may give it.
    pub fn shown_in(&self, field: &Element) -> String {
        match self.held_by(field) {
            TextMention::Hidden { characters } => counted(characters, "character"),
            TextMention::Plain(value) => quoted(&value),
        }
    }

    /// A secret that was garbled, formatted, cut short or spread over boxes is still a secret.
    pub async fn mask_what_it_became(
        &mut self,
        before: &Observation,
        after: Arc<Observation>,
    ) -> Result<Arc<Observation>> {
        let (old, new, is_same_page) = (before.tree(), after.tree(), !after.since(before).title);
        let masks_more = self.is_secret
            && self.driver.journal.lock().secrets.learn(self.text, old, new, is_same_page);
        if masks_more { self.driver.observe(Look::Fresh).await } else { Ok(after) }
    }
}
