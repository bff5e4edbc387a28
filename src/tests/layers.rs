//! What an app lays over its page.

use super::rig::*;

/// A list of 30 rows, with this layer over it.
async fn under(layer: Value) -> Rig {
    let page = [button("Open", json!({"present": "layer"})), dead_button("Row").with("repeat", 30)];
    let rig = Rig::new("debug", &[Ios], demo_with_layer(page, layer)).await;
    rig.after(&format!("{DEMO}; tap Open")).await
}

#[tokio::test(start_paused = true)]
async fn what_is_covered_is_not_listed_asserted_or_waited_for() {
    for layer in [
        json!({"rows": [link("Close")]}),
        json!({"style": "flattened", "rows": [link("Close"), link("Share"), link("Print")]}),
        layer("view", [0, 160, 402, 400], [link("Close")]),
        layer("sheet", [0, 500, 402, 374], [link("Close")]),
        layer("menu", [140, 600, 250, 104], [link("Close"), link("Share")]),
    ] {
        let rig = under(layer.clone()).await;
        rig.see().await.lacks("Row 4\t");
        rig.fails(Covered, "tap Row 4").await.lacks("`scroll");
        rig.fails(AssertionFailed, "assert Row 4").await;
        rig.fails(AssertionFailed, "assert Row 4 --gone").await;
        rig.fails(Timeout, "wait --for Row 4 --timeout 300").await;
        rig.ok("tap Close; tap Row 4").await;
        assert_eq!(rig.touches(1), ["Open", "Close", "Row 4"], "{layer}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_view_that_lets_touches_through_hides_nothing() {
    for style in ["view", "sheet"] {
        let layer = layer(style, [0, 600, 402, 274], [link("Close")]);
        let rig = under(layer.with("lets_touches_through", true)).await;
        let listing = rig.see().await;
        assert_eq!(listing.lacks("alert").contains("Row 12\t"), style == "view", "{listing}");
        rig.ok("tap Row 4").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_row_under_a_footer_is_scrolled_out_and_a_half_free_one_is_touched_where_it_is_free() {
    let rig = under(layer("flattened", [0, 760, 402, 114], [link("Buy")])).await;
    rig.ok("tap Row 12").await.has("at (201,750)");
    let refusal = rig.fails(OffScreen, "tap Row 13").await;
    refusal.has("under the view that shows \"Buy\"");
    rig.ok(&format!("{}; tap Row 13", refusal.split('`').nth(1).unwrap())).await;
    assert_eq!(rig.touches(1), ["Open", "Row 12", "Row 13"]);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_typeahead_hides_the_page_until_its_field_is_emptied(on: TestPlatform) {
    let page = [field("Search").with("suggests", "layer"), link("Trending")];
    let results = layer("view", [0, 168, 402, 706], [text("Nobel").with("kind", "Touchable")]);
    let rig = on.with_app(demo_with_layer(page, results)).await;
    rig.ok("fill Search nob; assert Nobel").await.lacks("Trending");
    rig.ok("clear Search; assert Trending").await;
}

#[tokio::test(start_paused = true)]
async fn a_menu_is_modal_and_shows_its_current_choice() {
    let choices = [link("Name").with("selected", true), link("Date")];
    let rig = under(layer("menu", [140, 200, 250, 104], choices)).await;
    rig.see().await.has("2 elements · alert").has("Name [selected]");
}

#[tokio::test(start_paused = true)]
async fn point_reads_are_few_remembered_and_not_spent_where_nothing_overlaps() {
    let rig = under(json!({"rows": [link("Close")]})).await;
    let point_reads = || rig.log().matches(r#"call="read point""#).count();
    // One of them checked the tap on Open.
    let asked = point_reads();
    assert!((2..=4).contains(&asked), "{asked}");
    rig.after_ms(5000).await.see().await;
    assert_eq!(point_reads(), asked);
    rig.ok("tap Close; scroll down; scroll down").await;
    assert_eq!(rig.log().matches("surveyed the layers").count(), 1);
}

#[tokio::test(start_paused = true)]
async fn assert_and_wait_ask_the_device_as_tap_does() {
    let rig = Ios.with_app(json!({})).await;
    rig.set(1, json!({"cover": "Banner"}));
    rig.fails(AssertionFailed, "assert Form").await.has("covered by \"Banner\"");
    rig.fails(Timeout, "wait --for Form --timeout 200").await;
}

#[tokio::test(start_paused = true)]
async fn an_alert_and_a_keyboard_on_a_turned_device_are_upright() {
    for side in ["landscape-left", "landscape-right"] {
        let rig = Ios.with_app(json!({})).await;
        rig.ok(&format!("rotate {side}; tap Ask Location; alert dismiss; tap Form")).await;
        rig.ok("tap Name").await.has("keyboard up").has("Email").lacks("\tVolume");
        assert_eq!(rig.touches(1), ["Ask Location", "Don’t Allow", "Form", "Name"]);
    }
}

#[tokio::test(start_paused = true)]
async fn scrolling_is_not_advised_for_a_row_that_cannot_come_down() {
    let rig = under(layer("view", [0, 168, 402, 104], [link("Close")])).await;
    rig.fails(Covered, "tap Row 2").await.lacks("`scroll");
}

#[tokio::test(start_paused = true)]
async fn a_companion_that_cannot_rotate_is_named_as_the_cause() {
    let rig = Ios.with_app(json!({"generation": "A"})).await;
    rig.fails(Unsupported, "rotate landscape-left").await.has("current companion");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_menu_or_a_sheet_is_dismissed_by_a_free_part_of_its_backdrop(on: TestPlatform) {
    let items = [button("Close", "crash"), button("Delete", "crash")];
    for layer in [
        layer("menu", [76, 385, 250, 104], &items),
        layer("sheet", [0, 300, 402, 574], &items[1..]),
    ] {
        let page = [
            button("Open", json!({"present": "layer"})),
            button("Row", "crash").with("repeat", 30),
        ];
        let rig = on.with_app(demo_with_layer(page, layer.clone())).await;
        if on == Android && layer["style"] == "menu" {
            // This platform does not mark a menu, so its Close is taken at its word.
            continue;
        }
        rig.ok("tap Open; alert dismiss; assert Row 1").await.has("a tap on its backdrop");
        assert!(!rig.with_phone(1, |phone, _| phone.has_layer()));
        rig.fails(NotFound, "alert dismiss").await;
        assert_eq!((rig.count("touch"), rig.count("crash")), (2, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn a_dialog_that_the_app_drew_is_answered_though_its_buttons_have_no_type() {
    let touchable = |label, does| button(label, does).with("kind", "Touchable");
    let ok = touchable("OK", json!({"all": ["dismiss", {"say": "Discarded"}]}));
    let rows = [text("Discard?").with("heights", [380]), touchable("Cancel", json!("dismiss")), ok];
    let rig = under(layer("flattened", [0, 0, 402, 874], rows)).await;
    rig.ok("alert dismiss; tap Open; alert accept").await;
    assert_eq!(rig.touches(1), ["Open", "Cancel", "Open", "OK"]);
}

#[tokio::test(start_paused = true)]
async fn a_rows_own_cancel_button_does_not_dismiss_its_sheet() {
    let order = json!({"label": "Pizza", "button": "Cancel", "does": "crash"});
    let rig = under(layer("sheet", [0, 500, 402, 374], [order, text("Salad")])).await;
    rig.ok("alert dismiss; assert Row 1").await;
    assert_eq!(rig.count("crash"), 0);
}

#[tokio::test(start_paused = true)]
async fn a_question_that_covers_the_whole_page_is_answered() {
    let rows = [text("Delete photo?"), link("Cancel"), link("Delete")];
    let page = [button("Open", json!({"present": "layer"}))];
    let rig = Ios.with_app(demo_with_layer(page, json!({"rows": rows}))).await;
    rig.ok("tap Open; alert dismiss; tap Open; alert accept").await;
    assert_eq!(rig.touches(1), ["Open", "Cancel", "Open", "Delete"]);
}
