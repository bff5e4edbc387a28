//! A check or a tap that names a row is about that row alone.

use super::rig::*;

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn near_never_leaves_its_row_and_names_it(on: TestPlatform) {
    let row = |label| json!({"label": label, "button": "Add", "does": "nothing"});
    let rig = on
        .with_page([
            row("Milk"),
            text("Coffee").with("button", "Sold out"),
            row("Tea"),
            text("Juice"),
        ])
        .await;
    for step in ["tap Add --near Coffee", "tap Add --near Juice", "tap Sold out --near Milk"] {
        rig.fails(NotFound, step).await.has("other rows do");
    }
    rig.fails(AssertionFailed, "assert Sold out --near Tea").await;
    rig.fails(AssertionFailed, "assert Sold out --near Cof").await.has("--contains");
    assert_eq!(rig.count("touch"), 0);
    rig.ok("tap Add --near Tea").await.has("· in the row of \"Tea\"");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn nothing_is_gone_from_a_row_that_was_never_there(on: TestPlatform) {
    let rig = on.with_page([text("Eggs"), text("Not\ndelivered"), text("NetworkError")]).await;
    for place in ["--near Milk", "--in #orders"] {
        rig.fails(AssertionFailed, &format!("assert Overdue --gone {place}"))
            .await
            .has("cannot show");
    }
    rig.ok("assert Overdue --gone --near Eggs; assert Not delivered").await;
    rig.fails(AssertionFailed, "assert Delivered").await;
    rig.fails(AssertionFailed, "assert Error --gone").await.has("may be");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_better_match_elsewhere_hides_nothing_in_a_row(on: TestPlatform) {
    let row = |name, state| json!({"columns": [text(name), text(state)]});
    let filters = json!({"columns": [dead_button("Rent"), dead_button("Overdue")]});
    let rows = [
        filters,
        row("Gym", "Overdue"),
        row("Milk", "Overdue by 3 days"),
        row("Rent", "Unpaid"),
        row("Tax", "Paid"),
    ];
    let rig = on.with_page(rows).await;
    for step in
        ["Overdue --gone --near Gym", "Overdue --gone --near Milk", "Unpaid --gone --near Rent"]
    {
        rig.fails(AssertionFailed, &format!("assert {step}")).await;
    }
    rig.ok("assert Overdue --near Gym; assert Overdue --contains --near Milk").await;
    rig.ok("assert Overdue --gone --near Tax; assert Unpaid --near Rent").await;
    rig.fails(NotFound, "tap Overdue --near Milk").await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_count_takes_in_texts_beside_controls_and_all_of_a_row(on: TestPlatform) {
    let row = |cells: &[&str]| json!({"columns": cells.iter().map(|it| text(it)).collect_vec()});
    let rig = on
        .with_page([
            dead_button("Hello"),
            text("Hello"),
            row(&["Ada", "Missed", "Missed"]),
            row(&["Bob", "Missed", "Done"]),
            row(&["Cy", "Missed", "Missed call"]),
            row(&["Di", "Missed", "Done", "Missed"]),
        ])
        .await;
    for wrong in
        ["Hello --count 1", "Missed --count 1 --near Ada", "Missed --contains --count 1 --near Cy"]
    {
        rig.fails(AssertionFailed, &format!("assert {wrong}")).await.has("2 elements");
    }
    rig.fails(AssertionFailed, "assert Missed --count 1 --near Di").await;
    rig.ok("assert Hello --count 1 --type Button; assert Missed --count 1 --near Bob").await;
    rig.ok("assert Missed --count 2 --near Ada").await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_row_is_said_to_lack_the_text_that_was_asked_for(on: TestPlatform) {
    let rows =
        [("Ann", "Joined"), ("Bob", "Pending")].map(|(name, it)| link(name).with("value", it));
    let rig = on.with_page(rows).await;
    rig.fails(AssertionFailed, "assert Pending --near Ann").await.has("has no \"Pending\"");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_dead_button_has_not_removed_a_row_that_was_scrolled_away(on: TestPlatform) {
    let page = [dead_button("Row").with("repeat", 60), dead_button("Clear"), link("Help")];
    let rig = on.with_page(page).await.in_test();
    rig.ok("scroll --to Clear; assert Row 1 --gone").await;
    rig.fails(AssertionFailed, "tap Clear; assert Row 1 --gone").await.has("only scrolled away");
    rig.ok("assert Error --gone; tap Help; assert Row 1 --gone").await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn the_last_row_of_a_list_can_be_seen_to_go(on: TestPlatform) {
    let rig = on.with_page([deletable("Socks")]).await.in_test();
    rig.ok("tap Delete --near Socks; assert Socks --gone").await;
}
