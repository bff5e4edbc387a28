//! Compares the taps that a client asked for with the input that its device recorded.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use serde_json::Value;

use crate::fleet::Fleet;

#[derive(Debug)]
pub struct Tap {
    pub label: &'static str,
    pub told: Told,
    /// When its request ran.
    pub during: RangeInclusive<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Told {
    /// Exactly one touch.
    Done,
    /// One touch or none.
    Unknown,
    NotDone,
}

/// Gives the number of touches.
pub fn check(fleet: &Fleet, number: u32, taps: &[Tap]) -> usize {
    let report = |what: String| fleet.violation(format!("simulator {number}: {what}"));
    for kind in ["drag", "press", "key", "button", "set_value", "rotate"] {
        for event in fleet.rig.events(number, kind) {
            report(format!("nobody asked for {event}"));
        }
    }
    let reboots = fleet.reboots.lock().unwrap();
    let meets_reboot = |tap: &Tap| {
        let overlaps = |time: &RangeInclusive<u64>| {
            time.start() <= tap.during.end() && tap.during.start() <= time.end()
        };
        reboots.iter().any(|(rebooted, time)| *rebooted == number && overlaps(time))
    };
    let touches = fleet.rig.events(number, "touch");
    if let Err(mismatch) = pair_in_order(taps, &touches, meets_reboot) {
        report(mismatch);
    }
    touches.len()
}

/// A tap of unknown outcome may or may not own the next touch, so every reading is followed.
fn pair_in_order(
    taps: &[Tap],
    touches: &[Value],
    meets_reboot: impl Fn(&Tap) -> bool,
) -> Result<(), String> {
    // How many touches each reading has accounted for.
    let mut readings = BTreeSet::from([0]);
    let next_touch = |readings: &BTreeSet<usize>| touches.get(*readings.last()?);
    for tap in taps {
        // A reboot can take the screen from under a finger, or the finger from the screen.
        let is_excused = meets_reboot(tap);
        let owns = |touch: &Value| {
            let at = touch["at"].as_u64().unwrap();
            // A touch can land after its client has been killed.
            let is_timely =
                at >= *tap.during.start() && (tap.told == Told::Unknown || at <= *tap.during.end());
            // An interrupted touch is lifted early, and may be too brief to count.
            let has_effect = touch["result"] == "hit" || tap.told == Told::Unknown;
            is_timely && (is_excused || touch["label"] == tap.label && has_effect)
        };
        let mut next = BTreeSet::new();
        for &count in &readings {
            if tap.told != Told::Done || is_excused {
                next.insert(count);
            }
            if tap.told != Told::NotDone && touches.get(count).is_some_and(owns) {
                next.insert(count + 1);
            }
        }
        if next.is_empty() {
            let found = next_touch(&readings).map_or("missing".into(), Value::to_string);
            return Err(format!("for {tap:?} the next touch is {found}"));
        }
        readings = next;
    }
    next_touch(&readings).map_or(Ok(()), |touch| Err(format!("nobody asked for {touch}")))
}
