//! Tools that never answer. Their deadlines are tested on a paused clock, in src/tests.

use serde_json::json;

use crate::kit::{Rig, SETTINGS, assert_has, udid};

#[test]
fn a_stuck_call_holds_up_nobody_else_and_stop_cancels_it() {
    let rig = Rig::new(2, json!({}));
    let (stuck, healthy) = (udid(1), udid(2));
    rig.ok(&["--udid", &healthy, "do", SETTINGS]);
    for (fault, command, code) in [
        ("hang_reads", &["see"][..], "cancelled"),
        ("hang_hid", &["tap", "10,10"], "outcome_unknown"),
        ("hang_simctl", &["apps"], "cancelled"),
    ] {
        rig.ok(&["warm", "--udid", &stuck]);
        rig.set(1, json!({fault: true}));
        let mut call = rig.spawn(&[&["--udid", &stuck], command].concat());
        rig.await_status(1, "state", "busy");
        assert_has(&rig.ok(&["see", "--udid", &healthy]), "General");
        rig.ok(&["status", "--udid", &stuck]);
        assert!(call.is_running(), "{fault}");
        rig.ok(&["stop", "--udid", &stuck]);
        assert_eq!(call.reply()["error"]["code"], code, "{fault}");
        rig.await_status(1, "state", "cold");
        rig.set(1, json!({fault: false}));
    }
    rig.ok(&["see", "--udid", &stuck]);
    assert_eq!(rig.count(1, "down"), 0);
}
