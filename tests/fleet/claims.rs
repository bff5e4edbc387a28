//! Handing simulators out to agents.

use std::io::Write;

use rustix::fs::OFlags;
use serde_json::{Value, json};

use crate::kit::{FOREVER, Rig, Runnable, assert_has, error_message, eventually, udid};

#[test]
fn simultaneous_claims_never_share_a_simulator() {
    let rig = Rig::new(4, json!({}));
    (3..=4).for_each(|number| rig.set(number, json!({"booted": false})));
    let holders: Vec<String> = (0..10).map(|number| format!("agent-{number}")).collect();
    let calls: Vec<_> =
        holders.iter().map(|it| rig.spawn(&["claim", "--boot", "--holder", it])).collect();
    let replies = holders.iter().zip(calls.into_iter().map(|call| call.reply()));
    let (mut won, lost): (Vec<_>, Vec<_>) = replies.partition(|(_, reply)| reply["ok"] == true);
    won.sort_by_key(|(_, reply)| reply["udid"].to_string());
    assert_eq!(won.len(), 4, "{won:?} {lost:?}");
    for (number, (holder, reply)) in (1..).zip(&won) {
        assert_eq!(reply["udid"], udid(number));
        assert_eq!(rig.status(number)["holder"], **holder);
        for (_, refusal) in &lost {
            assert_has(error_message(refusal, "none_free"), holder);
        }
    }
}

#[test]
fn a_claim_boots_only_when_asked_and_ends_on_release() {
    let rig = Rig::new(2, json!({}));
    rig.set(1, json!({"booted": false}));
    assert_eq!(rig.ok(&["claim", "--holder", "ada"]), udid(2) + "\n");
    let message = rig.fails("none_free", &["claim"]);
    ["--boot", "ada", &udid(2)].iter().for_each(|part| assert_has(&message, part));
    assert_has(
        &rig.fails("none_free", &["claim", "--udid", &udid(2)]),
        "that simulator is not free",
    );
    assert_has(&rig.ok(&["ps"]), "ada");
    assert_has(&rig.ok(&["release", &udid(2)]), "ada");
    assert_eq!(rig.ok(&["claim", "--boot"]), udid(2) + "\n");
    assert_eq!(rig.calls_with("boot"), 0);
    assert_eq!(rig.ok(&["claim", "--boot"]), udid(1) + "\n");
    assert_eq!(rig.status(1)["state"], "ready");
}

#[test]
fn a_claim_survives_a_killed_supervisor_but_not_a_shutdown() {
    let rig = Rig::new(2, json!({}));
    ["ada", "grace"].iter().for_each(|holder| _ = rig.ok(&["claim", "--holder", holder]));
    rig.kill_supervisor();
    assert_has(&rig.fails("none_free", &["claim"]), "grace");

    rig.ok(&["shutdown", &udid(1)]);
    assert_eq!(rig.ok(&["claim", "--boot"]), udid(1) + "\n");
    rig.ok(&["stop", "--all"]);
    ["shutdown", "boot"].iter().for_each(|change| _ = rig.simctl(&[change, &udid(2)]));
    assert_eq!(rig.ok(&["claim"]), udid(2) + "\n");
}

#[test]
fn a_claim_lapses_with_disuse_but_not_during_a_request() {
    let rig = Rig::new(2, json!({}));
    let claim =
        |number| rig.ok(&["claim", "--udid", &udid(number), "--holder", "ada", "--ttl", "0.01"]);
    rig.ok_on(1, &["warm"]);
    let working = rig.spawn(&["--udid", &udid(1), "do", FOREVER]);
    rig.await_status(1, "state", "busy");
    claim(1);
    claim(2);
    rig.await_status(2, "holder", Value::Null);
    assert_eq!(rig.status(1)["holder"], "ada");
    drop(working);
    rig.await_status(1, "holder", Value::Null);
}

#[test]
fn a_claim_that_its_caller_never_heard_of_is_undone() {
    let rig = Rig::new(1, json!({"booted": false, "hang_reads": true}));
    let abandoned = rig.spawn(&["claim", "--boot", "--holder", "ada"]);
    rig.await_status(1, "holder", "ada");
    drop(abandoned);
    rig.await_status(1, "holder", Value::Null);
    assert_eq!(rig.ok(&["claim"]), udid(1) + "\n");
}

#[test]
fn a_claim_that_may_boot_is_not_told_to() {
    let rig = Rig::one();
    rig.ok(&["claim"]);
    assert_has(&rig.fails("none_free", &["claim", "--boot"]), "booted or not");
}

#[test]
fn claiming_twice_under_one_name_gives_the_same_simulator() {
    let rig = Rig::new(3, json!({"booted": false}));
    let calls = [(); 3].map(|()| rig.spawn(&["claim", "--boot", "--holder", "q"]));
    assert_eq!(calls.map(|it| it.reply()["udid"].clone()), [(); 3].map(|()| json!(udid(1))));
    assert_eq!(rig.json_as("bob", &["claim", "--boot", "--holder", "q"])["error"]["code"], "held");

    let fresh = || rig.ok(&["claim", "--fresh", "--holder", "r"]);
    assert_eq!(fresh(), fresh());
    assert_eq!((rig.calls_with("create"), rig.calls_with("erase")), (1, 1));
}

#[test]
fn a_claim_whose_answer_reaches_nobody_is_released() {
    let rig = Rig::new(2, json!({}));
    rig.ok(&["claim", "--udid", &udid(2), "--holder", "heard"]);
    // The pipe is full, so the caller is killed after the grant and before it has printed.
    let (_reader, mut writer) = std::io::pipe().unwrap();
    rustix::fs::fcntl_setfl(&writer, OFlags::NONBLOCK).unwrap();
    while writer.write(b"x").is_ok() {}
    rustix::fs::fcntl_setfl(&writer, OFlags::empty()).unwrap();
    let stuck = rig.command(&["claim", "--holder", "killed"]).stdout(writer).start();
    eventually("it is granted", || rig.read("run/claims.json").contains("killed"));
    drop(stuck);
    rig.await_status(1, "holder", Value::Null);
    assert_eq!(rig.status(2)["holder"], "heard");

    let mut session = rig.mcp(&[]);
    session.call("simulators", json!({"action": "claim"}));
    assert!(rig.status(1)["holder"].is_string());
    session.send(json!({"method": "notifications/cancelled", "params": {"requestId": 1}}));
    rig.await_status(1, "holder", Value::Null);
}
