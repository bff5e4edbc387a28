//! What an answer costs, and what it says to save the next call.

use super::rig::*;
use crate::screen::Search;

fn tokens(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}

async fn search(rig: &Rig, text: &str) -> String {
    let search = Search::of(Some(text.into()), None).unwrap().unwrap();
    printed(&rig.work(Work::Search(search)).await)
}

#[tokio::test(start_paused = true)]
async fn a_dense_screen_is_cut_short_but_all_of_it_can_be_found_and_tapped() {
    let pages = json!({"Demo": [{"kind": "Button", "label": "Grid"}], "Grid": [{"label": "Cell", "cells": 500, "heights": [700]}]});
    let rig = Ios.with_app(json!({"screens": {"pages": pages}})).await;
    let answer = rig.ok("tap Grid").await;
    assert!((600..=1200).contains(&tokens(&answer)), "{}", tokens(&answer));
    assert!(
        answer.contains("\tHeading\tGrid")
            && answer.contains(" not shown (")
            && !answer.contains("Cell 480"),
        "{answer}"
    );
    let found = search(&rig, "cell 480").await;
    let index = found.lines().nth(1).unwrap().split('\t').next().unwrap();
    assert!(
        found.contains("\n1 found")
            && rig.ok(&format!("tap {index}")).await.contains("tapped \"Cell 480\""),
        "{found}"
    );
    let failure = rig.fails(NotFound, "tap Nope").await;
    assert!(failure.contains(" as before") && tokens(&failure) < 100, "{failure}");
}

#[tokio::test(start_paused = true)]
async fn a_screen_of_random_codes_keeps_to_the_budget() {
    let mut random = fastrand::Rng::with_seed(1);
    for alphabet in [
        "abcdefghijklmnopqrstuvwxyz",
        "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
        "abcdefghijklmnopqrstuvwxyz234567",
        "0123456789abcdef",
    ] {
        let alphabet = alphabet.chars().collect_vec();
        let mut code =
            || (0..120).map(|_| alphabet[random.usize(..alphabet.len())]).collect::<String>();
        let rows = (0..40).map(|_| json!({"kind": "StaticText", "label": code()}));
        let answer = search(&Ios.with_page(rows.collect_vec()).await, "a").await;
        assert!((600..=1200).contains(&tokens(&answer)), "{}: {answer}", tokens(&answer));
    }
}

#[tokio::test(start_paused = true)]
async fn a_long_batch_keeps_what_it_read_and_where_it_failed() {
    let rig = Ios.with_app(json!({})).await;
    let answer =
        rig.fails(NotFound, &format!("read Form; {}tap Nope", "assert Form; ".repeat(400))).await;
    assert!(
        answer.starts_with("1. read \"Form\"")
            && answer.contains("STEP 402 FAILED")
            && answer.contains(" more lines"),
        "{answer}"
    );
    assert!(answer.contains("\tForm") && tokens(&answer) <= 1200, "{answer}");
}

#[tokio::test(start_paused = true)]
async fn what_lies_off_screen_is_named_and_found() {
    let rig = Ios
        .with_page(
            (1..=30)
                .map(|it| json!({"kind": "Button", "label": format!("Row {it}")}))
                .collect_vec(),
        )
        .await;
    let answer = rig.ok("scroll down --to Row 22").await;
    let screen = rig.screen("assert Row 22").await;
    let rows = screen
        .elements
        .iter()
        .filter_map(|it| it.label.as_ref()?.strip_prefix("Row ")?.parse::<i32>().ok());
    let (first, last) = rows.minmax().into_option().unwrap();
    assert!(answer.contains(&format!("\nup: Row {} | Row {}", first - 1, first - 2)), "{answer}");
    assert!(answer.contains(&format!("\ndown: Row {}", last + 1)), "{answer}");
    assert!(search(&rig, "row 1").await.contains("\n-\tButton\tRow 1\toff-screen up\n"));
}

#[tokio::test(start_paused = true)]
async fn a_failure_honours_no_see_and_its_candidates_can_be_tapped() {
    let rig = Ios.with_page(json!([{"kind": "Button", "label": "Add"}, {"kind": "Button", "label": "Open"}, {"kind": "Button", "label": "Open"}])).await;
    assert_eq!(rig.report("tap Nope --no-see").await.listing.map(|it| it.screen.app), None);
    let answer = rig.fails(Ambiguous, "tap Open --no-see").await;
    assert!(!answer.contains("Add") && answer.contains("\n  3 Button Open"), "{answer}");
    assert!(rig.ok("tap 3").await.contains("tapped \"Open\""));
}

#[tokio::test(start_paused = true)]
async fn a_tap_by_point_says_what_it_hit() {
    let rig = Ios.with_page(json!([{"kind": "Button", "label": "Add"}])).await;
    assert!(rig.ok("tap 50%,16%").await.contains("tapped point at (201,140), on \"Add\" (Button)"));
    assert!(
        rig.ok("tap 100%,80%").await.contains("tapped point at (401,699), where nothing is listed")
    );
    rig.fails(OffScreen, "tap 50%,101%").await;
}

