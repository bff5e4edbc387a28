//! Tools that never answer, and screens that cannot be read.
//!
//! The deadlines are the real ones, so simulators share a test to wait them out side by side.

use serde_json::json;

use crate::support::processes::await_exit;
use crate::support::{Rig, SETTINGS, assert_has, eventually, udid};

#[test]
fn a_hung_companion_meets_its_deadline_and_is_replaced() {
    let rig = Rig::new(2, json!({}));
    // The first gesture is allowed far longer than the rest.
    (1..=2)
        .for_each(|number| _ = rig.ok(&["--udid", &udid(number), "do", SETTINGS, "tap General"]));
    let hung = [rig.companion_pid(1), rig.companion_pid(2)];
    rig.set(1, json!({"hang_reads": true}));
    rig.set(2, json!({"hang_hid": true}));
    let read = rig.spawn(&["see", "--udid", &udid(1)]);
    let tap = rig.spawn(&["tap", "About", "--udid", &udid(2)]);
    hung.into_iter().for_each(await_exit);
    rig.set(1, json!({"hang_reads": false}));
    rig.set(2, json!({"hang_hid": false}));
    assert_eq!(read.reply()["ok"], true);
    assert_eq!(tap.reply()["error"]["code"], "outcome_unknown");
    rig.ok(&["tap", "Keyboard", "--udid", &udid(2)]);
    assert_eq!(rig.touches(2), ["General", "Keyboard"]);
}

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

#[test]
fn a_hung_simctl_meets_its_deadline_and_discovery_recovers() {
    let rig = Rig::one();
    rig.ok(&["warm"]);
    let companion = rig.companion_pid(1);
    let complaint =
        || rig.json(&["ps"])["supervisor"]["discovery_error"].as_str().map(String::from);
    rig.set(1, json!({"hang_simctl": true}));
    assert_has(&rig.fails("timeout", &["claim"]), "simctl list");
    assert_has(&complaint().unwrap(), "no answer");
    rig.ok(&["see"]);
    rig.set(1, json!({"hang_simctl": false}));
    eventually("the list is fresh", || complaint().is_none());
    assert_eq!(rig.companion_pid(1), companion);
}

#[test]
fn an_unreadable_screen_is_cured_or_else_explained_without_endless_cures() {
    let rig = Rig::new(4, json!({}));
    for (number, fault) in (1..).zip(["wedged", "zero_root", "wedged", "zero_root"]) {
        rig.set(number, json!({fault: true, "incurable": number > 2}));
    }
    let see = |number| rig.spawn(&["see", "--udid", &udid(number)]);
    let replies = [1, 2, 3, 4].map(see).map(|call| call.reply());
    assert_eq!([&replies[0]["ok"], &replies[1]["ok"]], [true, true], "{replies:?}");
    let again = [3, 4].map(see).map(|call| call.reply());
    for reply in replies[2..].iter().chain(&again) {
        assert_eq!(reply["error"]["code"], "unreadable", "{reply}");
        assert_has(reply["error"]["message"].as_str().unwrap(), "simfast shutdown");
    }
    assert_eq!([1, 2, 3, 4].map(|number| rig.count(number, "bridge_stopped")), [1; 4]);
    // A new companion does nothing for a wedge.
    assert_eq!([1, 2, 3, 4].map(|number| rig.count(number, "companion_started")), [1, 2, 1, 2]);
}
