//! Types into a field that the tree shows, reads it back, and repairs what went wrong.

use super::fields::{self, FieldChange, LONGEST_BY_KEYS, backspace, changed_fields};
use super::hidden_field::shows_anew;
use super::line::Line;
use super::readback::{self, Readback};
use super::text::{Entered, TextResult};
use crate::common::prelude::*;
use crate::device::{Input, Pace, Trouble};
use crate::engine::driver::{Look, Observation};
use crate::screen::{Element, Kind};

/// An app that owns a field's value shows the last keys this much later.
const LATE_KEYS: Duration = Duration::from_millis(200);
/// A code can submit itself when it is whole, before a swap could be repaired.
const LONGEST_CODE: usize = 8;
const NOT_SEEN: &str = "the text was not seen to arrive";

/// How one try enters the text.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Route {
    Keys(Pace),
    Value,
}

/// What a read shows of one try.
enum Arrival {
    Done(Entered),
    /// One field holds other text than it should: the field, its old value and its new one.
    Wrong(Element, String, String),
    Unchanged(Element),
}

impl Line<'_> {
    /// Each repair follows a read that shows what the try before it left.
    pub async fn enter_visible(
        &mut self,
        mut seen: Arc<Observation>,
        mut field: Option<Element>,
    ) -> Result<Entered> {
        let has_actions = self.driver.abilities().await?.has_actions;
        let mut route = self.first_route(&seen, field.as_ref(), has_actions)?;
        let (mut earlier_result, mut is_retyped) = (None, false);
        loop {
            let arrival;
            (arrival, seen) = self.try_route(seen, field.as_ref(), &mut route).await?;
            let slower = match route {
                Route::Value if self.has_keys() => Some(Pace::Careful),
                Route::Keys(Pace::Quick) => Some(Pace::Careful),
                Route::Keys(Pace::Careful) => Some(Pace::Slow),
                Route::Value | Route::Keys(Pace::Slow) => None,
            };
            let (now, was, is) = match arrival {
                Arrival::Done(mut entered) => {
                    if is_retyped {
                        self.driver.journal.lock().loses_keys = Some(seen.screen().app.clone());
                    }
                    if let (TextResult::LengthOnly, None, Route::Keys(_)) =
                        (&entered.result, self.has_right_layout, route)
                    {
                        entered.result = TextResult::LayoutUnknown;
                    }
                    return Ok(entered);
                }
                // All of a short text can be lost while the keyboard slides in.
                Arrival::Unchanged(now) => {
                    let pace = slower.filter(|_| !is_retyped && (now.focused || self.replaces()));
                    let pace = pace.ok_or_else(|| self.not_seen_to_arrive(&now))?;
                    (route, field, is_retyped) = (Route::Keys(pace), Some(now), true);
                    continue;
                }
                Arrival::Wrong(field, was, is) => (field, was, is),
            };
            let change = FieldChange { field: &now, was: &was, is: &is };
            // A filter, a length limit or a keyboard layout does the same each time. Losses vary.
            let is_repeated = earlier_result.replace(is.clone()).as_ref() == Some(&is);
            let mistyped = self.mistyped_length(change).filter(|_| !is_repeated);
            if let (Some(pace), Some(count)) = (slower, mistyped) {
                debug!(?route, "keys were lost or swapped, so the text is typed again");
                if !self.replaces() {
                    backspace(self.driver, count, Pace::Slow).await?;
                    seen = self.driver.observe(Look::Ready).await?;
                }
                field = seen.snapshot.find_again(&now).cloned();
                (route, is_retyped) = (Route::Keys(pace), true);
                continue;
            }
            // What the app has filtered or formatted is not forced on it.
            let is_apps_doing = is_repeated && self.only_lacks(change)
                || readback::has_own_format(readback::added(&was, &is).unwrap_or(&is), self.text);
            if !has_actions || route == Route::Value || is_apps_doing {
                bail!(NotVerified, "{now} holds {}, not what was entered", self.shown_in(&now));
            }
            let is_remapped = mistyped.is_none() && is_remapped(&is, self.text);
            self.driver.journal.lock().keys_are_remapped |= is_remapped;
            return self.repair_by_value(change).await;
        }
    }

    fn first_route(
        &self,
        seen: &Observation,
        to: Option<&Element>,
        can_set: bool,
    ) -> Result<Route> {
        if !can_set && !self.has_keys() {
            let advice = self.driver.advice(Trouble::NoActions);
            bail!(
                Unsupported,
                [
                    self.why_no_keys(),
                    if self.text.is_ascii() { ". Setting the value " } else { ", and " },
                    advice
                ]
            );
        }
        let (text, journal) = (self.text, self.driver.journal.lock());
        let is_secure = to.is_some_and(|field| field.kind == Kind::SecureTextField);
        let is_code = text.len() <= LONGEST_CODE && text.bytes().all(|it| it.is_ascii_digit());
        let is_appended_unseen = is_secure && !self.replaces();
        let is_long = text.len() > LONGEST_BY_KEYS && to.is_some() && !is_appended_unseen;
        // A secure field would show neither wrong letters nor swapped ones, so both are prevented.
        let has_old_text =
            is_appended_unseen && to.is_some_and(|it| readback::bullets(seen.real_value(it)) > 0);
        let is_in_doubt = is_secure && self.has_right_layout.is_none() && !has_old_text;
        if can_set && (!self.has_keys() || is_long || is_in_doubt) {
            return Ok(Route::Value);
        }
        let loses_keys = journal.loses_keys.as_ref() == Some(&seen.screen().app);
        Ok(Route::Keys(if is_secure || is_code || loses_keys {
            Pace::Careful
        } else {
            Pace::Quick
        }))
    }

    async fn try_route(
        &mut self,
        mut before: Arc<Observation>,
        field: Option<&Element>,
        route: &mut Route,
    ) -> Result<(Arrival, Arc<Observation>)> {
        // Only a change from the erased field is evidence, as the old text may look like the new.
        if let Some(field) = field.filter(|_| self.replaces()) {
            // Asking for the placeholder costs a point read. Erasing it would cost a key a letter.
            let old = fields::whole_text(&before, field);
            if !old.is_empty() && fields::placeholder(self.driver, field).await? != Some(old) {
                let is_placeholder = field.kind == Kind::SecureTextField
                    && readback::bullets(before.real_value(field)) == 0;
                let pace = match *route {
                    Route::Keys(pace) if !is_placeholder => pace,
                    _ => Pace::Quick,
                };
                before = fields::erase(self.driver, &before, field, pace).await?;
            }
        }
        let (text, may_use_keys) = (self.text, self.has_keys() && self.replaces());
        // What erasing has left is the field's own prefix, which the text may repeat.
        let left = field.and_then(|it| before.snapshot.find_again(it)).filter(|_| self.replaces());
        let left =
            left.filter(|it| it.placeholder != it.value).map_or("", |it| before.real_value(it));
        let rest = text.strip_prefix(left.trim()).filter(|_| readback::is_prefix(left));
        let keys = |pace| vec![Input::Text(rest.map_or(text, str::trim_start).into(), pace)];
        let inputs = match *route {
            Route::Keys(pace) => keys(pace),
            Route::Value => match self.enter_by_value(field, &before).await {
                // The field refused the whole value, so only keys are left.
                Err(refusal) if refusal.code == Code::Device && may_use_keys => {
                    *route = Route::Keys(Pace::Careful);
                    keys(Pace::Careful)
                }
                inputs => inputs?,
            },
        };
        let has_reacted = |now: &Observation| {
            let diff = now.since(&before);
            let has_left = field.is_none_or(|it| now.snapshot.find_again(it).is_none());
            !changed_fields(&before, now).is_empty()
                || diff.title
                || diff.moved && (has_left || shows_anew(&before, now, text))
        };
        let mut after = self.driver.act(inputs, has_reacted).await?;
        loop {
            after = self.mask_what_it_became(&before, after).await?;
            let arrival = self.read_back(field, &before, &after)?;
            if let Arrival::Wrong(..) = arrival {
                let has_more = |now: &Observation| !changed_fields(&after, now).is_empty();
                let later = self.driver.until(has_more, Instant::now() + LATE_KEYS).await?;
                if let Some(later) = later.filter(|it| has_more(it)) {
                    after = later;
                    continue;
                }
            }
            // A field with no label is named by its placeholder, which the last read did not know.
            if field.is_some_and(|it| it.label.is_none()) {
                self.driver.reader.invalidate();
            }
            return Ok((arrival, after));
        }
    }

    fn read_back(
        &self,
        field: Option<&Element>,
        before: &Observation,
        after: &Observation,
    ) -> Result<Arrival> {
        let changed = changed_fields(before, after);
        changed.iter().for_each(|&change| self.note_placeholder(after, change));
        let remaining = field.and_then(|field| after.snapshot.find_again(field));
        let mut results = changed.iter().map(|&change| (self.compare(change), change.field));
        if let Some((result, new)) = results.find(|(result, _)| *result != Readback::Garbled) {
            if self.replaces() && remaining.is_some_and(|it| !it.is(new)) {
                bail!(NotVerified, "the text went into {new}, which had the keyboard focus");
            }
            return match result {
                _ if new.kind == Kind::SecureTextField => done(new, TextResult::LengthOnly),
                Readback::Exact => done(new, TextResult::Exact),
                _ => done(new, TextResult::Formatted(self.held_by(new))),
            };
        }
        match changed[..] {
            [] => match (field, remaining) {
                // The field behind a code's boxes may not report its value.
                (Some(it), _) if shows_anew(before, after, self.text) => {
                    done(it, TextResult::Exact)
                }
                (_, Some(now)) if !after.since(before).title => self.unchanged(now, before, after),
                (Some(field), _) => done(field, TextResult::ScreenMovedOn),
                (None, _) => self.hidden_result(None, before, after).map(Arrival::Done),
            },
            // A code can be spread over one box for each character.
            [first, _, ..] if changed.iter().map(|it| it.is).join("") == self.text => {
                done(first.field, TextResult::Exact)
            }
            [FieldChange { field, was, is }] if remaining.is_none_or(|it| it.is(field)) => {
                Ok(Arrival::Wrong(field.clone(), was.into(), is.into()))
            }
            [FieldChange { field, .. }, ..] => {
                bail!(NotVerified, "{field} holds {}, not what was entered", self.shown_in(field))
            }
        }
    }

    fn unchanged(&self, field: &Element, old: &Observation, new: &Observation) -> Result<Arrival> {
        // "Step 2" may have followed "Step 1", so typing again could double the text.
        if !new.snapshot.has_title_of(&old.snapshot) {
            let shown = self.shown_in(field);
            bail!(NotVerified, "{NOT_SEEN}: {field} shows {shown}, and the title has changed");
        }
        // Text that has replaced an equal placeholder shows no change, and must not be typed again.
        let shown = new.real_value(field);
        let may_be_placeholder = field.placeholder.as_deref().is_none_or(|it| it == shown);
        match readback::judge("", shown, self.text) {
            Readback::Exact if may_be_placeholder => done(field, TextResult::AsBefore),
            // It could just as well be other text: "1.5" looks like a formatted "15".
            Readback::Formatted if may_be_placeholder => Err(self.not_seen_to_arrive(field)),
            _ => Ok(Arrival::Unchanged(field.clone())),
        }
    }

    fn not_seen_to_arrive(&self, field: &Element) -> Failure {
        Code::NotVerified.with(format!("{NOT_SEEN}: {field} still shows {}", self.shown_in(field)))
    }

    /// What a field showed was its placeholder if typing made it vanish.
    fn note_placeholder(&self, after: &Observation, FieldChange { field, was, is }: FieldChange) {
        let has_vanished =
            !was.is_empty() && readback::bullets(was) == 0 && readback::added(was, is).is_none();
        let mut journal = self.driver.journal.lock();
        let is_usable = has_vanished && journal.secrets.masked(was) == was;
        if let Some(placeholder) = field.placeholder.as_deref().or(is_usable.then_some(was)) {
            journal.placeholders.note(after.tree(), field.node, placeholder, is);
        }
    }
}

fn done(field: &Element, result: TextResult) -> Result<Arrival> {
    Ok(Arrival::Done(Entered::of(field, result)))
}

/// Whether the keyboard layout is to blame. A field changes only punctuation and capitals.
fn is_remapped(held: &str, entered: &str) -> bool {
    held.is_ascii() && held.len() == entered.len() && !held.eq_ignore_ascii_case(entered)
}
