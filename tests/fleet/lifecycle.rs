//! Starting, idling and stopping.

use std::collections::BTreeSet;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::kit::{
    PROGRAM, Rig, Runnable, Running, SETTINGS, assert_has, assert_lacks, await_exit, eventually,
    is_alive, pid_in, signal,
};

#[test]
fn twenty_cold_starts_leave_one_supervisor() {
    let rig = Rig::one();
    let clients: Vec<Running> = (0..20).map(|_| rig.spawn(&["ps"])).collect();
    let pids: BTreeSet<_> =
        clients.into_iter().map(|it| it.reply()["supervisor"]["pid"].as_u64()).collect();
    assert_eq!(pids, BTreeSet::from([Some(rig.supervisor_pid().into())]));
    let log = rig.read("run/supervisor.log");
    assert_eq!(log.matches("listening").count(), 1, "{log}");
}

#[test]
fn the_supervisor_holds_none_of_its_starters_pipes() {
    let rig = Rig::one();
    // Reading to the end would hang if any copy of either pipe were kept.
    let script = r#"exec "$0" warm 3>&1 7>&2"#;
    rig.command_of("/bin/sh", &["-c", script, PROGRAM]).ok();
    assert!(is_alive(rig.supervisor_pid()) && is_alive(rig.companion_pid(1)));
}

#[test]
fn a_failed_start_reports_its_real_error() {
    let rig = Rig::one();
    rig.uninstall("xcrun");
    let message = rig.fails("tool_missing", &["see"]);
    assert_has(&message, "xcrun");
    assert_has(&message, "--virtual");
    assert_eq!(rig.greeting(), None);
    rig.install("xcrun");
    rig.ok(&["see"]);
}

#[test]
fn stop_starts_no_supervisor() {
    let rig = Rig::one();
    assert_has(&rig.ok(&["stop"]), "no supervisor");
    assert_has(&rig.ok(&["stop", "--all"]), "no supervisor");
    assert_eq!((rig.greeting(), rig.tool_calls()), (None, vec![]));
}

#[test]
fn stop_ends_one_companion_and_stop_all_ends_everything() {
    let rig = Rig::new(2, json!({}));
    (1..=2).for_each(|number| _ = rig.ok_on(number, &["warm"]));
    let (supervisor, first, second) =
        (rig.supervisor_pid(), rig.companion_pid(1), rig.companion_pid(2));
    rig.ok_on(1, &["stop"]);
    await_exit(first);
    rig.await_status(1, "state", "cold");
    assert_eq!(rig.companion_pid(2), second);

    assert_has(&rig.ok(&["stop", "--all"]), &supervisor.to_string());
    [supervisor, second].into_iter().for_each(await_exit);
    assert!(!rig.path("run/supervisor.sock").exists());
    assert_eq!(rig.calls_with("simctl"), rig.calls_with("simctl list"));
}

#[test]
fn serve_runs_in_the_foreground_alone_and_ends_cleanly_on_a_signal() {
    let rig = Rig::one();
    let mut serve = rig.serve();
    rig.ok(&["warm"]);
    assert_eq!(rig.supervisor_pid(), serve.pid());
    assert_has(&rig.fails("supervisor", &["serve"]), "already running");
    let companion = rig.companion_pid(1);
    signal(serve.pid(), Signal::TERM);
    let ran = serve.finish();
    assert_eq!(ran.status, Some(0), "{ran:?}");
    assert_has(&ran.stderr, "listening on");
    await_exit(companion);
}

#[test]
fn only_a_simulator_in_use_gets_a_companion_and_a_log() {
    let rig = Rig::new(2, json!({}));
    rig.ok_on(1, &["status"]);
    rig.ok_on(2, &["do", "launch dev.simfast.demo", "tap Form", "tap #name", "type swordfish"]);
    assert_eq!(rig.status(1)["state"], "cold");
    assert_eq!((rig.count(1, "companion_started"), rig.count(2, "companion_started")), (0, 1));
    assert!(!rig.path("run/00000001.log").exists());
    let log = rig.read("run/00000002.log");
    assert_has(&log, "companion ready");
    assert_has(&log, "steps");
    assert_lacks(&log, "swordfish");
}

#[test]
fn an_idle_companion_is_released_but_serve_stays() {
    let rig = Rig::one().with_env("SIMFAST_IDLE_MIN", "0.002");
    let mut serve = rig.serve();
    rig.ok(&["do", SETTINGS]);
    await_exit(pid_in(&rig.events(1, "companion_started")[0]["pid"]).unwrap());
    // A list is asked for every few seconds, by when a supervisor that was going to exit has.
    let lists = rig.calls_with("simctl list");
    eventually("it has listed twice more", || rig.calls_with("simctl list") >= lists + 2);
    assert_eq!(rig.status(1)["state"], "cold");
    assert_has(&rig.ok(&["see"]), "General");
    assert_eq!((rig.count(1, "companion_started"), rig.supervisor_pid()), (2, serve.pid()));
}

#[test]
fn a_supervisor_with_nothing_to_do_exits() {
    let rig = Rig::one();
    rig.ok(&["ps"]);
    let supervisor = rig.supervisor_pid();
    rig.command(&["warm"]).env("SIMFAST_IDLE_MIN", "0.002").ok();
    await_exit(supervisor);
    assert_has(&rig.read("run/supervisor.log"), "nothing to do");
    rig.ok(&["see"]);
}

#[test]
fn ps_watch_follows_changes_until_its_reader_leaves() {
    let rig = Rig::one();
    let mut watch = rig.spawn(&["ps", "--watch"]);
    let mut holders = watch.lines_without_deadline().map(|line| {
        serde_json::from_str::<Value>(&line).unwrap()["simulators"][0]["holder"].clone()
    });
    assert_eq!(holders.next(), Some(Value::Null));
    rig.ok(&["claim", "--holder", "ada"]);
    assert!(holders.by_ref().take(90).any(|holder| holder == "ada"));
    drop(holders);
    assert_eq!(watch.finish().status, Some(0));
}
