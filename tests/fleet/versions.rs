//! Two builds of simfast that share a supervisor's folder.

use std::fs;
use std::io::Write;

use serde_json::json;

use crate::kit::{
    FOREVER, PROGRAM, Rig, Runnable, SETTINGS, assert_has, await_exit, copy_program, error_message,
    eventually, is_alive,
};

#[test]
fn a_newer_client_retires_an_older_supervisor_and_never_the_reverse() {
    let rig = Rig::one();
    let older = rig.older_build();
    let old = |args: &[&str]| rig.json_command_of(&older, args).start();
    assert_eq!(old(&["do", SETTINGS]).reply()["ok"], true);
    assert_eq!(old(&["claim", "--holder", "ada"]).reply()["ok"], true);
    let retired = rig.supervisor_pid();

    rig.set(1, json!({"hang_hid": true}));
    let in_flight = old(&["tap", "General"]);
    eventually("it is busy", || old(&["ps"]).reply()["simulators"][0]["state"] == "busy");
    let newer = rig.spawn(&["tap", "About"]);
    eventually("it takes no more clients", || rig.greeting().is_none());
    let late = old(&["see"]);
    assert!(is_alive(retired));
    rig.set(1, json!({"hang_hid": false}));
    assert_eq!(in_flight.reply()["ok"], true);
    assert_eq!(newer.reply()["ok"], true);
    assert_eq!(rig.touches(1), ["General", "About"]);
    await_exit(retired);

    let successor = rig.supervisor_pid();
    for refused in [late.reply(), old(&["see"]).reply()] {
        assert_has(error_message(&refused, "version"), "newer");
    }
    assert_eq!((rig.supervisor_pid(), &rig.status(1)["holder"]), (successor, &json!("ada")));
    assert_eq!(old(&["stop", "--all"]).reply()["ok"], true);
    await_exit(successor);
}

#[test]
fn stop_all_ends_a_retired_supervisor_whose_work_drags_on() {
    let rig = Rig::one();
    let endless = rig.spawn(&["do", FOREVER]);
    rig.await_status(1, "state", "busy");
    let retired = rig.supervisor_pid();
    let mut newer = rig.connect().unwrap();
    newer.write_all(b"retire\n").unwrap();
    eventually("it takes no more clients", || rig.greeting().is_none());
    assert_has(&rig.ok(&["stop", "--all"]), &retired.to_string());
    assert_eq!(endless.reply()["error"]["code"], "outcome_unknown");
    await_exit(retired);
}

#[test]
fn a_long_wait_does_not_hold_up_an_upgrade_for_ever() {
    let rig = Rig::new(2, json!({}));
    let older = rig.older_build();
    let old = |args: &[&str]| rig.json_command_of(&older, args).start();
    let endless = old(&["do", FOREVER, "--udid", "00000001"]);
    eventually("it is busy", || old(&["ps"]).reply()["simulators"][0]["state"] == "busy");
    rig.ok(&["see", "--udid", "00000002"]);
    assert_has(
        endless.reply()["error"]["message"].as_str().unwrap(),
        "replaced by a newer simfast",
    );
}

#[test]
fn a_supervisor_that_serve_runs_is_not_displaced_and_follows_an_upgrade_of_its_program() {
    let rig = Rig::one();
    let older = rig.older_build();
    let mut serve = rig.serve_with(&mut rig.command_of(&older, &["serve"]));
    rig.command_of(&older, &["claim", "--holder", "ada"]).ok();
    assert_has(&rig.fails("version", &["see"]), "Upgrade the copy that it runs");
    assert_eq!(rig.supervisor_pid(), serve.pid());

    copy_program(PROGRAM.as_ref(), &rig.path("newer"));
    fs::rename(rig.path("newer"), older).unwrap();
    rig.ok(&["see"]);
    assert_eq!((rig.supervisor_pid(), &rig.status(1)["holder"]), (serve.pid(), &json!("ada")));
}
