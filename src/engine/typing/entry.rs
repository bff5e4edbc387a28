//! Gets one run of text into the focused field, and finds out what became of it.

use super::fields::{
    FieldChange, LONGEST_BY_KEYS, backspace, changed_fields, erase, focused, keys, whole_text,
};
use super::readback::{self, Readback};
use super::run::{Entered, Entry, Placement, mask_what_it_became};
use super::text::TextResult;
use super::{by_value, hidden};
use crate::common::prelude::*;
use crate::device::{Pace, Trouble};
use crate::engine::driver::{Driver, Look, Observation};
use crate::screen::{Element, Kind};

/// An app that owns a field's value shows the last keys this much later.
const LATE_KEYS: Duration = Duration::from_millis(200);
/// A code can submit itself when it is whole, before a swap could be repaired.
const LONGEST_CODE: usize = 8;

/// How a try at entering the text is made.
#[derive(Clone, Copy, Debug, PartialEq)]
enum TextRoute {
    Keys(Pace),
    Value,
}

/// What a read shows of one try.
enum Arrival {
    Done(Entered),
    /// One field holds other text than it should.
    Wrong {
        field: Element,
        was: String,
        is: String,
    },
    /// The field is as it was.
    Nothing(Element),
}

pub async fn enter(driver: &mut Driver, entry: Entry<'_>) -> Result<Entered> {
    let before = driver.observe(Look::ForKeys).await?;
    let tapped = driver.journal.lock().last_tapped_field.clone();
    let field = focused(&before).or(tapped.and_then(|it| before.snapshot.find_again(&it)));
    let has_keyboard = before.screen().keyboard;
    if field.is_none() && before.tree().reports_focus && !has_keyboard {
        bail!(
            NotFound,
            [
                "no field has the keyboard focus, so nothing was typed; tap a field first, or use ",
                step("fill")
            ]
        );
    }
    if entry.is_secret {
        let is_plain = field.is_none_or(|field| field.kind != Kind::SecureTextField);
        driver.journal.lock().secrets.keep(entry.text, is_plain, before.tree());
    }
    let is_hidden = field.map_or(before.tree().reports_focus, |field| !field.kind.is_field());
    let entered = match is_hidden {
        true => hidden::enter(driver, entry, &before, field).await,
        false => enter_and_repair(driver, entry, &before, field).await,
    };
    let went_to = entered.as_ref().ok().and_then(|it| it.field.as_ref()).or(field);
    let mut secure_fields =
        before.snapshot.everything().filter(|it| it.kind == Kind::SecureTextField);
    let secure_field = secure_fields.find(|it| went_to.is_none_or(|field| field.is(it))).cloned();
    if secure_field.is_some() {
        driver.journal.lock().secrets.keep(entry.text, false, before.tree());
    }
    // Typing that was cut short has left a part of the secret.
    if entered.is_err()
        && let Ok(now) = driver.observe(Look::Settled).await
    {
        _ = mask_what_it_became(driver, entry, &before, now).await;
    }
    entered.map(|entered| Entered { secure_field, ..entered })
}

/// Each repair follows a read that shows what the try before it left.
async fn enter_and_repair(
    driver: &mut Driver,
    entry: Entry<'_>,
    seen: &Arc<Observation>,
    field: Option<&Element>,
) -> Result<Entered> {
    let has_actions = driver.abilities().await?.has_actions;
    let mut route = first_route(driver, entry, seen, field, has_actions)?;
    let (mut seen, mut field) = (seen.clone(), field.cloned());
    let (mut earlier_result, mut is_retyped) = (None, false);
    loop {
        let (arrival, after) = try_route(driver, entry, &seen, field.as_ref(), route).await?;
        let slower = match route {
            TextRoute::Value if entry.has_keys() => Some(Pace::Careful),
            TextRoute::Keys(Pace::Quick) => Some(Pace::Careful),
            TextRoute::Keys(Pace::Careful) => Some(Pace::Slow),
            TextRoute::Value | TextRoute::Keys(Pace::Slow) => None,
        };
        let (now, was, is) = match arrival {
            Arrival::Done(entered) if is_retyped => {
                driver.journal.lock().loses_keys = Some(after.screen().app.clone());
                return Ok(entered);
            }
            Arrival::Done(entered) => return Ok(entered),
            // All of a short text can be lost while the keyboard slides in.
            Arrival::Nothing(now) => match slower {
                Some(pace)
                    if !is_retyped && (now.focused || entry.placement == Placement::Replace) =>
                {
                    (route, seen, field, is_retyped) =
                        (TextRoute::Keys(pace), after, Some(now), true);
                    continue;
                }
                _ => return Err(not_seen_to_arrive(entry, &now)),
            },
            Arrival::Wrong { field, was, is } => (field, was, is),
        };
        let change = FieldChange { field: &now, was: &was, is: &is };
        // A filter, a length limit or a layout does the same every time. A loss does not.
        let is_repeated = earlier_result.replace(is.clone()).as_ref() == Some(&is);
        let strays = entry.strays(change);
        if let (Some(pace), Some(count), false) = (slower, strays, is_repeated) {
            debug!(?route, "keys were lost or swapped, so the text is typed again");
            seen = after;
            if entry.placement == Placement::AtCaret {
                backspace(driver, count, Pace::Slow).await?;
                seen = driver.observe(Look::Ready).await?;
            }
            field = seen.snapshot.find_again(&now).cloned();
            (route, is_retyped) = (TextRoute::Keys(pace), true);
            continue;
        }
        let is_refused = is_repeated && entry.only_lacks(change);
        if !has_actions || route == TextRoute::Value || is_refused {
            bail!(NotVerified, "{now} holds {}, not what was entered", entry.holding(&now));
        }
        driver.journal.lock().keys_are_remapped |=
            (is_repeated || strays.is_none()) && is_remapped(&is, entry.text);
        let field = by_value::repair(driver, entry, change).await?;
        return Ok(Entered::of(&field, TextResult::SetDirectly));
    }
}

