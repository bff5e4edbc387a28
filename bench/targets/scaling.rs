//! How the supervisor's processor time for a step grows with the tree.

use std::time::Duration;

use serde_json::json;

use crate::kit::measure::judge;
use crate::kit::{DEMO, Rig, Usage, assert_has, elements};

const NODES: [usize; 2] = [3_000, 30_000];
/// The system counts processor time in steps of 10 ms.
const STEPS_A_RUN: u32 = 2;

pub fn measure(runs: u32) {
    let [small, large] = NODES.map(|nodes| cpu_of_fill_and_tap(nodes, runs * STEPS_A_RUN));
    for (at, step) in ["fill", "tap INDEX"].into_iter().enumerate() {
        println!("{step}: {:.1?} among 3,000 nodes, {:.1?} among 30,000", small[at], large[at]);
        judge(
            &format!("{step} among 30,000 nodes"),
            large[at].div_duration_f64(small[at]),
            12.0,
            " x its CPU time among 3,000",
        );
    }
}

/// Half the nodes are fields, and the rest are rows whose buttons all have one name.
fn cpu_of_fill_and_tap(nodes: usize, times: u32) -> [Duration; 2] {
    let rows = json!([
        {"kind": "TextField", "label": "Email"},
        {"label": "Task", "button": "Open", "does": {"open": "Demo"}, "repeat": nodes / 6, "is_eager": true},
        {"kind": "TextField", "label": "Note", "repeat": nodes / 2, "is_eager": true},
    ]);
    // A read takes equally long at both sizes, so that a step makes equally many.
    let rig =
        Rig::new(1, json!({"read_ms": NODES[1] / nodes, "screens": {"pages": {"Demo": rows}}}));
    rig.ok(&["do", DEMO]);
    let supervisor = rig.supervisor_pid();
    let cpu_of = |step: &[&str], answer: &str| {
        let before = Usage::of(supervisor).cpu;
        assert_has(&rig.ok(step), answer);
        Usage::of(supervisor).cpu - before
    };
    let mut sums = [Duration::ZERO; 2];
    for _ in 0..times {
        sums[0] += cpu_of(&["fill", "Email", "ada"], "Email =ada");
        let listed = rig.json(&["see"]);
        let button = elements(&listed).iter().rfind(|it| it["label"] == "Open").unwrap();
        sums[1] += cpu_of(&["tap", &button["index"].to_string()], "tapped \"Open\"");
        rig.ok(&["do", "launch dev.simfast.demo --restart"]);
    }
    sums.map(|sum| sum / times)
}
