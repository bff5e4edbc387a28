//! What a developer checks by hand, from the shell and then from its history.

use std::fs;

use serde_json::json;

use crate::kit::{DEMO, FOREVER, Rig, Runnable, assert_has};

#[test]
fn a_screen_is_checked_in_each_appearance_size_and_language_and_all_of_it_replays() {
    let rig = Rig::new(2, json!({}));
    let run = |args: &[&str]| rig.ok_on(1, args);
    rig.write("gate.json", r#"{"aps": {"alert": "Gate changed"}, "page": "Tickets"}"#);
    run(&[
        "do",
        "launch Demo",
        "tap Trip",
        "shot light.png",
        "appearance dark",
        "shot dark.png",
        "appearance light",
    ]);
    assert_has(
        &run(&["do", "text-size accessibility-large", "shot large.png"]),
        "Button\tMap\t(201,344)",
    );
    run(&["text-size", "large"]);
    run(&[
        "do",
        "launch Demo --locale de_DE",
        "tap Reise",
        "assert Deine Reise nach Paris",
        "shot german.png",
    ]);
    run(&["do", "launch Demo --fresh", "tap Trip", "tap Notify Me", "alert accept", "button home"]);
    run(&["push", "dev.simfast.demo", "gate.json", "--open"]);
    run(&["do", "assert Seat 14A", "back", "tap Trip", "tap Packing List"]);
    run(&["swipe", "left", "--on", "Charger"]);
    run(&[
        "do",
        "swipe left --on Guidebook",
        "tap Delete --near Guidebook",
        "drag Umbrella --to Passport",
        "shot list.png",
    ]);
    run(&[
        "do",
        "back",
        "tap Map",
        "pinch out --on Paris",
        "assert Paris --value 2",
        "shot map.png",
    ]);

    let pictures = || {
        ["light", "dark", "large", "german", "list", "map"].map(|name| {
            let path = rig.path(&format!("{name}.png"));
            let picture = image::open(&path).unwrap().into_rgb8();
            fs::remove_file(path).unwrap();
            picture
        })
    };
    let seen = pictures();
    assert_eq!([seen[0][(600, 2400)].0, seen[1][(600, 2400)].0], [[242, 242, 247], [0, 0, 0]]);
    assert!(seen[2] != seen[0] && seen[3] != seen[0]);

    rig.write("all.steps", run(&["history"]));
    rig.ok_on(2, &["do", "--file", "all.steps"]);
    assert!(pictures() == seen);
    for number in [1, 2] {
        let listing = rig.ok_on(number, &["do", "back", "tap Packing List"]);
        assert_has(&listing, "Heading\tPacking List");
        assert_eq!(
            [rig.count(number, "push"), rig.count(number, "pinch"), rig.count(number, "drag")],
            [1, 1, 3]
        );
    }
    assert_eq!(rig.touches(1), rig.touches(2));
}

#[test]
fn a_bad_operand_is_refused_before_anything_runs() {
    let rig = Rig::one();
    let big = format!(r#"{{"aps": {{"alert": "{}"}}}}"#, "a".repeat(5000));
    for (name, text) in
        [("broken.json", "{aps"), ("bare.json", "{}"), ("big.json", &big), ("notes.txt", "a")]
    {
        rig.write(name, text);
    }
    for (step, code) in [
        ("location 200,10", "usage"),
        ("location NaN,0", "usage"),
        ("push dev.simfast.demo broken.json", "usage"),
        ("push dev.simfast.demo bare.json", "usage"),
        ("push dev.simfast.demo big.json", "limit"),
        ("push dev.simfast.demo gone.json", "file"),
        ("push -x --title a", "usage"),
        ("media gone.png", "file"),
        ("media notes.txt", "file"),
        ("shot notes.txt", "file"),
        ("shot a.gif", "usage"),
        ("record start notes.txt", "usage"),
        ("record start no/a.mp4", "file"),
        ("text-size huge", "usage"),
        ("launch Demo --locale -x", "usage"),
        ("swipe left --near Milk", "usage"),
    ] {
        rig.fails(code, &["do", DEMO, step]);
    }
    assert_eq!(rig.tool_calls(), [""; 0]);
    assert!(!rig.run(&["install", "a\x1b[2J\nb"]).stderr.trim_end().contains(char::is_control));
}

#[test]
fn a_payload_is_taken_as_people_save_it_and_a_file_is_never_an_option() {
    let rig = Rig::one();
    rig.ok(&["do", DEMO, "tap Trip", "tap Notify Me", "alert accept", "shot ./-x.jpg"]);
    assert_eq!(
        image::guess_format(&fs::read(rig.path("-x.jpg")).unwrap()).unwrap(),
        image::ImageFormat::Jpeg
    );
    rig.ok(&["do", "media -x.jpg", "assert Photos --value 1"]);
    assert_eq!(
        rig.events(1, "addmedia")[0]["operands"],
        json!([rig.path("-x.jpg").canonicalize().unwrap()])
    );
    let text = "\u{FEFF}{\r\n  \"aps\": {\"alert\": \"Café\"}\r\n}\r\n\r\n";
    for bytes in
        [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        rig.write("a.apns", bytes);
        rig.ok(&["push", "dev.simfast.demo", "a.apns"]);
        assert_eq!(
            rig.events(1, "push").last().unwrap()["payload"],
            json!({"aps": {"alert": "Café"}})
        );
    }
}

#[test]
fn the_log_covers_a_whole_batch_and_can_be_followed_during_another_step_and_across_a_launch() {
    let rig = Rig::one();
    rig.ok(&["do", DEMO, "tap Form", "wait 1100", "back", "tap Twins"]);
    assert_has(&rig.ok(&["logs"]), "Showing Form");
    let mut following = rig.command(&["logs", "--follow", "--grep", "twins|list|trip"]).start();
    let mut lines = following.lines();
    let mut next = || lines.next().unwrap();
    assert_has(&next(), "Showing Twins");
    let _busy = rig.spawn(&[
        "do",
        "back",
        "tap List",
        "wait 1500",
        "launch Demo --restart",
        "tap Trip",
        FOREVER,
    ]);
    assert_has(&next(), "Showing List");
    assert_has(&next(), "Showing Trip");
}

#[test]
fn two_long_values_are_shown_where_they_differ() {
    let (rig, long) = (Rig::one(), "x".repeat(90));
    rig.ok(&["do", DEMO, "tap Form", &format!("fill Name {long}a"), "--no-see"]);
    let failure =
        rig.fails("assertion_failed", &["assert", "Name", "--value", &format!("{long}b")]);
    assert_has(&failure, &format!("character 91: \"…{0}a\" and \"…{0}b\"", &long[..20]));
}
