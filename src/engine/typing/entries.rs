//! Checks that what a batch has put into a form is still there when the form is sent.

use super::follow_up::has_lost_text;
use crate::common::prelude::*;
use crate::engine::driver::{Driver, Entry, Observation, Reading};
use crate::screen::Element;

/// Each keeps a read of the screen.
const MOST_ENTRIES: usize = 50;

/// What a step does to a form that is being filled in.
#[derive(Clone, Copy, PartialEq)]
pub enum EntryRole {
    /// It gives one field or control a value, and should leave the rest alone.
    Enters,
    /// It changes a control, and others may change with that.
    Flips,
    /// It finds the form as its author expects, even if that has changed.
    Checks,
    PassesBy,
    /// It may send the form, or reset it.
    Ends,
}

/// Call this after each step, with the element that it was about.
pub fn follow(
    driver: &mut Driver,
    role: EntryRole,
    touched: Option<&Element>,
    reading: Option<Reading>,
) -> Result<()> {
    let (Some(before), Some(after)) = (driver.step_screen(), driver.latest()) else {
        return Ok(());
    };
    let entries = &mut driver.request.entries;
    let is_entered = matches!(role, EntryRole::Enters | EntryRole::Flips);
    let own = touched.filter(|_| is_entered).and_then(|it| after.snapshot.find_again(it));
    if let Some(own) = own {
        entries.retain(|entry| entry.found_in(&after).is_none_or(|it| it.node != own.node));
    }
    // A control that is set again may have been named in another way, but it reads the same.
    if let Some(set) = reading.as_ref().and_then(|read| read(&after.snapshot)) {
        let reads_so = |read: &Reading| read(&after.snapshot).is_some_and(|it| it.contains(&set));
        entries.retain(|it| {
            !it.reading.as_ref().is_some_and(reads_so) || it.change_in(&after).is_none()
        });
    }
    if (is_entered || role == EntryRole::Ends)
        && let Some(change) = entries.iter().find_map(|entry| entry.change_in(&before))
    {
        let advice = message!["if that is meant, ", step("assert"), " it before this step"];
        bail!(NotVerified, ["since it was entered, {change}; ", advice]);
    }
    match role {
        EntryRole::Ends => entries.clear(),
        EntryRole::Flips | EntryRole::Checks => entries.retain(|it| it.change_in(&after).is_none()),
        EntryRole::Enters | EntryRole::PassesBy => {}
    }
    // A field or a switch is followed even while it is off screen.
    let entry = match own.filter(|it| it.kind.is_field() || it.kind.is_toggle()) {
        Some(own) => Some((own.clone(), None)),
        None => touched.cloned().zip(reading.map(Some)),
    };
    if let Some((element, reading)) = entry {
        push_bounded(entries, Entry { element, seen: after, reading }, MOST_ENTRIES);
    }
    Ok(())
}

pub fn are_kept(driver: &Driver) -> bool {
    !driver.request.entries.is_empty()
}

pub fn take(driver: &mut Driver) -> VecDeque<Entry> {
    std::mem::take(&mut driver.request.entries)
}

impl Entry {
    /// Says what it has become, if it is on the same page and no longer has its value.
    pub fn change_in(&self, now: &Observation) -> Option<String> {
        let held = match &self.reading {
            Some(read) => {
                let was = read(&self.seen.snapshot)?;
                read(&now.snapshot).filter(|is| *is != was)?
            }
            None => {
                let it = self.found_in(now)?;
                let (was, is) = (self.seen.real_value(&self.element), now.real_value(it));
                let is_lost = was != is && (!it.kind.is_field() || has_lost_text(it.kind, was, is));
                is_lost.then(|| it.value.clone().unwrap_or_default())?
            }
        };
        let change = format!("{} has changed to {}", self.element, quoted(&held));
        (!now.since(&self.seen).page).then_some(change)
    }

    fn found_in<'a>(&self, now: &'a Observation) -> Option<&'a Element> {
        let own = Some(&self.element).filter(|_| self.reading.is_none())?;
        now.snapshot.follow(&self.seen.snapshot, own)
    }
}
