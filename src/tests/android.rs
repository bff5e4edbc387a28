//! What is particular to Android. Most other tests run on both platforms.

use super::rig::*;

const TRIP: &str = "launch dev.simfast.demo --restart; tap Trip";

async fn without_helper(profile: Value) -> Rig {
    let mut rig = Android.one(profile).await;
    rig.settings.fallback_only = true;
    rig.after(DEMO).await
}

#[tokio::test(start_paused = true)]
async fn settings_is_listed_by_its_rows_without_the_status_bar() {
    let rig = Android.one(json!({})).await;
    rig.ok("launch Settings")
        .await
        .has("Cell\tDisplay =Dark theme, font size")
        .has("off-screen: 4 down")
        .lacks("9:41");
    rig.ok("tap Display; set Dark theme on").await.has("Switch\tDark theme =on").has("via helper");
    assert_eq!(rig.touches(1), ["Display", "Dark theme"]);
}

#[tokio::test(start_paused = true)]
async fn the_helper_is_installed_once_and_stops_when_it_is_idle() {
    let rig = Android.with_app(json!({})).await.after_ms(100_000).await;
    assert_eq!(rig.count("helper_ended"), 0);
    assert_eq!(rig.after_ms(30_000).await.count("helper_ended"), 1);
    rig.ok("tap Form").await;
    assert_eq!([rig.count("install"), rig.count("helper_started")], [1, 2]);
}

#[tokio::test(start_paused = true)]
async fn a_later_helper_is_used_as_it_is_and_an_earlier_one_is_replaced() {
    for (version, installs) in [(22_000, 0), (20_000, 1)] {
        let rig = Android.with_app(json!({"helper_version": version})).await;
        rig.ok("tap Form").await.has("via helper");
        assert_eq!(rig.count("install"), installs);
    }
}

#[tokio::test(start_paused = true)]
async fn without_the_helper_it_says_so_and_still_taps_types_and_sees_the_keyboard() {
    let rig = Android.with_app(json!({"crash_on_start": true})).await;
    rig.ok("tap Form; fill Name 100%s Ada's").await.has("via uiautomator").has("keyboard");
    assert_eq!(rig.text_of("Name"), "100%s Ada's");
    rig.status().await.note.unwrap().has("the helper is not in use").has("Process crashed");
    rig.fails(Unsupported, "fill Name Zoë").await.has("needs the helper");
    rig.set(1, json!({"crash_on_start": false}));
    rig.after_ms(20_000).await.ok("fill Name Zoë 🙂").await.has("via helper");
    assert_eq!(rig.text_of("Name"), "Zoë 🙂");
}

#[tokio::test(start_paused = true)]
async fn the_fallback_scrolls_and_names_what_keeps_it_from_reading() {
    let rig =
        without_helper(json!({})).await.after("tap List; scroll --to Row 40; tap Row 40").await;
    assert_eq!(
        (rig.touches(1), rig.count("helper_started")),
        (vec!["List".into(), "Row 40".into()], 0)
    );
    rig.set(1, json!({"restless": true}));
    rig.see().await.has("never stops changing");
    rig.set(1, json!({"restless": false, "has_other_automation": true}));
    rig.see().await.has("another tool");
}

#[test_matrix([30, 36])]
#[tokio::test(start_paused = true)]
async fn input_whose_connection_is_lost_is_never_sent_again(api_level: u32) {
    let rig = Android.with_app(json!({"api_level": api_level})).await;
    rig.set(1, json!({"crash_on_hid": true}));
    rig.fails(OutcomeUnknown, "tap Form").await.has("not sent again");
    rig.see().await.has("Newsletter");
    assert_eq!(rig.touches(1), ["Form"]);
}

#[tokio::test(start_paused = true)]
async fn a_finger_that_was_left_down_does_not_spoil_the_next_touch() {
    let rig = Android.with_app(json!({})).await;
    rig.set(1, json!({"leaves_finger_down": true}));
    rig.fails(OutcomeUnknown, "tap Form").await;
    rig.set(1, json!({"leaves_finger_down": false}));
    rig.ok("tap List").await;
    assert_eq!((rig.touches(1), rig.count("drag")), (vec!["List".into()], 0));
}

