//! Every refusal, with the device's own record to show that it was not touched.

use serde_json::json;

use crate::kit::{DEMO, Rig, SETTINGS, assert_has, elements, error_message, eventually, udid};

/// Runs `setup`, then `refused`, which must fail with `code`, list the screen and touch nothing.
#[track_caller]
fn refusal(rig: &Rig, setup: &[&str], refused: &[&str], code: &str) -> String {
    if !setup.is_empty() {
        rig.ok(&[&["do"], setup].concat());
    }
    let input = || ["down", "press", "set_value", "key"].map(|kind| rig.count(1, kind));
    let before = input();
    let reply = rig.json(refused);
    let message = error_message(&reply, code);
    assert!(!elements(&reply).is_empty());
    assert_eq!(input(), before);
    message.into()
}

#[test]
fn an_ambiguous_target_lists_its_candidates() {
    let rig = Rig::one();
    let message = refusal(&rig, &[DEMO, "tap Twins"], &["tap", "Delete"], "ambiguous");
    assert_has(&message, "\n  2 Button Delete (");
    assert_has(&message, "\n  3 Button Delete (");
    assert_has(&rig.ok(&["tap", "Delete", "--nth", "2"]), "Removed the second");
}

#[test]
fn a_miss_suggests_near_matches() {
    assert_has(
        &refusal(&Rig::one(), &[SETTINGS], &["tap", "Genral"], "not_found"),
        "did you mean \"General\"",
    );
}

#[test]
fn a_match_off_screen_gives_its_direction() {
    assert_has(
        &refusal(&Rig::one(), &[SETTINGS], &["tap", "Developer"], "off_screen"),
        "off screen (down)",
    );
}

#[test]
fn a_point_outside_the_screen_is_refused() {
    refusal(&Rig::one(), &[SETTINGS], &["tap", "900,100"], "off_screen");
}

#[test]
fn a_disabled_control_is_refused() {
    refusal(&Rig::one(), &[DEMO], &["tap", "Disabled"], "disabled");
}

#[test]
fn what_lies_under_an_alert_is_neither_listed_nor_tapped() {
    let rig = Rig::one();
    let listed = rig.ok(&["do", DEMO, "tap Show Alert"]);
    assert!(listed.contains("· alert ·") && !listed.contains("\tForm\t"), "{listed}");
    refusal(&rig, &[], &["tap", "Form"], "covered");
}

#[test]
fn a_cover_that_the_tree_lacks_is_named() {
    let rig = Rig::one();
    rig.ok(&["do", SETTINGS]);
    rig.set(1, json!({"cover": "Banner"}));
    assert_has(&refusal(&rig, &[], &["tap", "General"], "covered"), "covered by \"Banner\"");
    refusal(&rig, &[], &["set", "Airplane Mode", "on"], "covered");
}

#[test]
fn an_index_means_the_element_that_was_shown() {
    let rig = Rig::one();
    refusal(&rig, &[], &["tap", "0"], "stale_index");
    assert_has(&rig.ok(&["do", SETTINGS]), "\n2\tButton\tGeneral\t");
    refusal(&rig, &[], &["tap", "99"], "not_found");
    rig.ok(&["tap", "2", "--no-see"]);
    assert_has(&refusal(&rig, &[], &["tap", "2"], "stale_index"), "\"General\"");
    rig.ok(&["tap", "2"]);
    assert_eq!(rig.touches(1), ["General", "About"]);
}

#[test]
fn an_index_is_refused_when_the_app_moved_on_by_itself() {
    let rig = Rig::one();
    rig.ok(&["do", SETTINGS]);
    rig.simctl(&["openurl", &udid(1), "app-prefs://general"]);
    // A raw read shows no listing, and so leaves the indexes as they were.
    eventually("the page has changed", || rig.ok(&["see", "--raw"]).contains("Software Update"));
    refusal(&rig, &[], &["tap", "2"], "stale_index");
}

#[test]
fn only_a_field_is_filled_and_only_a_value_is_set() {
    let rig = Rig::one();
    refusal(&rig, &[DEMO, "tap Form"], &["fill", "Newsletter", "x"], "not_found");
    refusal(&rig, &[], &["set", "Name", "x"], "unsupported");
    refusal(&rig, &[], &["set", "Newsletter", "maybe"], "usage");
}
