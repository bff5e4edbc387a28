//! Settings, pushes, biometrics, fresh launches and the log's filters.

use super::rig::*;

async fn on_trip(profile: Value) -> Rig {
    Ios.with_app(profile).await.after("tap Trip").await
}

#[tokio::test(start_paused = true)]
async fn a_setting_is_a_success_only_if_it_is_read_back_or_said_not_to_be() {
    let rig = on_trip(json!({})).await;
    let steps = "appearance Dark; text-size accessibility large; status-bar clean; appearance";
    let answer = "1. appearance is dark\n2. text-size is accessibility-large\n\
                  3. status-bar is clean\n4. appearance is dark\n";
    rig.ok(steps).await.has(answer);
    assert_eq!(rig.screen_at_rest(1).elements[3].frame.height, 91.0);
    rig.set(1, json!({"ignores_settings": true}));
    rig.fails(NotVerified, "appearance light").await.has("still says \"dark\"");
    rig.set(1, json!({"ignores_settings": false, "hides_settings": true}));
    rig.ok("text-size large").await.has("does not say what it now has");
    rig.fails(Unsupported, "text-size").await;
}

#[tokio::test(start_paused = true)]
async fn the_clipboard_is_set_on_either_xcode_and_a_copy_that_did_nothing_is_a_failure() {
    for is_xcode_27 in [false, true] {
        let rig = on_trip(json!({"is_xcode_27": is_xcode_27})).await;
        rig.ok("clipboard \"--help é日\"; assert Clipboard --value \"--help é日\"").await;
        rig.set(1, json!({"loses_clipboard": true}));
        rig.fails(NotVerified, "clipboard other").await.has("does not hold the text");
    }
}

#[tokio::test(start_paused = true)]
async fn places_shakes_and_faces_reach_the_app() {
    let rig = on_trip(json!({})).await;
    let set = "location -33.85, 151.21; assert Location --value -33.85,151.21";
    rig.ok(&format!("{set}; location clear; assert Location --value unknown")).await;
    rig.ok("shake; assert Undo the last change?; alert dismiss; tap Show Tickets").await;
    rig.fails(App, "biometrics match").await.has("`biometrics enroll`");
    let wrong_face = "biometrics fail; assert Face Not Recognised";
    rig.ok(&format!("biometrics enroll; {wrong_face}; biometrics match; assert Seat 14A")).await;
}

#[tokio::test(start_paused = true)]
async fn a_push_needs_permission_and_its_banner_is_opened_whether_or_not_any_read_finds_it() {
    let push = "push dev.simfast.demo --title Gate changed --body Go to B12";
    let open = format!("{push} --open");
    for banners in ["unreadable", "in_point_reads", "in_tree"] {
        let rig = on_trip(json!({"banners": banners, "hides_banners_in_front": true})).await;
        rig.fails(App, "push dev.other --title a").await.has("is not installed");
        rig.fails(App, push).await.has("permit grant notifications");
        rig.ok(&format!("tap Notify Me; alert accept; {push}")).await.has("no banner was seen");
        rig.fails(NotVerified, &open).await.has("`button home`");
        rig.ok(&format!("{SETTINGS}; {push}")).await.has("its banner is at (201,90)");
        rig.ok(&format!("wait 7000; {open}")).await.has("opened it from its banner\n[Demo]");
        let alert = json!({"title": "Gate changed", "body": "Go to B12"});
        assert_eq!(rig.each("push", "payload")[0], json!({"aps": {"alert": alert}}));
    }
}

#[tokio::test(start_paused = true)]
async fn a_fresh_launch_loses_that_apps_data_and_permissions_and_says_what_stays() {
    let rig = Ios.with_app(json!({})).await;
    let allow = "launch demo --restart; tap Trip; tap Notify Me; alert accept";
    rig.ok(&format!("{SETTINGS}; {DEMO}; tap Sign In; tap Submit; {allow}")).await;
    rig.ok("assert Launches --value 2").await;
    rig.ok("launch Demo --fresh").await.has("until `keychain reset`");
    rig.ok("tap Trip; assert Launches --value 1; assert Account --value signed in").await;
    rig.fails(App, "push dev.simfast.demo --title a").await;
    rig.ok("keychain reset; wait 1ms; assert Account --value signed out").await;
    rig.fails(Unsupported, "launch Settings --fresh").await;
    assert_eq!(rig.with_phone(1, |phone, _| phone.system().launches["com.apple.Preferences"]), 1);
    assert_eq!(rig.with_phone(1, |phone, _| phone.running().count()), 2);
    rig.history().await.has("launch dev.simfast.demo --fresh\n");
}

#[tokio::test(start_paused = true)]
async fn a_name_launches_an_app_only_if_it_is_that_apps_alone() {
    let rig = Ios.one(json!({})).await;
    let names = ["My Shop", "Notes", "notes", "Hotels.com"];
    for (bundle, name) in ["dev.a", "dev.b", "dev.c", "dev.d"].into_iter().zip(names) {
        rig.with_phone(1, |phone, now| phone.install(bundle, name, now));
    }
    rig.ok("launch my shop; launch Hotels.com").await;
    rig.fails(Ambiguous, "launch Notes").await.has("dev.b, dev.c");
    rig.fails(App, "launch Nothing").await;
    assert_eq!(rig.each("launch", "bundle"), ["dev.a", "dev.d"]);
}

#[tokio::test(start_paused = true)]
async fn a_history_by_identifier_replays_in_another_language_and_checks_no_less() {
    let rig = Ios.with_app(json!({})).await;
    rig.ok("tap Trip; assert Photos --value 0; assert Packing List; tap Map").await;
    let history = rig.history_of(HistoryScope { prefers_ids: true, ..Default::default() }).await;
    let steps = "tap #trip\nassert #photos --value 0\nassert \"Packing List\"\ntap #show-map";
    assert_eq!(history, format!("{DEMO}\n{steps}"));
    rig.ok("launch Demo --locale DE-de; tap #trip; tap #show-map").await.has("Heading\tKarte");
    let arguments = json!(["-AppleLanguages", "(de-DE)", "-AppleLocale", "de_DE"]);
    assert_eq!(rig.each("launch_options", "args")[1], arguments);
}

#[tokio::test(start_paused = true)]
async fn the_log_is_filtered_before_it_is_cut() {
    let rig = Ios.with_app(json!({})).await;
    rig.run("tap Form; back; tap Crash").await;
    rig.app_log(Some("showing f.rm"), None, 1).await.has("Default Showing Form");
    rig.app_log(None, Some("ERROR"), 1).await.has("Fault Fatal error").lacks("left out");
}

#[tokio::test(start_paused = true)]
async fn an_apps_name_is_not_taken_for_an_app_that_is_absent() {
    let rig = Ios.with_app(json!({})).await;
    for step in
        ["terminate Demo", "uninstall demo", "permit grant location Demo", "push Demo --title Hi"]
    {
        rig.fails(Usage, step).await.has("give its bundle identifier, dev.simfast.demo");
    }
}

#[tokio::test(start_paused = true)]
async fn the_clipboard_is_listed_as_it_now_is_and_a_secret_on_it_does_not_replay_as_bullets() {
    let rig = Ios.with_app(json!({})).await.after("tap Trip; clipboard first").await;
    assert_eq!(rig.ok("clipboard second").await.matches("second").count(), 2);

    let rig = Ios.with_page([password()]).await;
    rig.ok("fill Password hunter2222; clipboard hunter2222").await;
    rig.history().await.has("# clipboard was given a secret");
}
