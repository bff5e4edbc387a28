//! A capture's listing, from a file and through the whole path.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::expected::Expected;
use crate::kit::{Rig, assert_has};

pub fn every_capture_has_an_expectation(shared: &Path, all: &[&Expected]) {
    for folder in ["trees", "trees/in-simulator", "trees/layered", "trees/recorded", "cases"] {
        for entry in fs::read_dir(shared.join(folder)).unwrap() {
            let file = entry.unwrap().file_name().into_string().unwrap();
            if let Some(name) = file.strip_suffix(".json") {
                assert!(all.iter().any(|it| it.capture == format!("{folder}/{name}")), "{name}");
            }
        }
    }
}

pub fn check(shared: &Path, expected: &Expected) {
    let path = shared.join(format!("{}.json", expected.capture));
    let hits: Value = serde_json::from_str(expected.hits).unwrap();
    let rig = Rig::new(1, json!({"capture": path, "capture_hits": hits}));
    let saved = ["see", "--from", path.to_str().unwrap()];
    if expected.header.is_none() {
        return assert_has(&rig.fails("unreadable", &saved), "0 x 0");
    }
    let see = if expected.takes_point_reads { &saved[..1] } else { &saved };
    check_text(&rig.ok(see).replace('\t', " "), expected);
    let screen = &rig.json(see)["screen"];
    assert_eq!(
        screen["off_screen"],
        json!({"up": expected.above, "down": expected.below, "left": 0, "right": 0})
    );
    assert_eq!(screen["incomplete"], json!(expected.gaps));
    screen["elements"].as_array().unwrap().iter().for_each(assert_point_is_inside);
    let live = &rig.json(&["see"])["screen"];
    for member in ["app", "alert", "elements"] {
        assert_eq!(live[member], screen[member]);
    }
    for (step, answer) in expected.steps {
        assert_has(&rig.json(&["do", step]).to_string(), answer);
    }
}

fn check_text(text: &str, expected: &Expected) {
    assert_eq!(text.lines().next(), expected.header, "{text}");
    let mut lines = text.lines().filter_map(|line| line.split_once(' ')).map(|(_, rest)| rest);
    for element in expected.elements {
        assert!(lines.any(|line| line.starts_with(element)), "it lacks {element}:\n{text}");
    }
    let listed = text.split("\noff-screen: ").next().unwrap();
    for absent in expected.absent {
        assert!(!listed.contains(absent), "it lists {absent}:\n{text}");
    }
    assert!(!text.contains(|c| ('\u{E000}'..'\u{F8FF}').contains(&c)), "it has an icon:\n{text}");
}

fn assert_point_is_inside(element: &Value) {
    let [x, y, left, top, width, height] = ["x", "y", "left", "top", "width", "height"]
        .map(|member| element[member].as_i64().unwrap());
    assert!((left..=left + width).contains(&x) && (top..=top + height).contains(&y), "{element}");
}
