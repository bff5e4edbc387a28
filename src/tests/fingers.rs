//! Screens that change between the look and the touch.

use super::indexes::list_that_reorders;
use super::rig::*;

async fn through_axe(rows: impl Serialize) -> Rig {
    Rig::one(demo(rows)).await.with_axe(true).after(DEMO).await
}

#[tokio::test(start_paused = true)]
async fn rows_that_reorder_just_before_the_touch_cost_a_cancelled_touch_and_no_wrong_one() {
    let mut cancelled = 0;
    for ms in (200..400).step_by(15) {
        let rig = Rig::with_page(list_that_reorders(ms)).await.after("tap 3").await;
        assert_eq!(rig.each("touch", "row"), ["Milk"], "{ms}");
        for drag in rig.events(1, "drag") {
            assert_eq!(drag["from"][0], drag["to"][0], "the finger slid across the row");
            cancelled += 1;
        }
    }
    assert!(cancelled > 0);
}

#[tokio::test(start_paused = true)]
async fn a_touch_that_an_animation_swallowed_is_no_success() {
    let mut doubts = 0;
    for ms in (100..400).step_by(15) {
        let news = timer("Today", ms, replace("Placeholder", text("Sold out")));
        let rows = [button("Save", json!({"say": "Saved"})), text("Placeholder"), news];
        let rig = Rig::with_page(rows).await;
        let code = code_of(&rig.run("tap Save").await);
        let is_lost = rig.touches(1) == ["ignored"];
        assert_eq!(code, is_lost.then_some(NotVerified), "{ms}");
        doubts += usize::from(is_lost);
    }
    assert!(doubts > 0);
}

#[tokio::test(start_paused = true)]
async fn what_opens_over_the_element_as_the_finger_comes_down_cancels_nothing() {
    for style in ["menu", "view"] {
        let sort = dead_button("Sort").with("on_touch_down/present", "layer");
        let menu = layer(style, [0, 110, 402, 104], [link("By name")]);
        let rig = Rig::with_app(demo_with_layer([sort], menu)).await;
        rig.ok("tap Sort").await.has("By name");
        assert_eq!((rig.count("down"), rig.count("drag")), (1, 0), "{style}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_slow_read_under_the_finger_neither_fails_the_tap_nor_makes_it_a_long_press() {
    let rig = Rig::with_page([link("Next")]).await;
    let tap = rig.spawn("tap Next");
    rig.await_count("down", 1).await;
    rig.set(1, json!({"slow_read_one_in": 1}));
    assert_eq!(tap.await.unwrap().failure(), None);
    assert_eq!(rig.touches(1), ["Next"]);
    assert!(rig.each("touch", "held_ms")[0].as_u64().unwrap() < 300);
}

#[tokio::test(start_paused = true)]
async fn however_many_reads_are_slow_no_touch_is_aimed_by_an_old_one() {
    for ms in (1000..12_000).step_by(1000) {
        let rig = Rig::with_page(list_that_reorders(ms)).await;
        rig.set(1, json!({"point_ms": 1500}));
        rig.ok("tap 3").await;
        assert_eq!(rig.each("touch", "row"), ["Milk"], "{ms}");
    }
}

#[tokio::test(start_paused = true)]
async fn without_a_look_under_the_finger_a_touch_on_another_row_is_no_success() {
    let mut misses = 0;
    for ms in (2000..8000).step_by(400) {
        let rig = through_axe(list_that_reorders(ms)).await;
        let code = code_of(&rig.run("tap Delete --near Milk").await);
        if rig.each("touch", "row") != ["Milk"] {
            assert_eq!(code, Some(NotVerified), "{ms}");
            misses += 1;
        }
    }
    assert!(misses > 0);
}

#[tokio::test(start_paused = true)]
async fn where_the_focus_is_not_reported_fill_types_into_no_other_field() {
    let mut retaps = 0;
    for ms in (2000..8000).step_by(400) {
        let rig = through_axe([timer("Offline", ms, "remove"), field("Name"), field("City")]).await;
        rig.run("fill Name ada").await;
        assert_eq!(rig.text_of("City"), "", "{ms}");
        retaps += usize::from(rig.count("touch") > 1);
    }
    assert!(retaps > 0);
}
