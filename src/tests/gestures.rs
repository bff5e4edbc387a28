//! Swipes on elements, drags, pinches, pulls, and putting the keyboard away.

use super::rig::*;

async fn at(on: TestPlatform, page: &str, profile: Value) -> Rig {
    on.with_app(profile).await.after(&format!("tap Trip; tap {page}")).await
}

fn rows(rig: &Rig) -> String {
    rig.with_phone(1, |phone, now| phone.advance(now));
    rig.with_phone(1, |phone, _| phone.page().unwrap().1.join(", "))
}

#[tokio::test(start_paused = true)]
async fn gestures_land_in_each_orientation_whichever_way_the_companion_takes_points() {
    let cases = [("D", "portrait"), ("D", "landscape-left"), ("C", "landscape-right")];
    for (generation, turn) in cases {
        let rig = at(Ios, "Packing List", json!({"generation": generation})).await;
        rig.ok(&format!("rotate {turn}")).await;
        rig.ok("swipe left --on Umbrella --full").await.has("(Button): it went out of view");
        rig.ok("drag Passport --to Guidebook").await.has("it moved 104 pt down");
        rig.ok("swipe left --on Guidebook").await.has("revealing \"Delete\" (Button)");
        rig.ok("swipe right --on Charger").await.has("nothing was seen to move");
        assert_eq!(rows(&rig), "Charger, Guidebook, Passport, New Item, Up to date");
        rig.ok("back; tap Map").await;
        let zoomed = if turn == "portrait" { "1 → 2" } else { "the picture changed" };
        rig.ok("pinch out --on Paris; pinch out; pinch in").await.has(zoomed);
        assert_eq!(rig.text_of("map"), "2");
    }
}

#[tokio::test(start_paused = true)]
async fn a_swipe_on_a_label_crosses_its_row_and_both_ends_of_a_drag_are_written_by_name() {
    let row = json!({"button": "Edit", "swipe": "removes", "is_movable": true, "does": "nothing"});
    let rig = Ios.with_page(["Milk", "Eggs", "Tea"].map(|it| row.clone().with("label", it))).await;
    rig.ok("drag 1 --to 5").await;
    assert_eq!(rows(&rig.after("swipe left --on Eggs --full").await), "Tea, Milk");
    rig.history().await.has("drag Milk --to Tea\n");
}

#[tokio::test(start_paused = true)]
async fn a_zoom_that_the_tree_does_not_show_is_seen_in_the_picture() {
    for (zooms, effect) in [(true, "the picture changed"), (false, "nothing was seen to move")] {
        let map = json!({"kind": "Touchable", "label": "Map", "text_shows": "nowhere"});
        let rig = Ios.with_page([map.with("zooms", zooms).with("heights", [500])]).await;
        rig.ok("pinch out --on Map").await.has(effect);
    }
}

#[tokio::test(start_paused = true)]
async fn a_gesture_that_cannot_be_aimed_or_made_sends_nothing() {
    let rig = at(Ios, "Packing List", json!({})).await;
    let touches = rig.count("down");
    rig.fails(NotFound, "drag Passport --to Nowhere").await;
    rig.fails(OffScreen, "drag Passport --to 200,9000").await;
    rig.fails(Unsupported, "pinch out --on Passport").await;
    rig.set(1, json!({"cover": "Advert"}));
    rig.fails(Covered, "swipe left --on Passport").await;
    rig.set(1, json!({"cover": null}));
    let rig = rig.with_axe(true);
    rig.fails(Unsupported, "drag Passport --to Umbrella").await.has("needs a current companion");
    rig.fails(Unsupported, "pinch out").await.has("needs a current companion");
    assert_eq!(rig.count("down") + rig.count("pinch"), touches);
    rig.ok("swipe left --on Passport --full").await.has("it went out of view");
    let oldest = at(Ios, "Map", json!({"generation": "A"})).await;
    oldest.fails(Unsupported, "pinch out").await.has("pinching needs a current companion");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_duration_is_how_long_the_finger_stays(on: TestPlatform) {
    let rig = at(on, "Packing List", json!({})).await;
    rig.ok("tap Passport --duration 1500; swipe 200,600 200,500 --duration 1200").await;
    assert_eq!(rig.each("touch", "held_ms").last().unwrap(), 1500);
    assert_eq!(rig.times("up").last().unwrap() - rig.times("down").last().unwrap(), 1200);
}

#[tokio::test(start_paused = true)]
async fn refresh_pulls_from_the_top_and_outlasts_the_spinner() {
    let rig = at(Ios, "Packing List", json!({})).await;
    rig.ok("refresh").await.has("a spinner came and went, and the list changed");
    rows(&rig).has("Updated just now");

    let old = text("Old").with("on_refresh", replace("Old", text("New")));
    let rig = Ios.with_page([old, text("Row").with("repeat", 80)]).await;
    let answer = rig.ok("scroll down --to Row 50; refresh; assert New").await;
    answer.has("pulled to refresh: the list changed");
    rig.ok("refresh").await.has("no spinner and no change was seen");

    let map = json!({"kind": "Touchable", "label": "Map", "zooms": true, "heights": [440]});
    let rig =
        Ios.with_page([text("Old").with("on_refresh", replace("Old", text("New"))), map]).await;
    assert_eq!(rig.after("refresh; assert New").await.count("pan"), 0);
}

#[tokio::test(start_paused = true)]
async fn the_keyboard_is_put_away_in_whichever_harmless_way_the_app_allows() {
    for (exit, way) in [
        (Some("hide_key"), "with \"Hide keyboard\""),
        (Some("toolbar"), "with \"Done\""),
        (Some("scroll"), "with a short scroll"),
        (Some("tap_beside"), "with a tap beside the field"),
        (None, "the keyboard is still up"),
    ] {
        let note = field("Note").with("keyboard_exit", exit);
        let rig = Ios.with_page([note, button("Done", "crash")]).await;
        rig.ok("keyboard dismiss").await.has("no keyboard was up");
        rig.ok("fill Note hi").await;
        let (keys, reply) = (rig.count("key"), rig.run("hide keyboard").await);
        printed(&reply).has(way);
        assert_eq!(reply.failure().is_none(), exit.is_some());
        assert_eq!(rig.screen_at_rest(1).keyboard, exit.is_none());
        assert_eq!((rig.count("key"), rig.count("crash")), (keys, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn no_gesture_slides_onto_a_button_of_an_alert() {
    let rig = Ios.with_app(json!({})).await.after("tap Ask Location").await;
    for step in ["refresh", "scroll up", "swipe down", "pinch out"] {
        rig.fails(Covered, step).await.has("an alert is up");
    }
    assert_eq!((rig.count("drag"), rig.count("pinch")), (0, 0));
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_clock_is_no_effect_of_a_gesture(on: TestPlatform) {
    let rig = on.with_page([text("Tick {}").with("ticks", 500), link("Plain")]).await;
    rig.ok("swipe left --on Plain").await.has("nothing was seen to move");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_swipe_reveals_a_rows_buttons_and_only_a_full_one_deletes_it(on: TestPlatform) {
    let row = |label| dead_button(label).with("swipe", "removes_or_edits");
    let rig = on.with_page(["Milk", "Eggs", "Tea"].map(row)).await;
    rig.ok("swipe left --on Eggs; tap Edit; assert Editing Eggs").await.has("revealing \"Edit\"");
    assert_eq!(rows(&rig), "Milk, Eggs, Tea");
    assert_eq!(rows(&rig.after("swipe left --on Tea --full").await), "Milk, Eggs");
}
