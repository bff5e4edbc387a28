//! Settings, pushes, biometrics, fresh launches and the log's filters.

use super::rig::{DEMO, Rig, SETTINGS, assert_has, assert_lacks, printed};
use crate::common::prelude::*;
use crate::engine::AppLogFilter;
use crate::supervisor::{Command, Work};
use crate::verbs::HistoryScope;

async fn on_trip(profile: Value) -> Rig {
    let rig = Rig::with_app(profile).await;
    rig.ok(&["tap Trip"]).await;
    rig
}

#[tokio::test(start_paused = true)]
async fn a_setting_is_a_success_only_if_it_is_read_back_or_said_not_to_be() {
    let rig = on_trip(json!({})).await;
    let answer = rig
        .ok(&["appearance Dark", "text-size accessibility large", "status-bar clean", "appearance"])
        .await;
    assert_has(
        &answer,
        "1. appearance is dark\n2. text-size is accessibility-large\n3. status-bar is clean\n4. appearance is dark\n",
    );
    assert_eq!(rig.screen_at_rest(1).elements[3].frame.height, 91.0);
    rig.set(1, json!({"ignores_settings": true}));
    assert_has(&rig.fails(Code::NotVerified, &["appearance light"]).await, "still says \"dark\"");
    rig.set(1, json!({"ignores_settings": false, "hides_settings": true}));
    assert_has(&rig.ok(&["text-size large"]).await, "does not say what it now has");
    rig.fails(Code::Unsupported, &["text-size"]).await;
}

#[tokio::test(start_paused = true)]
async fn the_clipboard_is_set_on_either_xcode_and_a_copy_that_did_nothing_is_a_failure() {
    for is_xcode_27 in [false, true] {
        let rig = on_trip(json!({"is_xcode_27": is_xcode_27})).await;
        rig.ok(&["clipboard \"--help é日\"", "assert Clipboard --value \"--help é日\""]).await;
        rig.set(1, json!({"loses_clipboard": true}));
        assert_has(
            &rig.fails(Code::NotVerified, &["clipboard other"]).await,
            "does not hold the text",
        );
    }
}

