//! Sets a field's value through accessibility: for text that has no keys, is long, or was garbled.

use super::fields::{FieldChange, changed_fields, set_value};
use super::line::Line;
use super::readback::{self, Readback};
use super::text::{Entered, TextResult};
use crate::common::prelude::*;
use crate::device::{Input, Key, Pace};
use crate::engine::driver::Observation;
use crate::screen::{Element, Kind};

/// Not a digit, which could complete a one-time code.
const PROBE: &str = "x";

impl Line<'_> {
    /// Setting a value may send the app no change event, so a key always comes last. Where it can, that
    /// is the text's own last character. Gives the inputs that are still to be sent.
    pub async fn enter_by_value(
        &mut self,
        field: Option<&Element>,
        before: &Observation,
    ) -> Result<Vec<Input>> {
        let (field, mut whole) = match field {
            Some(it) if self.replaces() || it.value.is_none() => (it.clone(), self.text.to_owned()),
            _ => self.value_with_insertion(before).await?,
        };
        let may_end_in_a_key = self.text.is_ascii()
            && whole.ends_with(self.text)
            && field.kind != Kind::SecureTextField
            && !self.driver.journal.lock().keys_are_remapped;
        let Some(last) = may_end_in_a_key.then(|| whole.pop()).flatten() else {
            return self.set_with_event(&field, &whole).await.map(|_| Vec::new());
        };
        let setting = set_value(self.driver, &field, whole).await?;
        self.driver.send(setting).await?;
        Ok(vec![Input::CaretToEnd, Input::Text(last.into(), Pace::Careful)])
    }

    /// Sets the value with a character too many, and erases that. Backspace is the same in every layout.
    async fn set_with_event(&mut self, field: &Element, value: &str) -> Result<Arc<Observation>> {
        let held = |seen: &Observation| {
            seen.snapshot.find_again(field).map(|it| seen.real_value(it).to_owned())
        };
        let padded = format!("{value}{PROBE}");
        let is_padded = |seen: &Observation| {
            held(seen).is_some_and(|it| match field.kind {
                Kind::SecureTextField => {
                    readback::judge_secure("", &it, &padded) == Readback::Exact
                }
                _ => it == padded,
            })
        };
        let setting = set_value(self.driver, field, padded.clone()).await?;
        let old = self.driver.latest().and_then(|seen| held(&seen));
        // An app that has changed the value has had the event already.
        let mut seen = self.driver.act([setting], |now| is_padded(now) || held(now) != old).await?;
        for pace in [Pace::Careful, Pace::Slow] {
            let Some(before) = held(&seen)
                .filter(|it| is_padded(&seen) || it.ends_with(PROBE) && !value.ends_with(PROBE))
            else {
                break;
            };
            let keys = [Input::CaretToEnd, Input::Key { key: Key::Backspace, times: 1, pace }];
            seen = self.driver.act(keys, |now| held(now).as_ref() != Some(&before)).await?;
            if held(&seen) != Some(before) {
                break;
            }
        }
        Ok(seen)
    }

    /// Sets the value that the keys should have given, unless the field's old text would be lost.
    pub async fn repair_by_value(&mut self, garbled: FieldChange<'_>) -> Result<Entered> {
        let FieldChange { field, was, is } = garbled;
        let whole: Option<String> = match field.kind {
            _ if self.replaces() => Some(self.text.into()),
            Kind::SecureTextField => (readback::bullets(was) == 0).then(|| self.text.into()),
            _ => readback::corrected(was, is, self.text.len(), self.text),
        };
        let mut shown = self.shown_in(field);
        if let Some(whole) = whole {
            let seen = self.set_with_event(field, &whole).await?;
            if let Some(now) = seen.snapshot.find_again(field) {
                let change = FieldChange { field: now, was, is: seen.real_value(now) };
                if self.compare(change) != Readback::Garbled {
                    return Ok(Entered::of(now, TextResult::SetDirectly));
                }
                shown = self.shown_in(now);
            }
        }
        bail!(NotVerified, "{field} holds {shown}, not what was entered")
    }

    /// Setting a value replaces all of it. One typed key shows which field has the focus, where its
    /// caret is, and whether its value was only a placeholder.
    async fn value_with_insertion(&mut self, before: &Observation) -> Result<(Element, String)> {
        let has_changed = |now: &Observation| !changed_fields(before, now).is_empty();
        let probed = self.driver.act([Input::Text(PROBE.into(), Pace::Quick)], has_changed).await?;
        let [FieldChange { field, was, is }] = changed_fields(before, &probed)[..] else {
            let why = format!("no field showed the trial key \"{PROBE}\" that finds the caret");
            bail!(NotVerified, ["{why}; use ", step("fill")]);
        };
        let Some(whole) = readback::corrected(was, is, PROBE.len(), self.text) else {
            self.driver.send(Input::key(Key::Backspace)).await?;
            let why = "which setting its value would lose, and keys cannot type this";
            bail!(Unsupported, ["{field} hides its text, {why}; use ", step("fill")]);
        };
        Ok((field.clone(), whole))
    }
}
