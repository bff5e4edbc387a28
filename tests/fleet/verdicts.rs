//! The verdict of `test` is true: late crashes, reruns, baselines, killed runs and skipped steps.

use std::process::Command;

use rustix::process::Signal;
use serde_json::json;

use crate::kit::{
    DEMO, FOREVER, PROGRAM, Rig, Runnable, assert_has, assert_lacks, eventually, signal, udid,
};

#[test]
fn a_crash_soon_after_the_last_step_fails_that_flow_and_no_other() {
    let crash = json!({"all": [{"open": "Receipt"}, {"crash_after": 1500}]});
    let page = json!([{"kind": "Button", "label": "Pay", "does": crash}]);
    let rig = Rig::new(1, json!({"first_report_ms": 0, "screens": {"pages": {"Demo": page}}}));
    // The second flow has to wait for the first one's app, and the fourth need not wait for the third's.
    rig.write("flows/a.steps", format!("{DEMO} --restart\ntap Pay"));
    rig.write("flows/b.steps", format!("{DEMO} --restart\nassert Pay"));
    rig.write("flows/c.steps", format!("{DEMO} --restart\ntap Pay --no-see"));
    rig.write("flows/d.steps", "launch com.apple.Preferences\nassert General");
    let run = rig.json(&["test", "flows", "--out", "out"]);
    for flow in run["flows"].as_array().unwrap() {
        let crashes = ["flows/a.steps", "flows/c.steps"].iter().any(|it| flow["path"] == *it);
        assert_eq!(flow["error"]["code"], json!(crashes.then_some("app_crashed")), "{flow}");
    }
    assert_eq!((&run["passed"], &run["failed"]), (&json!(2), &json!(2)));
    assert_eq!(rig.read("out/index.html").matches("coalitionName").count(), 2);
    let at = |kind| rig.events(1, kind).last().unwrap()["at"].as_u64();
    assert!(at("launch") < at("crash"), "the last flow waited");
}

#[test]
fn a_flow_that_crashes_its_app_names_the_report_even_if_that_is_slow() {
    for after_ms in [0, 1500] {
        let pay = json!({"kind": "Button", "label": "Pay", "does": {"crash_after": after_ms}});
        let rig =
            Rig::new(1, json!({"first_report_ms": 3000, "screens": {"pages": {"Demo": [pay]}}}));
        rig.write("a.steps", format!("{DEMO}\ntap Pay"));
        let printed = rig.run(&["test", "a.steps", "--junit", "junit.xml"]).stdout;
        for text in [printed, rig.read("junit.xml")] {
            assert_has(&text, "APP CRASHED: dev.simfast.demo");
            assert_has(&text, ".ips");
        }
    }
}

#[test]
fn an_error_soon_after_a_last_check_of_a_text_fails_the_flow() {
    let later = json!({"after": {"ms": 2000, "does": {"say": "Payment failed"}}});
    let pay = json!({"kind": "Button", "label": "Pay", "does": {"all": [{"say": "Paid"}, later]}});
    let rig = Rig::new(1, json!({"screens": {"pages": {"Demo": [pay]}}}));
    rig.write("a.steps", format!("{DEMO}\ntap Pay\nassert Paid"));
    let error = &rig.json(&["test", "a.steps"])["flows"][0]["error"];
    assert_eq!(error["code"], "assertion_failed", "{error}");
}

#[test]
fn a_rerun_line_fails_in_the_same_way_or_the_shell_refuses_it() {
    let rig = Rig::one().with_env("USER", "root");
    rig.write("a.steps", format!("var CODE\nvar USER\n{DEMO} --restart\ntap Form\nfill Name ${{CODE}}${{USER}}\nassert Name --empty --timeout 0"));
    let run = rig.json(&["test", "a.steps", "-e", "CODE=abc", "-e", "USER=ada"]);
    let line = run["flows"][0]["rerun"]
        .as_str()
        .unwrap()
        .replace("simfast test", &format!("{PROGRAM} test"));
    let shell = || -> Command { rig.command_of("/bin/sh", &["-c", &line]) };
    let launches = rig.count(1, "launch");
    assert_has(&shell().env("TEST_USER", "ada").run().stderr, "CODE");
    assert_has(&shell().env("CODE", "abc").run().stderr, "TEST_USER");
    assert_eq!(rig.count(1, "launch"), launches);
    assert_has(
        &shell().env("CODE", "abc").env("TEST_USER", "ada").run().stdout,
        "holds \"abcada\"",
    );
}

