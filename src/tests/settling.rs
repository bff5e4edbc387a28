//! Waiting for the screen, under seeded timings, and the waits that `--fast` and `fill` skip.

use super::rig::*;

const FAST: &str = "launch com.apple.Preferences --fast";
const FLOW: [&str; 6] = ["General", "About", "General", "Settings", "Camera", "Settings"];
const TAPS: &str = "tap General; tap About; tap General; tap Settings; tap Camera; tap Settings";
/// The newest companion has the quiet signal, and the one before it has not.
const GENERATIONS: [&str; 2] = ["D", "C"];

async fn settings_app(generation: &str, changes: Value) -> Rig {
    let profile = json!({"generation": generation, "highlights": true, "read_taken_at": 50});
    let rig = Ios.one(profile).await.after(&format!("{SETTINGS}; wait 1000")).await;
    rig.set(1, changes);
    rig
}

#[tokio::test(start_paused = true)]
async fn no_listing_is_caught_mid_transition_and_no_tap_is_lost() {
    for seed in 0..32 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (generation, jump) = (GENERATIONS[seed as usize % 2], seed % 4 >= 2);
        let react_ms = random.u64(0..=400);
        // Without the signal, nothing shows when an animation that has jumped is over.
        let longest_animation = if jump && generation == "C" { 499 - react_ms } else { 1000 };
        let profile = json!({
            "react_ms": react_ms,
            "animate_ms": random.u64(0..=longest_animation),
            "read_ms": random.u64(10..=200),
            "read_taken_at": random.u64(0..=100),
            "jump": jump,
            "slides_both_pages": seed >= 16,
            "highlights": random.bool(),
        });
        let rig = settings_app(generation, profile.clone()).await;
        for request in TAPS.split("; ").chain([TAPS]) {
            let case = format!("{request} under {generation} {profile}");
            let report = rig.report(request).await;
            assert_eq!(report.failure, None, "{case}");
            let listing = report.listing.unwrap();
            assert!(listing.settled && rig.is_at_rest(&listing.screen), "{case}");
            assert_eq!(listing.changed, Some(true), "{case}");
        }
        assert_eq!(rig.touches(1), [FLOW, FLOW].concat(), "{generation} {profile}");
    }
}

#[tokio::test(start_paused = true)]
async fn unchanged_is_said_only_after_half_a_second() {
    for generation in GENERATIONS {
        let rig = settings_app(generation, json!({})).await;
        let report = rig.report("tap Settings --type Heading").await;
        assert_eq!(report.listing.unwrap().changed, Some(false));
        assert!((500..600).contains(&(rig.with_phone(1, |_, now| now) - rig.times("up")[0])));
    }
}

#[tokio::test(start_paused = true)]
async fn an_app_that_never_goes_quiet_settles_by_its_layout() {
    let rig = settings_app("D", json!({"restless": true})).await;
    assert!(rig.report(TAPS).await.listing.unwrap().settled);
    assert_eq!(rig.touches(1), FLOW);
}

#[tokio::test(start_paused = true)]
async fn a_screen_that_keeps_moving_is_returned_at_the_cap_as_not_settled() {
    let report = settings_app("D", json!({"animate_ms": 12_000})).await.report("tap General").await;
    assert!(!report.listing.unwrap().settled);
    assert!(report.timing.total < Duration::from_secs(5));
}

