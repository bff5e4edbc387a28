//! A request during which the app dies fails, whatever its last step.

use super::rig::*;

async fn shop(on: TestPlatform) -> Rig {
    let pay = button("Pay", json!({"crash_after": 1500}));
    let rows = [pay, button("Crash", "crash"), text("Processing")];
    on.with_app(demo(rows).with("first_report_ms", 0)).await
}

#[tokio::test(start_paused = true)]
async fn a_death_during_a_wait_fails_the_request() {
    for wait in ["2000", "2000 --no-see", "--gone Processing", "--for Receipt --timeout 60000"] {
        let rig = shop(Ios).await;
        let answer = rig.fails(AppCrashed, &format!("tap Pay; wait {wait}")).await;
        assert!(answer.starts_with("APP CRASHED: dev.simfast.demo"), "{answer}");
        assert_eq!(answer.contains("[SpringBoard]"), !wait.contains("--no-see"), "{answer}");

        rig.after(DEMO).await.ok("tap Pay").await;
        let report = rig.report(&format!("wait {wait}")).await;
        assert_eq!(report.failure.unwrap().code, AppCrashed, "{wait}");
        assert!(report.timing.total < Duration::from_secs(4));
    }
}

#[tokio::test(start_paused = true)]
async fn a_death_in_the_background_fails_it_too() {
    let rig = shop(Ios).await;
    let waiting = rig.spawn("button home; wait 5000");
    sleep(Duration::from_secs(3)).await;
    rig.with_phone(1, |phone, now| phone.terminate("dev.simfast.demo", now));
    assert_eq!(code_of(&waiting.await.unwrap()), Some(AppCrashed));
}

#[tokio::test(start_paused = true)]
async fn nothing_is_gone_because_the_app_died_before_the_request() {
    for check in ["assert Processing --gone", "wait --gone Processing"] {
        let rig = shop(Ios).await.after("tap Pay").await.after_ms(5000).await;
        rig.fails(AppCrashed, check).await.has("APP CRASHED");
    }
}

#[tokio::test(start_paused = true)]
async fn an_earlier_death_is_news_but_does_not_stop_a_relaunch() {
    let rig = shop(Ios).await.after("tap Pay").await.after_ms(5000).await;
    rig.ok(&format!("wait 10; {DEMO}; assert Receipt --gone")).await.has("APP CRASHED");
    rig.ok("terminate dev.simfast.demo; assert Pay --gone").await.lacks("APP ");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn the_step_that_killed_the_app_is_in_the_history(on: TestPlatform) {
    let rig = on.with_page([switch("Sync").with("does", "crash")]).await;
    rig.fails(AppCrashed, "set Sync on").await;
    assert_eq!(rig.history().await, format!("{DEMO}\nset Sync on"));
}

#[tokio::test(start_paused = true)]
async fn an_app_is_watched_however_it_came_to_the_front() {
    let resumed = format!("{DEMO}; {SETTINGS}; button home; tap Demo");
    for (generation, way_in) in iproduct!(["D", "B"], ["tap Demo", "open demo://demo", &resumed]) {
        let rig = Ios.one(json!({"generation": generation, "first_report_ms": 0})).await;
        rig.ok(way_in).await;
        rig.fails(AppCrashed, "tap Crash").await.has("APP CRASHED: dev.simfast.demo");
        rig.app_log(None, None, 50).await.has("Fatal error");
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_death_that_has_been_told_still_proves_nothing_gone(on: TestPlatform) {
    let rig = shop(on).await;
    rig.fails(AppCrashed, "tap Crash").await;
    rig.fails(AppCrashed, "assert Processing --gone").await;
    rig.ok(&format!("{DEMO}; assert Receipt --gone")).await;
}

#[tokio::test(start_paused = true)]
async fn a_reader_that_gives_no_process_id_still_shows_a_death() {
    let rig = Ios.one(json!({"generation": "A"})).await;
    rig.fails(AppCrashed, "tap Demo; tap Crash").await.has("dev.simfast.demo");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_test_watches_each_of_its_apps_to_its_end(on: TestPlatform) {
    let rig = on.with_page([button("Pay", json!({"crash_after": 9000}))]).await.in_test();
    rig.fails(
        AppCrashed,
        &format!("tap Pay; wait 3000; {SETTINGS}; wait 9000; assert Notifications"),
    )
    .await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_crash_after_no_see_fails_the_next_request_that_uses_the_screen(on: TestPlatform) {
    let crashed = async || {
        let rig = on.with_page([button("Go", json!({"crash_after": 800}))]).await;
        rig.after("tap Go --no-see").await.after_ms(2000).await
    };
    let rig = crashed().await;
    assert_eq!(code_of(&rig.work(Work::See).await), Some(AppCrashed));
    assert_eq!(code_of(&rig.work(Work::See).await), None);
    let rig = crashed().await;
    rig.fails(AppCrashed, "tap Settings").await;
    assert_eq!(rig.touches(1), ["Go"]);
    crashed().await.fails(AppCrashed, "assert Settings").await;
    crashed().await.ok(&format!("{DEMO}; assert Go")).await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_crash_is_not_lost_when_another_app_is_launched(on: TestPlatform) {
    let go = button("Go", json!({"all": [{"open": "Done"}, {"crash_after": 1800}]}));
    for then in ["assert Notifications; wait 2s", DEMO] {
        let rig = on.one(demo([&go])).await.in_test();
        rig.fails(AppCrashed, &format!("{DEMO}; tap Go; {SETTINGS}; {then}"))
            .await
            .has("dev.simfast.demo");
    }
    let rig = on.with_page([link("Go")]).await;
    rig.ok(&format!(
        "tap Go; {SETTINGS}; terminate dev.simfast.demo; tap Notifications; {DEMO}; tap Go"
    ))
    .await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn ending_the_app_in_a_test_cuts_off_no_crash(on: TestPlatform) {
    let go = button("Go", json!({"all": [{"open": "Done"}, {"crash_after": 1500}]}));
    for then in ["launch Demo --restart", "terminate dev.simfast.demo", SETTINGS] {
        let rig = on.one(demo([&go])).await.in_test();
        let answer = rig.fails(AppCrashed, &format!("{DEMO}; tap Go; {then}")).await;
        assert!(
            answer.contains("dev.simfast.demo") && !answer.contains("as it started"),
            "{answer}"
        );
    }
}
