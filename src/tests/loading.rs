//! A check waits while the app is loading, and judges what comes after.

use super::rig::*;

/// A button that shows `saying` for a while, and then `result`.
pub fn slow(label: &str, saying: &str, ms: u64, result: &str) -> Value {
    button(label, json!({"all": [{"say": saying}, after(ms, json!({"say": result}))]}))
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn nothing_is_gone_while_the_app_is_loading(on: TestPlatform) {
    for (saying, ms) in [
        ("Please wait", 2000),
        ("Paying…", 12_000),
        ("Un instant…", 7000),
        ("Processing", 7000),
        ("Thanks", 4000),
    ] {
        for check in ["assert", "wait"] {
            let rig = on
                .with_page([slow("Pay", saying, ms, "Payment unsuccessful")])
                .await
                .after("tap Pay")
                .await;
            let reply = rig.run(&format!("{check} --gone \"Payment unsuccessful\"")).await;
            printed(&reply).has("is still on screen");
        }
        let rig = on.with_page([slow("Pay", saying, ms, "Paid")]).await;
        rig.ok("tap Pay; assert Payment unsuccessful --gone").await.has("\tPaid\t");
    }
    let rig = on.with_page([json!({"kind": "ActivityIndicator", "label": "In progress"})]).await;
    rig.fails(AssertionFailed, "assert Error --gone").await.has("--ignore-loading");
    rig.ok("assert Error --gone --ignore-loading").await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn what_a_tap_removes_is_gone_at_once_and_a_status_delays_nothing(on: TestPlatform) {
    let rig = on
        .with_page([button("Close", replace("Offer", text(""))), text("Offer"), text("Processing")])
        .await;
    assert!(
        timed(rig.after("tap Close").await.ok("assert Offer --gone")).await
            < Duration::from_secs(1)
    );
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_check_outlasts_loading_and_in_a_test_waits_five_seconds(on: TestPlatform) {
    for (ms, check) in [(4000, "assert"), (25_000, "assert"), (25_000, "wait --for")] {
        let rig = on.with_page([slow("Place order", "Placing order…", ms, "Thank you")]).await;
        rig.ok(&format!("tap Place order; {check} Thank you")).await;
    }
    let late = || on.with_page([timer("Job", 4500, replace("Job", dead_button("Done")))]);
    late().await.fails(AssertionFailed, "assert Done").await;
    late().await.in_test().ok("assert Done").await;
    late().await.in_test().ok("tap Done").await;
    late().await.in_test().ok("optional tap Done").await.has("skipped");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn what_has_not_changed_yet_is_checked_after_the_loading(on: TestPlatform) {
    for (total, code) in [("Total $99", Some(AssertionFailed)), ("Total $10", None)] {
        let result = json!({"all": [{"say": "Applied"}, replace("Total $10", text(total))]});
        let apply = button("Apply", json!({"all": [{"say": "Loading…"}, after(6000, result)]}));
        let rig = on.with_page([text("Total $10"), apply]).await.in_test();
        assert_eq!(code_of(&rig.run("tap Apply; assert Loading…; assert Total $10").await), code);
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_number_that_came_with_a_spinner_is_checked_after_the_loading(on: TestPlatform) {
    for (fresh, code) in [("Balance $0", Some(AssertionFailed)), ("Balance $100", None)] {
        let loaded = json!({"all": [replace("Loading…", text("Today")), replace("Balance $100", text(fresh))]});
        let page = [timer("Loading…", 3000, loaded), text("Balance $100")];
        let rig =
            on.with_app(demo([link("Bank")]).with("screens/pages/Bank", page)).await.in_test();
        assert_eq!(code_of(&rig.run("tap Bank; assert Balance $100").await), code);
        assert_eq!(
            code_of(&rig.run("back; tap Bank; wait --for Balance $100").await).is_some(),
            code.is_some()
        );
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_new_pages_defaults_are_checked_after_its_loading(on: TestPlatform) {
    let loaded =
        json!({"all": [replace("Loading…", text("Today")), replace("No messages", text("Hi"))]});
    let page = [timer("Loading…", 3000, loaded), text("No messages")];
    let rig = on.with_app(demo([link("Inbox")]).with("screens/pages/Inbox", page)).await.in_test();
    rig.fails(AssertionFailed, "tap Inbox; assert No messages").await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_sentence_about_loading_is_waited_out(on: TestPlatform) {
    let note = "We're loading your orders";
    let page = [timer(note, 3000, replace(note, text("Error: no connection")))];
    let rig =
        on.with_app(demo([link("Orders")]).with("screens/pages/Orders", page)).await.in_test();
    rig.fails(AssertionFailed, "tap Orders; assert Error --gone").await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_result_that_shows_while_the_app_is_at_work_must_outlast_that(on: TestPlatform) {
    for (result, code) in [("Draft", Some(AssertionFailed)), ("Published", None)] {
        let end = json!({"all": [{"say": "Done"}, replace("Published", text(result))]});
        let start = json!({"all": [{"say": "Publishing…"}, replace("Draft", text("Published")), after(3000, end)]});
        let rig = on.with_page([text("Draft"), button("Publish", start)]).await.in_test();
        assert_eq!(code_of(&rig.run("tap Publish; assert Published").await), code);
    }
}

#[tokio::test(start_paused = true)]
async fn an_old_status_that_reads_like_loading_is_checked_again_too() {
    let end = json!({"all": [{"say": "Done"}, replace("Processing", text("Cancelled"))]});
    let refresh = button("Refresh", json!({"all": [{"say": "Loading…"}, after(3000, end)]}));
    let rig = Android.with_page([text("Processing"), refresh]).await.in_test();
    rig.fails(AssertionFailed, "tap Refresh; assert Processing").await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn an_error_that_a_tap_brings_is_not_gone_just_because_it_fades(on: TestPlatform) {
    let page = [slow("Pay", "Payment failed", 4000, ""), slow("Save", "Saving…", 4000, "")];
    let rig = on.with_page(page).await.in_test();
    for check in ["--gone", "--count 0"] {
        let steps = format!("wait 5s; tap Pay; assert Payment failed {check}");
        rig.fails(AssertionFailed, &steps).await.has("came after").has("wait --gone");
    }
    for steps in [
        "tap Pay; wait --gone Payment failed",
        "tap Pay; assert Payment failed; assert Payment failed --gone",
        "tap Save; assert Saving --gone",
    ] {
        rig.ok(&format!("wait 5s; {steps}")).await;
    }
}
