//! `--fast`, and the waits that `fill` and `scroll --to` skip when they can: none may lose an input.

use super::rig::*;

const FAST: &str = "launch com.apple.Preferences --fast";

#[tokio::test(start_paused = true)]
async fn every_tap_lands_whether_or_not_the_app_heeds_fast() {
    for (generation, ignores_fast, jump) in iproduct!(["C", "D"], [false, true], [false, true]) {
        let profile = json!({"generation": generation, "ignores_fast": ignores_fast, "jump": jump});
        let rig = Rig::one(profile).await;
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
    let rig = Rig::one(json!({})).await.after(&format!("{SETTINGS}; tap General")).await;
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
    let rig = Rig::with_page(["Name", "City"].map(required)).await;
    rig.ok("fill Name ada --fast").await;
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
    let rig = Rig::one(demo(rows).with("screens/pages/Second", [link("Next")])).await;
    rig.ok(&format!("{FAST_DEMO}; tap Milk; tap Next; tap Next")).await;
    let on_next = rig.events(1, "touch").into_iter().filter(|it| it["label"] == "Next");
    assert_eq!(on_next.map(|it| it["page"].clone()).collect_vec(), ["Demo", "Second"]);
}

#[tokio::test(start_paused = true)]
async fn a_fast_launch_reports_the_crash_of_the_app_that_it_replaces() {
    let profile = demo([button("Pay", json!({"crash_after": 2000}))]).with("first_report_ms", 0);
    let rig = Rig::one(profile).await.after(FAST_DEMO).await;
    rig.ok("tap Pay").await;
    let dies_at = rig.times("touch")[0] + 1950;
    sleep(Duration::from_millis(dies_at - rig.with_phone(1, |_, now| now))).await;
    printed(&rig.run(FAST_DEMO).await).has("APP CRASHED");
}
