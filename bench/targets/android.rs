//! Six taps through Settings on a virtual emulator, against that device's floor.

use std::time::Instant;

use serde_json::json;

use crate::kit::Rig;
use crate::kit::measure::{Summary, judge};
use crate::stage::{HOLD_MS, Timings};

const UP: &str = "tap Navigate up";
const TAPS: [&str; 6] = ["tap Display", "tap Screen timeout", UP, UP, "tap Battery", UP];

pub fn measure(runs: u32) {
    let timings = Timings::with_axe(0);
    let rig = Rig::android_with_default_timings(1, json!(timings));
    // As on iOS: the touch, the reaction, the animation and one read.
    let tap_ms = HOLD_MS + timings.react_ms + timings.animate_ms + timings.read_ms;
    let floor = (TAPS.len() as u64 * tap_ms) as f64 / 1e3;
    for (how, steps_a_call) in [("by step", 1), ("as one do", TAPS.len())] {
        let seconds = Summary::of((0..runs).map(|_| {
            rig.ok(&["do", "launch Settings --restart", "wait 500"]);
            let (touched, began) = (rig.touches(1).len(), Instant::now());
            TAPS.chunks(steps_a_call)
                .for_each(|steps| _ = rig.ok(&[&["--format", "brief", "do"], steps].concat()));
            let took = began.elapsed();
            assert_eq!(
                rig.touches(1)[touched..],
                ["Display", "Screen timeout", "Display", "Settings", "Battery", "Settings"]
            );
            took.as_secs_f64()
        }));
        println!("Six taps on Android, {how}: {seconds:.2} s, on a floor of {floor:.2}");
        judge(&format!("six taps on Android, {how}"), seconds.median / floor, 1.25, " x the floor");
    }
}
