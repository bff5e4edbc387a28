//! Focusing a field, emptying it, and setting its value.

use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use super::{follow_up, readback};
use crate::common::prelude::*;
use crate::device::{Input, Key, Pace};
use crate::engine::driver::{Driver, Look, Observation};
use crate::engine::touch::aim::{self, Aim};
use crate::engine::touch::finger;
use crate::screen::{Element, ElementsByName, Kind, Matching, Snapshot, Target};

/// Longer text is set and erased through accessibility, where the back end can.
pub const LONGEST_BY_KEYS: usize = 40;

const MOST_FOCUS_TAPS: usize = 3;
const FEWEST_BOXES: usize = 4;
/// Others have measured 25 to 80 ms from a tap until the tree changes.
const PROMPT_FOCUS: Duration = Duration::from_millis(120);
const NOT_FOCUSED: &str = "did not take the keyboard focus, so nothing was typed";

/// Taps a field, and makes sure that keys would not go to another. `text` is what is to be typed.
pub async fn focus(
    driver: &mut Driver,
    target: &Target,
    text: &str,
) -> Result<(Element, Arc<Observation>)> {
    let (field, seen) = move_focus(driver, target, text).await?;
    follow_up::refuse_loss(driver, &seen, &field).map(|()| (field, seen))
}

async fn move_focus(
    driver: &mut Driver,
    target: &Target,
    text: &str,
) -> Result<(Element, Arc<Observation>)> {
    let as_field = Target { kind: target.kind.or(Some(Kind::TextField)), ..target.clone() };
    aim::refuse_secrets(driver, target, None)?;
    let shown = driver.shown_listing();
    let shown = shown.as_deref();
    let aim = aim::at(driver, |now| match now.resolve(&as_field, shown) {
        Err(missing) if missing.code == Code::NotFound && target.kind.is_none() => {
            inside(now, target, shown).ok_or(missing)
        }
        // An exact match may be a view that hides a field, if it is wide. A tab is narrow.
        Ok(field) if target.kind.is_none() && target.is_part_of(field) => {
            let whole = Target { matching: Matching::Exact, ..target.clone() };
            let is_wide = |it: &&Element| it.frame.width * 2.0 > field.frame.width;
            Ok(inside(now, &whole, shown).filter(is_wide).unwrap_or(field))
        }
        found => found,
    });
    let aim = aim.await?;
    if !aim.element.kind.may_take_text() {
        bail!(Unsupported, "{} is not a text field", aim.element);
    }
    if aim.element.focused && aim.element.kind.is_field() {
        driver.journal.lock().last_tapped_field = Some(aim.element.clone());
        return Ok((aim.element, aim.seen));
    }
    // Asking takes as long as the tap. A keyboard that has yet to come may bring another layout.
    if aim.element.kind == Kind::SecureTextField && aim.seen.screen().keyboard && !text.is_empty() {
        let (state, text) = (driver.state(), text.to_owned());
        let check = async move { state.has_us_keys_for(&text).await }.in_current_span();
        driver.request.layout_check = Some(AbortOnDropHandle::new(tokio::spawn(check)));
    }
    let aim = finger::tap(driver, aim).await?;
    let field = &aim.element;
    if !field.kind.is_field() {
        return focus_wrapper(driver, &aim).await;
    }
    if !aim.seen.tree().reports_focus {
        return focus_unseen(driver, aim).await;
    }
    // Keys are lost while a keyboard slides in, so type at once only if it is up and stays put.
    let has_only_moved_focus = |now: &Observation| {
        !now.since(&aim.seen).moved && now.snapshot.find_again(field).is_some_and(|it| it.focused)
    };
    if aim.seen.screen().keyboard
        && let Some(seen) = driver.read_until_shown(PROMPT_FOCUS, has_only_moved_focus).await?
    {
        driver.request.may_type_now = true;
        return Ok((seen.snapshot.find_again(field).unwrap_or(field).clone(), seen));
    }
    let seen = driver.act([], |now| focused(now).is_some()).await?;
    // A search bar can give way to a new field when it is tapped.
    let field = match (seen.snapshot.find_again(field), focused(&seen)) {
        (Some(now), _) if now.focused => now,
        (Some(now), Some(next)) if boxes(&seen, now).iter().any(|it| it.node == next.node) => next,
        (None, Some(successor)) if successor.kind == field.kind => successor,
        // Not every reader that has traits marks the focus, but a keyboard that rises shows it.
        (Some(now), None) if seen.screen().keyboard && !aim.seen.screen().keyboard => now,
        _ => bail!(NotVerified, "{field} {NOT_FOCUSED}"),
    };
    Ok((field.clone(), seen))
}

