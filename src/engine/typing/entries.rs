//! Checks that what a batch has put into a form is still there when the form is sent.

use super::follow_up::has_lost_text;
use crate::common::prelude::*;
use crate::engine::driver::{Driver, Entry, Observation};
use crate::screen::Element;

/// Each keeps a read of the screen.
const MOST_ENTRIES: usize = 50;

/// What a step does to a form that is being filled in.
#[derive(Clone, Copy, PartialEq)]
pub enum EntryRole {
    /// It changes one field, and should leave the rest alone.
    Types,
    /// It changes a control, on which others may depend.
    Sets,
    /// It finds the form as its author expects, even if that has changed.
    Checks,
    PassesBy,
    /// It may send the form, or reset it.
    Ends,
}

/// Call this after each step, with the element that it was about.
pub fn follow(driver: &mut Driver, role: EntryRole, touched: Option<&Element>) -> Result<()> {
    let (Some(before), Some(after)) = (driver.step_screen(), driver.latest()) else {
        return Ok(());
    };
    let entries = &mut driver.request.entries;
    let is_entered = matches!(role, EntryRole::Types | EntryRole::Sets);
    let own = touched.filter(|_| is_entered).and_then(|it| after.snapshot.find_again(it));
    if let Some(own) = own {
        entries.retain(|entry| found(entry, &after).is_none_or(|it| it.node != own.node));
    }
    if (is_entered || role == EntryRole::Ends)
        && let Some(it) = entries.iter().find_map(|entry| changed(entry, &before))
    {
        let held = quoted(it.value.as_deref().unwrap_or_default());
        let why = format!("{it} has changed to {held} since it was given its value");
        bail!(NotVerified, ["{why}; if that is meant, ", step("assert"), " it before this step"]);
    }
    match role {
        EntryRole::Ends => entries.clear(),
        EntryRole::Sets | EntryRole::Checks => entries.retain(|it| changed(it, &after).is_none()),
        EntryRole::Types | EntryRole::PassesBy => {}
    }
    if let Some(own) = own.filter(|it| it.kind.is_field() || it.kind.is_toggle()) {
        push_bounded(entries, Entry { element: own.clone(), seen: after.clone() }, MOST_ENTRIES);
    }
    Ok(())
}

fn found<'a>(Entry { element, seen }: &Entry, now: &'a Observation) -> Option<&'a Element> {
    now.snapshot.follow(&seen.snapshot, element)
}

/// The entry's element, if it is on the same page and no longer has its value.
fn changed<'a>(entry: &Entry, now: &'a Observation) -> Option<&'a Element> {
    let it = found(entry, now)?;
    let (was, is) = (entry.seen.real_value(&entry.element), now.real_value(it));
    let is_lost = was != is && (!it.kind.is_field() || has_lost_text(it.kind, was, is));
    (is_lost && !now.since(&entry.seen).page).then_some(it)
}
