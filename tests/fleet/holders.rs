//! Agents with names: pins, refusals, releases, and commands that run under a claim.

use std::os::unix::process::CommandExt;
use std::process::Stdio;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::kit::{
    PROGRAM, Rig, Runnable, SETTINGS, assert_has, error_message, eventually, signal, udid,
};

#[test]
fn a_holders_name_or_the_agents_stands_for_its_simulator() {
    let rig = Rig::new(3, json!({}));
    rig.ok(&["claim", "--udid", &udid(2), "--holder", "Ada"]);
    assert_eq!(rig.json_as("grace", &["claim", "--udid", &udid(3)])["holder"], "grace");
    assert_eq!(rig.json(&["--udid", "ada", "status"])["udid"], udid(2));
    assert_eq!(rig.json_as("grace", &["status"])["udid"], udid(3));
    assert_has(&rig.fails("no_simulator", &["--udid", "linus", "see"]), "no holder has that name");

    let clash = rig.run(&["claim", "--holder", "Virtual iPhone 2"]);
    assert_eq!(clash.stdout, udid(1) + "\n");
    assert_has(&clash.stderr, "also means Virtual iPhone 2");
    assert_eq!(rig.json(&["--udid", "Virtual iPhone 2", "status"])["udid"], udid(2));
    assert_has(&rig.ok(&["release", "ada"]), "released Virtual iPhone 2 from Ada");
    assert_eq!(rig.json_as("ada", &["release"])["message"], "\"ada\" holds no simulator");
}

#[test]
fn an_agent_whose_claim_has_lapsed_cannot_use_or_free_its_successors() {
    let rig = Rig::one();
    rig.json_as("ada", &["claim", "--ttl", "0.01"]);
    // Another agent's reads do not keep the claim alive.
    eventually("the claim lapses", || {
        rig.json_as("watcher", &["see"]);
        rig.status(1)["holder"].is_null()
    });
    rig.ok(&["claim", "--holder", "grace"]);
    for holders_own in [vec!["--udid", "grace"], vec!["--udid", &udid(1)]] {
        assert_eq!(
            rig.json(&[&holders_own[..], &["do", SETTINGS]].concat())["warning"],
            Value::Null
        );
    }
    assert_eq!(rig.json_as("ada", &["assert", "General"])["warning"], Value::Null);
    rig.write("a.steps", "tap General");
    for refused in [
        &["tap", "General"][..],
        &["stop"],
        &["stop", "--all"],
        &["test", "a.steps", "--udid", "grace"],
    ] {
        let reply = rig.json_as("ada", refused);
        ["by grace", "--force"].iter().for_each(|it| assert_has(error_message(&reply, "held"), it));
    }
    assert_eq!(rig.json_as("ada", &["type", "push", "--force"])["error"]["code"], "usage");
    assert_eq!(rig.count(1, "touch") + rig.count(1, "key"), 0);
    assert_has(
        rig.json_as("ada", &["tap", "General", "--force"])["warning"].as_str().unwrap(),
        "held by grace",
    );
    assert_eq!(rig.touches(1), ["General"]);
    assert_has(
        rig.json_as("ada", &["stop", "--force"])["message"].as_str().unwrap(),
        "held by grace",
    );
    for release in [&["release"][..], &["shutdown"], &["release", &udid(1)], &["release", "grace"]]
    {
        assert_eq!(rig.json_as("ada", release)["error"]["code"], "held");
    }
    rig.fails("no_simulator", &["release", "ada"]);
    assert_eq!(rig.status(1)["holder"], "grace");
    assert_eq!(rig.json_as("ada", &["release", "--force"])["ok"], true);
    assert_eq!(rig.status(1)["holder"], Value::Null);
}

