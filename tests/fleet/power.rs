//! Simulators that boot and shut down, at our request or behind our back.

use serde_json::json;

use crate::kit::{Rig, SETTINGS, assert_has, await_exit, eventually, udid};

fn behind_our_back(rig: &Rig, subcommand: &str, number: u32) {
    assert_eq!(rig.simctl(&[subcommand, &udid(number)]).status, Some(0));
}

#[test]
fn actors_follow_boots_and_shutdowns_unasked() {
    let rig = Rig::new(2, json!({}));
    rig.set(2, json!({"booted": false}));
    rig.ok(&["warm"]);
    let companion = rig.companion_pid(1);
    behind_our_back(&rig, "shutdown", 1);
    behind_our_back(&rig, "boot", 2);
    eventually("ps follows", || rig.status(1).is_null() && rig.status(2)["state"] == "cold");
    await_exit(companion);
}

#[test]
fn a_request_that_names_a_simulator_finds_its_present_state() {
    let rig = Rig::new(1, json!({"booted": false}));
    assert_has(&rig.fails("no_simulator", &["see"]), "no simulator is booted");
    for command in [&["see"][..], &["tap", "10,10"]] {
        behind_our_back(&rig, "boot", 1);
        rig.ok_on(1, &["see"]);
        behind_our_back(&rig, "shutdown", 1);
        let reply = rig.json(&[&["--udid", &udid(1)], command].concat());
        assert_eq!(reply["ok"], false, "{reply}");
        let message = reply["error"]["message"].as_str().unwrap();
        assert!(message.contains("not booted") || message.contains("shut down"), "{reply}");
        assert_eq!(rig.status(1), json!(null));
    }
}

#[test]
fn a_companion_that_fails_because_its_simulator_is_off_is_not_blamed() {
    let rig = Rig::one();
    rig.ok(&["ps"]);
    behind_our_back(&rig, "shutdown", 1);
    rig.set(1, json!({"crash_on_start": true}));
    assert_has(&rig.fails("no_simulator", &["see", "--udid", &udid(1)]), "simfast boot");
}

#[test]
fn a_new_boot_gets_a_new_companion_and_forgets_the_old_screen() {
    let rig = Rig::one();
    rig.ok(&["do", SETTINGS]);
    let companion = rig.companion_pid(1);
    behind_our_back(&rig, "shutdown", 1);
    behind_our_back(&rig, "boot", 1);
    rig.await_status(1, "state", "cold");
    await_exit(companion);
    rig.fails("stale_index", &["tap", "2"]);
    assert_eq!(rig.count(1, "down"), 0);
    rig.ok(&["see"]);
    assert_ne!(rig.companion_pid(1), companion);
}

#[test]
fn boot_waits_for_a_readable_screen_and_shutdown_ends_the_companion() {
    let rig = Rig::new(1, json!({"booted": false, "zero_root": true}));
    let mut boot = rig.spawn(&["boot", "Virtual iPhone 1"]);
    eventually("the companion has started", || rig.count(1, "companion_started") > 0);
    assert!(boot.is_running());
    rig.set(1, json!({"zero_root": false}));
    assert_eq!(boot.reply()["udid"], udid(1));
    assert_eq!(rig.count(1, "bridge_stopped"), 0);
    let companion = rig.companion_pid(1);
    rig.ok(&["shutdown"]);
    assert_eq!(rig.status(1), json!(null));
    await_exit(companion);
}
