//! Commands as other tools have taught models to type them, and the help.

use serde_json::json;

use crate::kit::{DEMO, Rig, SETTINGS, assert_has};

#[test]
fn another_tools_command_works_or_is_answered_with_ours() {
    let rig = Rig::one();
    assert_has(&rig.ok(&["do", SETTINGS, "--format", "brief"]), "down (scroll to reveal)");
    assert_has(&rig.ok(&["snapshot"]), "down (swipe to reveal)");
    assert_has(&rig.ok(&["see", "--ids"]), "General #com.apple.settings.general\t");
    assert_has(&rig.ok(&["devices"]), "Virtual iPhone 1");
    assert_has(&rig.ok(&["hide", "keyboard"]), "no keyboard was up");
    assert_has(&rig.ok(&["scroll", "--to", "Developer"]), "reached");
    rig.ok(&["click", "Developer"]);
    rig.ok(&["longpress", "Settings"]);
    assert_eq!(rig.touches(1), ["Developer", "Settings"]);
    assert!(rig.events(1, "touch")[1]["held_ms"].as_u64() >= Some(800));
    for (typed, ours) in [
        (&["press", "enter"][..], "`simfast key enter`"),
        (&["press", "home"], "`simfast button home`"),
        (&["press", "Sign", "In"], "`simfast tap \"Sign In\"`"),
        (&["press", "@e4"], "`simfast tap 4`"),
        (&["find", "Wallet"], "`simfast scroll down --to \"Wallet\"`"),
        (&["do", "press enter"], "`key enter`"),
        (&["see", "--json"], "`--format json`"),
        (&["--json", "ps"], "`--format json`"),
        (&["tap", "General", "--json"], "`--format json`"),
    ] {
        assert_has(&rig.fails("usage", typed), ours);
    }
    let path = rig.ok(&["shot", "a.JPG"]);
    assert_eq!(std::fs::read(path.trim()).unwrap()[..3], [0xFF, 0xD8, 0xFF]);
}

#[test]
fn a_flags_value_is_never_a_global_flag_though_unquoted_text_still_is() {
    let rig = Rig::one();
    rig.ok(&[
        "launch",
        "dev.simfast.demo",
        "--arg",
        "--udid=7",
        "--arg",
        "--arg",
        "--format",
        "brief",
        "--arg",
        "--virtual",
    ]);
    assert_eq!(
        rig.events(1, "launch_options")[0]["args"],
        json!(["--udid=7", "--arg", "--virtual"])
    );
    assert_eq!(rig.ok(&["logs", "--grep", "--host"]), "");
    rig.ok(&["do", DEMO, "tap Form", "tap Name"]);
    assert_has(&rig.ok(&["type", "curl", "--format", "json"]), r#"typed \"curl\""#);
    rig.ok(&["fill", "Name", "curl --host=a"]);
    rig.ok(&["do", "fill Name \"--format=json\""]);
    rig.ok(&["assert", "Name", "--value", "--format=json"]);
}

#[test]
fn help_is_grouped_and_gives_each_command_only_what_concerns_it() {
    let rig = Rig::one();
    assert_has(&rig.ok(&["--help"]), "The device's state:\n  rotate ");
    assert_has(&rig.ok(&["tap", "--help"]), "A TARGET is");
    assert_has(&rig.ok(&["type", "--help"]), "Put TEXT in quotes");
    for (command, stranger) in [
        ("appearance", "TARGET"),
        ("back", "--escapes"),
        ("completions", "--udid"),
        ("ps", "--udid"),
    ] {
        assert!(!rig.ok(&[command, "--help"]).contains(stranger), "{command}");
    }
}
