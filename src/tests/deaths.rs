//! A request during which the app dies fails, whatever its last step.

use super::rig::{DEMO, Rig, SETTINGS, assert_has, assert_lacks};
use crate::common::prelude::*;

async fn shop() -> Rig {
    let rows = json!([
        {"kind": "Button", "label": "Pay", "does": {"crash_after": 1500}},
        {"kind": "Button", "label": "Crash", "does": "crash"},
        {"kind": "StaticText", "label": "Processing"},
    ]);
    Rig::with_app(json!({"first_report_ms": 0, "screens": {"pages": {"Demo": rows}}})).await
}

#[tokio::test(start_paused = true)]
async fn a_death_during_a_wait_fails_the_request() {
    for last in [
        "wait 2000",
        "wait 2000 --no-see",
        "wait --gone Processing",
        "wait --for Receipt --timeout 60000",
    ] {
        let rig = shop().await;
        let answer = rig.fails(Code::AppCrashed, &["tap Pay", last]).await;
        assert!(answer.starts_with("APP CRASHED: dev.simfast.demo"), "{answer}");
        assert_has(&answer, "[SpringBoard]");

        rig.ok(&[DEMO]).await;
        rig.ok(&["tap Pay"]).await;
        let report = rig.report(&[last]).await;
        assert_eq!(report.failure.unwrap().code, Code::AppCrashed, "{last}");
        assert!(report.timing.total < Duration::from_secs(4));
    }
}

#[tokio::test(start_paused = true)]
async fn a_death_in_the_background_fails_it_too() {
    let rig = shop().await;
    let waiting = rig.spawn(&["button home", "wait 5000"]);
    sleep(Duration::from_secs(3)).await;
    rig.with_phone(1, |phone, now| phone.terminate("dev.simfast.demo", now));
    assert_eq!(waiting.await.unwrap().failure().unwrap().code, Code::AppCrashed);
}

#[tokio::test(start_paused = true)]
async fn nothing_is_gone_because_the_app_died_before_the_request() {
    for check in ["assert Processing --gone", "wait --gone Processing"] {
        let rig = shop().await;
        rig.ok(&["tap Pay"]).await;
        sleep(Duration::from_secs(5)).await;
        assert_has(&rig.fails(Code::AppCrashed, &[check]).await, "APP CRASHED");
    }
}

#[tokio::test(start_paused = true)]
async fn an_earlier_death_is_news_but_does_not_stop_a_relaunch() {
    let rig = shop().await;
    rig.ok(&["tap Pay"]).await;
    sleep(Duration::from_secs(5)).await;
    assert_has(&rig.ok(&["wait 10", DEMO, "assert Receipt --gone"]).await, "APP CRASHED");
    assert_lacks(&rig.ok(&["terminate dev.simfast.demo", "assert Pay --gone"]).await, "APP ");
}

#[tokio::test(start_paused = true)]
async fn the_step_that_killed_the_app_is_in_the_history() {
    let rig =
        Rig::with_page(json!([{"kind": "Switch", "label": "Sync", "value": "0", "does": "crash"}]))
            .await;
    rig.fails(Code::AppCrashed, &["set Sync on"]).await;
    assert_eq!(rig.history().await, format!("{DEMO}\nset Sync on"));
}

#[tokio::test(start_paused = true)]
async fn an_app_is_watched_however_it_came_to_the_front() {
    for generation in ["D", "B"] {
        for way_in in
            [&["tap Demo"][..], &["open demo://demo"], &[DEMO, SETTINGS, "button home", "tap Demo"]]
        {
            let rig = Rig::one(json!({"generation": generation, "first_report_ms": 0})).await;
            rig.ok(way_in).await;
            assert_has(
                &rig.fails(Code::AppCrashed, &["tap Crash"]).await,
                "APP CRASHED: dev.simfast.demo",
            );
            let log = rig.app_log().await;
            assert_has(&log, "Fatal error");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_death_that_has_been_told_still_proves_nothing_gone() {
    let rig = shop().await;
    rig.fails(Code::AppCrashed, &["tap Crash"]).await;
    rig.fails(Code::AppCrashed, &["assert Processing --gone"]).await;
    rig.ok(&[DEMO, "assert Receipt --gone"]).await;
}

#[tokio::test(start_paused = true)]
async fn a_reader_that_gives_no_process_id_still_shows_a_death() {
    let rig = Rig::one(json!({"generation": "A"})).await;
    assert_has(&rig.fails(Code::AppCrashed, &["tap Demo", "tap Crash"]).await, "dev.simfast.demo");
}
