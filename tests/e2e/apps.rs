//! Working on an app: installing, waiting, alerts, long lists, crashes and replay.

use serde_json::json;

use crate::kit::{DEMO, Rig, SETTINGS, assert_has, assert_lacks, elements, eventually, udid};

#[test]
fn an_exploration_replays_from_its_own_history() {
    let rig = Rig::one();
    rig.ok(&[
        "do",
        DEMO,
        "tap Sign In",
        "fill Email a@example.com",
        "fill Password hunter22",
        "tap Submit",
    ]);
    assert_has(&rig.ok(&["wait", "--for", "Welcome"]), "You are signed in");
    rig.ok(&[
        "do",
        "wait --gone Signing in",
        "launch dev.simfast.demo --restart",
        "tap Ask Location",
    ]);
    assert_has(&rig.fails("ambiguous", &["alert", "accept"]), "\"Allow Once\"");
    assert_has(&rig.ok(&["alert", "dismiss"]), "\n1\tButton\tForm\t");
    rig.ok(&[
        "do",
        "tap 1",
        "set Newsletter on",
        "assert Newsletter --value on",
        "back",
        "open demo://list",
    ]);
    assert_has(&rig.ok(&["scroll", "down", "--to", "Row", "60"]), "reached \"Row 60\"");
    rig.ok(&["do", "assert Row 1 --gone", "back"]);
    let crashed = rig.run(&["tap", "Crash"]);
    assert_eq!(crashed.status, Some(1));
    assert!(
        crashed.stdout.starts_with("APP CRASHED: dev.simfast.demo: EXC_")
            && crashed.stdout.contains(".ips\n"),
        "{crashed:?}"
    );
    assert_lacks(&rig.ok(&["see"]), "CRASHED");

    let history = rig.ok(&["history"]);
    assert_has(&history, "\nalert dismiss\ntap Form\n");
    let replay = Rig::one().with_env("SECRET_PASSWORD", "hunter22");
    replay.write("crash.steps", format!("\u{FEFF}# saved\n\n{history}").replace('\n', "\r\n"));
    replay.fails("app_crashed", &["do", "--file", "crash.steps"]);
    assert_eq!(replay.touches(1), rig.touches(1));
    assert_has(
        &rig.fails("usage", &["do", "--file", replay.path("crash.steps").to_str().unwrap()]),
        "SECRET_PASSWORD",
    );
}

#[test]
fn what_does_not_hold_is_a_failure() {
    let rig = Rig::one();
    rig.ok(&["do", DEMO, "assert Disabled --disabled", "assert Form --enabled"]);
    rig.fails("assertion_failed", &["assert", "Form", "--gone"]);
    rig.fails("assertion_failed", &["assert", "Nowhere"]);
    rig.fails("timeout", &["wait", "--for", "Nowhere", "--timeout", "100"]);
    rig.fails("not_found", &["back"]);
    rig.fails("not_found", &["alert", "accept"]);
    assert_has(
        &rig.fails("not_found", &["scroll", "down", "--to", "Nowhere"]),
        "the end of the list",
    );
    assert_has(&rig.fails("app", &["launch", "com.example.absent"]), "not installed");
    assert_has(&rig.fails("app", &["open", "absent://x"]), "no installed app");
    assert_eq!(rig.touches(1), [""; 0]);
    rig.set(1, json!({"zero_root": true}));
    rig.fails("timeout", &["wait", "--gone", "Form", "--timeout", "100"]);
}

#[test]
fn apps_are_installed_ended_and_removed() {
    let rig = Rig::one();
    let printed = rig.ok(&[
        "do",
        DEMO,
        "terminate dev.simfast.demo",
        "terminate dev.simfast.demo",
        "uninstall dev.simfast.demo",
    ]);
    assert!(
        printed.starts_with("1. launched")
            && printed.contains("3. dev.simfast.demo was not running"),
        "{printed}"
    );
    assert_lacks(&rig.ok(&["apps"]), "demo");
    std::fs::create_dir(rig.path("Demo.app")).unwrap();
    rig.fails("file", &["install", "Demo.app"]);
    plist::to_file_binary(
        rig.path("Demo.app/Info.plist"),
        &json!({"CFBundleIdentifier": "dev.simfast.demo", "CFBundleName": "Demo"}),
    )
    .unwrap();
    rig.ok(&[
        "do",
        "install Demo.app",
        "permit grant photos dev.simfast.demo",
        "launch dev.simfast.demo --arg -quiet --env A=1",
    ]);
    assert_has(&rig.ok(&["apps"]), "dev.simfast.demo\tDemo\tuser\n");
    assert_eq!(rig.count(1, "privacy"), 1);
    assert!(rig.tool_calls().iter().any(|call| call.ends_with("dev.simfast.demo -quiet")));
}