fn first_route(
    driver: &Driver,
    entry: Entry<'_>,
    seen: &Observation,
    field: Option<&Element>,
    has_actions: bool,
) -> Result<TextRoute> {
    let is_secure = field.is_some_and(|field| field.kind == Kind::SecureTextField);
    let is_code =
        entry.text.len() <= LONGEST_CODE && entry.text.bytes().all(|it| it.is_ascii_digit());
    let is_appended_unseen = is_secure && entry.placement == Placement::AtCaret;
    let is_long = entry.text.len() > LONGEST_BY_KEYS && field.is_some() && !is_appended_unseen;
    let journal = driver.journal.lock();
    Ok(match has_actions {
        false if !entry.has_keys() => bail!(
            Unsupported,
            ["text beyond ASCII has no keys, and ", driver.advice(Trouble::NoActions)]
        ),
        // Wrong letters in a secure field could not be seen.
        true if !entry.has_keys() || is_long || is_secure && journal.keys_are_remapped => {
            TextRoute::Value
        }
        // Nor could swapped ones.
        _ if is_secure || is_code || journal.loses_keys.as_ref() == Some(&seen.screen().app) => {
            TextRoute::Keys(Pace::Careful)
        }
        _ => TextRoute::Keys(Pace::Quick),
    })
}

async fn try_route(
    driver: &mut Driver,
    entry: Entry<'_>,
    seen: &Arc<Observation>,
    field: Option<&Element>,
    route: TextRoute,
) -> Result<(Arrival, Arc<Observation>)> {
    let mut to_erase = field.filter(|_| entry.placement == Placement::Replace);
    if let Some(field) = to_erase {
        // Asking costs a point read, where erasing a placeholder costs a key for each of its letters.
        let text = whole_text(seen, field);
        if text.is_empty() || driver.placeholder_of(field).await? == Some(text) {
            to_erase = None;
        }
    }
    // Only a change from the erased field is evidence, as the old text may look like the new.
    let before = match to_erase {
        Some(field) => {
            let is_bare = field.kind == Kind::SecureTextField
                && readback::bullets(seen.real_value(field)) == 0;
            let pace = match route {
                TextRoute::Keys(pace) if !is_bare => pace,
                _ => Pace::Quick,
            };
            erase(driver, seen, field, pace).await?
        }
        None => seen.clone(),
    };
    let inputs = match route {
        TextRoute::Keys(pace) => keys(entry.text, pace),
        TextRoute::Value => match by_value::enter(driver, entry, field, &before).await {
            // The field refused the value whole, so keys are left.
            Err(refusal)
                if refusal.code == Code::Device
                    && entry.has_keys()
                    && entry.placement == Placement::Replace =>
            {
                keys(entry.text, Pace::Quick)
            }
            inputs => inputs?,
        },
    };
    let has_reacted = |now: &Observation| {
        let diff = now.since(&before);
        let has_left = field.is_none_or(|it| now.snapshot.find_again(it).is_none());
        !changed_fields(&before, now).is_empty()
            || diff.title
            || diff.moved && (has_left || hidden::shows_anew(&before, now, entry.text))
    };
    let mut after = driver.act(inputs, has_reacted).await?;
    loop {
        after = mask_what_it_became(driver, entry, &before, after).await?;
        let arrival = read_back(driver, entry, field, &before, &after)?;
        if let Arrival::Wrong { .. } = arrival {
            let has_more = |now: &Observation| !changed_fields(&after, now).is_empty();
            if let Some(later) =
                driver.until(has_more, Instant::now() + LATE_KEYS).await?.filter(|it| has_more(it))
            {
                after = later;
                continue;
            }
        }
        // A field with no label is named by its placeholder, which the last read did not know.
        if field.is_some_and(|it| it.label.is_none()) {
            driver.observer.reads.void();
        }
        return Ok((arrival, after));
    }
}

