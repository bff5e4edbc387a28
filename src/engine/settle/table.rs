//! The table that decides when a screen has settled. It knows nothing of devices or clocks.

use crate::common::prelude::*;

/// An app normally begins to react, and a transition normally ends, within this time. It is the
/// fixed wait that the Node tool used.
pub const SAFE_WAIT: Duration = Duration::from_millis(500);
/// How long an effect is awaited when other input would follow it, or a step has to report on it.
pub const LATE_EFFECT: Duration = Duration::from_secs(3);
/// Touching the old page too early does harm, so a touch waits longer for an effect than a report.
pub const LATEST_RESPONSE: Duration = Duration::from_secs(5);
/// An easing curve barely moves at its ends, and the signal notices a busy app up to 70 ms late.
pub const USUAL_HOLD: Duration = Duration::from_millis(90);
/// Enough for a page that has come, once a transition has had its usual time and no signal can be late.
pub const LATE_HOLD: Duration = Duration::from_millis(60);
/// If the app says that it is busy and the screen stays the same for this long, it is a spinner.
pub const BUSY_HOLD: Duration = Duration::from_millis(1300);

/// How long to wait for one input. Times count from the end of the input.
#[derive(Clone, Copy)]
pub struct Policy {
    /// Keep reading for this long, unless the expected effect shows.
    pub patience: Duration,
    /// How long equal reads must span.
    pub hold: Duration,
    pub cap: Duration,
}

/// What the last read shows, in the light of those before it.
#[derive(Clone, Copy)]
pub struct Sample {
    /// When the read began.
    pub at: Duration,
    pub took: Duration,
    /// False for an empty tree, a splash, and a read that was slow.
    pub is_usable: bool,
    /// `None` if it differs from the read before.
    pub still_for: Option<Duration>,
    pub signal: Signal,
    /// Whether the expected effect or a new page shows.
    pub has_effect: bool,
}

/// What is known of the app's animations besides the tree.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Signal {
    Busy,
    /// It has just gone quiet after the change, and may yet turn out to be busy.
    Ending,
    /// The animation that brought the change is over.
    Ended,
    /// The app is quiet, but a script or a coasting list moves without a signal.
    Quiet,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decision {
    /// With the reason, for the log.
    ReadAgain(&'static str),
    Settled,
    NotSettled,
}

impl Policy {
    pub fn decide(&self, sample: &Sample) -> Decision {
        let why = match sample {
            Sample { is_usable: false, .. } => "the tree is empty, a splash, or was slow to read",
            _ if !self.is_at_rest(sample) => "the screen has not been still for long enough",
            Sample { has_effect: true, .. } => return Decision::Settled,
            _ if sample.at < self.patience => "more may follow",
            _ => return Decision::Settled,
        };
        if sample.at < self.cap { Decision::ReadAgain(why) } else { Decision::NotSettled }
    }

    /// Two equal reads are always needed. The signal only changes how far apart they must be.
    pub fn is_at_rest(&self, sample: &Sample) -> bool {
        let hold = match sample.signal {
            Signal::Busy | Signal::Ending => BUSY_HOLD,
            Signal::Ended => Duration::ZERO,
            Signal::Unknown
                if self.hold == USUAL_HOLD
                    && sample.has_effect
                    && sample.at + sample.took >= SAFE_WAIT =>
            {
                LATE_HOLD
            }
            Signal::Quiet | Signal::Unknown => self.hold,
        };
        sample.still_for.is_some_and(|still_for| still_for >= hold)
    }
}

#[cfg(test)]
mod tests {
    use super::Signal::{Busy, Ended, Quiet, Unknown};
    use super::*;

    #[test]
    fn each_row_of_the_table_decides_in_its_turn() {
        let ms = Duration::from_millis;
        let policy = Policy { patience: SAFE_WAIT, hold: USUAL_HOLD, cap: ms(3500) };
        let rows = [
            (3500, true, None, Quiet, true, "not settled"),
            (600, false, Some(200), Quiet, true, "again"),
            (400, true, None, Ended, true, "again"),
            (400, true, Some(30), Quiet, true, "again"),
            (900, true, Some(800), Busy, true, "again"),
            (400, true, Some(30), Ended, true, "settled"),
            (1400, true, Some(1300), Busy, true, "settled"),
            (400, true, Some(300), Quiet, false, "again"),
            (500, true, Some(400), Quiet, false, "settled"),
            (400, true, Some(70), Unknown, true, "again"),
            (480, true, Some(70), Unknown, true, "settled"),
        ];
        for (row, (at, is_usable, still, signal, has_effect, wanted)) in
            rows.into_iter().enumerate()
        {
            let sample = Sample {
                at: ms(at),
                took: ms(30),
                is_usable,
                still_for: still.map(ms),
                signal,
                has_effect,
            };
            let decision = match policy.decide(&sample) {
                Decision::ReadAgain(_) => "again",
                Decision::Settled => "settled",
                Decision::NotSettled => "not settled",
            };
            assert_eq!(decision, wanted, "row {row}");
        }
    }
}
