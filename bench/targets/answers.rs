//! The cheapest answers: a warm `see`, a step that changes nothing, and the list of MCP tools.

use serde_json::json;

use crate::kit::measure::{Summary, judge, timed};
use crate::kit::{Rig, SETTINGS, assert_has, tokens};

const READ_MS: u32 = 30;
const CALLS_A_RUN: u32 = 40;

pub fn measure(runs: u32) {
    let rig = Rig::with_default_timings(1, json!({"read_ms": READ_MS}));
    rig.ok(&["do", SETTINGS]);
    let calls = runs * CALLS_A_RUN;
    let see = Summary::in_milliseconds((0..calls).map(|_| timed(|| rig.ok(&["see"]))));
    assert!(see.least >= f64::from(READ_MS), "a `see` did not read the screen");
    println!("A warm `see`, whole process, {calls} times: {see:.1} ms");
    judge("a warm see, beyond the device's read", see.median - f64::from(READ_MS), 6.0, " ms");

    let answer = rig.ok(&["tap", "Settings", "--format", "brief"]);
    assert_has(&answer, "UNCHANGED");
    println!("\n{}", answer.trim_end());
    judge(
        "a brief answer on an unchanged screen",
        tokens::in_text(&answer) as f64,
        30.0,
        " tokens",
    );

    judge("tools/list", rig.mcp(&[]).list_tools().len() as f64, 6000.0, " bytes");
}
