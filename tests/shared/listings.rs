//! A capture's listing, from a file and through the whole path.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::expected::{CAPTURES, Expected};
use crate::support::{Rig, assert_has};

pub fn every_capture_has_an_expectation(shared: &Path) {
    for entry in fs::read_dir(shared.join("trees")).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        if let Some(name) = file.strip_suffix(".json") {
            assert!(CAPTURES.iter().any(|it| it.capture == format!("trees/{name}")), "{name}");
        }
    }
}

pub fn check(shared: &Path, expected: &Expected) {
    let path = shared.join(format!("{}.json", expected.capture));
    let (rig, saved) =
        (Rig::new(1, json!({"capture": path})), ["see", "--from", path.to_str().unwrap()]);
    let Some(header) = expected.header else {
        return assert_has(&rig.fails("unreadable", &saved), "0 x 0");
    };
    let text = rig.ok(&saved).replace('\t', " ");
    assert_eq!(text.lines().next(), Some(header), "{text}");
    let mut lines = text.lines().filter_map(|line| line.split_once(' ')).map(|(_, rest)| rest);
    for element in expected.elements {
        assert!(lines.any(|line| line.starts_with(element)), "it lacks {element}:\n{text}");
    }
    for absent in expected.absent {
        assert!(!text.contains(absent), "it lists {absent}:\n{text}");
    }
    let screen = &rig.json(&saved)["screen"];
    assert_eq!(
        screen["off_screen"],
        json!({"up": 0, "down": expected.below, "left": 0, "right": 0})
    );
    assert_eq!(screen["incomplete"], json!(expected.gaps));
    screen["elements"].as_array().unwrap().iter().for_each(assert_point_is_inside);
    assert_eq!(rig.json(&["see"])["screen"]["elements"], screen["elements"]);
}

pub fn check_app(shared: &Path, capture: &str, app: &str) {
    let path = shared.join(format!("{capture}.json"));
    let rig = Rig::new(1, json!({"capture": path}));
    let (saved, live) = (rig.json(&["see", "--from", path.to_str().unwrap()]), rig.json(&["see"]));
    assert_eq!([&saved["screen"]["app"], &live["screen"]["app"]], [app, app]);
    assert_eq!(saved["screen"]["elements"], live["screen"]["elements"]);
}

fn assert_point_is_inside(element: &Value) {
    let [x, y, left, top, width, height] = ["x", "y", "left", "top", "width", "height"]
        .map(|member| element[member].as_i64().unwrap());
    assert!((left..=left + width).contains(&x) && (top..=top + height).contains(&y), "{element}");
}
