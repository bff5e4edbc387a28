//! Reading, acting, batching, and what each prints.

use serde_json::json;

use crate::kit::{DEMO, FLOW, Rig, SETTINGS, assert_has, assert_lacks, udid};

#[test]
fn the_readme_command_prints_the_general_page() {
    let rig = Rig::new(0, json!({}));
    rig.uninstall("xcrun");
    let ran = rig.run(&["--virtual", "do", SETTINGS, "tap General"]);
    rig.ok(&["--virtual", "stop", "--all"]);
    assert_eq!(ran.status, Some(0), "{ran:?}");
    assert_has(
        &ran.stdout,
        "1. launched com.apple.Preferences\n2. tapped \"General\" (Button) at (",
    );
    assert_has(
        &ran.stdout,
        "elements · screen changed\n0\tButton\tSettings\t(64,84)\n1\tHeading\tGeneral\t(201,84)\n",
    );
}

#[test]
fn the_flow_lands_every_tap_and_starts_no_process() {
    let rig = Rig::one();
    rig.ok(&["do", SETTINGS]);
    let started =
        || rig.tool_calls().into_iter().filter(|call| !call.contains("simctl list")).count();
    let before = started();
    for label in FLOW {
        let printed = rig.ok(&["tap", label]);
        assert_has(&printed, "· screen changed\n");
        assert_has(&printed, " via companion (act ");
    }
    let steps = FLOW.map(|label| format!("tap {label}"));
    rig.ok(&[&["do"], &steps.each_ref().map(String::as_str)[..]].concat());
    assert_eq!(rig.touches(1), [FLOW, FLOW].concat());
    assert!(rig.events(1, "touch").iter().all(|touch| touch["held_ms"].as_u64().unwrap() >= 99));
    assert_eq!(started(), before);
}

#[test]
fn a_batch_stops_at_its_first_failure_and_shows_the_screen_there() {
    let rig = Rig::one();
    let ran = rig.run(&["do", SETTINGS, "tap General", "tap Nowhere", "tap About"]);
    assert_eq!(ran.status, Some(1));
    assert_has(&ran.stdout, "STEP 3 FAILED (tap Nowhere): no element matches \"Nowhere\"");
    assert_has(&ran.stdout, "\tHeading\tGeneral\t");
    assert!(ran.stderr.starts_with("error: "));
    assert_eq!(rig.touches(1), ["General"]);
}

#[test]
fn wrong_usage_exits_with_2_before_anything_runs() {
    let rig = Rig::one();
    for args in [
        &["do", SETTINGS, "tpa General"][..],
        &["do", SETTINGS, "tap 3"],
        &["frobnicate"],
        &["tap"],
        &["see", "--udid", ""],
        &["see", "--format", "xml"],
    ] {
        let ran = rig.run(args);
        assert_eq!((ran.status, ran.stdout.as_str()), (Some(2), ""), "{args:?}");
        assert!(ran.stderr.starts_with("error: "), "{ran:?}");
    }
    rig.fails("usage", &["key", "hyper"]);
    rig.fails("limit", &["wait", "600001"]);
    assert_eq!(rig.tool_calls(), [""; 0]);
}

#[test]
fn json_has_the_documented_members_on_success_and_on_failure() {
    let rig = Rig::one();
    let reply = rig.json(&["do", SETTINGS, "tap General"]);
    assert_eq!(
        (&reply["ok"], &reply["udid"], &reply["error"]),
        (&json!(true), &json!(udid(1)), &json!(null))
    );
    assert_eq!(
        (&reply["steps"][1]["step"], &reply["steps"][1]["ok"]),
        (&json!("tap General"), &json!(true))
    );
    let screen = &reply["screen"];
    assert_eq!(
        (&screen["app"], &screen["changed"], &screen["settled"]),
        (&json!("Settings"), &json!(true), &json!(true))
    );
    let heading = &screen["elements"][1];
    assert_eq!(
        (&heading["index"], &heading["type"], &heading["label"], &heading["x"]),
        (&json!(1), &json!("Heading"), &json!("General"), &json!(201))
    );
    assert!(reply["timing_ms"]["total"].is_number());

    let failed = rig.json(&["tap", "Nowhere"]);
    assert_eq!((&failed["ok"], &failed["error"]["code"]), (&json!(false), &json!("not_found")));
    assert_eq!(failed["screen"]["elements"], screen["elements"]);
    assert_eq!(rig.json(&["see", "--raw"])["tree"]["backend"], "axbridge-exclusive");
}

#[test]
fn each_step_of_the_node_tool_reaches_the_device() {
    let rig = Rig::one();
    rig.ok(&["do", DEMO, "tap Form", "tap Name"]);
    assert_has(
        &rig.ok(&["type", "it's", "5", "--", "\"ok\"", "--udid", &udid(1)]),
        "Name =it's 5 -- \"ok\" [focused]",
    );
    assert_has(&rig.ok(&["key", "backspace"]), "Name =it's 5 -- \"ok [focused]");
    rig.ok(&["type", "x", "--submit"]);
    assert_eq!(rig.events(1, "key").last().unwrap()["code"], 40);
    assert_has(&rig.ok(&["open", "demo://list"]), "opened demo://list in Demo");
    assert_lacks(&rig.ok(&["swipe", "up"]), "\tRow 1\t");
    assert_eq!(rig.ok(&["wait", "10"]), "waited 10 ms\n");
    assert_eq!(
        rig.ok(&["tap", "5,400", "--long", "--no-see"]),
        "tapped point at (5,400), where nothing is listed\n"
    );
    assert!(rig.events(1, "touch").last().unwrap()["held_ms"].as_u64().unwrap() >= 799);
    let touches = rig.touches(1).len();
    rig.ok(&["tap", "5,400", "--count", "2"]);
    assert_eq!(rig.touches(1).len(), touches + 2);
    assert_has(&rig.ok(&["button", "home"]), "[SpringBoard]");

    let printed = rig.ok(&["shot", "here.png"]);
    assert_eq!(printed.trim_end(), rig.path("here.png").canonicalize().unwrap().to_str().unwrap());
    assert_eq!(image::image_dimensions(rig.path("here.png")).unwrap(), (1206, 2622));
    rig.fails("file", &["shot", "no/such/folder.png"]);
}

#[test]
fn agents_on_different_simulators_reach_only_their_own() {
    let rig = Rig::new(4, json!({}));
    let rows = ["General", "Camera", "Accessibility", "StandBy"];
    std::thread::scope(|agents| {
        for (number, row) in (1..).zip(rows) {
            let rig = &rig;
            agents.spawn(move || {
                let printed =
                    rig.ok_on(number, &["do", SETTINGS, &format!("tap {row}"), "tap Settings"]);
                assert!(printed.ends_with(&format!(" on Virtual iPhone {number}\n")), "{printed}");
            });
        }
    });
    for (number, row) in (1..).zip(rows) {
        assert_eq!(rig.touches(number), [row, "Settings"]);
    }
}

#[test]
fn batches_for_one_simulator_do_not_interleave() {
    let rig = Rig::one();
    rig.ok(&["do", SETTINGS]);
    std::thread::scope(|agents| {
        for row in ["tap General", "tap Camera", "tap Accessibility"] {
            let rig = &rig;
            agents.spawn(move || rig.ok(&["do", row, "tap Settings"]));
        }
    });
    let touches = rig.touches(1);
    assert!(
        touches.len() == 6 && touches.chunks(2).all(|pair| pair[1] == "Settings"),
        "{touches:?}"
    );
}