/// Keys that follow a tap on a field are meant for it, and not for the one that had the focus before.
pub fn refuse_unmoved_focus(driver: &Driver, seen: &Observation) -> Result<()> {
    let Some(last) = &driver.input.last else { return Ok(()) };
    let tapped = last.tapped.as_ref().filter(|it| it.kind.is_field());
    let tapped = tapped.and_then(|it| seen.snapshot.find_again(it));
    let had_focus = last.before.as_deref().and_then(focused);
    if let (Some(tapped), Some(had_focus), Some(has_focus)) = (tapped, had_focus, focused(seen))
        && has_focus.is(had_focus)
        && !tapped.focused
        && boxes(seen, tapped).is_empty()
    {
        bail!(NotVerified, "{tapped} {NOT_FOCUSED}; {has_focus} still has it");
    }
    Ok(())
}

/// Where the reader does not mark the focus, a tap shows where keys will go only if the field was
/// at its point both before and after it. Tapping a field again does no harm.
async fn focus_unseen(driver: &mut Driver, mut aim: Aim) -> Result<(Element, Arc<Observation>)> {
    for _ in 0..MOST_FOCUS_TAPS {
        let seen = driver.act([], |_| true).await?;
        let (field, before) = (aim.element, &aim.seen.snapshot);
        match seen.snapshot.follow(before, &field) {
            Some(now) if now.frame.contains(field.point) => return Ok((now.clone(), seen)),
            Some(_) => {}
            None => bail!(NotVerified, "{field} {NOT_FOCUSED}"),
        }
        let again = aim::at(driver, |now| listed(now, now.follow(before, &field), &field)).await?;
        aim = finger::tap(driver, again).await?;
    }
    bail!(NotVerified, "{} kept moving, so nothing was typed", aim.element)
}

/// Fails unless `found`, which is `field` in this read, is listed and so can be touched.
fn listed<'a>(now: &Snapshot, found: Option<&'a Element>, field: &Element) -> Result<&'a Element> {
    let is_listed = |it: &&Element| now.screen.elements.iter().any(|shown| shown.node == it.node);
    found.filter(is_listed).ok_or_else(|| Code::OffScreen.with(format!("{field} is out of reach")))
}

/// The field inside the view that the target names, or else that view, which may hide one.
fn inside<'a>(now: &'a Snapshot, target: &Target, shown: Option<&Snapshot>) -> Option<&'a Element> {
    let view = now.resolve(&Target { kind: Some(Kind::Other), ..target.clone() }, shown).ok()?;
    let is_inside = |it: &&Element| it.kind.is_field() && view.frame.encloses(it.frame);
    Some(now.screen.elements.iter().find(is_inside).unwrap_or(view))
}

async fn focus_wrapper(driver: &mut Driver, aim: &Aim) -> Result<(Element, Arc<Observation>)> {
    let view = &aim.element;
    let seen = driver.observe(Look::Ready).await?;
    let now = seen.snapshot.find_again(view);
    let why = match focused(&seen) {
        Some(field) if now.is_none_or(|now| now.frame.overlaps(field.frame)) => {
            return Ok((field.clone(), seen));
        }
        None if !seen.since(&aim.seen).title => return Ok((now.unwrap_or(view).clone(), seen)),
        Some(other) => format!("{view} was tapped, but {other} has the keyboard focus, so"),
        None => format!("{view} was tapped and another page came up, so it is no field and"),
    };
    bail!(NotVerified, "{why} nothing was typed")
}

/// Gives a read that shows what is left: nothing, the placeholder, or what the app insists on.
pub async fn erase(
    driver: &mut Driver,
    seen: &Observation,
    field: &Element,
    pace: Pace,
) -> Result<Arc<Observation>> {
    let old = &whole_text(seen, field);
    // What is left of the old text. If all of it is, and it has words, it is the placeholder.
    let remnant = |now: &Observation| {
        let left = &whole_text(now, now.snapshot.find_again(field)?);
        let is_remnant = readback::only_lacks("", left, old)
            && (left != old || !old.contains(char::is_alphanumeric) || readback::is_prefix(old));
        (is_remnant && !left.is_empty()).then(|| left.clone())
    };
    delete(driver, field, old, pace).await?;
    let mut now = driver.observe(Look::Now).await?;
    if remnant(&now).is_some() {
        // The app may still be catching up.
        now = driver.observe(Look::Settled).await?;
    }
    // Hurried backspaces get lost as other keys do.
    for pace in [Pace::Careful, Pace::Slow] {
        let Some(left) = remnant(&now) else { break };
        delete(driver, field, &left, pace).await?;
        now = driver.observe(Look::Settled).await?;
    }
    Ok(now)
}

