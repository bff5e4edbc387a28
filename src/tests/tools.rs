//! How the real tools fail and what they leave out.

use super::rig::*;

#[tokio::test(start_paused = true)]
async fn a_write_is_repeated_only_if_idb_says_that_it_wrote_nothing() {
    for (verdict, lands, code, writes) in [
        (json!(["safe", "nothing_written"]), false, None, 1),
        (json!(["unsafe", "will_not_change"]), false, Some(Device), 0),
        (json!(["safe_after_reread", "outcome_unknown"]), true, Some(OutcomeUnknown), 1),
        (json!(null), true, Some(OutcomeUnknown), 1),
    ] {
        let rig = Rig::with_app(json!({})).await.after("tap Form").await;
        let error = json!({"message": "The write failed", "verdict": verdict, "lands": lands});
        rig.set(1, json!({"action_error": error}));
        let reply = rig.run("set Volume 30%").await;
        assert_eq!((code_of(&reply), rig.count("set_value")), (code, writes), "{error}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_read_is_repeated_on_a_verdict_or_a_known_text() {
    for (message, verdict, code) in [
        ("Something new", json!(["safe", "transient"]), None),
        ("The display is still changing", json!(null), None),
        ("SpringBoard restarted", json!(["unsafe", "will_not_change"]), Some(Device)),
        ("Something new", json!(null), Some(Device)),
    ] {
        let rig = Rig::with_app(json!({})).await;
        rig.set(1, json!({"read_error": {"message": message, "verdict": verdict}}));
        assert_eq!(code_of(&rig.work(Work::See).await), code, "{message} {verdict}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_hung_app_keeps_its_companion_and_can_be_ended() {
    let rig = Rig::with_app(json!({})).await;
    rig.set(1, json!({"app_hangs": true}));
    rig.see().await.has("the app is hung");
    let ending = rig.spawn("terminate dev.simfast.demo");
    sleep(Duration::from_secs(4)).await;
    assert_eq!(rig.with_phone(1, |phone, _| phone.running().count()), 0);
    rig.set(1, json!({"app_hangs": false}));
    printed(&ending.await.unwrap()).has("terminated");
    assert_eq!(rig.count("companion_started"), 1);
}

#[tokio::test(start_paused = true)]
async fn a_quick_reboot_ends_a_claim_under_xcode_27() {
    let rig = Rig::one(json!({"is_xcode_27": true})).await;
    rig.ask(Command::Claim(terms("ada"))).await.body.unwrap();
    sleep(Duration::from_secs(10)).await;
    assert_eq!(rig.status().await.holder.as_deref(), Some("ada"));
    rig.reboot_at_once(1);
    rig.await_status(|status| status.holder.is_none()).await;
}

#[tokio::test(start_paused = true)]
async fn the_first_crash_report_is_pending_and_comes_with_a_later_answer() {
    let rig = Rig::with_app(json!({})).await;
    rig.fails(AppCrashed, "tap Crash").await.has("its report is pending");
    rig.ok(DEMO).await.lacks("CRASH");
    sleep(Duration::from_secs(25)).await;
    let later = rig.ok("tap Form").await;
    later.has("CRASH REPORT for the earlier death of dev.simfast.demo: EXC_BREAKPOINT");
    rig.ok("back").await.lacks("CRASH");
    rig.fails(AppCrashed, "tap Crash").await.has("APP CRASHED");
}

#[tokio::test(start_paused = true)]
async fn an_unhandled_url_is_said_to_be_one() {
    Rig::one(json!({})).await.fails(App, "open absent://x").await.has("no installed app");
}

#[tokio::test(start_paused = true)]
async fn watches_tvs_hidden_apps_and_activity_events_are_left_out() {
    let rig = Rig::new("info", 3, json!({})).await;
    rig.set(2, json!({"runtime": "watchOS-26-0"}));
    rig.set(3, json!({"runtime": "tvOS-26-0"}));
    sleep(Duration::from_secs(10)).await;
    let fleet = printed(&rig.ask(Command::Ps).await);
    assert_eq!(fleet.matches("Virtual iPhone").count(), 1, "{fleet}");
    rig.ok(DEMO).await;
    assert_eq!(printed(&rig.work(Work::Apps).await).lines().count(), 2);
    rig.app_log(None, None, 50).await.has("Showing Demo").lacks("Loading Preferences");
}

#[tokio::test(start_paused = true)]
async fn a_splash_is_not_the_first_screen() {
    for label in [json!(null), json!("Logo")] {
        let rig = Rig::one(json!({"splash_label": label, "launch_ms": 3500})).await;
        rig.ok(DEMO).await.has("\tSign In\t");
        rig.ok("button home; tap Settings").await.has("\tGeneral\t");
    }
}
