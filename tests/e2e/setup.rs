//! `doctor`, `skill` and `completions`.

use serde_json::json;

use crate::kit::{DEMO, Rig, Runnable, assert_has, udid};

#[test]
fn doctor_fails_only_when_simfast_cannot_work_and_gives_the_fix() {
    let rig = Rig::one();
    let healthy = rig.ok(&["doctor"]);
    assert_has(&healthy, "with the warm reader, actions and the quiet signal");
    rig.ok(&["stop", "--all"]);
    rig.set(1, json!({"generation": "C"}));
    assert_has(&rig.ok(&["doctor"]), "no quiet signal");
    rig.ok(&["stop", "--all"]);
    rig.uninstall("xcrun");
    let ran = rig.run(&["doctor"]);
    assert_eq!(ran.status, Some(1));
    assert_has(&ran.stdout, "failed  Xcode: xcrun is not on PATH");
    assert_has(&ran.stdout, "fix: sudo xcode-select");
}

/// A simulator with as much of Apple's Calendar as `doctor --live` uses.
fn with_calendar() -> Rig {
    let date = |kind| json!({"kind": kind, "label": "Date Picker", "value": "Jan 15, 2039"});
    let mut opener = date("Button");
    opener["does"] = json!({"present": "days"});
    let repeat = json!({"kind": "Button", "label": "Repeat", "does": {"present": "repeat"}});
    let menu = |rows| json!({"style": "menu", "frame": [60, 170, 320, 310], "rows": rows});
    let items = ["Never", "Every Day"].map(|it| json!({"kind": "Button", "label": it}));
    let screens = json!({
        "pages": {
            "Calendar": [{"kind": "Button", "label": "Add"}],
            "Add": [{"columns": [{"label": "Starts"}, opener]}, repeat],
        },
        "layers": {"days": menu(json!([date("Calendar")])), "repeat": menu(json!(items))},
    });
    let rig = Rig::new(1, json!({"screens": screens}));
    std::fs::create_dir(rig.path("Calendar.app")).unwrap();
    let info = json!({"CFBundleIdentifier": "com.apple.mobilecal", "CFBundleName": "Calendar"});
    plist::to_file_binary(rig.path("Calendar.app/Info.plist"), &info).unwrap();
    rig.ok(&["install", "Calendar.app"]);
    rig
}

#[test]
fn doctor_live_tries_each_assumption_and_puts_things_back() {
    let rig = with_calendar();
    rig.fails("usage", &["doctor", "--live"]);
    let before = rig.json(&["do", "clipboard mine", "appearance dark", DEMO, "tap Twins"]);
    let settings = || {
        let reply =
            rig.json(&["do", "appearance", "text-size", "status-bar", "biometrics", "clipboard"]);
        reply["steps"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["message"].clone())
            .collect::<Vec<_>>()
    };
    let found = settings();
    let report = rig.ok(&["doctor", "--live", "--udid", &udid(1)]);
    for check in
        "window launch read vocabulary fallbacks momentum tap quiet relaunch cancel landscape text layers locale pinch video appearance text-size status-bar biometrics clipboard slider swipe camera date menu push restore".split(' ')
    {
        assert_has(&report, &format!("\nok      {check}: "));
    }
    // Whether that counts as a gain depends on this machine's load.
    assert_has(&report, " ms with --fast, and ");
    assert_has(&report, "is typed Other, and its first child Application");
    assert_eq!(rig.json(&["see"])["screen"]["elements"], before["screen"]["elements"]);
    assert_eq!(settings(), found);
}

#[test]
fn doctor_live_reports_a_touch_that_does_not_land() {
    let ran =
        Rig::new(1, json!({"dead_input": true})).run(&["doctor", "--live", "--udid", &udid(1)]);
    assert_eq!(ran.status, Some(1));
    assert_has(&ran.stdout, "failed  tap: the touch did not open General");
}

#[test]
fn installing_the_skill_keeps_an_edited_copy() {
    let rig = Rig::one();
    let installed = rig.path(".claude/skills/simfast/SKILL.md");
    rig.ok(&["skill", "--install"]);
    std::fs::write(&installed, "my notes").unwrap();
    rig.ok(&["skill", "--install"]);
    assert_eq!(std::fs::read_to_string(&installed).unwrap(), rig.ok(&["skill"]));
    assert_eq!(std::fs::read_to_string(installed.with_extension("md.1")).unwrap(), "my notes");
}

#[test]
fn completions_cover_steps_and_pipes_get_no_colour() {
    let rig = Rig::one();
    assert_has(&rig.ok(&["completions", "zsh"]), "'tap:Tap an element");
    assert!(!rig.run(&["tap"]).stderr.contains('\x1b') && !rig.ok(&["--help"]).contains('\x1b'));
}

#[test]
fn output_that_cannot_be_written_is_a_failure() {
    let rig = Rig::one();
    // Unlike a full disk, a socket with no peer refuses writes alike on every system.
    let nowhere = std::os::fd::OwnedFd::from(std::os::unix::net::UnixDatagram::unbound().unwrap());
    let ran = rig.command(&["see"]).stdout(nowhere).run();
    assert_eq!(ran.status, Some(1));
    assert_has(&ran.stderr, "cannot write to standard output");
}

#[test]
fn the_skill_can_be_installed_for_a_project() {
    let rig = Rig::one().with_env("CLAUDE_CONFIG_DIR", "elsewhere");
    rig.write(".git/HEAD", "");
    rig.ok(&["skill", "--install", "--project"]);
    assert!(
        rig.path(".claude/skills/simfast/SKILL.md").is_file() && !rig.path("elsewhere").exists()
    );
}
