//! One run of text with no Return or Tab in it, and what became of it.

use super::fields::FieldChange;
use super::readback::{self, Readback};
use super::text::{TextMention, TextResult};
use crate::common::prelude::*;
use crate::engine::driver::{Driver, Look, Observation};
use crate::screen::{Element, Kind};

#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    /// The field is to hold the text and nothing else.
    Replace,
    AtCaret,
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub text: &'a str,
    pub placement: Placement,
    pub is_secret: bool,
}

#[derive(Default)]
pub struct Entered {
    pub field: Option<Element>,
    pub result: TextResult,
    /// The secure field that the text went into, or may have.
    pub secure_field: Option<Element>,
}

impl Entered {
    pub fn of(field: &Element, result: TextResult) -> Entered {
        Entered { field: Some(field.clone()), result, secure_field: None }
    }
}

impl Entry<'_> {
    pub fn judge(&self, FieldChange { field, was, is }: FieldChange) -> Readback {
        let earlier = if self.placement == Placement::Replace { "" } else { was };
        match field.kind {
            Kind::SecureTextField => readback::judge_secure(earlier, is, self.text),
            _ => readback::judge(earlier, is, self.text),
        }
    }

    pub fn has_keys(&self) -> bool {
        self.text.chars().all(|c| matches!(c, ' '..='~'))
    }

    /// How many characters the field gained, if they are the text's own with some lost or swapped,
    /// or follow what lost backspaces left.
    pub fn strays(&self, FieldChange { field, was, is }: FieldChange) -> Option<usize> {
        if field.kind == Kind::SecureTextField {
            // It may have cleared itself, so only an empty one shows how many are ours.
            let is_known = self.placement == Placement::Replace || readback::bullets(was) == 0;
            return is_known.then(|| is.chars().count());
        }
        let gained = readback::added(was, is).unwrap_or(is);
        readback::is_drawn_from(gained, self.text).then(|| gained.chars().count())
    }

    pub fn only_lacks(&self, FieldChange { field, was, is }: FieldChange) -> bool {
        match field.kind {
            Kind::SecureTextField => is.chars().count() < self.text.chars().count(),
            _ => {
                let earlier = if self.placement == Placement::Replace { "" } else { was };
                readback::only_lacks(earlier, is, self.text)
                    || readback::is_drawn_from(is, self.text) && is.len() != self.text.len()
            }
        }
    }

    pub fn held_by(&self, field: &Element) -> TextMention {
        let value = field.value.as_deref().unwrap_or_default();
        match field.kind {
            Kind::SecureTextField => TextMention::Hidden { characters: readback::bullets(value) },
            _ if self.is_secret => TextMention::Hidden { characters: value.chars().count() },
            _ => TextMention::Plain(value.into()),
        }
    }

    pub fn holding(&self, field: &Element) -> String {
        match self.held_by(field) {
            TextMention::Hidden { characters } => counted(characters, "character"),
            TextMention::Plain(value) => quoted(&value),
        }
    }
}

/// A secret that was garbled, formatted, cut short or spread over boxes is a secret still.
pub async fn mask_what_it_became(
    driver: &mut Driver,
    entry: Entry<'_>,
    before: &Observation,
    after: Arc<Observation>,
) -> Result<Arc<Observation>> {
    let is_same_page = !after.since(before).title;
    let masks_more = entry.is_secret
        && driver.journal.lock().secrets.learn(
            entry.text,
            before.tree(),
            after.tree(),
            is_same_page,
        );
    if masks_more { driver.observe(Look::Fresh).await } else { Ok(after) }
}
