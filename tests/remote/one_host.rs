//! Commands, files and faults, with one other machine.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use serde_json::json;

use crate::kit::{DEMO, FOREVER, Runnable, SETTINGS, assert_has, await_exit, eventually, udid};
use crate::network;

#[test]
fn commands_run_on_the_host_that_is_named() {
    let network = network(1);
    let (agent, a) = (&network.agent, &network.a.rig);
    assert_eq!(agent.ok(&["--host", "a", "stop"]), "no supervisor is running\n");
    assert_has(&agent.ok(&["--host", "a", "do", SETTINGS, "tap General"]), "\tHeading\tGeneral");
    let pin = format!("a/{}", udid(1));
    let reply = agent.json(&["tap", "About", "--udid", &pin]);
    assert_eq!((&reply["udid"], &reply["host"]), (&json!(pin), &json!("a")));
    assert_has(&agent.ok(&["status", "--host=a"]), &format!("\n{pin}  Virtual iPhone 1"));
    assert_has(&agent.ok(&["doctor", "--host", "a"]), a.path("run").to_str().unwrap());
    let unknown = agent.fails("no_simulator", &["see", "--host", "a", "--udid", "iPad"]);
    assert!(unknown.starts_with("a: no simulator matches"), "{unknown}");
    assert_eq!(a.touches(1), ["General", "About"]);

    let supervisor = a.supervisor_pid();
    agent.ok(&["stop", "--all", "--udid", &pin]);
    await_exit(supervisor);
    assert!(agent.greeting().is_none() && network.b.rig.greeting().is_none());
}

#[test]
fn virtual_simulators_are_the_hosts_when_asked_for() {
    let network = network(0);
    let report = network.agent.ok(&["--host", "a", "--virtual", "doctor"]);
    network.agent.ok(&["--host", "a", "--virtual", "stop", "--all"]);
    assert_has(&report, "VIRTUAL");
    assert_has(&report, network.a.rig.path("run/virtual-1").to_str().unwrap());
}

#[test]
fn files_and_secrets_are_the_callers_and_no_text_reaches_a_command_line() {
    let network = network(1);
    let agent = &network.agent;
    let text = "$(reboot); `x` 'y'";
    let steps =
        format!("{DEMO}\r\ntap Form\r\nfill Name {text}\r\nfill Password --from-env PW\r\n");
    agent.write("form.steps", steps);
    let mut replay = agent.command(&["do", "--file", "form.steps"]);
    let printed = replay.env("SIMFAST_HOST", "a").env("PW", "hunter22").ok();
    assert_has(&printed, &format!("Name ={text}\t"));
    assert_has(&printed, "Password =•••••••• ");

    agent.ok(&["--host", "a", "shot", "--points", "screen.png"]);
    assert_eq!(image::image_dimensions(agent.path("screen.png")).unwrap(), (402, 874));
    let calls = network.ssh_calls();
    let is_ours = |call: &str| call == "-G -- a" || call.ends_with(" -- a simfast relay");
    assert!(calls.lines().count() == 4 && calls.lines().all(is_ours), "{calls}");
}

#[test]
fn an_app_is_sent_whole_and_its_copy_is_removed() {
    let network = network(1);
    let (agent, app) = (&network.agent, network.agent.path("My Shop.app"));
    fs::create_dir_all(app.join("Frameworks")).unwrap();
    let install = ["--host", "a", "install", "My Shop.app"];
    assert_has(&agent.fails("file", &install), "no Info.plist");
    assert_eq!(network.ssh_calls(), "");

    plist::to_file_xml(app.join("Info.plist"), &json!({"CFBundleIdentifier": "dev.shop"})).unwrap();
    fs::write(app.join("Frameworks/Café"), vec![7; 3_000_000]).unwrap();
    fs::set_permissions(app.join("Frameworks/Café"), fs::Permissions::from_mode(0o755)).unwrap();
    symlink("Café", app.join("Frameworks/Current")).unwrap();
    assert_has(&agent.ok(&install), "installed dev.shop");

    let [received] = &network.a.rig.events(1, "install")[..] else { panic!("not one install") };
    assert_eq!(received["files"]["Frameworks"], json!({"Café": "755 3000000", "Current": "Café"}));
    let copy = Path::new(received["from"].as_str().unwrap());
    assert!(copy != app && copy.ends_with("My Shop.app"), "{copy:?}");
    assert!(!copy.parent().unwrap().exists());
    assert_has(&agent.ok(&["--host", "a", "history"]), app.to_str().unwrap());
}

