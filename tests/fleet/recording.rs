//! A recording ends with SIGINT whatever dies, as the device can otherwise record no more.

use std::fs;

use rustix::process::Signal;
use serde_json::json;

use crate::kit::{FOREVER, Rig, SETTINGS, assert_has, eventually, pid_in, signal};

#[test]
fn a_recording_ends_properly_whatever_dies() {
    let rig = Rig::one();
    let start = || _ = rig.ok(&["record", "start", "a.mp4"]);
    let mut recordings = 0;
    let mut await_its_end = || {
        recordings += 1;
        eventually("the recording has ended", || rig.count(1, "recording_ended") == recordings);
    };

    let client = rig.spawn(&["do", "record start a.mp4", FOREVER, "record stop"]);
    eventually("it records", || rig.count(1, "recording_started") == 1);
    drop(client);
    await_its_end();

    start();
    rig.kill_supervisor();
    await_its_end();
    assert_has(&rig.fails("not_found", &["record", "stop"]), "an earlier one is at");

    let mut session = rig.mcp(&[]);
    assert!(!session.call("batch", json!({"steps": ["record start mcp.mp4"]})).0);
    session.kill();
    await_its_end();
    eventually("its video is saved", || rig.path("mcp.mp4").exists());

    if cfg!(debug_assertions) {
        start();
        fs::write(rig.panic_marker(1), "").unwrap();
        rig.ok(&["see"]);
        await_its_end();
        assert_has(&rig.ok(&["record", "stop"]), "had ended before this step");
    }

    rig.ok(&["record", "start", "short.mov", "--max", "1"]);
    await_its_end();
    assert_has(&rig.fails("device", &["record", "start", "b.mp4"]), "short.mov has not been saved");
    rig.ok(&["record", "stop"]);
    assert_eq!(fs::read(rig.path("short.mov")).unwrap()[4..8], *b"ftyp");
}

#[test]
fn a_batch_that_fails_still_saves_its_video() {
    let rig = Rig::one();
    let reply = rig.json(&["do", "record start a.mp4", SETTINGS, "assert Nothing", "record stop"]);
    assert_eq!(reply["error"]["code"], "assertion_failed", "{reply}");
    assert!(rig.path("a.mp4").exists() && rig.count(1, "recording_ended") == 1);
    assert_eq!(rig.list("run/outbox").len(), 0);
}

#[test]
fn a_second_recording_is_refused_and_a_killed_recorder_is_explained() {
    let rig = Rig::one();
    rig.ok(&["record", "start", "a.mp4"]);
    assert_has(&rig.fails("device", &["record", "start", "b.mp4"]), "`record stop`");
    signal(pid_in(&rig.events(1, "recording_started")[0]["pid"]).unwrap(), Signal::KILL);
    assert_has(&rig.fails("device", &["record", "stop"]), "not whole");
    assert_has(&rig.fails("device", &["record", "start", "b.mp4"]), "`simfast boot`");
    assert!(!rig.path("a.mp4").exists());
}
