//! What is still in doubt about a tap once the finger has lifted.

use crate::common::prelude::*;
use crate::engine::driver::observation::Observation;
use crate::screen::{Diff, Element};

pub enum TouchDoubt {
    /// The screen as it was under the finger, when something else had just begun to change.
    /// The animation of that may have swallowed the touch.
    Disturbed(Element, Arc<Observation>),
    /// The screen that the tap was aimed by, when there was no look under the finger.
    Unwatched(Element, Arc<Observation>),
}

impl TouchDoubt {
    /// Fails unless the screen at rest clears the doubt.
    pub fn settle(&self, now: &Observation, is_answered: bool) -> Result<()> {
        match self {
            TouchDoubt::Disturbed(element, under_finger)
                if !is_answered || is_as_it_was(under_finger, now) =>
            {
                bail!(
                    NotVerified,
                    "the screen began to change as the finger came down on {element}, and nothing followed the lift, so the touch may have been lost"
                )
            }
            TouchDoubt::Unwatched(element, aimed_by)
                if now.snapshot.has_traded_places(&aimed_by.snapshot, element) =>
            {
                bail!(
                    NotVerified,
                    "rows changed places around the time of the touch, so {element} of another row may have been hit"
                )
            }
            _ => Ok(()),
        }
    }
}

/// The read under the finger has had no point reads.
fn is_as_it_was(under_finger: &Observation, now: &Observation) -> bool {
    Diff::between(&under_finger.snapshot.unsurveyed(), &now.snapshot.unsurveyed()).is_still()
}
