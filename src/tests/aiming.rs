//! A touch lands on the element that was listed, in its row, however the screen changes meanwhile.

use super::rig::*;

/// Milk's Delete has index 3.
fn list_that_reorders(ms: u64) -> [Value; 4] {
    let reorder = timer("Today", ms, json!({"reorder": "Delete"}));
    [reorder, deletable("Milk"), deletable("Rent"), deletable("Gym")]
}

/// Checks that a tap by index, this long after the page was listed, is refused and touches nothing.
async fn assert_is_stale(rows: &[Value], seconds: u64, tap: &str) {
    let rig = Ios.with_page(rows).await.after_ms(seconds * 1000).await;
    rig.fails(StaleIndex, tap).await;
    assert_eq!(rig.count("touch"), 0, "{rows:?}");
}

/// A text that counts the seconds, with a button that does nothing.
fn ticking_row(label: &str, button: &str) -> Value {
    json!({"label": label, "ticks": 1000, "button": button, "does": "nothing"})
}

async fn through_axe(rows: impl Serialize) -> Rig {
    Ios.one(demo(rows)).await.with_axe(true).after(DEMO).await
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn an_index_follows_its_row(on: TestPlatform) {
    let rig = on.with_page(list_that_reorders(2000)).await.after_ms(3000).await;
    assert_eq!(rig.after("tap 3").await.each("touch", "row"), ["Milk"]);
}

#[tokio::test(start_paused = true)]
async fn one_slow_read_is_not_aimed_by() {
    let rig = Ios.with_page(list_that_reorders(700)).await;
    rig.set(1, json!({"slow_read_one_in": 1}));
    let tap = rig.spawn("tap 3");
    sleep(Duration::from_millis(100)).await;
    rig.set(1, json!({"slow_read_one_in": null}));
    assert_eq!(tap.await.unwrap().failure(), None);
    assert_eq!(rig.each("touch", "row"), ["Milk"]);
}

#[tokio::test(start_paused = true)]
async fn a_card_that_says_something_else_is_another_card() {
    for kind in ["StaticText", "Touchable", "Button"] {
        let card = |sum: &str| json!({"kind": kind, "label": format!("Ada requests {sum}")});
        let change = timer("Today", 2000, replace("Ada requests $12", card("$9,000")));
        assert_is_stale(&[change, card("$12"), link("Decline"), link("Approve")], 3, "tap 4").await;
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn what_ticks_makes_no_index_stale(on: TestPlatform) {
    let [milk, rent] = ["Milk, {} s ago", "Rent, {} s ago"].map(|it| ticking_row(it, "Delete"));
    let rows = [milk, rent, dead_button("Resend in {} s").with("ticks", 1000)];
    let go = button("Go", json!({"open": "Ends in {}"}));
    let profile = demo([go]).with("screens/pages/Ends in {}", rows);
    for (step, row) in [("tap 5", "Rent, {} s ago"), ("tap 6", "Resend in {} s")] {
        let rig = on.with_app(profile.clone()).await.after("tap Go").await.after_ms(4300).await;
        assert_eq!(rig.after(step).await.each("touch", "row"), ["Go", row]);
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_page_whose_title_has_another_number_is_another_page(on: TestPlatform) {
    let page = |next: Value| [timer("Today", 2000, next), link("Cancel order")];
    let profile = demo([link("Order 1")])
        .with("screens/pages/Order 1", page(json!({"open": "Order 2"})))
        .with("screens/pages/Order 2", page(json!("nothing")));
    let rig = on.with_app(profile).await.after("tap Order 1").await.after_ms(3000).await;
    rig.fails(StaleIndex, "tap 3").await;
    assert_eq!(rig.each("touch", "row"), ["Order 1"]);
}

#[tokio::test(start_paused = true)]
async fn a_text_beside_it_that_has_another_value_makes_an_index_stale() {
    for (old, new) in [("$5", "$500"), ("Alice", "Bob")] {
        let change = timer("Today", 2000, replace("Total", text("Total").with("value", new)));
        assert_is_stale(&[change, text("Total").with("value", old), link("Pay")], 3, "tap 3").await;
    }
}

#[tokio::test(start_paused = true)]
async fn only_the_number_that_ticks_may_differ() {
    let label = |number| format!("Order {number}, {{}} s left");
    let order = |number| ticking_row(&label(number), "Accept");
    let change = timer("Today", 2000, replace(&label(11), order(22)));
    assert_is_stale(&[change, order(11)], 4, "tap 3").await;

    let rig = Ios.with_page([order(11), order(22)]).await.after_ms(4000).await;
    assert_eq!(rig.after("tap 4").await.each("touch", "row"), [label(22)]);
}

#[tokio::test(start_paused = true)]
async fn rows_that_reorder_just_before_the_touch_cost_a_cancelled_touch_and_no_wrong_one() {
    let mut cancelled = 0;
    for ms in (50..400).step_by(15) {
        let rig = Ios.with_page(list_that_reorders(ms)).await.after("tap 3").await;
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
    for ms in (10..400).step_by(15) {
        let news = timer("Today", ms, replace("Placeholder", text("Sold out")));
        let rows = [button("Save", json!({"say": "Saved"})), text("Placeholder"), news];
        let rig = Ios.with_page(rows).await;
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
        let rig = Ios.with_app(demo_with_layer([sort], menu)).await;
        rig.ok("tap Sort").await.has("By name");
        assert_eq!((rig.count("down"), rig.count("drag")), (1, 0), "{style}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_slow_read_under_the_finger_neither_fails_the_tap_nor_makes_it_a_long_press() {
    let rig = Ios.with_page([link("Next")]).await;
    let tap = rig.spawn("tap Next");
    wait_until(async || rig.count("down") >= 1).await;
    rig.set(1, json!({"slow_read_one_in": 1}));
    assert_eq!(tap.await.unwrap().failure(), None);
    assert_eq!(rig.touches(1), ["Next"]);
    assert!(rig.each("touch", "held_ms")[0].as_u64().unwrap() < 300);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn however_many_reads_are_slow_no_touch_is_aimed_by_an_old_one(on: TestPlatform) {
    for ms in (1000..12_000).step_by(1000) {
        let rig = on.with_page(list_that_reorders(ms)).await;
        rig.set(1, json!({"point_ms": 1500}));
        assert_eq!(rig.after("tap 3").await.each("touch", "row"), ["Milk"], "{ms}");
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