#[tokio::test(start_paused = true)]
async fn places_shakes_and_faces_reach_the_app() {
    let rig = on_trip(json!({})).await;
    rig.ok(&[
        "location -33.85, 151.21",
        "assert Location --value -33.85,151.21",
        "location clear",
        "assert Location --value unknown",
    ])
    .await;
    rig.ok(&["shake", "assert Undo the last change?", "alert dismiss", "tap Show Tickets"]).await;
    assert_has(&rig.fails(Code::App, &["biometrics match"]).await, "`biometrics enroll`");
    rig.ok(&[
        "biometrics enroll",
        "biometrics fail",
        "assert Face Not Recognised",
        "biometrics match",
        "assert Seat 14A",
    ])
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_push_needs_permission_and_its_banner_is_found_whether_or_not_the_tree_has_it() {
    const PUSH: &str = "push dev.simfast.demo --title Gate changed --body Go to B12";
    for lists_banners in [false, true] {
        let rig =
            on_trip(json!({"lists_banners": lists_banners, "hides_banners_in_front": true})).await;
        assert_has(&rig.fails(Code::App, &["push dev.other --title a"]).await, "is not installed");
        assert_has(&rig.fails(Code::App, &[PUSH]).await, "answer with `alert accept`");
        assert_has(&rig.ok(&["tap Notify Me", "alert accept", PUSH]).await, "no banner was seen");
        assert_has(
            &rig.fails(Code::NotVerified, &[&format!("{PUSH} --open")]).await,
            "`button home`",
        );
        assert_has(&rig.ok(&[SETTINGS, PUSH]).await, "its banner is at (201,90)");
        assert_has(
            &rig.ok(&["wait 7000", &format!("{PUSH} --open")]).await,
            "opened it from its banner\n[Demo]",
        );
        assert_eq!(
            rig.events(1, "push")[0]["payload"],
            json!({"aps": {"alert": {"title": "Gate changed", "body": "Go to B12"}}})
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_fresh_launch_loses_that_apps_data_and_permissions_and_says_what_stays() {
    let rig = Rig::with_app(json!({})).await;
    rig.ok(&[
        SETTINGS,
        DEMO,
        "tap Sign In",
        "tap Submit",
        "launch demo --restart",
        "tap Trip",
        "tap Notify Me",
        "alert accept",
    ])
    .await;
    rig.ok(&["assert Launches --value 2"]).await;
    assert_has(&rig.ok(&["launch Demo --fresh"]).await, "until `keychain reset`");
    rig.ok(&["tap Trip", "assert Launches --value 1", "assert Account --value signed in"]).await;
    rig.fails(Code::App, &["push dev.simfast.demo --title a"]).await;
    rig.ok(&["keychain reset", "wait 1", "assert Account --value signed out"]).await;
    rig.fails(Code::Unsupported, &["launch Settings --fresh"]).await;
    assert_eq!(
        rig.with_phone(1, |phone, _| (
            phone.system().launches["com.apple.Preferences"],
            phone.running().count()
        )),
        (1, 2)
    );
    assert_has(&rig.history().await, "launch dev.simfast.demo --fresh\n");
}

#[tokio::test(start_paused = true)]
async fn a_name_launches_an_app_only_if_it_is_that_apps_alone() {
    let rig = Rig::one(json!({})).await;
    for (bundle, name) in
        [("dev.a", "My Shop"), ("dev.b", "Notes"), ("dev.c", "notes"), ("dev.d", "Hotels.com")]
    {
        rig.with_phone(1, |phone, now| phone.install(bundle, name, now));
    }
    rig.ok(&["launch my shop", "launch Hotels.com"]).await;
    assert_has(&rig.fails(Code::Ambiguous, &["launch Notes"]).await, "dev.b, dev.c");
    rig.fails(Code::App, &["launch Nothing"]).await;
    assert_eq!(
        rig.events(1, "launch").iter().map(|it| &it["bundle"]).collect::<Vec<_>>(),
        ["dev.a", "dev.d"]
    );
}

#[tokio::test(start_paused = true)]
async fn a_history_by_identifier_replays_in_another_language_and_checks_no_less() {
    let rig = Rig::with_app(json!({})).await;
    rig.ok(&["tap Trip", "assert Photos --value 0", "assert Packing List", "tap Map"]).await;
    let history = printed(
        &rig.ask(Command::History(HistoryScope { prefers_ids: true, ..Default::default() })).await,
    );
    assert_eq!(
        history,
        format!(
            "{DEMO}\ntap #trip\nassert #photos --value 0\nassert \"Packing List\"\ntap #show-map"
        )
    );
    assert_has(
        &rig.ok(&["launch Demo --locale DE-de", "tap #trip", "tap #show-map"]).await,
        "Heading\tKarte",
    );
    assert_eq!(
        rig.events(1, "launch_options")[1]["args"],
        json!(["-AppleLanguages", "(de-DE)", "-AppleLocale", "de_DE"])
    );
}

#[tokio::test(start_paused = true)]
async fn the_log_is_filtered_before_it_is_cut() {
    let rig = Rig::with_app(json!({})).await;
    rig.run(&["tap Form", "back", "tap Crash"]).await;
    let log = async |grep: Option<&str>, level| {
        let filter = AppLogFilter::new(grep.map(String::from), level, 1).unwrap();
        printed(
            &rig.work(Work::Logs { period: std::time::UNIX_EPOCH.elapsed().ok(), filter }).await,
        )
    };
    assert_has(&log(Some("showing f.rm"), None).await, "Default Showing Form");
    let serious = log(None, Some("ERROR")).await;
    assert_has(&serious, "Fault Fatal error");
    assert_lacks(&serious, "left out");
}

#[tokio::test(start_paused = true)]
async fn an_apps_name_is_not_taken_for_an_app_that_is_absent() {
    let rig = Rig::with_app(json!({})).await;
    for step in
        ["terminate Demo", "uninstall demo", "permit grant location Demo", "push Demo --title Hi"]
    {
        assert_has(
            &rig.fails(Code::Usage, &[step]).await,
            "give its bundle identifier, dev.simfast.demo",
        );
    }
}

#[tokio::test(start_paused = true)]
async fn the_clipboard_is_listed_as_it_now_is_and_a_secret_on_it_does_not_replay_as_bullets() {
    let rig = Rig::with_app(json!({})).await;
    rig.ok(&["tap Trip", "clipboard first"]).await;
    assert_eq!(rig.ok(&["clipboard second"]).await.matches("second").count(), 2);

    let rig = Rig::with_page(json!([{"kind": "SecureTextField", "label": "Password"}])).await;
    rig.ok(&["fill Password hunter2222", "clipboard hunter2222"]).await;
    assert_has(&rig.history().await, "# clipboard was given a secret");
}