#[tokio::test(start_paused = true)]
async fn no_text_of_the_users_is_in_what_adbd_logs_and_no_read_shows_a_password() {
    let rig = Android.one(json!({})).await;
    rig.ok("launch dev.simfast.demo --env MODE=a;b$(c)'; open demo://form?token=QQQ").await;
    assert_eq!(rig.each("launch_options", "env"), [json!({"MODE": "a;b$(c)'"})]);
    rig.ok("open demo://form; fill Name QQQ; fill Password abcQ").await.has("••••").lacks("•Q");
    body!(Raw, rig.work(Work::Raw).await).has("••••").lacks("•Q");
    assert_eq!(rig.text_of("Password"), "abcQ");
    json!(rig.each("service", "name")).to_string().lacks("input text").lacks("QQQ").lacks("$(c)");
}

#[tokio::test(start_paused = true)]
async fn a_crash_is_reported_although_android_starts_the_app_again() {
    let rig = Android.with_app(json!({"restarts_after_crash": true})).await;
    rig.fails(AppCrashed, "tap Crash")
        .await
        .has("APP CRASHED: dev.simfast.demo: java.lang.IllegalStateException");
}

#[tokio::test(start_paused = true)]
async fn an_app_that_is_not_responding_fails_the_step_and_its_dialog_is_an_alert() {
    let rig = Android.with_app(json!({})).await;
    rig.set(1, json!({"app_hangs": true}));
    let answer = rig.after_ms(1000).await.fails(AppCrashed, "tap Form").await;
    answer.has("Application Not Responding (ANR)").has("alert").has("Close app");
    assert_eq!(rig.count("touch"), 0);
}

#[tokio::test(start_paused = true)]
async fn what_a_launch_or_a_rotation_changes_in_the_system_is_put_back() {
    let rig = Android.one(json!({})).await.as_agent("ada");
    let names = [
        "global window_animation_scale",
        "locale dev.simfast.demo",
        "system accelerometer_rotation",
    ];
    let held = || names.map(|it| rig.setting(1, it).unwrap_or_default());
    rig.ok("launch dev.simfast.demo --fast --locale de_DE; assert Reise").await;
    assert_eq!(held(), ["0", "de-DE", ""]);
    rig.ok("launch dev.simfast.demo --restart; assert Trip").await;
    assert_eq!(held(), ["", "", ""]);

    rig.ask(Command::Claim(terms("ada"))).await.body.unwrap();
    rig.ok("launch dev.simfast.demo --fast; rotate landscape-left; text-size accessibility-large; appearance dark").await;
    assert_eq!(held(), ["0", "", "0"]);
    rig.ask(Command::Release).await.body.unwrap();
    assert_eq!(
        (held(), rig.setting(1, "global simfast_borrowed")),
        (["", "", "1"].map(String::from), None)
    );
    rig.ok("rotate; text-size; appearance").await.has("portrait").has("is large").has("is light");
}

#[tokio::test(start_paused = true)]
async fn apps_permissions_the_position_and_the_log() {
    let rig = Android.one(json!({})).await.after(TRIP).await;
    rig.ok("location 48.85,-2.29; assert Location --value 48.85,-2.29").await;
    rig.ok("permit grant notifications dev.simfast.demo; tap Notify Me").await.lacks("alert");
    rig.ok("permit revoke notifications dev.simfast.demo").await.has("that ended the app");
    rig.fails(Unsupported, "permit grant contacts dev.simfast.demo").await.has("does not ask for");
    rig.ok("launch Demo --fresh; tap Trip; assert Launches --value 1; tap Notify Me; alert accept")
        .await;
    rig.ok("back; tap Ask Location; alert accept").await.has("Allow While Using App");
    rig.app_log(Some("Trip"), None, 5).await.has("Info Demo: Showing Trip");
    rig.fails(App, "open nothing://here").await.has("no app");
    rig.after("uninstall dev.simfast.demo").await.fails(App, DEMO).await.has("not installed");
}

#[tokio::test(start_paused = true)]
async fn the_back_button_puts_the_keyboard_away_and_back_leaves_the_page_as_well() {
    let rig = Android.with_app(json!({})).await.after("tap Form; fill Name Ada").await;
    rig.ok("keyboard dismiss; assert Newsletter").await.lacks("· keyboard");
    rig.ok("fill Name Bo; back; assert Twins").await;
    assert_eq!([rig.count("keyboard_hidden"), rig.count("press")], [2, 1]);
}

#[tokio::test(start_paused = true)]
async fn what_has_no_meaning_there_is_unsupported() {
    let rig = Android.with_app(json!({})).await;
    for step in [
        "keychain reset",
        "shake",
        "button siri",
        "status-bar clean",
        "biometrics enroll",
        "push dev.simfast.demo --title Hi",
        "launch Demo --arg x",
    ] {
        rig.fails(Unsupported, step).await;
    }
}
