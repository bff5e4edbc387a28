//! Many agents at once under one supervisor, and what that supervisor then costs at rest.

use std::thread::{self, sleep};
use std::time::Duration;

use serde_json::json;

use crate::kit::measure::{AFTER_LAUNCH, Summary, THINKING, judge, timed};
use crate::kit::{Rig, SETTINGS, Usage};

const IDLE: Duration = Duration::from_secs(60);

/// Equally long and different, so that a touch on the wrong simulator shows in the records.
const ROUTES: [[&str; 6]; 8] = [
    ["General", "About", "General", "Settings", "Camera", "Settings"],
    ["Camera", "Formats", "Camera", "Settings", "Accessibility", "Settings"],
    ["Accessibility", "Motion", "Accessibility", "Settings", "General", "Settings"],
    ["StandBy", "Settings", "General", "Keyboard", "General", "Settings"],
    ["Screen Time", "Settings", "Accessibility", "Spoken Content", "Accessibility", "Settings"],
    ["Action Button", "Settings", "Camera", "Formats", "Camera", "Settings"],
    ["Notifications", "Settings", "General", "Fonts", "General", "Settings"],
    ["General", "Software Update", "General", "Dictionary", "General", "Settings"],
];

pub fn measure(runs: u32, simulators: u32) {
    let rig = Rig::with_default_timings(simulators, json!({}));
    (1..=simulators).for_each(|number| _ = rig.ok_on(number, &["do", SETTINGS]));
    sleep(AFTER_LAUNCH);

    // The two alternate, so that a change in the machine's load falls on both.
    let (alone, together): (Vec<_>, Vec<_>) = (0..runs)
        .map(|_| (steps(&rig, 1, simulators), steps(&rig, simulators, simulators)))
        .unzip();
    let [alone, together] = [alone, together].map(|it| Summary::in_milliseconds(it.concat()));
    println!("A tap alone: {alone} ms, p95 {:.0}", alone.p95);
    println!("With {simulators} agents at once: {together} ms, p95 {:.0}", together.p95);
    judge(
        &format!("a tap's p95 with {simulators} agents"),
        together.p95 / alone.median,
        1.25,
        " x the median alone",
    );

    let supervisor = rig.supervisor_pid();
    let before = Usage::of(supervisor);
    sleep(IDLE);
    let after = Usage::of(supervisor);
    (1..=simulators).for_each(|number| assert_eq!(rig.status(number)["state"], "ready"));
    println!("\nThe supervisor after those runs, with {simulators} warm simulators:");
    let resident = before.resident_bytes.max(after.resident_bytes);
    judge(
        &format!("the supervisor with {simulators} warm simulators"),
        resident as f64 / 1e6,
        30.0,
        " MB",
    );
    let share = (after.cpu - before.cpu).div_duration_f64(IDLE);
    judge(&format!("the same, idle for {} s", IDLE.as_secs()), share * 100.0, 1.0, "% of a core");
}

/// The time of each tap, when that many agents start their routes at the same moment.
fn steps(rig: &Rig, agents: u32, simulators: u32) -> Vec<Duration> {
    let routes = || (1..=simulators).zip(ROUTES.iter().cycle());
    let before: Vec<usize> = routes().map(|(number, _)| rig.touches(number).len()).collect();
    let tap = |number, label| {
        sleep(THINKING);
        timed(|| rig.ok_on(number, &["tap", label]))
    };
    let times = thread::scope(|scope| {
        let running: Vec<_> = (routes().take(agents as usize))
            .map(|(number, route)| scope.spawn(move || route.map(|label| tap(number, label))))
            .collect();
        running.into_iter().flat_map(|agent| agent.join().unwrap()).collect()
    });
    for ((number, route), before) in routes().zip(before) {
        let expected: &[&str] = if number <= agents { route } else { &[] };
        assert_eq!(rig.touches(number)[before..], *expected, "the record of simulator {number}");
    }
    times
}