fn read_back(
    driver: &Driver,
    entry: Entry<'_>,
    field: Option<&Element>,
    before: &Observation,
    after: &Observation,
) -> Result<Arrival> {
    let done = |field: &Element, result| Ok(Arrival::Done(Entered::of(field, result)));
    let changed = changed_fields(before, after);
    changed.iter().for_each(|&change| note_placeholder(driver, after, change));
    let remaining = field.and_then(|field| after.snapshot.find_again(field));
    let mut verdicts = changed.iter().map(|&change| (entry.judge(change), change.field));
    match (verdicts.find(|(verdict, _)| *verdict != Readback::Garbled), &changed[..]) {
        (Some((_, new)), _)
            if entry.placement == Placement::Replace && remaining.is_some_and(|it| !it.is(new)) =>
        {
            bail!(NotVerified, "the text went into {new}, which had the keyboard focus")
        }
        (Some((_, new)), _) if new.kind == Kind::SecureTextField => {
            done(new, TextResult::LengthOnly)
        }
        (Some((Readback::Exact, new)), _) => done(new, TextResult::Exact),
        (Some((_, new)), _) => done(new, TextResult::Formatted(entry.held_by(new))),
        (None, []) => match (field, remaining) {
            // The field behind a code's boxes can keep its value to itself.
            (Some(field), _) if hidden::shows_anew(before, after, entry.text) => {
                done(field, TextResult::Exact)
            }
            (_, Some(now)) if !after.since(before).title => {
                // "Step 2" may have followed "Step 1", so typing again could double the text.
                if !after.snapshot.has_title_of(&before.snapshot) {
                    bail!(
                        NotVerified,
                        "the text was not seen to arrive: {now} shows {}, and the title has changed",
                        entry.holding(now)
                    );
                }
                unchanged(entry, now, after.real_value(now))
            }
            (Some(field), _) => done(field, TextResult::ScreenMovedOn),
            (None, _) => hidden::verdict(entry, None, before, after).map(Arrival::Done),
        },
        // A code can be spread over one box for each character.
        (None, [first, _, ..])
            if changed.iter().map(|it| it.is).collect::<String>() == entry.text =>
        {
            done(first.field, TextResult::Exact)
        }
        (None, &[FieldChange { field: wrong, was, is }])
            if remaining.is_none_or(|it| it.is(wrong)) =>
        {
            Ok(Arrival::Wrong { field: wrong.clone(), was: was.into(), is: is.into() })
        }
        (None, [FieldChange { field, .. }, ..]) => {
            bail!(NotVerified, "{field} holds {}, not what was entered", entry.holding(field))
        }
    }
}

/// Text that has replaced an equal placeholder looks like none, and must not be typed again.
fn unchanged(entry: Entry<'_>, field: &Element, shown: &str) -> Result<Arrival> {
    let may_be_placeholder = field.placeholder.as_deref().is_none_or(|it| it == shown);
    match readback::judge("", shown, entry.text) {
        Readback::Exact if may_be_placeholder => {
            Ok(Arrival::Done(Entered::of(field, TextResult::AsBefore)))
        }
        // It may as well be other text, as "1.5" is beside "15".
        Readback::Formatted if may_be_placeholder => Err(not_seen_to_arrive(entry, field)),
        _ => Ok(Arrival::Nothing(field.clone())),
    }
}

fn not_seen_to_arrive(entry: Entry<'_>, field: &Element) -> Failure {
    let shown = entry.holding(field);
    Code::NotVerified.with(format!("the text was not seen to arrive: {field} still shows {shown}"))
}

/// What a field showed was its placeholder if typing made it vanish.
fn note_placeholder(
    driver: &Driver,
    after: &Observation,
    FieldChange { field, was, is }: FieldChange,
) {
    let has_vanished =
        !was.is_empty() && readback::bullets(was) == 0 && readback::added(was, is).is_none();
    let mut journal = driver.journal.lock();
    let is_showable = has_vanished && field.label.is_none() && journal.secrets.masked(was) == was;
    if let Some(placeholder) = field.placeholder.as_deref().or(is_showable.then_some(was)) {
        journal.placeholders.note(after.tree(), field.node, placeholder, is);
    }
}

/// Smart punctuation and capitals come from the field. Other ASCII for ASCII comes from the layout.
fn is_remapped(held: &str, entered: &str) -> bool {
    held.is_ascii() && held.len() == entered.len() && !held.eq_ignore_ascii_case(entered)
}
