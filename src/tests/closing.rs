//! A flow's last checks must still hold a moment after it ends.

use super::loading::slow;
use super::rig::*;

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_flows_last_checks_must_still_hold_a_moment_later(on: TestPlatform) {
    let undone = json!({"all": ["usual", after(1500, json!({"store": {"Sync": "0"}}))]});
    let page = [
        slow("Pay", "Order placed", 1500, "Payment failed"),
        slow("Save", "Saved", 1500, ""),
        json!({"kind": "Switch", "label": "Sync", "value": "0", "does": undone}),
        json!({"kind": "Switch", "label": "Sound", "value": "0"}),
    ];
    let rig = async || on.with_page(&page).await.in_test();
    for (steps, why) in [
        ("tap Pay; assert Order placed; assert Payment failed --gone", "has come"),
        ("set Sync on; assert Sync --value on; assert Sound", "has the value \"off\""),
    ] {
        rig().await.fails(AssertionFailed, steps).await.has("2 s after the last step").has(why);
    }
    for steps in [
        "set Sound on; tap Save; assert Saved; assert Sound --value on; assert Error --gone",
        "set Sync on; assert Sync --value on; assert Sync --value off",
    ] {
        rig().await.ok(steps).await;
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_result_is_taken_back_in_many_ways_but_not_by_a_page_that_moves_on(on: TestPlatform) {
    let plan = |value: &str| json!({"store": {"Plan": value}});
    let flash = json!({"all": [{"say": "Failed"}, after(700, json!({"say": "Posted"}))]});
    for (later, code) in [
        (plan("0"), Some(AssertionFailed)),
        (json!({"all": [plan("0"), {"alert": "sorry"}]}), Some(AssertionFailed)),
        (json!({"remove_row": "Plan"}), Some(AssertionFailed)),
        (flash, Some(AssertionFailed)),
        (json!({"alert": "sorry"}), Some(AssertionFailed)),
        (json!({"open": "Shop"}), None),
    ] {
        let buy = button(
            "Buy",
            json!({"all": [plan("1"), {"say": "Posted"}, after(1300, later.clone())]}),
        );
        let app = demo([text("Plan").with("id", "plan").with("value", "0"), buy])
            .with("screens/alerts/sorry", json!({"title": "Sorry", "buttons": ["OK"]}))
            .with("screens/pages/Shop", [text("Open until 9").with("id", "plan")]);
        let rig = on.with_app(app).await.in_test();
        let reply =
            rig.run("tap Buy; assert Posted; assert #plan --value 1; assert Failed --gone").await;
        assert_eq!(code_of(&reply), code, "{later}: {}", printed(&reply));
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_last_wait_for_something_to_go_is_watched_too_and_a_blank_app_is_no_pass(
    on: TestPlatform,
) {
    let later = json!({"all": [{"say": "Saved"}, after(1800, json!({"say": "Failed"}))]});
    let rig = on
        .with_page([button("Save", later), button("Send", json!({"say": "Sent"}))])
        .await
        .in_test();
    rig.fails(AssertionFailed, "tap Save; assert Saved; wait --gone Failed").await.has("has come");

    let running = rig.spawn("tap Send; assert Failed --gone");
    wait_until(async || rig.count("touch") == 2).await;
    rig.after_ms(2000).await.set(1, json!({"wedged": true, "incurable": true}));
    assert_eq!(code_of(&running.await.unwrap()), Some(Unreadable));
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn an_error_or_a_blank_page_that_follows_the_last_check_fails_the_flow(on: TestPlatform) {
    for (later, code) in [
        (json!({"alert": "failed"}), Some(AssertionFailed)),
        (json!({"open": "Oops"}), Some(AssertionFailed)),
        (json!({"open": "Blank"}), Some(AssertionFailed)),
        (json!({"alert": "rate"}), None),
        (replace("Status", text("Errors: 0")), None),
        (json!({"open": "Shop"}), None),
    ] {
        let pay = button("Pay", json!({"all": [{"say": "Paid"}, after(1300, later.clone())]}));
        let app = demo([pay, text("Status")])
            .with("screens/alerts/failed", json!({"title": "Payment failed", "buttons": ["OK"]}))
            .with("screens/alerts/rate", json!({"title": "Like it?", "buttons": ["OK"]}))
            .with("screens/pages/Oops", [text("TypeError: undefined is not a function")])
            .with("screens/pages/Blank", json!([]))
            .with("screens/pages/Shop", [text("Open until 9")]);
        for (last, is_watched) in [("assert Declined --gone", false), ("assert Pay", true)] {
            let mut rig = on.one(app.clone()).await.in_test();
            rig.settings.settle.watches_last_screen = is_watched;
            let reply = rig.run(&format!("{DEMO}; tap Pay; assert Paid; {last}")).await;
            assert_eq!(code_of(&reply), code, "{later}: {}", printed(&reply));
        }
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_flow_that_ends_in_set_or_on_react_natives_error_screen_is_no_pass(on: TestPlatform) {
    let store = |value: &str| json!({"store": {"Sync": value}});
    let sync = switch("Sync").with("does", json!({"all": [store("1"), after(1300, store("0"))]}));
    let app = demo([sync, switch("Sound"), link("Red")])
        .with("screens/pages/Red", [dead_button("Reload").with("id", "rn_redbox_reload_button")]);
    let rig = on.with_app(app).await.in_test();
    rig.ok("set Sound on").await;
    rig.fails(AssertionFailed, "set Sync on").await.has("has changed to \"off\"");
    rig.fails(AssertionFailed, "tap Red").await.has("React Native");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_last_check_of_any_kind_fails_if_the_app_takes_its_result_back(on: TestPlatform) {
    let then = |first, later| json!({"all": [first, after(1500, later)]});
    let swap = |old: &str, new: &str| replace(old, dead_button(new));
    let next = |is_disabled| replace("Next", dead_button("Next").with("disabled", is_disabled));
    let say = |text: &str| json!({"say": text});
    for (does, check, why) in [
        (
            then(swap("Follow", "Following"), swap("Following", "Follow")),
            "assert Following",
            Some("the place of"),
        ),
        (
            then(swap("Follow", "Following"), swap("Following", "Follow")),
            "wait --for Following",
            Some("the place of"),
        ),
        (
            then(swap("Follow", "Following"), swap("Following", "Follow")),
            "assert Following --timeout 0",
            None,
        ),
        (then(say("Sent"), say("")), "assert Sent", None),
        (then(say("13 likes"), say("12 likes")), "assert 13 likes", Some("12 likes")),
        (then(say("Sent"), say("Not delivered")), "assert Sent", Some("Not delivered")),
        (then(say("Done"), json!({"remove_row": "Follow"})), "assert Follow", Some("has gone")),
        (
            then(swap("Next", "Follow me"), json!({"remove_row": "Follow me"})),
            "assert Follow --contains --count 2",
            Some("1 element"),
        ),
        (
            then(json!({"open": "Home"}), json!({"open": "Demo"})),
            "assert Home",
            Some("the page before"),
        ),
        (
            then(say("Invalid email"), replace("Next", text("1 error"))),
            "assert Invalid email",
            None,
        ),
        (then(say("Sent"), swap("Next", "Retry")), "assert Sent", None),
        (
            then(say("Loading…"), say("Failed to load")),
            "wait --gone Loading; assert Go",
            Some("Failed to load"),
        ),
        (
            then(say("Loading…"), say("Failed to load")),
            "wait --gone Loading; assert Failed to load",
            None,
        ),
        (then(swap("Follow", "Hi"), swap("Next", "Hi")), "assert Hi --count 1", Some("2 elements")),
        (then(next(false), next(true)), "assert Next --enabled", Some("is disabled")),
        (
            then(say("Uploading…"), say("Upload failed")),
            "wait --gone Uploading",
            Some("Upload failed"),
        ),
        (
            replace("Follow", text("Something went wrong")),
            "assert Follow --gone",
            Some("went wrong"),
        ),
        (say("Payment failed"), "assert Thank you --gone", None),
        (
            then(say("Sent"), replace("Next", text("Launch failed"))),
            "assert Sent",
            Some("Launch failed"),
        ),
        (
            then(say("Sent"), replace("Next", text("Launch failed"))),
            "assert Sent --timeout 0",
            None,
        ),
    ] {
        let page =
            [button("Go", does), dead_button("Follow"), dead_button("Next").with("disabled", true)];
        let mut rig = on.one(demo(page)).await.in_test();
        rig.settings.settle.watches_last_screen = true;
        let reply = rig.run(&format!("{DEMO}; tap Go; {check}")).await;
        let answer = printed(&reply);
        assert_eq!(code_of(&reply), why.map(|_| AssertionFailed), "{check}: {answer}");
        answer.has(why.unwrap_or_default());
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_flow_does_not_end_on_a_dead_button_and_a_text_that_was_there_before(on: TestPlatform) {
    let rig = on.with_page([text("Following"), dead_button("Follow")]).await.in_test();
    rig.fails(NotVerified, "tap Follow; assert Following").await.has("changed nothing");
    rig.ok("tap Follow; assert Following --timeout 0").await;
    rig.ok("tap Follow; assert Following; assert Unfollow --gone").await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_page_of_texts_may_move_on_to_another(on: TestPlatform) {
    let app = demo([link("Done")])
        .with("screens/pages/Done", [timer("Thank you", 1600, json!({"open": "Receipt"}))])
        .with("screens/pages/Receipt", [text("Order 5")]);
    let mut rig = on.one(app).await.in_test();
    rig.settings.settle.watches_last_screen = true;
    rig.ok(&format!("{DEMO}; tap Done; assert Thank you")).await.has("Order 5");
}
