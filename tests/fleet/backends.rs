//! Old companions and AXe.

use std::fs;

use serde_json::{Value, json};

use crate::kit::{DEMO, FLOW, Rig, SETTINGS, assert_has, element};

/// Walks through Settings, and gives the status afterwards.
#[track_caller]
fn walk(rig: &Rig, backend: &str) -> Value {
    let taps = FLOW.map(|label| format!("tap {label}"));
    let steps: Vec<&str> =
        ["do", SETTINGS].into_iter().chain(taps.iter().map(String::as_str)).collect();
    let listing = rig.ok(&steps);
    assert_has(&listing, "Airplane Mode");
    assert_has(&listing, &format!("via {backend}"));
    assert_eq!(rig.count(1, "touch"), FLOW.len());
    assert!(
        rig.events(1, "touch").iter().all(|touch| touch["result"] == "hit"),
        "{:?}",
        rig.touches(1)
    );
    let status = rig.status(1);
    assert_eq!((&status["backend"], &status["restarts"]), (&json!(backend), &json!(0)));
    status
}

#[track_caller]
fn works_but_is_slower(profile: Value, reason: &str) {
    let rig = Rig::new(1, profile);
    walk(&rig, "companion");
    assert_has(&rig.ok(&["status"]), reason);
    assert_has(&rig.ok(&["tap", "Airplane Mode"]), "Airplane Mode =on");
}

#[test]
fn generation_a_works_with_the_host_side_reader() {
    works_but_is_slower(json!({"generation": "A"}), "1.1.8");
}

#[test]
fn generation_b_works_without_overlapping_reads() {
    works_but_is_slower(json!({"generation": "B"}), "1.5.0 beta");
}

#[test]
fn generation_c_works_without_the_quiet_signal() {
    works_but_is_slower(json!({"generation": "C"}), "no quiet signal");
}

#[test]
fn a_companion_without_its_resources_works_with_the_host_side_reader() {
    works_but_is_slower(json!({"no_resources": true}), "Resources");
}

#[test]
fn generation_d_is_the_fastest_path() {
    let rig = Rig::one();
    rig.install("axe");
    assert_eq!(walk(&rig, "companion")["note"], json!(null));
    assert_eq!(rig.calls_with("axe "), 0);
}

/// Every step and flag of the original simfast.
fn takes_every_original_step(rig: &Rig) {
    assert_has(&rig.ok(&["do", SETTINGS, "tap General --type Button"]), "via axe");
    let listed = rig.json(&["see"]);
    let about = element(&listed, "About");
    assert_has(&rig.ok(&["tap", &about["index"].to_string(), "--confirm"]), "iOS Version");
    rig.ok(&["do", "open demo://list", "scroll down", "swipe down"]);
    assert_eq!(rig.count(1, "drag") + rig.count(1, "swipe"), 2);
    let form = rig.ok(&["do", "open demo://form", "tap #name", "type It's Ada!!", "key backspace"]);
    assert_has(&form, "=It's Ada!\t");
    rig.ok(&["do", "type x --submit", "button home --settle 200", "wait 10", DEMO]);
    assert_eq!(rig.events(1, "key").last().unwrap()["code"], 40);
    assert_eq!(rig.events(1, "button")[0]["button"], "HOME");
    rig.ok(&["do", "tap 5,860 --count 2 --no-see", "tap 5,860 --long --no-see"]);
    let holds: Vec<u64> =
        rig.events(1, "touch").iter().map(|it| it["held_ms"].as_u64().unwrap()).collect();
    assert!(holds.len() == 6 && holds.iter().all(|ms| *ms >= 100) && holds[5] >= 500, "{holds:?}");
    assert!(fs::read(rig.ok(&["shot", "a.png"]).trim()).unwrap().starts_with(b"\x89PNG"));
    assert_eq!(rig.calls_with("idb_companion") + rig.calls_with("Ada"), 0);
}

#[test]
fn axe_takes_every_original_step_until_a_companion_is_installed() {
    let rig = Rig::one();
    rig.uninstall("idb_companion");
    rig.install("axe");
    takes_every_original_step(&rig);
    assert_has(&rig.ok(&["status"]), "brew trust meta/fb && brew install meta/fb/idb-companion");
    rig.install("idb_companion");
    rig.await_status(1, "backend", "companion");
}

#[test]
fn axe_takes_every_original_step_when_it_is_asked_for() {
    let rig = Rig::one().with_env("SIMFAST_NO_SIMGADGET", "1");
    assert_has(&rig.fails("tool_missing", &["see"]), "brew install cameroncooke/axe/axe");
    rig.install("axe");
    takes_every_original_step(&rig);
    assert_has(&rig.ok(&["status"]), "SIMFAST_NO_SIMGADGET");
}
