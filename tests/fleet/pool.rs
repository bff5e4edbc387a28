//! `claim --fresh` and `prune`.

use std::fs;

use serde_json::{Value, json};

use crate::kit::{DEMO, Rig, assert_has, eventually, udid};

const RECORD: &str = "Library/Application Support/simfast/pool.json";

fn fresh(rig: &Rig, args: &[&str]) -> String {
    rig.ok(&[&["claim", "--fresh"], args].concat()).trim().into()
}

fn file_of(rig: &Rig, udid: &str, name: &str) -> Value {
    serde_json::from_str(&rig.read(&format!("devices/{udid}/{name}"))).unwrap()
}

fn devices(rig: &Rig) -> usize {
    rig.list("devices").len()
}

fn destructive_calls(rig: &Rig) -> Vec<String> {
    let is_destructive = |call: &String| call.contains(" erase ") || call.contains(" delete ");
    rig.tool_calls().into_iter().filter(is_destructive).collect()
}

#[test]
fn a_fresh_simulator_is_reused_with_no_trace_and_a_lookalike_is_untouched() {
    let rig = Rig::one();
    let first = fresh(&rig, &["--holder", "ada"]);
    let profile = file_of(&rig, &first, "profile.json");
    assert_eq!((&profile["model"], &profile["runtime"]), (&json!("iPhone-17"), &json!("iOS-26-0")));
    rig.set(1, json!({"name": profile["name"], "model": "iPhone-17", "booted": false}));
    rig.ok(&["--udid", "ada", "do", DEMO, "uninstall com.apple.Preferences"]);
    assert_eq!(rig.ok(&["prune"]), "deleted 0 simulators of simfast's own; 1 in use\n");
    rig.ok(&["release", "ada"]);
    rig.fails("none_free", &["claim"]);

    assert_eq!(fresh(&rig, &["--holder", "grace"]), first);
    assert_has(&rig.ok(&["--udid", "grace", "apps"]), "com.apple.Preferences");
    assert_eq!(rig.ok(&["--udid", "grace", "history", "--all"]), "");
    let settings = file_of(&rig, &first, "state.json")["defaults"].take();
    assert_eq!(settings["com.apple.keyboard.preferences DidShowContinuousPathIntroduction"], "1");
    assert_eq!(settings["com.apple.keyboard.preferences KeyboardAutocorrection"], "0");
    assert_eq!(settings["-g AutoFillPasswords"], "0");

    rig.ok(&["release", "grace"]);
    assert_has(&rig.ok(&["prune"]), "deleted 1 simulator");
    assert_has(&rig.ok(&["prune"]), "deleted 0 simulators");
    rig.fails("usage", &["claim", "--fresh", "--udid", &udid(1)]);
    assert_eq!(
        destructive_calls(&rig),
        ["erase", "delete"].map(|how| format!("xcrun simctl {how} {first}"))
    );
    assert!(devices(&rig) == 1 && rig.device(1).exists());
}

#[test]
fn the_pool_is_capped_and_an_idle_simulator_gives_way_to_another_model() {
    let rig = Rig::one().with_env("SIMFAST_POOL_SIZE", "2");
    let calls =
        ["a1", "a2", "a3"].map(|holder| rig.spawn(&["claim", "--fresh", "--holder", holder]));
    let (won, lost): (Vec<_>, Vec<_>) =
        calls.map(|it| it.reply()).into_iter().partition(|it| it["ok"] == true);
    assert_eq!((won.len(), &lost[0]["error"]["code"], devices(&rig)), (2, &json!("none_free"), 3));
    assert_ne!(won[0]["udid"], won[1]["udid"]);
    assert_has(
        &rig.fails("no_simulator", &["claim", "--fresh", "--runtime", "27", "--wait", "600"]),
        "iOS 18.5, iOS 26.0",
    );

    let waiting =
        rig.spawn(&["claim", "--fresh", "--device", "iPad", "--runtime", "18", "--wait", "600"]);
    let given_back = won[0]["udid"].as_str().unwrap();
    rig.ok(&["release", given_back]);
    let tablet = file_of(&rig, waiting.reply()["udid"].as_str().unwrap(), "profile.json");
    assert_eq!(
        (&tablet["model"], &tablet["runtime"]),
        (&json!("iPad-Pro-13-inch-M5-12GB"), &json!("iOS-18-5"))
    );
    assert_eq!(
        (devices(&rig), destructive_calls(&rig)),
        (3, vec![format!("xcrun simctl delete {given_back}")])
    );
}

#[test]
fn a_claim_that_is_killed_half_way_leaves_nothing_behind_that_the_next_does_not_use() {
    let rig = Rig::new(1, json!({"create_ms": 600_000})).with_env("SIMFAST_POOL_SIZE", "1");
    let creating = rig.spawn(&["claim", "--fresh"]);
    let listed = || rig.simctl(&["list", "devices", "-j"]).stdout;
    eventually("it exists, and simctl has not said so", || listed().contains("simfast "));
    drop(creating);

    let created = rig.list("devices").into_iter().max().unwrap();
    let profile = fs::read_to_string(created.join("profile.json")).unwrap();
    fs::write(created.join("profile.json"), profile.replacen('{', r#"{"hang_reads":true,"#, 1))
        .unwrap();
    let booting = rig.spawn(&["claim", "--fresh", "--holder", "ada", "--wait", "600"]);
    eventually("it has booted", || rig.ok(&["ps"]).contains("ada"));
    rig.kill_supervisor();
    assert_eq!(booting.reply()["ok"], false);

    fs::write(created.join("profile.json"), profile).unwrap();
    assert!(created.ends_with(fresh(&rig, &[])));
    assert_eq!((devices(&rig), rig.calls_with("simctl create")), (2, 1));
}

#[test]
fn a_record_of_format_1_is_read_and_a_damaged_or_newer_one_touches_nothing() {
    let format_1 = include_str!("pool-1.json");
    let rig = Rig::new(1, json!({"name": "simfast 0a1b2c3d iPhone 17"}));
    for (json, code) in [
        (format_1.replace("\"version\": 1", "\"version\": 2"), "version"),
        (format_1[..60].into(), "file"),
    ] {
        rig.write(RECORD, &json);
        rig.fails(code, &["claim", "--fresh"]);
        assert_has(&rig.fails(code, &["prune"]), "pool.json");
        assert_eq!(rig.read(RECORD), json);
    }
    let of_another_supervisor = format_1.replace("/tmp/simfast-gone", "/tmp");
    for json in
        [of_another_supervisor, format_1.replace(&udid(1), "all"), format_1.replace("0a1b", "ffff")]
    {
        rig.write(RECORD, &json);
        assert_has(&rig.ok(&["prune"]), "deleted 0");
    }
    assert_eq!(destructive_calls(&rig), [""; 0]);
    rig.write(RECORD, format!("\u{FEFF}{}", format_1.replace('\n', "\r\n")));
    assert_eq!(fresh(&rig, &[]), udid(1));
    assert_eq!(rig.count(1, "erase"), 1);
}
