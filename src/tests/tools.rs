//! How the real tools fail and what they leave out.

use super::rig::{DEMO, Rig, assert_has, assert_lacks, code_of, printed, terms};
use crate::common::prelude::*;
use crate::supervisor::{Command, Work};

#[tokio::test(start_paused = true)]
async fn a_write_is_repeated_only_if_idb_says_that_it_wrote_nothing() {
    for (verdict, lands, code, writes) in [
        (json!(["safe", "nothing_written"]), false, None, 1),
        (json!(["unsafe", "will_not_change"]), false, Some(Code::Device), 0),
        (json!(["safe_after_reread", "outcome_unknown"]), true, Some(Code::OutcomeUnknown), 1),
        (json!(null), true, Some(Code::OutcomeUnknown), 1),
    ] {
        let rig = Rig::with_app(json!({})).await;
        rig.ok(&["tap Form"]).await;
        let error = json!({"message": "The write failed", "verdict": verdict, "lands": lands});
        rig.set(1, json!({"action_error": error}));
        let reply = rig.run(&["set Volume 30%"]).await;
        assert_eq!((code_of(&reply), rig.count("set_value")), (code, writes), "{error}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_read_is_repeated_on_a_verdict_or_a_known_text() {
    for (message, verdict, code) in [
        ("Something new", json!(["safe", "transient"]), None),
        ("The display is still changing", json!(null), None),
        ("SpringBoard restarted", json!(["unsafe", "will_not_change"]), Some(Code::Device)),
        ("Something new", json!(null), Some(Code::Device)),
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
    assert_has(&rig.see().await, "the app is hung");
    let ending = rig.spawn(&["terminate dev.simfast.demo"]);
    sleep(Duration::from_secs(4)).await;
    assert_eq!(rig.with_phone(1, |phone, _| phone.running().count()), 0);
    rig.set(1, json!({"app_hangs": false}));
    assert_has(&printed(&ending.await.unwrap()), "terminated");
    assert_eq!(rig.count("companion_started"), 1);
}

#[tokio::test(start_paused = true)]
async fn a_quick_reboot_ends_a_claim_under_xcode_27() {
    let rig = Rig::one(json!({"is_xcode_27": true})).await;
    let terms = terms("ada");
    rig.ask(Command::Claim(terms)).await.body.unwrap();
    sleep(Duration::from_secs(10)).await;
    assert_eq!(rig.status().await.holder.as_deref(), Some("ada"));
    rig.reboot_at_once(1);
    rig.await_status(|status| status.holder.is_none()).await;
}

#[tokio::test(start_paused = true)]
async fn the_first_crash_report_is_pending_and_comes_with_a_later_answer() {
    let rig = Rig::with_app(json!({})).await;
    assert_has(&rig.fails(Code::AppCrashed, &["tap Crash"]).await, "its report is pending");
    assert_lacks(&rig.ok(&[DEMO]).await, "CRASH");
    sleep(Duration::from_secs(25)).await;
    let later = rig.ok(&["tap Form"]).await;
    assert_has(&later, "CRASH REPORT for the earlier death of dev.simfast.demo: EXC_BREAKPOINT");
    assert_lacks(&rig.ok(&["back"]).await, "CRASH");
    assert_has(&rig.fails(Code::AppCrashed, &["tap Crash"]).await, "APP CRASHED");
}

#[tokio::test(start_paused = true)]
async fn an_unhandled_url_is_said_to_be_one() {
    let rig = Rig::one(json!({})).await;
    assert_has(&rig.fails(Code::App, &["open absent://x"]).await, "no installed app");
}

#[tokio::test(start_paused = true)]
async fn watches_tvs_hidden_apps_and_activity_events_are_left_out() {
    let rig = Rig::new(3, json!({})).await;
    rig.set(2, json!({"runtime": "watchOS-26-0"}));
    rig.set(3, json!({"runtime": "tvOS-26-0"}));
    sleep(Duration::from_secs(10)).await;
    let fleet = printed(&rig.ask(Command::Ps).await);
    assert_eq!(fleet.matches("Virtual iPhone").count(), 1, "{fleet}");
    rig.ok(&[DEMO]).await;
    assert_eq!(printed(&rig.work(Work::Apps).await).lines().count(), 2);
    let log = rig.app_log().await;
    assert_has(&log, "Showing Demo");
    assert_lacks(&log, "Loading Preferences");
}

#[tokio::test(start_paused = true)]
async fn a_splash_is_not_the_first_screen() {
    for label in [json!(null), json!("Logo")] {
        let rig = Rig::one(json!({"splash_label": label, "launch_ms": 3500})).await;
        assert_has(&rig.ok(&[DEMO]).await, "\tSign In\t");
        assert_has(&rig.ok(&["button home", "tap Settings"]).await, "\tGeneral\t");
    }
}
