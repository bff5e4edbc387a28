//! Clients that leave, stall, crowd in or talk nonsense.

use std::io::{Read, Write};
use std::net::Shutdown;

use rustix::process::Signal;
use serde_json::json;

use crate::kit::{FOREVER, Rig, Running, SETTINGS, assert_has, eventually, signal};

#[test]
fn an_interrupted_client_loses_its_remaining_steps_and_leaves_no_finger_down() {
    let rig = Rig::new(1, json!({"generation": "C"}));
    rig.ok(&["do", SETTINGS]);
    let mut client = rig.spawn(&["do", "tap General --long", FOREVER, "button home"]);
    eventually("the finger is down", || rig.count(1, "down") == 1);
    let abandoned = rig.spawn(&["button", "lock"]);
    rig.await_status(1, "queued", 1);
    drop(abandoned);
    rig.await_status(1, "queued", 0);
    signal(client.pid(), Signal::INT);
    rig.ok(&["see"]);
    assert_eq!(["down", "up", "button"].map(|event| rig.count(1, event)), [1, 1, 0]);
    assert_eq!(rig.status(1)["restarts"], 0);
}

#[test]
fn stop_in_the_middle_of_a_touch_leaves_no_finger_down() {
    for axe_only in ["0", "1"] {
        let rig =
            Rig::new(1, json!({"generation": "C"})).with_env("SIMFAST_NO_COMPANION", axe_only);
        rig.install("axe");
        rig.ok(&["do", SETTINGS]);
        let client = rig.spawn(&["do", "tap General --long", FOREVER]);
        eventually("the finger is down", || rig.count(1, "down") == 1);
        rig.ok(&["stop"]);
        assert_eq!(client.reply()["error"]["code"], "outcome_unknown");
        // If lifting took longer than `stop` waits, it comes before the next input.
        rig.ok(&["key", "escape", "--no-see"]);
        assert_eq!((rig.count(1, "down"), rig.count(1, "up")), (1, 1), "AXe only: {axe_only}");
    }
}

#[test]
fn junk_and_stalled_clients_disturb_nobody() {
    let rig = Rig::one();
    rig.ok(&["do", SETTINGS]);
    let (supervisor, companion) = (rig.supervisor_pid(), rig.companion_pid(1));
    let say = |bytes: &[u8]| {
        let mut stream = rig.connect().unwrap();
        // The supervisor may hang up before it has heard everything.
        _ = stream.write_all(bytes);
        stream
    };
    let _stalled = [&b""[..], b"requ", b"request\n", b"request\n\0\0\0\x40half"].map(say);
    let huge_string = b"request\n\0\0\0\x0a\x01\xfd\xff\xff\xff\xff\xff\xff\xff\x7f";
    for junk in [
        &b"GET / HTTP/1.1\r\n\r\n"[..],
        &[0xff; 100_000],
        b"request\n\xff\xff\xff\xff",
        huge_string,
    ] {
        let (mut stream, mut answer) = (say(junk), Vec::new());
        _ = stream.shutdown(Shutdown::Write);
        _ = stream.read_to_end(&mut answer);
        assert!(answer.is_empty() || answer.ends_with(format!(" {supervisor}\n").as_bytes()));
    }

    rig.set(1, json!({"hang_reads": true}));
    let mut frozen = rig.spawn(&["see", "--raw"]);
    rig.await_status(1, "state", "busy");
    signal(frozen.pid(), Signal::STOP);
    rig.set(1, json!({"hang_reads": false}));
    rig.ok(&["tap", "General"]);
    assert_eq!(rig.touches(1), ["General"]);
    assert_eq!((rig.supervisor_pid(), rig.companion_pid(1)), (supervisor, companion));
}

#[test]
fn the_queue_holds_sixty_four_requests_and_serves_them_all() {
    let rig = Rig::one();
    rig.ok(&["warm"]);
    let blocker = rig.spawn(&["do", FOREVER]);
    rig.await_status(1, "state", "busy");
    let queued: Vec<Running> = (0..64).map(|_| rig.spawn(&["warm"])).collect();
    rig.await_status(1, "queued", 64);
    assert_has(&rig.fails("limit", &["button", "home"]), "64");
    drop(blocker);
    queued.into_iter().for_each(|client| assert_eq!(client.reply()["ok"], true));
    assert_eq!(rig.count(1, "button"), 0);
}
