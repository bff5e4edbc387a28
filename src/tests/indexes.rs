//! An index means that element in that row, on a recent read.

use super::rig::*;

/// Milk's Delete has index 3.
pub fn list_that_reorders(ms: u64) -> [Value; 4] {
    let reorder = timer("Today", ms, json!({"reorder": "Delete"}));
    [reorder, deletable("Milk"), deletable("Rent"), deletable("Gym")]
}

/// Checks that a tap by index, this long after the page was listed, is refused and touches nothing.
async fn assert_is_stale(rows: &[Value], seconds: u64, tap: &str) {
    let rig = Rig::with_page(rows).await;
    sleep(Duration::from_secs(seconds)).await;
    rig.fails(StaleIndex, tap).await;
    assert_eq!(rig.count("touch"), 0, "{rows:?}");
}

/// A text that counts the seconds, with a button that does nothing.
fn ticking_row(label: &str, button: &str) -> Value {
    json!({"label": label, "ticks": 1000, "button": button, "does": "nothing"})
}

#[tokio::test(start_paused = true)]
async fn an_index_follows_its_row() {
    let rig = Rig::with_page(list_that_reorders(2000)).await;
    sleep(Duration::from_secs(3)).await;
    rig.ok("tap 3").await;
    assert_eq!(rig.each("touch", "row"), ["Milk"]);
}

#[tokio::test(start_paused = true)]
async fn one_slow_read_is_not_aimed_by() {
    let rig = Rig::with_page(list_that_reorders(700)).await;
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

#[tokio::test(start_paused = true)]
async fn what_ticks_makes_no_index_stale() {
    let [milk, rent] = ["Milk, {} s ago", "Rent, {} s ago"].map(|it| ticking_row(it, "Delete"));
    let rows = [milk, rent, dead_button("Resend in {} s").with("ticks", 1000)];
    let go = button("Go", json!({"open": "Ends in {}"}));
    let profile = demo([go]).with("screens/pages/Ends in {}", rows);
    for (step, row) in [("tap 5", "Rent, {} s ago"), ("tap 6", "Resend in {} s")] {
        let rig = Rig::with_app(profile.clone()).await.after("tap Go").await;
        sleep(Duration::from_millis(4300)).await;
        rig.ok(step).await;
        assert_eq!(rig.each("touch", "row"), ["Go", row]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_page_whose_title_has_another_number_is_another_page() {
    let page = |next: Value| [timer("Today", 2000, next), link("Cancel order")];
    let profile = demo([link("Order 1")])
        .with("screens/pages/Order 1", page(json!({"open": "Order 2"})))
        .with("screens/pages/Order 2", page(json!("nothing")));
    let rig = Rig::with_app(profile).await.after("tap Order 1").await;
    sleep(Duration::from_secs(3)).await;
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

    let rig = Rig::with_page([order(11), order(22)]).await;
    sleep(Duration::from_secs(4)).await;
    rig.ok("tap 4").await;
    assert_eq!(rig.each("touch", "row"), [label(22)]);
}