/// Selecting all would be shorter, but Command-A is Command-Q on a French keyboard.
async fn delete(driver: &mut Driver, field: &Element, text: &str, pace: Pace) -> Result<()> {
    let mut length = text.chars().count();
    if length > LONGEST_BY_KEYS && driver.abilities().await?.has_actions {
        // One character is left to a key, so that the app gets a change event.
        let shortening = set_value(driver, field, text.chars().take(1).collect()).await?;
        driver.send(shortening).await?;
        length = 1;
    }
    if length > 0 {
        driver.send(Input::CaretToEnd).await?;
    }
    backspace(driver, length, pace).await
}

pub async fn backspace(driver: &mut Driver, times: usize, pace: Pace) -> Result<()> {
    driver.send(Input::Key { key: Key::Backspace, times, pace }).await
}

/// The input that sets the field's value, at a point that has just been checked.
pub async fn set_value(driver: &mut Driver, field: &Element, value: String) -> Result<Input> {
    let aim = aim::at(driver, |now| listed(now, now.find_again(field), field));
    Ok(Input::SetValue { at: aim.await?.element.point, value })
}

/// An empty field gives its placeholder as its value. `None` if the two cannot be told apart.
pub async fn is_empty(
    driver: &mut Driver,
    seen: &Observation,
    field: &Element,
) -> Result<Option<bool>> {
    let value = &whole_text(seen, field);
    if value.is_empty() || field.kind == Kind::SecureTextField && readback::bullets(value) == 0 {
        return Ok(Some(true));
    }
    Ok(placeholder(driver, field).await?.map(|placeholder| placeholder == *value))
}

/// What a field shows while it is empty, if the device can say.
pub async fn placeholder(driver: &mut Driver, field: &Element) -> Result<Option<String>> {
    match &field.placeholder {
        Some(known) => Ok(Some(known.clone())),
        None => driver.reader.device.read_placeholder(field.point).await,
    }
}

/// What a field holds, or all of the boxes of its code.
pub fn whole_text(seen: &Observation, field: &Element) -> String {
    match &boxes(seen, field)[..] {
        [] => seen.real_value(field).into(),
        boxes => boxes.iter().map(|it| seen.real_value(it)).collect(),
    }
}

/// The line of one-character fields that a field belongs to, if it does.
fn boxes<'a>(seen: &'a Observation, field: &Element) -> Vec<&'a Element> {
    let line: Vec<_> = seen.screen().elements.iter().filter(|it| are_in_line(it, field)).collect();
    let is_code = line.len() >= FEWEST_BOXES
        && line.iter().all(|it| seen.real_value(it).chars().count() <= 1);
    if is_code { line } else { Vec::new() }
}

pub fn focused(seen: &Observation) -> Option<&Element> {
    seen.snapshot.everything().find(|it| it.focused && it.kind.is_field())
}

/// A field whose value differs between two reads.
#[derive(Clone, Copy)]
pub struct FieldChange<'a> {
    pub field: &'a Element,
    /// These two are unmasked.
    pub was: &'a str,
    pub is: &'a str,
}

pub fn changed_fields<'a>(before: &'a Observation, after: &'a Observation) -> Vec<FieldChange<'a>> {
    let fields = |seen: &'a Observation| seen.snapshot.everything().filter(|it| it.kind.is_field());
    let now = ElementsByName::among(fields(after));
    let change = |old: &'a Element| {
        let field = now.nearest_to(old).or_else(|| after.snapshot.find_again(old))?;
        Some(FieldChange { field, was: before.real_value(old), is: after.real_value(field) })
    };
    let changes = fields(before).filter_map(change).filter(|it| it.was != it.is).collect_vec();
    let Some(first) = changes.first() else { return changes };
    // The later boxes of a code can enter the tree only when the text reaches them.
    let boxes = fields(after).filter(|new| {
        are_in_line(first.field, new)
            && changes.iter().all(|known| known.field.node != new.node)
            && fields(before).all(|old| !old.frame.coincides(new.frame))
    });
    let boxes = boxes.map(|field| FieldChange { field, was: "", is: after.real_value(field) });
    changes.iter().copied().chain(boxes.filter(|it| !it.is.is_empty())).collect()
}

fn are_in_line(a: &Element, b: &Element) -> bool {
    (a.kind, a.point.y) == (b.kind, b.point.y) && a.frame.same_size(b.frame)
}