#[test]
fn two_screens_with_one_baseline_fail_even_with_a_retry() {
    let rig = Rig::one();
    rig.write("flows/a.steps", format!("{DEMO} --restart\nshot --compare home"));
    rig.write("flows/b.steps", format!("{DEMO} --restart\ntap Form\nshot --compare home"));
    let update = || rig.json(&["test", "flows", "--update-shots", "--retries", "1"]);
    let run = update();
    assert_eq!((&run["failed"], &run["flaky"], &run["ok"]), (&json!(1), &json!(0), &json!(false)));
    assert_has(&run.to_string(), r#"simfast test \"flows\" --update-shots"#);
    rig.ok(&["test", "flows/a.steps", "--update-shots"]);
    assert_has(&update().to_string(), "flows/a.steps:2 has matched");
}

#[test]
fn a_killed_run_leaves_no_passing_junit_file() {
    let rig = Rig::one();
    rig.write("good.steps", "wait 10");
    rig.write("endless.steps", FOREVER);
    for (kind, error) in [(Signal::HUP, "the run was interrupted"), (Signal::KILL, "was killed")] {
        rig.ok(&["test", "good.steps", "--junit", "j.xml"]);
        assert_has(&rig.read("j.xml"), r#"errors="0""#);
        let mut run = rig.spawn(&["test", "endless.steps", "--junit", "j.xml"]);
        eventually("the flow runs", || rig.status(1)["state"] == "busy");
        signal(run.pid(), kind);
        run.child().wait().unwrap();
        assert_has(&rig.read("j.xml"), error);
        assert_lacks(&rig.read("j.xml"), r#"errors="0""#);
    }
}

#[test]
fn a_run_that_cannot_begin_leaves_no_passing_junit_file() {
    let rig = Rig::one();
    rig.write("a.steps", "wait 10");
    rig.ok(&["test", "a.steps", "--junit", "j.xml"]);
    rig.write("a.steps", "tapp Save");
    rig.fails("usage", &["test", "a.steps", "--junit", "j.xml"]);
    assert_has(&rig.read("j.xml"), r#"errors="1""#);
}

#[test]
fn the_summary_counts_skipped_steps_and_the_landscape_is_put_back() {
    let rig = Rig::one();
    rig.ok(&["do", DEMO, "rotate landscape-right"]);
    rig.write("a.steps", "rotate portrait\noptional tap Nothing\noptional alert accept");
    assert_has(&rig.ok(&["test", "a.steps", "--junit", "j.xml"]), " s; 2 optional steps skipped\n");
    assert_has(&rig.read("j.xml"), "a.steps:2: skipped");
    assert_eq!(rig.events(1, "rotate").last().unwrap()["orientation"], "LandscapeRight");
}

#[test]
fn no_simulator_and_no_text_is_dropped_from_a_command_line() {
    let rig = Rig::new(2, json!({})).with_env("SIMFAST_UDID", &udid(1));
    rig.write("a.steps", DEMO);
    assert_has(
        &rig.fails("usage", &["test", "a.steps", "--udid", &udid(1), "--udid", &udid(2)]),
        "given twice",
    );
    rig.ok(&["do", DEMO, "tap Form", "tap Name"]);
    assert_has(&rig.fails("usage", &["type", "curl", "--format", "json", "-v"]), "in quotes");
    assert_eq!(rig.count(1, "key"), 0);
    assert_has(
        &rig.ok(&["type", "curl", "--format", "json"]),
        "--format and its value were not typed",
    );
    assert_has(&rig.ok(&["type", "build", "--platform", "ios"]), "--platform and its value");
    assert_lacks(
        &rig.ok(&["--format", "json", "fill", "Name", "--", "a", "--format", "b", "--submit"]),
        "not typed",
    );
    rig.ok(&["assert", "Name", "--value", "a --format b --submit"]);
}
