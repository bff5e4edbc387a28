//! The brief format, and what it saves.

use serde_json::json;

use crate::kit::{FLOW, Rig, SETTINGS, assert_has, tokens};

#[test]
fn it_leaves_out_points_timing_and_the_lines_that_stayed() {
    let rig = Rig::one().with_env("SIMFAST_FORMAT", "brief");
    assert_has(&rig.ok(&["do", SETTINGS, "tap Camera"]), "\n3\tSwitch\tGrid =off\n");
    assert_eq!(
        rig.ok(&["tap", "Grid"]),
        "tapped \"Grid\" (Switch): off → on\n[Settings] 6 elements · screen changed\n3\tSwitch\tGrid =on\n5 as before\n"
    );
    assert_eq!(rig.ok(&["see"]).lines().count(), 7);
}

#[test]
fn the_flow_costs_at_most_six_tenths_of_the_full_format() {
    let rig = Rig::one();
    rig.ok(&["do", SETTINGS]);
    let [full, brief] = ["full", "brief"].map(|format| {
        let answers = FLOW.map(|label| rig.ok(&["tap", label, "--format", format]));
        answers.iter().map(|answer| tokens::in_text(answer)).sum::<usize>()
    });
    assert_eq!(rig.touches(1), FLOW.repeat(2));
    assert!(brief * 10 <= full * 6, "{brief} tokens against {full}");
}

#[test]
fn an_unchanged_screen_costs_at_most_thirty_tokens() {
    let rig = Rig::one().with_env("SIMFAST_FORMAT", "brief");
    rig.ok(&["do", SETTINGS]);
    for step in [["tap", "Settings"], ["key", "escape"]] {
        let answer = rig.ok(&step);
        assert_has(&answer, "screen UNCHANGED");
        assert!(tokens::in_text(&answer) <= 30, "{answer}");
    }
}

#[test]
fn a_launch_and_a_new_mcp_session_start_with_every_line() {
    let rig = Rig::one().with_env("SIMFAST_FORMAT", "brief");
    for _ in 0..2 {
        assert_has(&rig.ok(&["do", SETTINGS]), "\tGeneral\n");
    }
    let mut session = rig.mcp(&[]);
    let mut answer = || session.call("key", json!({"key": "escape"})).1;
    assert_has(&answer(), "\tGeneral\n");
    assert_has(&answer(), " as before");
}
