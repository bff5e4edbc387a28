//! Each flow against the device's floor, and with `--fast`.

use serde_json::json;

use crate::flows::{FLOWS, Flow};
use crate::kit::measure::{Summary, judge};
use crate::methods::{BRIEF, FAST_BRIEF, FAST_ONE_DO, Method, ONE_DO};
use crate::stage::{Stage, Timings};

pub fn measure(runs: u32) {
    let stage = Stage::simulated(Timings::with_axe(900), true);
    let floor = |flow: &Flow| flow.floor_seconds(&stage.simulation.as_ref().unwrap().timings);
    let measured = |method: &Method, flow: &Flow| {
        let meters: Vec<_> = (0..runs).map(|_| method.measure(&stage, flow).unwrap()).collect();
        let seconds = Summary::of(meters.iter().map(|it| it.time.as_secs_f64()));
        println!(
            "{}; {}: {seconds:.2} s, on a floor of {:.2}",
            flow.name,
            method.name,
            floor(flow)
        );
        (seconds.median, Summary::of(meters.iter().map(|it| it.tokens as f64)).median)
    };
    let [taps, others @ ..] = &FLOWS;
    for (how, method, fast, limit) in
        [("by step", BRIEF, FAST_BRIEF, 1.15), ("as one do", ONE_DO, FAST_ONE_DO, 1.1)]
    {
        let (seconds, tokens) = measured(&method, taps);
        judge(&format!("six taps, {how}"), seconds / floor(taps), limit, " x the floor");
        judge(
            &format!("six taps, {how}, with --fast"),
            measured(&fast, taps).0 / seconds,
            0.5,
            " x without",
        );
        if method.name == BRIEF.name {
            judge("six taps in brief format", tokens, 560.0, " tokens");
        }
        for flow in others {
            judge(
                &format!("{}, {how}", flow.key),
                measured(&method, flow).0 / floor(flow),
                if flow.key == "500-cells" { 1.2 } else { 1.25 },
                " x the floor",
            );
        }
    }
    stage.simulation.as_ref().unwrap().rig.set(1, json!({"slides_both_pages": true}));
    for (how, method) in [("by step", BRIEF), ("as one do", ONE_DO)] {
        let name = format!("six taps while both pages slide, {how}");
        judge(&name, measured(&method, taps).0 / floor(taps), 1.15, " x the floor");
    }
}
