//! One table, and claims, across two machines.

use std::thread;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::kit::{EXAMPLE_SUITE, FLOW, Runnable, SETTINGS, assert_has, eventually, signal, udid};
use crate::network;

#[test]
fn ps_shows_one_table_in_which_an_unreachable_host_is_a_row() {
    let network = network(2);
    network.cut_off(&network.a);
    let table = network.agent.ok(&["ps", "--host", "a, b"]);
    let first_words = |row: &str| row.split_whitespace().take(4).collect::<Vec<_>>().join(" ");
    assert_eq!(
        table.lines().skip(1).take(3).map(first_words).collect::<Vec<_>>(),
        [
            "a - - unreachable".into(),
            format!("b/{} Virtual iPhone 1", udid(1)),
            format!("b/{} Virtual iPhone 2", udid(2))
        ]
    );
    assert_has(&table, "\na: it cannot be reached");

    let ps = network.agent.json(&["ps", "--host", "a,b"]);
    assert_eq!((&ps["ok"], &ps["hosts"][0]["error"]["code"]), (&json!(true), &json!("remote")));
    assert_eq!(ps["hosts"][1]["supervisor"]["pid"], network.b.rig.supervisor_pid());
    assert_eq!(ps["simulators"][1]["udid"], format!("b/{}", udid(2)));
}

#[test]
fn a_claim_goes_to_the_least_busy_host_and_boots_only_as_a_last_resort() {
    let network = network(3);
    network.a.rig.set(3, json!({"booted": false}));
    network.a.rig.ok(&["claim", "--holder", "ada"]);
    let claim = || network.agent.ok(&["claim", "--boot", "--host", "a,b"]);
    let pins = [(); 5].map(|()| claim().trim().to_owned());
    assert_eq!(pins.each_ref().map(|pin| &pin[..2]), ["b/", "b/", "a/", "b/", "a/"]);
    assert_eq!(pins[4], format!("a/{}", udid(3)));

    let refusal = network.agent.fails("none_free", &["claim", "--host", "a,b"]);
    ["\na: no simulator is free", "\nb: no simulator is free", ": ada"]
        .into_iter()
        .for_each(|part| assert_has(&refusal, part));
    network.agent.ok(&["release", &pins[1]]);
    network.cut_off(&network.a);
    assert_eq!(claim().trim(), pins[1]);
}

#[test]
fn agents_spread_over_both_hosts_and_outlast_the_death_of_one() {
    let network = network(4);
    let (agent, a, b) = (&network.agent, &network.a.rig, &network.b.rig);
    let claim = || agent.ok(&["claim", "--host", "a,b"]).trim().to_owned();
    let mut pins = thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(claim)).map(|claiming| claiming.join().unwrap())
    });
    pins.sort();
    let expected = [("a", 1), ("a", 2), ("b", 1), ("b", 2)];
    assert_eq!(pins, expected.map(|(host, number)| format!("{host}/{}", udid(number))));

    // The taps on `b` get stuck inside the device, so that it dies in the middle of them.
    (1..=2).for_each(|number| b.set(number, json!({"hang_hid": true})));
    pins.iter().for_each(|pin| _ = agent.ok(&["do", SETTINGS, "--udid", pin]));
    let walk = |pin: &str| -> Option<Value> {
        let mut replies = FLOW.iter().map(|label| agent.json(&["tap", label, "--udid", pin]));
        replies.find(|reply| reply["ok"] != true).map(|reply| reply["error"]["code"].clone())
    };
    let work = |pin: &str| {
        let failure = walk(pin)?;
        let pin = claim();
        agent.ok(&["do", SETTINGS, "--udid", &pin]);
        assert_eq!(walk(&pin), None);
        Some(failure)
    };
    let failures = thread::scope(|scope| {
        let agents = pins.each_ref().map(|pin| scope.spawn(|| work(pin)));
        eventually("both are in a step", || (1..=2).all(|it| b.status(it)["state"] == "busy"));
        let supervisor = b.supervisor_pid();
        network.cut_off(&network.b);
        signal(supervisor, Signal::KILL);
        agents.map(|agent| agent.join().unwrap())
    });
    let unknown = Some(json!("outcome_unknown"));
    assert_eq!(failures, [None, None, unknown.clone(), unknown]);
    for number in 1..=4 {
        assert_eq!((a.touches(number), b.touches(number)), (FLOW.map(String::from).into(), vec![]));
    }
}

