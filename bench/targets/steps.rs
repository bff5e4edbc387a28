//! One `fill` and one `scroll --to`, against the input and the reads that they cannot do without.

use std::thread::sleep;

use serde_json::json;

use crate::flows::fewest_strokes;
use crate::kit::measure::{AFTER_LAUNCH, Summary, judge, timed};
use crate::kit::{Rig, assert_has};
use crate::stage::{HOLD_MS, KEY_MS, STROKE_MS};

const READ_MS: u64 = 30;
const TEXT: &str = "ab@example.com";
const ROW: u64 = 110;

pub fn measure(runs: u32) {
    let rig = Rig::with_default_timings(1, json!({"read_ms": READ_MS}));
    let milliseconds = |before: &[&str], step: &[&str], answer: &str| {
        let once = |_| {
            rig.ok(&[&["do", "launch dev.simfast.demo --restart"], before].concat());
            sleep(AFTER_LAUNCH);
            timed(|| assert_has(&rig.ok(step), answer))
        };
        let times = Summary::in_milliseconds((0..runs).map(once));
        println!("{}, after {}: {times} ms", step.join(" "), before.join(", "));
        times.median
    };
    let (fill, filled) = (["fill", "Email", TEXT], format!("Email ={TEXT} [focused]"));
    let least = (HOLD_MS + KEY_MS * TEXT.len() as u64 + 2 * READ_MS) as f64;
    for (keyboard, before) in
        [("up", &["tap Form", "tap Name"][..]), ("still to rise", &["tap Form"])]
    {
        let what = format!("fill, with the keyboard {keyboard}");
        judge(
            &what,
            milliseconds(before, &fill, &filled) / least,
            1.6,
            " x its tap, keys and two reads",
        );
    }
    let (label, least) = (format!("Row {ROW}"), fewest_strokes(ROW) * (STROKE_MS + READ_MS));
    for (list, one_in) in [("brakes", None), ("coasts after every stroke", Some(1))] {
        rig.set(1, json!({"brake_fails_one_in": one_in}));
        let took = milliseconds(&["tap List"], &["scroll", "down", "--to", &label], "reached");
        let what = format!("scroll --to row {ROW}, in a list that {list}");
        judge(&what, took / least as f64, 1.4, " x the fewest strokes and reads");
    }
}
