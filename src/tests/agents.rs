//! What is kept for each agent at a simulator: its listing, its claim and its history.

use super::rig::*;

async fn brief(rig: &Rig, step: &str) -> String {
    output::answer(&rig.run(step).await, &ReplyContext::Plain, Format::Brief).text
}

/// A list whose first row goes when "Tidy" is tapped.
async fn list(on: TestPlatform) -> Rig {
    let others = ["Keep", "Erase", "Share", "Print", "Rename"].map(dead_button);
    on.one(demo([&[button("Tidy", "remove")], &others[..]].concat())).await
}

fn slow_app() -> Value {
    let late = |does: Value| after(12_000, does);
    let rows = [
        button("Continue", late(json!({"open": "Next"}))),
        button("Check", late(replace("Send", dead_button("Send")))),
        link("Send").with("disabled", true),
        button("Upload", json!({"all": [{"say": "Uploading"}, late(json!({"say": ""}))]})),
        text("Signed in as Ada"),
        text("Updated {} s ago").with("ticks", 1000),
    ];
    demo(rows).with("screens/pages/Next", ["Continue", "Pay"].map(dead_button))
}

#[tokio::test(start_paused = true)]
async fn a_watchers_listing_changes_neither_an_agents_indexes_nor_its_baseline() {
    let rig = list(Ios).await;
    let (ada, watcher) = (rig.as_agent("ada"), rig.as_agent("watcher"));
    ada.ok(DEMO).await.has("2\tButton\tKeep");
    ada.ok("tap Tidy --no-see").await;
    watcher.see().await.has("2\tButton\tErase");
    ada.ok("tap 2").await;
    // An agent that has been shown nothing uses the simulator's last listing.
    rig.as_agent("newcomer").ok("tap 3").await;
    assert_eq!(rig.touches(1), ["Tidy", "Keep", "Share"]);

    watcher.ok(SETTINGS).await;
    brief(&ada, "assert General").await.lacks("as before");
    brief(&ada, "assert General").await.has("as before");
    brief(&rig, "assert General").await.lacks("as before");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn an_agent_whose_listing_was_dropped_does_not_get_anothers(on: TestPlatform) {
    let ada = list(on).await.as_agent("ada").after(&format!("{DEMO}; wait 1ms")).await;
    ada.ok("tap Tidy --no-see").await;
    for number in 0..64 {
        ada.as_agent(&format!("watcher {number}")).see().await;
    }
    ada.fails(StaleIndex, "tap 2").await;
    assert_eq!(ada.touches(1), ["Tidy"]);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn an_agent_hears_of_a_death_that_a_watcher_saw_first(on: TestPlatform) {
    let rig = on.with_page([button("Go", json!({"crash_after": 9000}))]).await;
    rig.ok("tap Go").await;
    rig.after_ms(10_000).await.as_agent("watcher").see().await.has("the app died");
    rig.see().await.has("the app died");
    rig.see().await.lacks("died");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_new_claim_starts_a_new_history(on: TestPlatform) {
    let rig = on.one(json!({})).await.after(&format!("{SETTINGS}; tap Notifications")).await;
    rig.ask(Command::Claim(terms("grace"))).await.body.unwrap();
    assert_eq!(rig.history().await, "");
    rig.ok(&format!("back; {DEMO}; tap Form")).await;
    let (usual, since_claim) = (HistoryScope::default(), format!("back\n{DEMO}\ntap Form"));
    for (scope, expected) in [
        (usual, since_claim.clone()),
        (HistoryScope { since_launch: true, ..usual }, format!("{DEMO}\ntap Form")),
        (HistoryScope { last: Some(1), ..usual }, "tap Form".into()),
        (HistoryScope { last: Some(9), ..usual }, since_claim.clone()),
        (
            HistoryScope { all: true, last: Some(4), ..usual },
            format!("tap Notifications\n{since_claim}"),
        ),
    ] {
        assert_eq!(rig.history_of(scope).await, expected);
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn waiting_claims_are_served_in_their_order_and_nobody_jumps_the_line(on: TestPlatform) {
    let rig = on.one(json!({})).await;
    rig.ask(Command::Claim(terms("first"))).await.body.unwrap();
    let (mut waiting, wait) = (Vec::new(), Duration::from_secs(60));
    for holder in ["second", "leaves", "third", "too late"] {
        let (rig, terms) = (rig.clone(), ClaimTerms { wait, ..terms(holder) });
        waiting.push(tokio::spawn(async move { rig.ask(Command::Claim(terms)).await }));
        sleep(Duration::from_millis(700)).await;
    }
    waiting.remove(1).abort();
    for (holder, claim) in ["second", "third"].into_iter().zip(&mut waiting) {
        rig.as_agent(&rig.status().await.holder.unwrap()).ask(Command::Release).await.body.unwrap();
        assert_eq!(code_of(&rig.ask(Command::Claim(terms("jumper"))).await), Some(NoneFree));
        assert_eq!(code_of(&claim.await.unwrap()), None);
        assert_eq!(rig.status().await.holder.as_deref(), Some(holder));
    }
    printed(&waiting.remove(2).await.unwrap()).has("after a wait of 60 s");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_wait_that_thinking_hid_is_written(on: TestPlatform) {
    for (first, second, wait) in [
        ("tap Continue", "tap Pay", "wait --for Pay"),
        ("tap Continue", "tap Continue", "wait --for Next"),
        ("tap Continue", "back", "wait --for Next"),
        ("tap Check", "tap Send", "assert Send --enabled"),
        ("tap Upload", "assert Uploading --gone", "wait --gone Uploading"),
    ] {
        let rig = on.with_app(slow_app()).await.after(first).await.after_ms(13_000).await;
        rig.see().await;
        rig.ok(second).await;
        let history = rig.history().await;
        assert_eq!(history, format!("{DEMO}\n{first}\n{wait} --timeout 21000\n{second}"));

        let replay = on.one(slow_app()).await.after(&history).await;
        let touches = |rig: &Rig| (rig.each("touch", "page"), rig.each("touch", "label"));
        assert_eq!(touches(&replay), touches(&rig), "{history}");
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_clock_needs_no_wait(on: TestPlatform) {
    let rig = on
        .with_app(slow_app())
        .await
        .after_ms(5000)
        .await
        .after("assert signed in --contains")
        .await;
    assert_eq!(rig.history().await, format!("{DEMO}\nassert \"signed in\" --contains"));
}