#[test]
fn a_claim_waits_on_every_host_and_its_holder_is_found_on_any() {
    let network = network(1);
    let on_all = |args: &[&str]| network.agent.json(&[&["--host", "a,b"], args].concat());
    let claims =
        ["ada", "grace"].map(|holder| on_all(&["claim", "--holder", holder])["udid"].take());
    assert_eq!(on_all(&["--udid", "grace", "status"])["udid"], claims[1]);
    assert_eq!(network.agent.json_as("ada", &["--host", "a,b", "status"])["udid"], claims[0]);
    assert_has(
        on_all(&["--udid", "linus", "see"])["error"]["message"].as_str().unwrap(),
        "no holder has that name",
    );

    let asked = network.ssh_calls().matches("relay").count();
    let waiting = network.agent.spawn(&[
        "--host",
        "a,b",
        "claim",
        "--wait",
        "600",
        "--",
        "/bin/sh",
        "-c",
        r#"echo "\"$SIMFAST_UDID\"""#,
    ]);
    // Each host is surveyed twice, refuses once, and then gives a place in its line.
    eventually("it waits", || network.ssh_calls().matches("relay").count() >= asked + 8);
    assert_eq!(on_all(&["release", "grace"])["ok"], true);
    assert_eq!(waiting.reply(), claims[1]);
    let holders = [&network.a, &network.b].map(|host| host.rig.status(1)["holder"].take());
    assert_eq!(holders.iter().filter(|it| !it.is_null()).collect::<Vec<_>>(), ["ada"]);

    let fresh = on_all(&["claim", "--fresh", "--device", "iPhone SE", "--holder", "linus"]);
    assert_has(
        on_all(&["--udid", "linus", "status"])["simulators"][0]["name"].as_str().unwrap(),
        "iPhone SE",
    );
    assert!(fresh["host"].is_string(), "{fresh}");
}

#[test]
fn the_example_suite_passes_though_one_of_two_hosts_dies_half_way() {
    let network = network(1);
    let run = network.agent.spawn(&["test", EXAMPLE_SUITE, "--host", "a,b", "--out", "report"]);
    eventually("a flow runs on the first host", || network.a.rig.calls_with("simctl launch") > 0);
    network.cut_off(&network.a);
    let reply = run.reply();
    assert_eq!((&reply["ok"], &reply["passed"]), (&json!(true), &json!(4)), "{reply}");
    let attempts =
        reply["flows"].as_array().unwrap().iter().flat_map(|it| it["attempts"].as_array().unwrap());
    let lost: Vec<_> = attempts
        .filter(|it| it["result"] != "passed")
        .map(|it| (&it["result"], &it["udid"]))
        .collect();
    assert_eq!(lost, [(&json!("lost"), &json!(format!("a/{}", udid(1))))]);
    assert!(network.b.rig.status(1)["holder"].is_null());
}

#[test]
fn one_session_for_each_host_carries_its_events_and_a_lost_host_is_named() {
    let network = network(1);
    let agent = &network.agent;
    agent.ok(&["--host", "a", "do", SETTINGS]);
    let mut following = agent.command(&["--host", "a,b", "trace", "--follow"]).start();
    let mut lines = following.lines();
    assert_has(&lines.next().unwrap(), "  a/00000001  ");
    network.b.rig.ok(&["do", SETTINGS, "tap General"]);
    assert_has(&lines.nth(1).unwrap(), "b/00000001");
    assert_eq!(network.ssh_calls().matches("simfast relay").count(), 3);

    network.cut_off(&network.b);
    let mut warnings = following.error_lines();
    assert_has(&warnings.next().unwrap(), "b: the link dropped");
    network.a.rig.ok(&["tap", "Camera"]);
    assert_has(&lines.next().unwrap(), "tap Camera");
    let saved = agent.json(&["--host", "a,b", "trace", "--save", "out"]);
    assert_eq!(saved["error"]["code"], "remote");
    assert_has(&agent.ok(&["see", "--from", "out/simfast-files/tree-1-2.json"]), "[Settings]");
}
