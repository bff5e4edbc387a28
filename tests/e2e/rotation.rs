//! One upright coordinate space, whichever one the companion takes.

use serde_json::{Value, json};

use crate::kit::{Rig, SETTINGS, assert_has, element};

const TURNS: [&str; 3] = ["rotate landscape-left", "rotate landscape-right", "rotate upside-down"];

fn gestures_land_where_they_are_listed(profile: Value) {
    let rig = Rig::new(1, profile);
    rig.ok(&["do", SETTINGS]);
    for turn in TURNS {
        let listed = rig.json(&["do", turn]);
        let camera = element(&listed, "Camera");
        rig.ok(&["do", &format!("tap {},{}", camera["x"], camera["y"]), "tap Settings"]);
        let touches = rig.events(1, "touch");
        let touch = &touches[touches.len() - 2];
        assert_eq!(
            (touch["x"].as_f64(), touch["y"].as_f64()),
            (camera["x"].as_f64(), camera["y"].as_f64()),
            "{turn}"
        );
        assert_has(&rig.ok(&["do", "scroll down", "scroll up"]), "1. scroll down: moved ");
    }
    assert_eq!(rig.touches(1), ["Camera", "Settings"].repeat(TURNS.len()));
}

#[test]
fn a_companion_that_takes_portrait_points() {
    gestures_land_where_they_are_listed(json!({"generation": "C"}));
}

#[test]
fn a_companion_that_rotates_points_itself() {
    gestures_land_where_they_are_listed(json!({}));
}

#[test]
fn a_companion_that_lists_no_displays_and_may_or_may_not_rotate_points() {
    for rotates in [true, false] {
        gestures_land_where_they_are_listed(json!({"hides_displays": true, "rotates": rotates}));
    }
}

#[test]
fn a_screenshot_is_upright_whichever_way_the_device_was_turned() {
    let pictures = [("C", TURNS[0]), ("D", TURNS[1])].map(|(generation, turn)| {
        let rig = Rig::new(1, json!({"generation": generation}));
        rig.ok(&["do", SETTINGS, turn]);
        rig.ok(&["shot", "--points", "turned.png"]);
        image::open(rig.path("turned.png")).unwrap().into_luma8()
    });
    assert_eq!(pictures[0].dimensions(), (874, 402));
    assert!(pictures[0] == pictures[1]);
    // The rows' labels are at the left, so upside down this would be the emptier half.
    let ink = |left: bool| {
        pictures[0]
            .enumerate_pixels()
            .filter(|(x, _, dot)| (*x < 437) == left && dot[0] < 100)
            .count()
    };
    assert!(ink(true) > ink(false) * 2);
}
