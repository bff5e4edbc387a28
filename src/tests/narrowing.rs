//! `--near` and `--in`.

use super::rig::*;

#[tokio::test(start_paused = true)]
async fn near_takes_the_button_of_that_row_and_of_no_other() {
    let rows = [deletable("Eggs"), text("Dairy"), deletable("Milk"), deletable("Cheese")];
    let rig = Rig::with_page(rows).await;
    rig.fails(NotFound, "tap Delete --near Dairy").await.has("other rows do");
    rig.fails(NotFound, "tap Delete --near Bread").await;
    assert_eq!(rig.count("touch"), 0);
    let checks = "assert Milk --gone; assert Delete --near Milk --gone; assert Cheese";
    rig.ok(&format!("tap Delete --near Milk; {checks}")).await;
    rig.history().await.has("tap Delete --near Milk\n");
}

#[tokio::test(start_paused = true)]
async fn scrolling_to_a_button_near_a_label_passes_its_namesakes() {
    let items = json!({"label": "Item", "repeat": 60, "button": "Open", "does": "nothing"});
    let rig = Rig::with_page([items]).await;
    rig.ok("scroll down --to Open --near Item 40; assert Item 40; tap Open --near Item 40").await;
    assert_eq!(rig.touches(1), ["Open"]);
}

#[tokio::test(start_paused = true)]
async fn an_index_whose_row_has_moved_is_written_by_its_row() {
    let rig = Rig::with_page(["Milk", "Eggs", "Bread", "Tea"].map(deletable)).await;
    rig.as_agent("other").ok("tap Delete --near Milk").await;
    rig.ok("tap 4; assert Eggs --gone").await;
    rig.history().await.has("tap Delete --near Eggs\n");
}

#[tokio::test(start_paused = true)]
async fn in_looks_only_inside_that_container() {
    let shelf = |id| dead_button("Film").with("cards", 2).with("id", id);
    let rig = Rig::with_page([shelf("new"), shelf("popular"), text("Terms")]).await;
    rig.fails(Ambiguous, "tap Film 2").await;
    let checks = "assert Film --in new --count 2; assert Terms --in popular --gone";
    rig.ok(&format!("tap Film 2 --in #popular; {checks}")).await;
    assert_eq!(rig.each("touch", "y")[0], 194.0);
    rig.fails(NotFound, "tap Film 1 --in Terms").await.has("use --near");
    assert_eq!(rig.count("touch"), 1);
}