#[tokio::test(start_paused = true)]
async fn a_step_after_no_see_still_waits_for_the_screen() {
    for generation in GENERATIONS {
        let rig = settings_app(generation, json!({"jump": true})).await;
        assert!(rig.report("tap General --no-see").await.listing.is_none());
        assert_eq!(rig.after("tap About").await.touches(1), ["General", "About"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_label_is_awaited_for_about_a_second_and_no_longer() {
    let rig = settings_app("D", json!({})).await;
    let tap = rig.spawn("tap Software Update");
    sleep(Duration::from_millis(800)).await;
    rig.with_phone(1, |phone, now| phone.open_url("app-prefs://general", now));
    assert_eq!(tap.await.unwrap().failure(), None);
    let began = Instant::now();
    rig.fails(NotFound, "tap Nowhere").await;
    assert!((1200..1400).contains(&began.elapsed().as_millis()));
    assert_eq!(rig.touches(1), ["Software Update"]);
}

#[tokio::test(start_paused = true)]
async fn a_fixed_wait_is_kept_and_confirm_outlasts_it() {
    let rig = settings_app("D", json!({"animate_ms": 600})).await;
    assert!(!rig.is_at_rest(&rig.screen("tap General --settle 200").await));
    sleep(Duration::from_secs(1)).await;
    assert!(rig.is_at_rest(&rig.screen("tap About --settle 200 --confirm").await));
}

#[tokio::test(start_paused = true)]
async fn a_page_that_the_app_opens_by_itself_is_not_listed_while_it_slides() {
    for generation in GENERATIONS {
        let rig = settings_app(generation, json!({})).await;
        rig.with_phone(1, |phone, now| phone.open_url("app-prefs://general", now));
        sleep(Duration::from_millis(60)).await;
        assert!(rig.is_at_rest(&body!(Report, rig.work(Work::See).await).listing.unwrap().screen));
    }
}

#[tokio::test(start_paused = true)]
async fn a_page_that_a_script_slides_on_after_the_quiet_signal_is_not_listed_in_mid_slide() {
    let rig = settings_app("D", json!({"is_scripted": true, "animate_ms": 600})).await;
    for tap in TAPS.split("; ") {
        assert!(rig.is_at_rest(&rig.screen(tap).await), "{tap}");
    }
    assert_eq!(rig.touches(1), FLOW);
}

#[tokio::test(start_paused = true)]
async fn every_tap_lands_whether_or_not_the_app_heeds_fast() {
    for (generation, ignores_fast, jump) in iproduct!(["C", "D"], [false, true], [false, true]) {
        let profile = json!({"generation": generation, "ignores_fast": ignores_fast, "jump": jump});
        let rig = Ios.one(profile).await;
        rig.ok(FAST).await.has("asking for fast animations");
        rig.ok("tap General; tap About; tap General; tap Settings").await;
        assert_eq!(rig.each("touch", "result"), ["hit"; 4]);
        // Without the quiet signal, only a page that is seen to slide shows that it is fast.
        let (is_fast, at) = (!ignores_fast && (generation == "D" || !jump), rig.times("touch"));
        assert_eq!(at[2] - at[1] < 450, is_fast, "{generation} {jump}");
    }
}

#[tokio::test(start_paused = true)]
async fn fast_restarts_only_an_app_that_runs_without_it_and_keeps_the_callers_feature_flags() {
    let rig = Ios.one(json!({})).await.after(&format!("{SETTINGS}; tap General")).await;
    rig.ok(FAST).await.has("Airplane Mode");
    rig.ok("tap General; button home").await;
    rig.ok(FAST).await.has("Software Update").has("fast animations");
    rig.ok(SETTINGS).await.has("Software Update").has("fast animations");
    rig.ok("launch com.apple.Preferences --restart").await.lacks("fast");
    rig.ok("launch Settings --fast --env FEATUREFLAGS_ENABLED=Own/Flag").await;
    let options = rig.events(1, "launch_options").pop().unwrap();
    assert_eq!(options["env"]["FEATUREFLAGS_ENABLED"], "Own/Flag,UIKit/UIPreferences");
    assert_eq!(options["args"], json!(["-UIAnimationDragCoefficient", "0.1"]));
}

#[tokio::test(start_paused = true)]
async fn a_placeholder_is_not_erased_and_text_that_equals_it_is() {
    let required = |label| field(label).with("placeholder", "required");
    let rig = Ios.with_page(["Name", "City"].map(required)).await;
    rig.ok("fill Name \"ada --fast\"").await;
    rig.ok("fill City rome").await;
    assert_eq!((rig.count("key"), rig.count("key_lost")), ("ada --fast".len() + "rome".len(), 0));

    rig.run("fill Name required").await;
    assert_eq!(rig.text_of("Name"), "required");
    rig.ok("fill City paris; fill Name grace").await;
    assert_eq!([rig.text_of("Name"), rig.text_of("City")], ["grace", "paris"]);
}

#[tokio::test(start_paused = true)]
async fn what_follows_a_fast_switch_is_not_taken_for_the_next_taps_answer() {
    let task = |label| switch(label).with("does/all", json!(["usual", after(240, "move_down")]));
    let rows = [button("Next", after(1500, json!({"open": "Second"}))), task("Milk"), task("Rent")];
    let rig = Ios.one(demo(rows).with("screens/pages/Second", [link("Next")])).await;
    rig.ok(&format!("{FAST_DEMO}; tap Milk; tap Next; tap Next")).await;
    let on_next = rig.events(1, "touch").into_iter().filter(|it| it["label"] == "Next");
    assert_eq!(on_next.map(|it| it["page"].clone()).collect_vec(), ["Demo", "Second"]);
}

#[tokio::test(start_paused = true)]
async fn a_fast_launch_reports_the_crash_of_the_app_that_it_replaces() {
    let profile = demo([button("Pay", json!({"crash_after": 2000}))]).with("first_report_ms", 0);
    let rig = Ios.one(profile).await.after(FAST_DEMO).await.after("tap Pay").await;
    let dies_at = rig.times("touch")[0] + 1950;
    sleep(Duration::from_millis(dies_at - rig.with_phone(1, |_, now| now))).await;
    printed(&rig.run(FAST_DEMO).await).has("APP CRASHED");
}
