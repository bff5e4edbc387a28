//! Lookalike labels, and what `assert` can say.

use super::rig::*;

#[tokio::test(start_paused = true)]
async fn a_lookalike_is_not_touched_or_asserted() {
    let labels = ["Unfollow", "Book now", "Disconnected", "Not signed in"];
    let rig = Rig::with_page(labels.map(dead_button)).await;
    for target in ["Follow", "OK", "Connected", "Signed in"] {
        rig.fails(NotFound, &format!("tap {target}")).await;
        rig.fails(AssertionFailed, &format!("assert {target}")).await;
    }
    assert_eq!(rig.count("touch"), 0);
}

#[tokio::test(start_paused = true)]
async fn a_partial_match_says_so_and_exact_takes_none() {
    let rig = Rig::with_page(["Following", "Row 12", "Row 13"].map(dead_button)).await;
    for step in ["tap Follow", "assert Follow", "wait --for Follow", "scroll down --to Follow"] {
        rig.ok(step).await.has("partial match");
        rig.ok(&format!("{step}ing --exact")).await.lacks("partial match");
    }
    rig.fails(NotFound, "tap Follow --exact").await;
    rig.ok(r"tap ^row \d3$ --regex; assert Follow --exact --gone").await;
    assert_eq!(rig.touches(1), ["Following", "Following", "Row 13"]);
}

#[tokio::test(start_paused = true)]
async fn a_count_is_exact() {
    let rig = Rig::with_page(["Row 12", "Row 13", "Rows"].map(dead_button)).await;
    rig.ok(r"assert ^Row \d+$ --regex --count 2; assert Row --count 3; assert Pay --count 0").await;
    for count in [0, 2, 4] {
        rig.fails(AssertionFailed, &format!("assert Row --count {count}")).await;
    }
}

#[tokio::test(start_paused = true)]
async fn an_assertion_waits_a_little_or_as_long_as_it_is_told() {
    let done_after = |ms| Rig::with_page([timer("Job", ms, json!({"say": "Done"}))]);
    done_after(700).await.ok("assert Done").await;
    let rig = done_after(6000).await;
    rig.fails(AssertionFailed, "assert Done").await;
    rig.fails(AssertionFailed, "assert Done --timeout 2000").await;
    rig.ok("assert Done --timeout 5000").await;
}

#[tokio::test(start_paused = true)]
async fn a_placeholder_is_not_text() {
    let rig = Rig::with_page([field("Email").with("placeholder", "you@example.com")]).await;
    rig.ok("assert Email --empty").await;
    assert_eq!(rig.count("key") + rig.count("touch"), 0);
    rig.ok("fill Email a@b.c").await;
    rig.fails(AssertionFailed, "assert Email --empty").await;
    rig.ok("clear Email; assert Email --empty").await;
}

#[tokio::test(start_paused = true)]
async fn where_no_reader_gives_the_placeholder_only_clearing_shows_it() {
    let email = field("Email").with("placeholder", "you@example.com");
    let rig = Rig::with_app(demo([email]).with("generation", "A")).await;
    rig.fails(AssertionFailed, "assert Email --empty").await.has("--value");
    rig.ok("clear Email; assert Email --empty").await;
    assert_eq!(rig.text_of("Email"), "");
}

#[tokio::test(start_paused = true)]
async fn fill_takes_exact_before_its_target_and_types_it_after() {
    let rig = Rig::with_page([field("Name of file")]).await;
    rig.fails(NotFound, "fill --exact Name a").await;
    rig.ok("fill Name grep --exact").await;
    assert_eq!(rig.text_of("Name of file"), "grep --exact");
}