#[test]
fn scrolling_a_list_that_makes_only_its_visible_rows_skips_none() {
    let rig = Rig::one();
    let mut reply = rig.json(&["do", DEMO, "tap List"]);
    let mut furthest = 0;
    for within in ["Row 3", "Row 12", "Row 20"] {
        let rows = elements(&reply).iter();
        let numbers: Vec<u32> = rows
            .filter_map(|it| it["label"].as_str()?.strip_prefix("Row ")?.parse().ok())
            .collect();
        assert!(numbers[0] <= furthest + 1 && numbers[numbers.len() - 1] > furthest, "{numbers:?}");
        furthest = numbers[numbers.len() - 1];
        reply = rig.json(&["scroll", "down", "--in", within]);
        // A row that has slid under the bar must not push the back button's point aside.
        assert_eq!(reply["screen"]["elements"][0]["y"], 84);
    }
    rig.ok(&["do", "scroll down --to Row 200", "tap Row 200"]);
    assert_eq!(rig.touches(1), ["List", "Row 200"]);
}

#[test]
fn a_death_that_no_step_saw_leads_the_next_answer() {
    let rig = Rig::one();
    for next in [&["see"][..], &["shot", "after.png"], &["logs"]] {
        rig.ok(&["do", DEMO, "tap Crash --no-see"]);
        eventually("the app has died", || {
            !rig.simctl(&["spawn", &udid(1), "launchctl", "list"]).stdout.contains("demo")
        });
        let reply = rig.json(next);
        assert_eq!(reply["crash"]["bundle_id"], "dev.simfast.demo", "{next:?}: {reply}");
        assert!(std::path::Path::new(reply["crash"]["report"].as_str().unwrap()).is_file());
    }
    assert_has(&rig.ok(&["logs"]), "Fatal error");
    let bounded = rig.ok(&["logs", "--last", "600", "--lines", "1"]);
    assert!(
        bounded.lines().count() == 2 && bounded.contains("earlier lines are left out"),
        "{bounded}"
    );
}

#[test]
fn marks_are_drawn_where_the_listing_says_and_a_swipe_goes_between_its_points() {
    let rig = Rig::one();
    rig.ok(&["do", DEMO, "tap List"]);
    assert_lacks(&rig.ok(&["swipe", "200,700", "200,300"]), "\tRow 1\t");
    let reply = rig.json(&["shot", "--points", "--marks", "marked.png"]);
    let picture = image::open(rig.path("marked.png")).unwrap().into_rgb8();
    assert_eq!(picture.dimensions(), (402, 874));
    let row = &reply["screen"]["elements"][5];
    let [left, y] = ["left", "y"].map(|member| row[member].as_u64().unwrap() as u32);
    assert_eq!(picture.get_pixel(left, y).0, [220, 0, 110]);
}

#[test]
fn an_element_that_is_only_out_of_sight_is_not_gone() {
    let rig = Rig::one();
    rig.ok(&["launch", "com.apple.Preferences"]);
    assert_has(&rig.fails("assertion_failed", &["assert", "Developer", "--gone"]), "off screen");
    rig.fails("timeout", &["wait", "--gone", "Developer", "--timeout", "100"]);
}

#[test]
fn the_variable_and_a_suites_flag_make_every_launch_fast() {
    let rig = Rig::one();
    rig.write("flow.steps", SETTINGS);
    rig.ok(&["test", "flow.steps", "--fast"]);
    let rig = rig.with_env("SIMFAST_FAST", "1");
    assert_has(&rig.ok(&["do", DEMO]), "asking for fast animations");
    assert_has(&rig.ok(&["history"]), "--fast");
    let launches = rig.events(1, "launch_options");
    assert_eq!(Vec::from_iter(launches.iter().map(|it| &it["args"][1])), ["0.1"; 2]);
}
