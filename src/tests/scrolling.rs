//! Lists that coast, load more, tick, or lie inside something else.

use super::rig::{Rig, assert_has};
use crate::common::prelude::*;
use crate::engine::Report;

fn items(count: usize) -> Value {
    json!({"kind": "Button", "label": "Item", "repeat": count, "does": "nothing"})
}

#[track_caller]
fn assert_is_clear(report: &Report, label: &str) {
    assert_eq!(report.failure, None, "{label}");
    let screen = &report.listing.as_ref().unwrap().screen;
    let row = screen.elements.iter().find(|it| it.label.as_deref() == Some(label)).unwrap();
    assert!(row.frame.y >= 105.0 && row.frame.bottom() <= 841.0, "{label} is at {:?}", row.frame);
}

#[tokio::test(start_paused = true)]
async fn every_row_is_found_whatever_the_heights_and_the_momentum() {
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let heights: Vec<u32> = (0..random.usize(1..6)).map(|_| random.u32(28..260)).collect();
        let mut list = items(36);
        list["heights"] = heights.into();
        let profile = json!({
            "seed": seed,
            "momentum": random.f64() * 2.0 + 0.5,
            "brake_fails_one_in": ([16, 3, 1][seed as usize % 3]),
            "generation": (["D", "C"][seed as usize % 2]),
            "screens": {"pages": {"Demo": [list]}},
        });
        let (rig, mut present) = (Rig::with_app(profile.clone()).await, 1);
        // Three seeds share the rows, and so between them ask for every one.
        let mut rows: Vec<u64> = (1..=36).filter(|row| row % 3 == seed / 4).collect();
        random.shuffle(&mut rows);
        for row in rows {
            let direction = if row < std::mem::replace(&mut present, row) { "up" } else { "down" };
            let report = rig.report(&[&format!("scroll {direction} --to Item {row}")]).await;
            assert_eq!(report.failure, None, "row {row} under {profile}");
            assert_is_clear(&report, &format!("Item {row}"));
            assert!(rig.is_at_rest(&report.listing.unwrap().screen), "{profile}");
        }
        assert_eq!(rig.count("touch"), 0, "a stroke was taken for a tap under {profile}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_stroke_brakes_so_that_the_list_stops_with_it() {
    let rig = Rig::with_page(json!([items(120)])).await;
    let report = rig.report(&["scroll down --to Item 22"]).await;
    assert_is_clear(&report, "Item 22");
    assert!(rig.count("drag") <= 2 && report.timing.total < Duration::from_secs(2));
}

#[tokio::test(start_paused = true)]
async fn coasting_content_is_neither_listed_nor_aimed_at() {
    let rig = Rig::with_page(json!([items(200)])).await;
    let listed = rig.report(&["swipe up"]).await.listing.unwrap();
    assert!(listed.settled && rig.is_at_rest(&listed.screen));

    for pause in [0, 700] {
        rig.ok(&["swipe up --no-see"]).await;
        sleep(Duration::from_millis(pause)).await;
        let wanted = rig.screen_at_rest(1).elements[6].label.clone().unwrap();
        rig.ok(&[&format!("tap {wanted}")]).await;
        assert_eq!(rig.touches(1).last(), Some(&wanted));
    }
}

#[tokio::test(start_paused = true)]
async fn a_swipe_that_would_be_a_tap_is_refused() {
    let rig = Rig::with_page(json!([items(30)])).await;
    assert_has(&rig.fails(Code::Usage, &["swipe 200,300 206,308"]).await, "10 points or less");
    assert_eq!(rig.count("down"), 0);
}

#[tokio::test(start_paused = true)]
async fn a_spinner_at_the_end_is_waited_out() {
    let mut list = items(20);
    list["more"] = json!({"rows": 20, "ms": 4000, "times": 2});
    let rig = Rig::with_page(json!([list])).await;
    assert_is_clear(&rig.report(&["scroll down --to Item 55"]).await, "Item 55");
    assert_has(&rig.fails(Code::NotFound, &["scroll down --to Item 61"]).await, "the end of");
}

#[tokio::test(start_paused = true)]
async fn a_ticking_label_does_not_keep_a_search_going() {
    let rig = Rig::with_page(json!([items(20), {"label": "Updated {} s ago", "ticks": 300}])).await;
    rig.fails(Code::NotFound, &["scroll down --to Item 99"]).await;
    assert!(rig.count("drag") <= 3, "{} strokes", rig.count("drag"));
}

#[tokio::test(start_paused = true)]
async fn the_carousel_that_holds_the_target_is_scrolled() {
    let cards = json!({"kind": "Button", "label": "Card", "cards": 15, "heights": [120]});
    let rig = Rig::with_page(json!([items(2), cards, {"label": "Row", "repeat": 30}])).await;
    rig.ok(&["scroll right --to Card 12", "tap Card 12"]).await;
    assert_eq!(rig.touches(1), ["Card 12"]);
}

#[tokio::test(start_paused = true)]
async fn the_modal_that_is_up_is_scrolled() {
    for (style, frame) in [("sheet", [0, 500, 402, 374]), ("menu", [140, 200, 250, 300])] {
        let choices = json!([{"kind": "Button", "label": "Choice", "repeat": 25}]);
        let page =
            json!([{"kind": "Button", "label": "Pick", "does": {"present": "list"}}, items(40)]);
        let layers = json!({"list": {"style": style, "frame": frame, "rows": choices}});
        let rig =
            Rig::with_app(json!({"screens": {"pages": {"Demo": page}, "layers": layers}})).await;
        rig.ok(&["tap Pick", "scroll down --to Choice 17", "tap Choice 17"]).await;
        assert_eq!(rig.touches(1), ["Pick", "Choice 17"], "{style}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_advice_for_a_target_out_of_sight_works() {
    let rows: Vec<Value> =
        (1..=30).map(|row| json!({"kind": "Button", "label": format!("Day {row}")})).collect();
    let cards = json!({"kind": "Button", "label": "Card", "cards": 4});
    for target in ["Day 28", "Card 4"] {
        let rig = Rig::with_page([std::slice::from_ref(&cards), &rows[..]].concat().into()).await;
        let refusal = rig.fails(Code::OffScreen, &[&format!("tap {target}")]).await;
        let advice = refusal.split('`').nth(1).unwrap();
        rig.ok(&[advice, &format!("tap {target}")]).await;
        assert_eq!(rig.touches(1), [target]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_list_whose_rows_all_tick_is_searched_to_its_end() {
    let rows = json!([{"label": "Seen {} s ago, guest", "ticks": 300, "repeat": 40}, items(1)]);
    let rig = Rig::with_page(rows).await;
    rig.fails(Code::NotFound, &["scroll down --to Nobody"]).await;
    assert!(rig.count("drag") <= 10, "{} strokes", rig.count("drag"));
    rig.ok(&["assert Item 1"]).await;
}

#[tokio::test(start_paused = true)]
async fn a_list_that_is_still_loading_has_not_ended() {
    let mut list = items(20);
    list["more"] = json!({"rows": 20, "ms": 25_000, "times": 1});
    let rig = Rig::with_page(json!([list])).await;
    assert_has(&rig.fails(Code::Timeout, &["scroll down --to Item 30"]).await, "still loading");
    rig.ok(&["scroll down --to Item 30"]).await;
}

#[tokio::test(start_paused = true)]
async fn a_row_that_runs_under_the_home_indicator_is_pressed_however_much_of_it_shows() {
    for first_height in (30..70).step_by(6) {
        let rig =
            Rig::with_page(json!([{"label": "Top", "heights": [first_height]}, items(30)])).await;
        let screen = rig.report(&["rotate landscape-left"]).await.listing.unwrap().screen;
        let last = screen.elements.last().unwrap().label.clone().unwrap();
        rig.ok(&[&format!("tap {last}")]).await;
        let landed = [rig.events(1, "touch"), rig.events(1, "press")].concat();
        assert!(landed[0]["label"] == last && landed[0]["result"] != "ignored", "{landed:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_search_that_fails_names_the_ways_that_it_did_not_go() {
    let rig = Rig::with_page(json!([items(60)])).await;
    assert_has(
        &rig.fails(Code::NotFound, &["scroll --to Item 40", "scroll --to Item 3"]).await,
        "`scroll up --to`",
    );
    rig.ok(&["scroll up --to Item 3"]).await;
}