#[test]
fn one_mcp_server_reaches_each_host() {
    let network = network(1);
    let mut session = network.agent.mcp(&["--host", "a,b"]);
    for (host, label) in [(&network.a, "General"), (&network.b, "Camera")] {
        let pin = format!("{}/{}", host.name, udid(1));
        let steps = [SETTINGS, &format!("tap {label}")];
        assert!(!session.call("batch", json!({"udid": pin, "steps": steps})).0);
        assert_eq!(host.rig.touches(1), [label]);
    }
    assert_has(&session.call("screen", json!({})).1, "HOST/UDID");
    assert_has(&session.call("screen", json!({"udid": "c/0000"})).1, "--host leaves out c");
}

#[test]
fn a_dropped_link_leaves_the_outcome_unknown_and_repeats_nothing() {
    let network = network(1);
    let (agent, a) = (&network.agent, &network.a.rig);
    let batch = agent.spawn(&["--host", "a", "do", SETTINGS, "tap General", FOREVER, "tap About"]);
    eventually("the first tap has landed", || !a.touches(1).is_empty());
    network.cut_off(&network.a);
    let error = &batch.reply()["error"];
    assert_eq!(error["code"], "outcome_unknown", "{error}");
    a.await_status(1, "state", "ready");
    assert_eq!(a.touches(1), ["General"]);
    assert_has(&agent.fails("remote", &["--host", "a", "tap", "About"]), "Connection refused");
}

#[test]
fn an_interrupted_caller_cancels_its_steps_on_the_host() {
    let network = network(1);
    let (agent, a) = (&network.agent, &network.a.rig);
    let batch = agent.spawn(&["--host", "a", "do", SETTINGS, "tap General", FOREVER, "tap About"]);
    eventually("the first tap has landed", || !a.touches(1).is_empty());
    drop(batch);
    agent.ok(&["--host", "a", "see"]);
    assert_eq!(a.touches(1), ["General"]);
}

#[test]
fn a_missing_or_different_simfast_is_named_with_its_fix() {
    let network = network(1);
    let (agent, a) = (&network.agent, &network.a.rig);
    let older = a.older_build();
    a.uninstall("simfast");
    assert_has(&agent.fails("tool_missing", &["--host", "a", "see"]), "~/.zshenv");
    symlink(older, a.path("bin/simfast")).unwrap();
    assert_has(&agent.fails("version", &["--host", "a", "see"]), "Upgrade the one there");
    assert!(a.greeting().is_none());
}

#[test]
fn a_destination_cannot_become_an_option() {
    let network = network(0);
    for args in [["--host", "-oProxyCommand=x"], ["--udid", "-Fx/0000"], ["--host", "a b"]] {
        let message = network.agent.fails("usage", &[&args[..], &["see"]].concat());
        assert_has(&message, "not an ssh destination");
    }
    network.agent.fails("usage", &["--host", "a,b", "stop", "--all"]);
    assert_eq!(network.ssh_calls(), "");
}

#[test]
fn the_files_that_steps_name_are_the_callers() {
    let network = network(1);
    let (agent, host) = (&network.agent, &network.a.rig);
    let run = |steps: &[&str]| agent.ok(&[&["--host", "a", "do"], steps].concat());
    agent.write("push.json", r#"{"aps": {"badge": 3}}"#);
    run(&[
        "record start trip.mp4",
        DEMO,
        "tap Trip",
        "tap Notify Me",
        "alert accept",
        "shot trip.png --points",
    ]);
    run(&[
        "media trip.png trip.png",
        "assert Photos --value 2",
        "push dev.simfast.demo push.json",
        "record stop",
    ]);
    assert_eq!(image::image_dimensions(agent.path("trip.png")).unwrap(), (402, 874));
    assert_eq!(fs::read(agent.path("trip.mp4")).unwrap()[4..8], *b"ftyp");
    assert_eq!(host.events(1, "push")[0]["payload"]["aps"]["badge"], 3);
    assert_ne!(host.events(1, "addmedia")[0]["operands"][0], json!(agent.path("trip.png")));
    assert_eq!(host.list("run/outbox").len(), 0);
}

#[test]
fn a_host_chooses_no_path_on_the_callers_machine() {
    let network = network(1);
    let chosen = network.agent.path("chosen.mp4");
    network.a.rig.ok(&["record", "start", chosen.to_str().unwrap()]);
    let refusal = network.agent.fails("supervisor", &["--host", "a", "record", "stop"]);
    assert!(!chosen.exists());
    fs::remove_file(refusal.rsplit("the file is at ").next().unwrap()).unwrap();
}
