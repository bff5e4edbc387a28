//! `--near` and `--in`.

use super::rig::{Rig, assert_has};
use crate::common::prelude::*;

#[tokio::test(start_paused = true)]
async fn near_takes_the_button_of_that_row_and_of_no_other() {
    let item = |label| json!({"label": label, "button": "Delete", "does": "remove"});
    let rig =
        Rig::with_page(json!([item("Eggs"), {"label": "Dairy"}, item("Milk"), item("Cheese")]))
            .await;
    assert_has(&rig.fails(Code::NotFound, &["tap Delete --near Dairy"]).await, "other rows do");
    rig.fails(Code::NotFound, &["tap Delete --near Bread"]).await;
    assert_eq!(rig.count("touch"), 0);
    rig.ok(&[
        "tap Delete --near Milk",
        "assert Milk --gone",
        "assert Delete --near Milk --gone",
        "assert Cheese",
    ])
    .await;
    assert_has(&rig.history().await, "tap Delete --near Milk\n");
}

#[tokio::test(start_paused = true)]
async fn scrolling_to_a_button_near_a_label_passes_its_namesakes() {
    let rig = Rig::with_page(
        json!([{"label": "Item", "repeat": 60, "button": "Open", "does": "nothing"}]),
    )
    .await;
    rig.ok(&["scroll down --to Open --near Item 40", "assert Item 40", "tap Open --near Item 40"])
        .await;
    assert_eq!(rig.touches(1), ["Open"]);
}

#[tokio::test(start_paused = true)]
async fn an_index_whose_row_has_moved_is_written_by_its_row() {
    let rows = ["Milk", "Eggs", "Bread", "Tea"]
        .map(|it| json!({"label": it, "button": "Delete", "does": "remove"}));
    let rig = Rig::with_page(json!(rows)).await;
    rig.as_agent("other").ok(&["tap Delete --near Milk"]).await;
    rig.ok(&["tap 4", "assert Eggs --gone"]).await;
    assert_has(&rig.history().await, "tap Delete --near Eggs\n");
}

#[tokio::test(start_paused = true)]
async fn in_looks_only_inside_that_container() {
    let shelf =
        |id| json!({"kind": "Button", "label": "Film", "cards": 2, "id": id, "does": "nothing"});
    let rig = Rig::with_page(json!([shelf("new"), shelf("popular"), {"label": "Terms"}])).await;
    rig.fails(Code::Ambiguous, &["tap Film 2"]).await;
    rig.ok(&[
        "tap Film 2 --in #popular",
        "assert Film --in new --count 2",
        "assert Terms --in popular --gone",
    ])
    .await;
    assert_eq!(rig.events(1, "touch")[0]["y"], 194.0);
    assert_has(&rig.fails(Code::NotFound, &["tap Film 1 --in Terms"]).await, "use --near");
    assert_eq!(rig.count("touch"), 1);
}