#[test]
fn an_unknown_verb_gets_one_suggestion() {
    for (step, advice) in [
        ("tapp x", "`tap`?"),
        ("sleep 1", "`wait`?"),
        ("scrol", "`scroll`?"),
        ("zzz", "lists them"),
    ] {
        let failure = parse_batch(&[step.into()]).unwrap_err();
        assert!(failure.message.ends_with(advice) && failure.message.len() < 80, "{failure}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_audit_fails_a_screen_and_puts_the_text_size_back() {
    for platform in [Ios, Android] {
        let rig = platform.with_page(json!([{"kind": "Button", "label": "Pay"}, {"kind": "Button", "label": "ic_close"}])).await.after("text-size small").await;
        let answer = rig.fails(AssertionFailed, "audit --sizes").await;
        assert!(
            answer.contains("error: the label is a name from the code: \"ic_close\""),
            "{answer}"
        );
        assert!(
            !answer.contains("lost at") && !answer.contains("error: does not grow"),
            "{answer}"
        );
        assert!(rig.ok("text-size").await.contains("is small"));
    }
}

#[tokio::test(start_paused = true)]
async fn an_audit_passes_no_empty_page_and_blames_no_app_for_a_size_that_was_not_set() {
    let rig = Ios.with_app(demo([link("Next")]).with("screens/pages/Next", json!([]))).await;
    rig.set(1, json!({"ignores_settings": true}));
    rig.fails(NotVerified, "audit --sizes").await.has("did not take");
    rig.fails(AssertionFailed, "tap Next; audit").await.has("the page is empty");
    let rig = Ios.with_page([json!({"kind": "ActivityIndicator", "label": "In progress"})]).await;
    rig.fails(AssertionFailed, "audit").await.has("the page is empty");
}

#[tokio::test(start_paused = true)]
async fn an_audit_does_not_guess_the_size_of_a_row_that_android_has_clipped() {
    let answer = Android.one(json!({})).await.after(SETTINGS).await.ok("audit").await;
    assert!(answer.contains("0 errors and 0 warnings"), "{answer}");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn rows_that_a_list_lets_go_at_the_largest_text_size_are_not_lost(on: TestPlatform) {
    let rig = on.with_page([text("Hello"), link("Row").with("repeat", 12), link("Save")]).await;
    rig.ok("audit --sizes").await.has("0 errors");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_slider_and_a_sheets_backdrop_are_no_audit_errors(on: TestPlatform) {
    let slider = json!({"kind": "Slider", "label": "Volume", "value": "50%"});
    let sheet = layer("sheet", [0, 500, 402, 374], [link("Done")]);
    let rig = on
        .with_app(demo_with_layer([slider, button("Open", json!({"present": "layer"}))], sheet))
        .await;
    rig.ok("audit --sizes; tap Open; audit").await;
}

#[tokio::test(start_paused = true)]
async fn the_one_button_of_other_words_is_kept_among_many_of_its_size() {
    let label = "Product with a long name that is sold in packs of";
    let rows = [link(label).with("repeat", 70), link("Pay now")].map(|it| it.with("heights", [10]));
    let answer = search(&Ios.with_page(rows).await, "a").await;
    assert!(answer.contains(" not shown (") && answer.contains("\tPay now"), "{answer}");
}

#[tokio::test(start_paused = true)]
async fn near_takes_a_heading_that_has_the_name_of_a_link_elsewhere() {
    let page = crate::screen::tests::app(
        "Link 20,100,80,20 Groceries\nButton 300,100,40,20 close\nLink 20,130,80,20 Plans\nButton 300,130,40,20 close\n\
         Heading 20,300,120,30 Plans\nButton 300,300,40,30 Edit\nHeading 20,500,120,30 Groceries\nButton 300,500,40,30 Edit",
    );
    let target = crate::screen::Target {
        near: Some("Groceries".into()),
        ..crate::screen::Target::text("Edit")
    };
    assert_eq!(page.resolve(&target, None).map(|it| it.point.y), Ok(515));
}

#[tokio::test(start_paused = true)]
async fn a_tap_asks_nothing_twice() {
    let rig =
        Ios.with_page((1..=14).map(|it| dead_button(&format!("Row {it}"))).collect_vec()).await;
    rig.set(1, json!({"records_point_reads": true}));
    for row in 1..=13 {
        let before = rig.count("point_read");
        rig.ok(&format!("tap Row {row}")).await;
        let touched_at = *rig.times("touch").last().unwrap();
        assert_eq!(
            rig.times("point_read")[before..].iter().filter(|it| **it < touched_at).count(),
            1,
            "row {row}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn scrolling_to_a_row_does_not_wait_for_a_list_that_coasts() {
    for (one_in, row) in iproduct!([1, 3], [20, 57, 110]) {
        let rig = Ios.with_app(json!({"brake_fails_one_in": one_in})).await.after("tap List").await;
        let report = rig.report(&format!("scroll down --to Row {row}")).await;
        assert!(report.failure.is_none() && rig.is_at_rest(&report.listing.unwrap().screen));
        // On the paused clock, a list coasts for 2.8 s, and a stroke takes 0.3 s and passes ten rows.
        assert!(
            report.timing.total < Duration::from_millis(row * 33 + 1500),
            "{row}: {:?}",
            report.timing
        );
        assert_eq!(rig.touches(1), ["List"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_long_flow_on_a_large_screen_keeps_its_latest_listings() {
    let mut rig =
        Android.with_page([dead_button("Cell").with("cells", 500).with("heights", [700])]).await;
    rig.settings.settle.lists_each_step = true;
    let steps = rig.report(&["assert Demo"; 220].join("; ")).await.steps;
    let listed: usize = steps.iter().flat_map(|it| &it.screen).map(|it| it.elements.len()).sum();
    assert!(
        steps[0].screen.is_none() && steps[219].screen.is_some() && listed <= 100_000,
        "{listed}"
    );
}
