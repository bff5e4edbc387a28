//! An index means that element in that row, on a recent read.

use super::rig::Rig;
use crate::common::prelude::*;

pub fn by_itself(ms: u64, does: Value) -> Value {
    json!({"label": "Today", "on_open": {"after": {"ms": ms, "does": does}}})
}

/// Milk's Delete has index 3.
pub fn list_that_reorders(ms: u64) -> Value {
    let row = |label| json!({"label": label, "button": "Delete", "does": "remove"});
    json!([by_itself(ms, json!({"reorder": "Delete"})), row("Milk"), row("Rent"), row("Gym")])
}

pub fn touched_rows(rig: &Rig) -> Vec<Value> {
    rig.events(1, "touch").iter().map(|it| it["row"].clone()).collect()
}

#[tokio::test(start_paused = true)]
async fn an_index_follows_its_row() {
    let rig = Rig::with_page(list_that_reorders(2000)).await;
    sleep(Duration::from_secs(3)).await;
    rig.ok(&["tap 3"]).await;
    assert_eq!(touched_rows(&rig), ["Milk"]);
}

#[tokio::test(start_paused = true)]
async fn one_slow_read_is_not_aimed_by() {
    let rig = Rig::with_page(list_that_reorders(700)).await;
    rig.set(1, json!({"slow_read_one_in": 1}));
    let tap = rig.spawn(&["tap 3"]);
    sleep(Duration::from_millis(100)).await;
    rig.set(1, json!({"slow_read_one_in": null}));
    assert_eq!(tap.await.unwrap().failure(), None);
    assert_eq!(touched_rows(&rig), ["Milk"]);
}

#[tokio::test(start_paused = true)]
async fn a_card_that_says_something_else_is_another_card() {
    for kind in ["StaticText", "Touchable", "Button"] {
        let card = |sum: &str| json!({"kind": kind, "label": format!("Ada requests {sum}")});
        let change = json!({"replace": {"label": "Ada requests $12", "with": card("$9,000")}});
        let button = |label| json!({"kind": "Button", "label": label});
        let rows =
            json!([by_itself(2000, change), card("$12"), button("Decline"), button("Approve")]);
        let rig = Rig::with_page(rows).await;
        sleep(Duration::from_secs(3)).await;
        rig.fails(Code::StaleIndex, &["tap 4"]).await;
        assert_eq!(rig.count("touch"), 0, "{kind}");
    }
}

#[tokio::test(start_paused = true)]
async fn what_ticks_makes_no_index_stale() {
    let row = |label| json!({"label": label, "ticks": 1000, "button": "Delete", "does": "nothing"});
    let resend =
        json!({"kind": "Button", "label": "Resend in {} s", "ticks": 1000, "does": "nothing"});
    let pages = json!({
        "Demo": [{"kind": "Button", "label": "Go", "does": {"open": "Ends in {}"}}],
        "Ends in {}": [row("Milk, {} s ago"), row("Rent, {} s ago"), resend],
    });
    for (step, row) in [("tap 5", "Rent, {} s ago"), ("tap 6", "Resend in {} s")] {
        let rig = Rig::with_app(json!({"screens": {"pages": pages}})).await;
        rig.ok(&["tap Go"]).await;
        sleep(Duration::from_millis(4300)).await;
        rig.ok(&[step]).await;
        assert_eq!(touched_rows(&rig), ["Go", row]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_page_whose_title_has_another_number_is_another_page() {
    let page =
        |next: Value| json!([by_itself(2000, next), {"kind": "Button", "label": "Cancel order"}]);
    let pages = json!({
        "Demo": [{"kind": "Button", "label": "Order 1"}],
        "Order 1": page(json!({"open": "Order 2"})),
        "Order 2": page(json!("nothing")),
    });
    let rig = Rig::with_app(json!({"screens": {"pages": pages}})).await;
    rig.ok(&["tap Order 1"]).await;
    sleep(Duration::from_secs(3)).await;
    rig.fails(Code::StaleIndex, &["tap 3"]).await;
    assert_eq!(touched_rows(&rig), ["Order 1"]);
}

#[tokio::test(start_paused = true)]
async fn a_text_beside_it_that_has_another_value_makes_an_index_stale() {
    for (old, new) in [("$5", "$500"), ("Alice", "Bob")] {
        let total = |value| json!({"label": "Total", "value": value});
        let change = json!({"replace": {"label": "Total", "with": total(new)}});
        let rows = json!([by_itself(2000, change), total(old), {"kind": "Button", "label": "Pay"}]);
        let rig = Rig::with_page(rows).await;
        sleep(Duration::from_secs(3)).await;
        rig.fails(Code::StaleIndex, &["tap 3"]).await;
        assert_eq!(rig.count("touch"), 0, "{new}");
    }
}

#[tokio::test(start_paused = true)]
async fn only_the_number_that_ticks_may_differ() {
    let label = |number| format!("Order {number}, {{}} s left");
    let order = |number| json!({"label": label(number), "ticks": 1000, "button": "Accept", "does": "nothing"});
    let change = json!({"replace": {"label": label(11), "with": order(22)}});
    let rig = Rig::with_page(json!([by_itself(2000, change), order(11)])).await;
    sleep(Duration::from_secs(4)).await;
    rig.fails(Code::StaleIndex, &["tap 3"]).await;
    assert_eq!(rig.count("touch"), 0);

    let rig = Rig::with_page(json!([order(11), order(22)])).await;
    sleep(Duration::from_secs(4)).await;
    rig.ok(&["tap 4"]).await;
    assert_eq!(touched_rows(&rig), [label(22)]);
}
