//! Swipes on elements, drags, pinches, pulls, and putting the keyboard away.

use super::rig::{Rig, assert_has, printed};
use crate::common::prelude::*;

async fn at(page: &str, profile: Value) -> Rig {
    let rig = Rig::with_app(profile).await;
    rig.ok(&["tap Trip", &format!("tap {page}")]).await;
    rig
}

fn rows(rig: &Rig) -> String {
    rig.with_phone(1, |phone, now| {
        phone.advance(now);
        phone.page().unwrap().1.join(", ")
    })
}

#[tokio::test(start_paused = true)]
async fn gestures_land_in_each_orientation_whichever_way_the_companion_takes_points() {
    for (generation, turn) in [("D", "portrait"), ("D", "landscape-left"), ("C", "landscape-right")]
    {
        let rig = at("Packing List", json!({"generation": generation})).await;
        rig.ok(&[&format!("rotate {turn}")]).await;
        assert_has(
            &rig.ok(&["swipe left --on Charger"]).await,
            "\"Charger\" (Button): it is no longer listed",
        );
        assert_has(&rig.ok(&["drag Passport --to Guidebook"]).await, "it moved 104 pt down");
        assert_has(&rig.ok(&["swipe left --on Guidebook"]).await, "revealing \"Delete\" (Button)");
        assert_has(&rig.ok(&["swipe right --on Umbrella"]).await, "nothing was seen to move");
        assert_eq!(rows(&rig), "Umbrella, Guidebook, Passport, New Item, Up to date");
        rig.ok(&["back", "tap Map"]).await;
        let zoomed = if turn == "portrait" { "1 → 2" } else { "the picture changed" };
        assert_has(&rig.ok(&["pinch out --on Paris", "pinch out", "pinch in"]).await, zoomed);
        assert_eq!(rig.text_of("map"), "2");
    }
}

#[tokio::test(start_paused = true)]
async fn a_swipe_on_a_label_crosses_its_row_and_both_ends_of_a_drag_are_written_by_name() {
    let item = |label| json!({"label": label, "button": "Edit", "swipe": "removes", "is_movable": true, "does": "nothing"});
    let rig = Rig::with_page(json!([item("Milk"), item("Eggs"), item("Tea")])).await;
    rig.ok(&["drag 1 --to 5"]).await;
    rig.ok(&["swipe left --on Eggs"]).await;
    assert_eq!(rows(&rig), "Tea, Milk");
    assert_has(&rig.history().await, "drag Milk --to Tea\n");
}

#[tokio::test(start_paused = true)]
async fn a_zoom_that_the_tree_does_not_show_is_seen_in_the_picture() {
    let map = |zooms| json!([{"kind": "Touchable", "label": "Map", "text_shows": "nowhere", "zooms": zooms, "heights": [500]}]);
    assert_has(
        &Rig::with_page(map(true)).await.ok(&["pinch out --on Map"]).await,
        "the picture changed",
    );
    assert_has(
        &Rig::with_page(map(false)).await.ok(&["pinch out --on Map"]).await,
        "nothing was seen to move",
    );
}

#[tokio::test(start_paused = true)]
async fn a_gesture_that_cannot_be_aimed_or_made_sends_nothing() {
    let mut rig = at("Packing List", json!({})).await;
    let touches = rig.count("down");
    rig.fails(Code::NotFound, &["drag Passport --to Nowhere"]).await;
    rig.fails(Code::OffScreen, &["drag Passport --to 200,9000"]).await;
    rig.fails(Code::Unsupported, &["pinch out --on Passport"]).await;
    rig.set(1, json!({"cover": "Advert"}));
    rig.fails(Code::Covered, &["swipe left --on Passport"]).await;
    rig.set(1, json!({"cover": null}));
    rig.install_axe();
    rig.settings.fallback_only = true;
    for step in ["drag Passport --to Umbrella", "pinch out"] {
        assert_has(&rig.fails(Code::Unsupported, &[step]).await, "needs a current companion");
    }
    assert_eq!(rig.count("down") + rig.count("pinch"), touches);
    assert_has(&rig.ok(&["swipe left --on Passport"]).await, "it is no longer listed");
    let oldest = at("Map", json!({"generation": "A"})).await;
    assert_has(
        &oldest.fails(Code::Unsupported, &["pinch out"]).await,
        "pinching needs a current companion",
    );
}

#[tokio::test(start_paused = true)]
async fn a_duration_is_how_long_the_finger_stays() {
    let rig = at("Packing List", json!({})).await;
    rig.ok(&["tap Passport --duration 1500", "swipe 200,600 200,500 --duration 1200"]).await;
    assert_eq!(rig.events(1, "touch").last().unwrap()["held_ms"], 1500);
    let at = |event| rig.events(1, event).last().unwrap()["at"].as_u64().unwrap();
    assert_eq!(at("up") - at("down"), 1200);
}

#[tokio::test(start_paused = true)]
async fn refresh_pulls_from_the_top_and_outlasts_the_spinner() {
    let rig = at("Packing List", json!({})).await;
    assert_has(&rig.ok(&["refresh"]).await, "a spinner came and went, and the list changed");
    assert_has(&rows(&rig), "Updated just now");

    let rig = Rig::with_page(json!([{"label": "Old", "on_refresh": {"replace": {"label": "Old", "with": {"label": "New"}}}}, {"label": "Row", "repeat": 80}])).await;
    assert_has(
        &rig.ok(&["scroll down --to Row 50", "refresh", "assert New"]).await,
        "pulled to refresh: the list changed",
    );
    assert_has(&rig.ok(&["refresh"]).await, "no spinner and no change was seen");
}

#[tokio::test(start_paused = true)]
async fn the_keyboard_is_put_away_in_whichever_harmless_way_the_app_allows() {
    let ways = [
        (json!("hide_key"), "with \"Hide keyboard\""),
        (json!("toolbar"), "with \"Done\""),
        (json!("scroll"), "with a short scroll"),
        (json!("tap_beside"), "with a tap beside the field"),
        (Value::Null, "the keyboard is still up"),
    ];
    for (exit, way) in ways {
        let field = json!({"kind": "TextField", "label": "Note", "keyboard_exit": exit});
        let rig =
            Rig::with_page(json!([field, {"kind": "Button", "label": "Done", "does": "crash"}]))
                .await;
        assert_has(&rig.ok(&["keyboard dismiss"]).await, "no keyboard was up");
        rig.ok(&["fill Note hi"]).await;
        let (keys, reply) = (rig.count("key"), rig.run(&["hide keyboard"]).await);
        assert_has(&printed(&reply), way);
        assert_eq!(
            (reply.failure().is_none(), rig.screen_at_rest(1).keyboard),
            (!exit.is_null(), exit.is_null())
        );
        assert_eq!((rig.count("key"), rig.count("crash")), (keys, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn no_gesture_slides_onto_a_button_of_an_alert() {
    let rig = Rig::with_app(json!({})).await;
    rig.ok(&["tap Ask Location"]).await;
    for step in ["refresh", "scroll up", "swipe down", "pinch out"] {
        assert_has(&rig.fails(Code::Covered, &[step]).await, "an alert is up");
    }
    assert_eq!((rig.count("drag"), rig.count("pinch")), (0, 0));
}

#[tokio::test(start_paused = true)]
async fn a_clock_is_no_effect_of_a_gesture() {
    let rig = Rig::with_page(
        json!([{"label": "Tick {}", "ticks": 500}, {"kind": "Button", "label": "Plain"}]),
    )
    .await;
    assert_has(&rig.ok(&["swipe left --on Plain"]).await, "nothing was seen to move");
}
