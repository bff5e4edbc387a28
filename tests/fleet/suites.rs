//! `test`: which simulators it takes, and what it makes of each way in which a flow can end.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::kit::{DEMO, FOREVER, Rig, assert_has, eventually, signal, udid};

fn results(flow: &Value) -> Vec<&str> {
    flow["attempts"].as_array().unwrap().iter().map(|it| it["result"].as_str().unwrap()).collect()
}

#[test]
fn flows_are_spread_over_the_free_simulators_and_those_are_given_back() {
    let rig = Rig::new(3, json!({}));
    rig.ok(&["claim", "--udid", &udid(2), "--holder", "ada"]);
    for name in ["a", "b", "deep/c", "deep/d"] {
        rig.write(
            &format!("flows/{name}.steps"),
            format!("# tags: quick\n{DEMO} --restart\ntap Twins"),
        );
    }
    rig.write("flows/_part.steps", "tap Nothing");
    rig.write("flows/slow.steps", FOREVER);
    let printed = rig.ok(&["test", "flows", "--tag", "Quick"]);
    assert_has(&printed, "passed  flows/deep/c.steps (");
    assert_has(&printed, "\n4 flows: 4 passed, in ");
    let taps = [1, 2, 3].map(|number| rig.touches(number).len());
    assert!(taps[0] > 0 && taps[1] == 0 && taps[2] > 0 && taps[0] + taps[2] == 4, "{taps:?}");
    assert_eq!(
        [1, 2, 3].map(|it| rig.status(it)["holder"].clone()),
        [json!(null), json!("ada"), json!(null)]
    );
}

#[test]
fn nothing_runs_unless_every_file_is_sound_and_a_simulator_is_free() {
    let rig = Rig::one();
    rig.write("flows/_part.steps", "back\ntpa Form");
    assert_has(&rig.fails("usage", &["test", "flows"]), "there are no flows in flows");
    rig.write("flows/a.steps", DEMO);
    assert_has(&rig.fails("usage", &["test", "flows", "--tag", "x"]), "no flow has the tag x");
    assert_has(&rig.fails("usage", &["test", "flows", "-e", "A=1"]), "no file declares");
    rig.write("flows/z.steps", "include _part.steps");
    assert_has(
        &rig.fails("usage", &["test", "flows"]),
        "flows/_part.steps:2, included from flows/z.steps:1: ",
    );
    rig.ok(&["claim", "--holder", "ada"]);
    assert_has(&rig.fails("none_free", &["test", "flows/a.steps"]), "ada");
    assert_eq!(rig.calls_with("simctl launch"), 0);
}

#[test]
fn a_pass_on_a_retry_is_flaky_and_a_failure_comes_with_its_rerun() {
    let rig = Rig::one();
    rig.write(
        "a.steps",
        format!("var N 2\n{DEMO} --restart\ntap Trip\nassert Launches --value ${{N}}"),
    );
    let run = rig.json(&["test", "a.steps", "--retries", "1"]);
    assert_eq!((&run["ok"], &run["flows"][0]["status"]), (&json!(true), &json!("flaky")), "{run}");
    assert_eq!(results(&run["flows"][0]), ["failed", "passed"]);
    assert!(run["flows"][0]["attempts"][1]["steps"][1]["duration_ms"].as_f64().unwrap() > 0.0);

    let ran = rig.run(&["test", "a.steps", "-e", "N=9"]);
    assert_eq!(ran.status, Some(1));
    assert_has(&ran.stdout, "FAILED a.steps\n  a.steps:4: ");
    assert_has(&ran.stdout, "rerun: simfast test \"a.steps\" -e N=\"9\"\n");
}

#[test]
fn what_a_flow_changed_is_put_back_even_at_ctrl_c() {
    let rig = Rig::one();
    let state = || {
        let reply = rig.json(&[
            "do",
            "appearance",
            "text-size",
            DEMO,
            "optional tap #trip",
            "assert Location",
        ]);
        (
            reply["steps"][0]["message"].clone(),
            reply["steps"][1]["message"].clone(),
            reply["screen"]["elements"].clone(),
        )
    };
    rig.ok(&["text-size", "small"]);
    let before = state();
    assert!(before.2.is_array());
    let changes =
        "appearance dark\ntext-size extra-large\nrotate landscape-left\nlocation 48.85,2.35";
    rig.write("a.steps", format!("{changes}\ntap Nothing"));
    rig.fails("flow_failed", &["test", "a.steps"]);
    assert_eq!(state(), before);

    rig.write("a.steps", format!("{changes}\n{FOREVER}"));
    let (set_before, mut run) =
        (rig.calls_with("48.85"), rig.spawn(&["test", "a.steps", "--junit", "j.xml"]));
    eventually("the flow has changed all four", || rig.calls_with("48.85") > set_before);
    signal(run.pid(), Signal::INT);
    let reply = run.reply();
    assert_eq!(
        (&reply["error"]["code"], &reply["not_run"]),
        (&json!("cancelled"), &json!(1)),
        "{reply}"
    );
    assert!(rig.status(1)["holder"].is_null() && rig.path("j.xml").exists());
    assert_eq!(state(), before);
}

#[test]
fn a_killed_run_gives_its_simulators_back() {
    let rig = Rig::one();
    rig.write("a.steps", format!("{DEMO}\n{FOREVER}"));
    let run = rig.spawn(&["test", "a.steps"]);
    eventually("the flow has begun", || rig.calls_with("simctl launch") == 1);
    drop(run);
    rig.await_status(1, "holder", Value::Null);
}

#[test]
fn a_flow_whose_simulator_is_shut_down_starts_again_elsewhere() {
    let rig = Rig::new(2, json!({}));
    // Only the second has what the flow waits for.
    rig.set(2, json!({"screens": {"pages": {"Demo": [{"label": "Finish"}]}}}));
    rig.write("a.steps", format!("{DEMO}\nwait --for Finish --timeout 600000"));
    let run = rig.spawn(&["test", "a.steps"]);
    eventually("the flow has begun", || rig.calls_with("simctl launch") == 1);
    rig.simctl(&["shutdown", &udid(1)]);
    let reply = run.reply();
    assert_eq!(results(&reply["flows"][0]), ["lost", "passed"], "{reply}");
    assert_eq!((&reply["ok"], &reply["passed"]), (&json!(true), &json!(1)));
}
