//! Which simulator a command means.

use serde_json::json;

use crate::kit::{Rig, assert_has, udid};

#[test]
fn a_simulator_is_named_by_udid_prefix_or_name_in_any_case() {
    let rig = Rig::new(2, json!({}));
    for name in [&udid(2), &udid(2).to_lowercase(), "00000002-5117-4f", "virtual IPHONE 2"] {
        assert_eq!(rig.json(&["status", "--udid", name])["udid"], udid(2), "{name}");
    }
    let rig = rig.with_env("SIMFAST_UDID", "Virtual iPhone 1");
    rig.ok(&["launch", "com.apple.Preferences"]);
    assert_eq!((rig.count(1, "launch"), rig.count(2, "launch")), (1, 0));
    assert_eq!(rig.json(&["status", "--udid", &udid(2)])["udid"], udid(2));
}

#[test]
fn a_doubtful_name_lists_the_choices_and_touches_nothing() {
    let rig = Rig::new(3, json!({}));
    rig.set(3, json!({"booted": false}));
    for args in [&["tap", "10,10"][..], &["tap", "10,10", "--udid", "0000000"]] {
        let message = rig.fails("ambiguous_simulator", args);
        (1..=2).for_each(|number| assert_has(&message, &udid(number)));
    }
    assert_has(&rig.fails("no_simulator", &["see", "--udid", "iPad"]), "Virtual iPhone 1");
    assert_has(&rig.fails("no_simulator", &["see", "--udid", &udid(3)]), "simfast boot");
    assert_eq!(rig.calls_with("idb_companion"), 0);
}
