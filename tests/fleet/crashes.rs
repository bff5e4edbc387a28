//! Companions, actors and supervisors that die.

use std::fs;

use rustix::process::Signal;
use serde_json::json;

use crate::kit::{
    FOREVER, Rig, SETTINGS, assert_has, await_exit, eventually, pid_in, signal, udid,
};

#[test]
fn an_idle_companion_that_dies_is_replaced_unasked() {
    let rig = Rig::new(2, json!({}));
    (1..=2).for_each(|number| _ = rig.ok_on(number, &["warm"]));
    let (victim, bystander) = (rig.companion_pid(1), rig.companion_pid(2));
    signal(victim, Signal::KILL);
    rig.await_new_companion(1, victim);
    assert_eq!(rig.status(1)["restarts"], 1);
    assert_eq!((rig.companion_pid(2), &rig.status(2)["restarts"]), (bystander, &json!(0)));
}

#[test]
fn a_gesture_cut_short_is_not_resent_and_its_finger_is_lifted() {
    let rig = Rig::one();
    rig.ok(&["do", SETTINGS]);
    rig.set(1, json!({"crash_on_hid": true}));
    let reply = rig.json(&["do", "tap General", "button home"]);
    assert_eq!(reply["error"]["code"], "outcome_unknown", "{reply}");
    assert!(reply["screen"]["elements"].is_array(), "{reply}");
    eventually("the finger is up", || rig.count(1, "up") == 1);
    assert_eq!((rig.count(1, "down"), rig.count(1, "button")), (1, 0));
}

#[test]
fn a_read_is_retried_and_the_queue_is_served_when_the_companion_dies() {
    let rig = Rig::one();
    rig.ok(&["do", SETTINGS]);
    let companion = rig.companion_pid(1);
    signal(companion, Signal::STOP);
    let read = rig.spawn(&["see"]);
    rig.await_status(1, "state", "busy");
    let queued = rig.spawn(&["tap", "General"]);
    rig.await_status(1, "queued", 1);
    signal(companion, Signal::KILL);
    assert_eq!(read.reply()["screen"]["app"], "Settings");
    assert_eq!(queued.reply()["ok"], true);
    assert_eq!(rig.touches(1), ["General"]);
}

#[test]
#[cfg(debug_assertions)]
fn an_actor_that_panics_restarts_with_its_queue_and_resends_nothing() {
    let rig = Rig::one();
    let marker = rig.panic_marker(1);
    rig.ok(&["do", SETTINGS]);
    let (supervisor, companion) = (rig.supervisor_pid(), rig.companion_pid(1));
    rig.set(1, json!({"hang_hid": true}));
    let doomed = rig.spawn(&["tap", "General"]);
    rig.await_status(1, "state", "busy");
    let queued = rig.spawn(&["tap", "About"]);
    rig.await_status(1, "queued", 1);
    fs::write(&marker, "").unwrap();
    rig.set(1, json!({"hang_hid": false}));
    assert_eq!(doomed.reply()["error"]["code"], "outcome_unknown");
    assert_eq!(queued.reply()["ok"], true);
    assert_eq!(rig.touches(1), ["General", "About"]);
    await_exit(companion);

    fs::write(&marker, "").unwrap();
    assert_has(&rig.ok(&["see"]), "iOS Version");
    assert!(!marker.exists());

    let companion = rig.companion_pid(1);
    fs::write(&marker, "").unwrap();
    rig.fails("outcome_unknown", &["wait", "1ms"]);
    rig.await_new_companion(1, companion);
    assert_eq!((rig.supervisor_pid(), &rig.status(1)["restarts"]), (supervisor, &json!(3)));
}

#[test]
fn a_companion_that_cannot_start_shows_as_failed_until_the_cause_goes() {
    let rig = Rig::new(1, json!({"crash_on_start": true}));
    assert_has(&rig.fails("device", &["see"]), "private framework");
    eventually("it has tried again", || rig.calls_with("idb_companion") >= 2);
    assert_eq!(rig.status(1)["state"], "failed");
    assert_has(&rig.ok(&["ps"]), "private framework");
    rig.set(1, json!({"crash_on_start": false}));
    rig.await_status(1, "state", "ready");
    assert_eq!(rig.status(1)["note"], json!(null));
}

#[test]
fn axe_stands_in_while_the_companion_keeps_crashing() {
    let rig = Rig::one();
    rig.install("axe");
    rig.ok(&["do", SETTINGS]);
    rig.set(1, json!({"crash_on_start": true}));
    signal(rig.companion_pid(1), Signal::KILL);
    rig.await_status(1, "backend", "axe");
    assert_has(&rig.ok(&["tap", "General"]), "via axe");
    assert_has(&rig.ok(&["status"]), "private framework");

    // The next companion never gets past its first read, which must not hold AXe up.
    let started = rig.count(1, "companion_started");
    rig.set(1, json!({"crash_on_start": false, "read_ms": 3_600_000}));
    eventually("another has started", || rig.count(1, "companion_started") > started);
    assert_has(&rig.ok(&["tap", "About"]), "via axe");
    let hung = pid_in(&rig.events(1, "companion_started")[started]["pid"]).unwrap();
    rig.set(1, json!({"read_ms": 10}));
    signal(hung, Signal::KILL);

    rig.await_status(1, "backend", "companion");
    assert_has(&rig.ok(&["tap", "General"]), "via companion");
    assert_eq!(rig.touches(1), ["General", "About", "General"]);
}

#[test]
fn a_killed_supervisor_takes_even_a_frozen_companion_with_it() {
    let rig = Rig::new(2, json!({}));
    (1..=2).for_each(|number| _ = rig.ok_on(number, &["warm"]));
    let (supervisor, companions) =
        (rig.supervisor_pid(), [rig.companion_pid(1), rig.companion_pid(2)]);
    let in_flight = rig.spawn(&["--udid", &udid(1), "do", FOREVER]);
    rig.await_status(1, "state", "busy");
    signal(companions[1], Signal::STOP);
    signal(supervisor, Signal::KILL);
    assert_eq!(in_flight.reply()["error"]["code"], "outcome_unknown");
    companions.into_iter().for_each(await_exit);

    rig.ok_on(1, &["see"]);
    assert_ne!(rig.supervisor_pid(), supervisor);
    let mut sockets = rig.list("run");
    sockets.retain(|path| path.extension().is_some_and(|it| it == "sock"));
    assert_eq!(sockets.len(), 2, "{sockets:?}");
}