#[test]
fn a_claim_chooses_by_model_and_runtime_and_refuses_what_does_not_exist_at_once() {
    let rig = Rig::new(3, json!({}));
    rig.set(2, json!({"model": "iPhone-SE-3rd-generation"}));
    rig.set(3, json!({"model": "iPhone-SE-3rd-generation", "runtime": "iOS-18-5"}));
    assert_eq!(rig.ok(&["claim", "--device", "iphone se", "--runtime", "18"]), udid(3) + "\n");
    assert_has(
        &rig.fails("none_free", &["claim", "--runtime", "18"]),
        "no simulator with iOS 18 is free",
    );
    assert_eq!(rig.ok(&["claim", "--device", "iPhone SE"]), udid(2) + "\n");
    assert_has(
        &rig.fails("no_simulator", &["claim", "--device", "iPhone 17", "--wait", "600"]),
        &udid(1),
    );
    for bad in
        [["--wait", "-1"], ["--runtime", "latest"], ["--device", " "], ["--", "no-such-program"]]
    {
        rig.fails("usage", &[&["claim"], &bad[..]].concat());
    }
    assert_eq!(rig.status(1)["holder"], Value::Null);
}

#[test]
fn a_command_runs_pinned_and_its_status_is_passed_on() {
    let rig = Rig::new(2, json!({}));
    rig.ok(&["claim", "--udid", &udid(1)]);
    let script =
        r#""$0" do "launch com.apple.Preferences" "tap $1" >&2; echo "$SIMFAST_AGENT $2"; exit 7"#;
    let ran = rig.run(&[
        "claim", "--holder", "ci", "--", "/bin/sh", "-c", script, PROGRAM, "Camera", "--udid=x",
    ]);
    assert_eq!((ran.status, &*ran.stdout), (Some(7), "ci --udid=x\n"), "{ran:?}");
    assert_eq!(
        (rig.touches(2), &rig.status(2)["holder"]),
        (vec!["Camera".to_owned()], &Value::Null)
    );
}

#[test]
fn a_commands_claim_lasts_while_it_runs_and_ends_however_it_is_ended() {
    let rig = Rig::new(2, json!({}));
    for (ending, status) in [(Signal::TERM, Some(143)), (Signal::KILL, None)] {
        // Were the claim left to lapse, it would outlast the test.
        let ttl = if ending == Signal::KILL { "30" } else { "0.05" };
        let mut command = rig.command(&[
            "claim",
            "--udid",
            &udid(1),
            "--holder",
            "ci",
            "--ttl",
            ttl,
            "--",
            "/bin/sh",
            "-c",
            "echo begun; read line",
        ]);
        let mut running = command.stdin(Stdio::piped()).process_group(0).start();
        running.lines().next().unwrap();
        rig.ok(&[
            "claim",
            "--udid",
            &udid(2),
            "--ttl",
            if ending == Signal::KILL { "0.001" } else { "0.07" },
        ]);
        rig.await_status(2, "holder", Value::Null);
        assert_eq!(rig.status(1)["holder"], "ci");
        let _input = running.child().stdin.take();
        signal(running.pid(), ending);
        assert_eq!(running.child().wait().unwrap().code(), status);
        rig.await_status(1, "holder", Value::Null);
    }
}

#[test]
fn a_shell_with_no_name_keeps_other_shells_out_for_as_long_as_it_lives() {
    let rig = Rig::one();
    let shell = |script: &str| {
        let mut command = rig.command_of("/bin/sh", &["-c", script, PROGRAM]);
        // SAFETY: `setsid` may be called between fork and exec.
        unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
        command
    };
    rig.write("a.steps", "button home");
    let script = r#"U=$("$0" claim) && "$0" --udid $U button home >&2 && "$0" --udid $U test a.steps >&2; echo $?; read line"#;
    let mut first = shell(script).stdin(Stdio::piped()).start();
    assert_eq!(first.lines().next().unwrap(), "0");
    assert_has(&shell(r#""$0" button home"#).run().stderr, "is held by pid");
    drop(first);
    shell(r#""$0" button home"#).ok();
}

#[test]
fn a_release_puts_back_the_settings_even_under_a_new_supervisor() {
    let rig = Rig::one();
    rig.json_as("ada", &["claim"]);
    assert_eq!(rig.json_as("ada", &["appearance", "dark"])["ok"], true);
    rig.kill_supervisor();
    rig.ok(&["release", "ada"]);
    assert_eq!(rig.simctl(&["ui", &udid(1), "appearance"]).stdout.trim(), "light");
}
