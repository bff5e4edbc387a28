//! Android with real processes: the adb server, the emulator's console and its gRPC service.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::kit::{DEMO, EXAMPLE_SUITE, HELPER_APK, Rig, Runnable, assert_has, assert_lacks, udid};

const BOTH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/settings.steps");

#[test]
fn a_virtual_emulator_needs_nothing_installed_and_comes_only_when_it_is_asked_for() {
    let rig = Rig::new(0, json!({})).with_env("SIMFAST_VIRTUAL", "1");
    assert_lacks(&rig.ok(&["ps"]), "emulator");
    let answer =
        rig.ok(&["--virtual", "--platform", "android", "do", "launch Settings", "tap Display"]);
    assert_has(&answer, "Switch\tDark theme =off");
    let listed = rig.json(&["ps"])["simulators"].take();
    assert_eq!([&listed[0]["platform"], &listed[1]["platform"]], ["ios", "android"]);
    assert_eq!(rig.json(&["see"])["udid"], udid(1));
}

#[test]
fn the_example_suite_passes_on_two_emulators() {
    let rig = Rig::android(2, json!({"name": "Virtual_Pixel_1"}));
    assert_has(&rig.ok(&["test", EXAMPLE_SUITE, BOTH]), "5 flows: 5 passed");
    assert!(rig.count(1, "launch") > 0 && rig.count(2, "launch") > 0);
}

#[test]
fn one_file_runs_on_the_platform_of_the_device_that_is_meant() {
    let rig = Rig::one().with_emulators(1, json!({}));
    assert_has(&rig.ok(&["do", "--file", BOTH]), "launched com.apple.Preferences");
    assert_eq!(rig.calls_with("adb "), 0);
    assert_has(
        &rig.ok(&["do", "--file", BOTH, "--udid", "Pixel_1"]),
        "launched com.android.settings",
    );
    let run = rig.json_command(&["test", BOTH]).env("SIMFAST_PLATFORM", "Android").run().reply();
    assert_eq!((&run["ok"], rig.count(1, "launch")), (&json!(true), 1), "{run}");
    assert_has(&rig.fails("usage", &["see", "--platform", "windows"]), "ios or android");
}

#[test]
fn a_machine_without_androids_tools_hears_of_them_only_if_it_asks() {
    let rig = Rig::one();
    assert_eq!(rig.json(&["ps"])["supervisor"]["discovery_error"], json!(null));
    assert_lacks(&rig.ok(&["doctor"]), "adb");
    assert_has(&rig.fails("tool_missing", &["--platform", "android", "see"]), "ANDROID_HOME");
}

#[test]
fn an_avd_is_booted_claimed_over_mcp_and_shut_down() {
    let rig = Rig::android(1, json!({"booted": false}));
    assert_has(&rig.fails("no_simulator", &["--udid", "Pixel_1", "see"]), "simfast boot Pixel_1");
    let mut session = rig.mcp(&[]);
    let (has_failed, holder) =
        session.call("simulators", json!({"action": "claim", "platform": "android"}));
    assert!(!has_failed, "{holder}");
    assert_has(
        &session.call("launch_app", json!({"bundle_id": "Demo", "udid": holder})).1,
        "Sign In",
    );
    assert_eq!(rig.calls_with("emulator -avd Pixel_1"), 1);
    drop(session);
    assert_has(&rig.ok(&["shutdown"]), "shut down Pixel_1");
    assert_has(&rig.fails("unsupported", &["claim", "--fresh"]), "--boot");
}

#[test]
fn a_server_that_is_killed_fails_no_later_step_and_ends_no_claim() {
    let rig = Rig::android(1, json!({})).with_env("SIMFAST_AGENT", "ada");
    rig.ok(&["claim"]);
    rig.ok(&["do", DEMO]);
    rig.kill_adb_server();
    assert_has(&rig.ok(&["tap", "Form"]), "via helper");
    assert_eq!((rig.touches(1), &rig.status(1)["holder"]), (vec!["Form".into()], &json!("ada")));
}

#[test]
fn files_go_to_the_device_and_come_back() {
    let rig = Rig::android(1, json!({}));
    rig.write("my shop.APK", "PK package=\"dev.shop\"");
    rig.write("cat's.png", vec![7; 100_000]);
    rig.write("shop.aab", "PK");
    assert_has(&rig.ok(&["install", "my shop.APK"]), "installed dev.shop");
    assert_has(&rig.ok(&["apps"]), "dev.shop\tShop\tuser");
    assert_has(&rig.fails("file", &["install", "shop.aab"]), "not a single APK");
    let steps = [
        "record start v.mp4",
        "media \"cat's.png\"",
        "clipboard é日 🙂",
        DEMO,
        "tap Trip",
        "assert Photos --value 1",
        "assert Clipboard --value \"é日 🙂\"",
        "record stop",
        "shot s.png --points",
    ];
    rig.ok(&[&["do"], &steps[..]].concat());
    assert_eq!(rig.events(1, "media")[0]["bytes"], 100_000);
    assert_eq!(&fs::read(rig.path("v.mp4")).unwrap()[4..8], b"ftyp");
    assert_eq!(image::image_dimensions(rig.path("s.png")).unwrap(), (402, 874));
}

#[test]
fn a_helper_is_installed_only_if_its_checksum_is_the_pinned_one() {
    for (content, backend, installs) in
        [(HELPER_APK.into(), "helper", 1), (format!("{HELPER_APK}!"), "uiautomator", 0)]
    {
        let rig = Rig::android(1, json!({}));
        symlink(which::which("curl").unwrap(), rig.path("bin/curl")).unwrap();
        rig.write("mirror.apk", content);
        let url = format!("file://{}", rig.path("mirror.apk").display());
        let rig = rig.with_env("SIMFAST_HELPER_URL", &url).with_env("SIMFAST_NO_DOWNLOAD", "0");
        let rig =
            rig.with_env("SIMFAST_HELPER_SHA256", &format!("{:x}", Sha256::digest(HELPER_APK)));
        assert_has(&rig.ok(&["see"]), &format!("via {backend}"));
        assert_eq!(rig.count(1, "install"), installs);
        assert_eq!(rig.ok(&["status"]).contains("SHA-256"), installs == 0);
    }
}

#[test]
fn doctor_tries_an_emulator_and_leaves_it_as_it_was() {
    let rig = Rig::android(1, json!({}));
    rig.ok(&["clipboard", "mine"]);
    let checks = rig.ok(&["doctor", "--live", "--udid", "emulator-5554"]);
    for name in [
        "adb",
        "helper",
        "tap",
        "cancel",
        "scroll",
        "landscape",
        "video",
        "log",
        "clipboard",
        "fallbacks",
        "text",
    ] {
        assert_has(&checks, &format!("ok      {name}: "));
    }
    assert_has(&rig.ok(&["do", "clipboard", "rotate"]), "\"mine\"\n2. the device is in portrait");
    rig.set(1, json!({"dead_input": true}));
    assert_has(&rig.run(&["doctor", "--live", "--udid", "Pixel_1"]).stdout, "failed  tap: ");
}
