//! What an app lays over its page.

use super::rig::{DEMO, Rig, assert_has, assert_lacks};
use crate::common::prelude::*;

async fn under(layer: Value) -> Rig {
    let page = json!([
        {"kind": "Button", "label": "Open", "does": {"present": "layer"}},
        {"kind": "Button", "label": "Row", "repeat": 30, "does": "nothing"},
    ]);
    let screens = json!({"pages": {"Demo": page}, "layers": {"layer": layer}});
    let rig = Rig::logging("debug", 1, json!({"screens": screens})).await;
    rig.ok(&[DEMO, "tap Open"]).await;
    rig
}

fn rows(labels: &[&str]) -> Value {
    labels.iter().map(|label| json!({"kind": "Button", "label": label})).collect()
}

#[tokio::test(start_paused = true)]
async fn what_is_covered_is_not_listed_asserted_or_waited_for() {
    for layer in [
        json!({"rows": rows(&["Close"])}),
        json!({"style": "flattened", "rows": rows(&["Close", "Share", "Print"])}),
        json!({"frame": [0, 160, 402, 400], "rows": rows(&["Close"])}),
        json!({"style": "sheet", "frame": [0, 500, 402, 374], "rows": rows(&["Close"])}),
        json!({"style": "menu", "frame": [140, 600, 250, 104], "rows": rows(&["Close", "Share"])}),
    ] {
        let rig = under(layer.clone()).await;
        assert_lacks(&rig.see().await, "Row 4\t");
        let refusal = rig.fails(Code::Covered, &["tap Row 4"]).await;
        assert_lacks(&refusal, "`scroll");
        rig.fails(Code::AssertionFailed, &["assert Row 4"]).await;
        rig.fails(Code::AssertionFailed, &["assert Row 4 --gone"]).await;
        rig.fails(Code::Timeout, &["wait --for Row 4 --timeout 300"]).await;
        rig.ok(&["tap Close", "tap Row 4"]).await;
        assert_eq!(rig.touches(1), ["Open", "Close", "Row 4"], "{layer}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_view_that_lets_touches_through_hides_nothing() {
    for (style, frame) in [("view", [0, 600, 402, 274]), ("sheet", [0, 600, 402, 274])] {
        let layer = json!({"style": style, "frame": frame, "lets_touches_through": true, "rows": rows(&["Close"])});
        let rig = under(layer).await;
        let listing = rig.see().await;
        assert_lacks(&listing, "alert");
        assert_eq!(listing.contains("Row 12\t"), style == "view", "{listing}");
        rig.ok(&["tap Row 4"]).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_row_under_a_footer_is_scrolled_out_and_a_half_free_one_is_touched_where_it_is_free() {
    let footer = json!({"style": "flattened", "frame": [0, 760, 402, 114], "rows": rows(&["Buy"])});
    let rig = under(footer).await;
    assert_has(&rig.ok(&["tap Row 12"]).await, "at (201,750)");
    let refusal = rig.fails(Code::OffScreen, &["tap Row 13"]).await;
    assert_has(&refusal, "under the view that shows \"Buy\"");
    rig.ok(&[refusal.split('`').nth(1).unwrap(), "tap Row 13"]).await;
    assert_eq!(rig.touches(1), ["Open", "Row 12", "Row 13"]);
}

#[tokio::test(start_paused = true)]
async fn a_typeahead_hides_the_page_until_its_field_is_emptied() {
    let page = json!([
        {"kind": "TextField", "label": "Search", "suggests": "results"},
        {"kind": "Button", "label": "Trending"},
    ]);
    let results =
        json!({"frame": [0, 168, 402, 706], "rows": [{"kind": "Touchable", "label": "Nobel"}]});
    let screens = json!({"pages": {"Demo": page}, "layers": {"results": results}});
    let rig = Rig::with_app(json!({"screens": screens})).await;
    assert_lacks(&rig.ok(&["fill Search nob", "assert Nobel"]).await, "Trending");
    rig.ok(&["clear Search", "assert Trending"]).await;
}

#[tokio::test(start_paused = true)]
async fn a_menu_is_modal_and_shows_its_current_choice() {
    let choices = json!([{"kind": "Button", "label": "Name", "selected": true}, {"kind": "Button", "label": "Date"}]);
    let rig = under(json!({"style": "menu", "frame": [140, 200, 250, 104], "rows": choices})).await;
    let listing = rig.see().await;
    assert_has(&listing, "2 elements · alert");
    assert_has(&listing, "Name [selected]");
}

#[tokio::test(start_paused = true)]
async fn point_reads_are_few_remembered_and_not_spent_where_nothing_overlaps() {
    let rig = under(json!({"rows": rows(&["Close"])})).await;
    // One of them checked the tap on Open.
    let asked = rig.calls("read point");
    assert!((2..=4).contains(&asked), "{asked}");
    sleep(Duration::from_secs(5)).await;
    rig.see().await;
    assert_eq!(rig.calls("read point"), asked);
    rig.ok(&["tap Close", "scroll down", "scroll down"]).await;
    assert_eq!(rig.log().matches("surveyed the layers").count(), 1);
}

#[tokio::test(start_paused = true)]
async fn assert_and_wait_ask_the_device_as_tap_does() {
    let rig = Rig::with_app(json!({})).await;
    rig.set(1, json!({"cover": "Banner"}));
    assert_has(&rig.fails(Code::AssertionFailed, &["assert Form"]).await, "covered by \"Banner\"");
    rig.fails(Code::Timeout, &["wait --for Form --timeout 200"]).await;
}

#[tokio::test(start_paused = true)]
async fn an_alert_and_a_keyboard_on_a_turned_device_are_upright() {
    for side in ["landscape-left", "landscape-right"] {
        let rig = Rig::with_app(json!({})).await;
        rig.ok(&[&format!("rotate {side}"), "tap Ask Location", "alert dismiss", "tap Form"]).await;
        let listing = rig.ok(&["tap Name"]).await;
        assert_has(&listing, "keyboard up");
        assert_has(&listing, "Email");
        assert_lacks(&listing, "Volume");
        assert_eq!(rig.touches(1), ["Ask Location", "Don’t Allow", "Form", "Name"]);
    }
}

#[tokio::test(start_paused = true)]
async fn scrolling_is_not_advised_for_a_row_that_cannot_come_down() {
    let rig = under(json!({"frame": [0, 168, 402, 104], "rows": rows(&["Close"])})).await;
    assert_lacks(&rig.fails(Code::Covered, &["tap Row 2"]).await, "`scroll");
}

#[tokio::test(start_paused = true)]
async fn a_companion_that_cannot_rotate_is_named_as_the_cause() {
    let rig = Rig::with_app(json!({"generation": "A"})).await;
    assert_has(
        &rig.fails(Code::Unsupported, &["rotate landscape-left"]).await,
        "current companion",
    );
}
