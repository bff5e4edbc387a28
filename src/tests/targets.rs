//! Which element a step means: lookalikes, `--near`, `--in`, `optional` and other tools' habits.

use super::rig::*;

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_lookalike_is_not_touched_or_asserted(on: TestPlatform) {
    let labels = ["Unfollow", "Book now", "Disconnected", "Not signed in"];
    let rig = on.with_page(labels.map(dead_button)).await;
    for target in ["Follow", "OK", "Connected", "Signed in"] {
        rig.fails(NotFound, &format!("tap {target}")).await;
        rig.fails(AssertionFailed, &format!("assert {target}")).await;
    }
    assert_eq!(rig.count("touch"), 0);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_partial_match_says_so_and_exact_takes_none(on: TestPlatform) {
    let rig = on.with_page(["Following", "Row 12", "Row 13"].map(dead_button)).await;
    for step in ["assert Follow", "wait --for Follow", "scroll down --to Follow", "tap Follow"] {
        rig.ok(&format!("{step} --contains")).await.has("partial match");
        rig.ok(&format!("{step}ing --exact")).await.lacks("partial match");
    }
    rig.fails(NotFound, "tap Follow --exact").await;
    rig.ok(r"tap ^row \d3$ --regex; assert Follow --exact --gone").await;
    assert_eq!(rig.touches(1), ["Following", "Following", "Row 13"]);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_count_is_exact(on: TestPlatform) {
    let rig = on.with_page(["Row 12", "Row 13", "Rows"].map(dead_button)).await;
    rig.ok(r"assert ^Row \d+$ --regex --count 2; assert Row --contains --count 3; assert Pay --count 0").await;
    for count in [0, 2, 4] {
        rig.fails(AssertionFailed, &format!("assert Row --contains --count {count}")).await;
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn an_assertion_waits_a_little_or_as_long_as_it_is_told(on: TestPlatform) {
    let done_after = |ms| on.with_page([timer("Job", ms, json!({"say": "Done"}))]);
    done_after(700).await.ok("assert Done").await;
    let rig = done_after(6000).await;
    rig.fails(AssertionFailed, "assert Done").await;
    rig.fails(AssertionFailed, "assert Done --timeout 2000").await;
    rig.ok("assert Done --timeout 5000").await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_placeholder_is_not_text(on: TestPlatform) {
    let rig = on.with_page([field("Email").with("placeholder", "you@example.com")]).await;
    rig.ok("assert Email --empty").await;
    rig.fails(AssertionFailed, "assert Email --value you@example.com").await.has("--empty");
    assert_eq!(rig.count("key") + rig.count("touch"), 0);
    rig.ok("fill Email a@b.c").await;
    rig.fails(AssertionFailed, "assert Email --empty").await;
    rig.ok("clear Email; assert Email --empty").await;
}

#[tokio::test(start_paused = true)]
async fn where_no_reader_gives_the_placeholder_only_clearing_shows_it() {
    let email = field("Email").with("placeholder", "you@example.com");
    let rig = Ios.with_app(demo([email]).with("generation", "A")).await;
    rig.fails(AssertionFailed, "assert Email --empty").await.has("--value");
    assert_eq!(rig.after("clear Email; assert Email --empty").await.text_of("Email"), "");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn fill_takes_exact_wherever_it_stands(on: TestPlatform) {
    let rig = on.with_page([field("Name of file")]).await;
    rig.fails(NotFound, "fill --exact Name a").await;
    rig.fails(NotFound, "fill Name grep --exact").await;
    assert_eq!(
        rig.after("fill Name \"grep --exact\"").await.text_of("Name of file"),
        "grep --exact"
    );
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn near_takes_the_button_of_that_row_and_of_no_other(on: TestPlatform) {
    let rows = [deletable("Eggs"), text("Dairy"), deletable("Milk"), deletable("Cheese")];
    let rig = on.with_page(rows).await;
    rig.fails(NotFound, "tap Delete --near Dairy").await.has("other rows do");
    rig.fails(NotFound, "tap Delete --near Bread").await;
    assert_eq!(rig.count("touch"), 0);
    let checks = "assert Milk --gone; assert Delete --near Milk --gone; assert Cheese";
    rig.ok(&format!("tap Delete --near Milk; {checks}")).await;
    rig.history().await.has("tap Delete --near Milk\n");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn scrolling_to_a_button_near_a_label_passes_its_namesakes(on: TestPlatform) {
    let items = json!({"label": "Item", "repeat": 60, "button": "Open", "does": "nothing"});
    let rig = on.with_page([items]).await;
    rig.ok("scroll down --to Open --near Item 40; assert Item 40; tap Open --near Item 40").await;
    assert_eq!(rig.touches(1), ["Open"]);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn an_index_whose_row_has_moved_is_written_by_its_row(on: TestPlatform) {
    let rig = on.with_page(["Milk", "Eggs", "Bread", "Tea"].map(deletable)).await;
    rig.as_agent("other").ok("tap Delete --near Milk").await;
    rig.after("tap 4; assert Eggs --gone").await.history().await.has("tap Delete --near Eggs\n");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn in_looks_only_inside_that_container(on: TestPlatform) {
    let shelf = |id| dead_button("Film").with("cards", 2).with("id", id);
    let rig = on.with_page([shelf("new"), shelf("popular"), text("Terms")]).await;
    rig.fails(Ambiguous, "tap Film 2").await;
    let checks = "assert Film --contains --in new --count 2; assert Terms --in popular --gone";
    rig.ok(&format!("tap Film 2 --in #popular; {checks}")).await;
    assert_eq!(rig.each("touch", "y")[0].as_f64().map(f64::round), Some(194.0));
    rig.fails(NotFound, "tap Film 1 --in Terms").await.has("use --near");
    assert_eq!(rig.count("touch"), 1);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn only_a_target_or_an_alert_that_does_not_come_is_skipped(on: TestPlatform) {
    let rig = on.with_app(json!({})).await;
    let absent =
        "optional tap Nothing; optional alert accept; optional wait --for Nothing --timeout 300";
    assert_eq!(rig.ok(absent).await.matches("skipped, as it is optional").count(), 3);
    assert_eq!(rig.count("touch"), 0);
    rig.history().await.has("optional tap Nothing");

    rig.fails(Disabled, "optional tap Disabled").await;
    rig.fails(AssertionFailed, "optional assert Disabled --enabled").await;
    // Android gives nothing of the page under a dialog.
    if on == Ios {
        rig.fails(Covered, "tap Show Alert; optional tap Form").await;
    }
    rig.fails(Ambiguous, "optional alert dismiss; tap Twins; optional tap Delete").await;
    rig.fails(AppCrashed, "back; optional tap Crash; optional tap Nothing").await;
    rig.fails(NotFound, "optional tap Nothing").await.has("the app has died");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn another_tools_index_or_point_is_still_a_label_and_a_miss_gives_the_command(
    on: TestPlatform,
) {
    let rig = on.with_page([dead_button("@7")]).await;
    rig.fails(NotFound, "tap @3").await.has("`tap 3`");
    rig.fails(NotFound, "tap @e3").await.has("`tap 3`");
    rig.fails(NotFound, "tap 200 400").await.has("`tap 200,400`");
    assert_eq!(rig.after("tap @7").await.touches(1), ["@7"]);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn typed_text_does_not_stand_in_for_the_result_that_it_should_bring(on: TestPlatform) {
    let rig = on.with_page([field("Search"), text("No results")]).await;
    rig.ok("fill Search Blue Shirt; tap Blue Shirt").await.has("partial match");
    rig.fails(NotFound, "scroll --to Blue Shirt").await.has("outside a field");
    let rig = rig.in_test();
    rig.fails(NotFound, "tap Blue Shirt").await.has("outside a field");
    rig.fails(NotFound, "scroll --to Blue --contains").await;
    rig.ok("tap Blue Shirt --type TextField").await;

    let rig = on.with_page([field("Search"), dead_button("Blue Shirt, $20")]).await;
    rig.ok("fill Search Blue Shirt; tap Blue Shirt").await;
    assert_eq!(rig.touches(1), ["Search", "Blue Shirt, $20"]);
}

#[tokio::test(start_paused = true)]
async fn scrolling_to_a_section_passes_over_a_back_button_of_its_name() {
    let rows = dead_button("Row").with("repeat", 30);
    let page = |last| demo([link("Shirt")]).with("screens/pages/Shirt", [rows.clone(), text(last)]);
    let rig = Ios.with_app(page("Demo")).await;
    rig.ok("tap Shirt; scroll --to Demo").await.has("reached \"Demo\" (StaticText)");
    let rig = Ios.with_app(page("Other")).await;
    rig.fails(NotFound, "tap Shirt; scroll --to Demo").await.has("the back button");
}
