//! What may have gone wrong with a tap, to be checked once the screen is at rest.

use crate::common::prelude::*;
use crate::engine::driver::observation::Observation;
use crate::screen::{Diff, Element};

pub enum TapRisk {
    /// Another change had just begun, and its animation may have swallowed the touch. This holds
    /// the screen as it was under the finger.
    Lost(Element, Arc<Observation>),
    /// There was no read under the finger. This holds the screen that the tap was aimed by.
    WrongRow(Element, Arc<Observation>),
}

impl TapRisk {
    /// Fails unless the screen at rest shows that the tap went right.
    pub fn rule_out(&self, now: &Observation, has_responded: bool) -> Result<()> {
        let (TapRisk::Lost(element, seen) | TapRisk::WrongRow(element, seen)) = self;
        match self {
            TapRisk::Lost(..) if !has_responded || is_as_it_was(seen, now) => bail!(
                NotVerified,
                "the screen began to change as the finger came down on {element}, and nothing followed the lift, so the touch may have been lost"
            ),
            TapRisk::WrongRow(..) if now.snapshot.were_twins_reordered(&seen.snapshot, element) => {
                let why = "rows changed places around the time of the touch";
                bail!(NotVerified, "{why}, so {element} of another row may have been hit")
            }
            _ => Ok(()),
        }
    }
}

/// The read under the finger has had no point reads.
fn is_as_it_was(under_finger: &Observation, now: &Observation) -> bool {
    Diff::between(&under_finger.snapshot.without_point_reads(), &now.snapshot.without_point_reads())
        .is_still()
}
