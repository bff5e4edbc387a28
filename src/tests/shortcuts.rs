//! `--fast`, and the waits that `fill` and `scroll --to` skip when they can: none may lose an input.

use super::rig::*;
use crate::common::prelude::*;

const FAST: &str = "launch com.apple.Preferences --fast";
const FAST_DEMO: &str = "launch dev.simfast.demo --fast";
const TAPS: [&str; 4] = ["tap General", "tap About", "tap General", "tap Settings"];

#[tokio::test(start_paused = true)]
async fn every_tap_lands_whether_or_not_the_app_heeds_fast() {
    for generation in ["C", "D"] {
        for (ignores_fast, jump) in [(false, false), (false, true), (true, false), (true, true)] {
            let rig = Rig::one(
                json!({"generation": generation, "ignores_fast": ignores_fast, "jump": jump}),
            )
            .await;
            assert_has(&rig.ok(&[FAST]).await, "asking for fast animations");
            rig.ok(&TAPS).await;
            let touches = rig.events(1, "touch");
            assert!(
                touches.len() == 4 && touches.iter().all(|it| it["result"] == "hit"),
                "{touches:?}"
            );
            // Only a page that is seen to slide can prove it without a signal.
            let next_came_ms =
                touches[2]["at"].as_u64().unwrap() - touches[1]["at"].as_u64().unwrap();
            assert_eq!(
                next_came_ms < 450,
                !ignores_fast && (generation == "D" || !jump),
                "{generation} {jump}"
            );
        }
    }
}

#[tokio::test(start_paused = true)]
async fn fast_restarts_only_an_app_that_runs_without_it_and_keeps_the_callers_feature_flags() {
    let rig = Rig::one(json!({})).await;
    rig.ok(&[SETTINGS, "tap General"]).await;
    assert_has(&rig.ok(&[FAST]).await, "Airplane Mode");
    rig.ok(&["tap General", "button home"]).await;
    for launch in [FAST, SETTINGS] {
        let answer = rig.ok(&[launch]).await;
        assert_has(&answer, "Software Update");
        assert_has(&answer, "fast animations");
    }
    assert_lacks(&rig.ok(&["launch com.apple.Preferences --restart"]).await, "fast");
    rig.ok(&["launch Settings --fast --env FEATUREFLAGS_ENABLED=Own/Flag"]).await;
    let options = rig.events(1, "launch_options").pop().unwrap();
    assert_eq!(options["env"]["FEATUREFLAGS_ENABLED"], "Own/Flag,UIKit/UIPreferences");
    assert_eq!(options["args"], json!(["-UIAnimationDragCoefficient", "0.1"]));
}

#[tokio::test(start_paused = true)]
async fn a_placeholder_is_not_erased_and_text_that_equals_it_is() {
    let field = |label| json!({"kind": "TextField", "label": label, "placeholder": "required"});
    let rig = Rig::with_page(json!([field("Name"), field("City")])).await;
    rig.ok(&["fill Name ada --fast"]).await;
    rig.ok(&["fill City rome"]).await;
    assert_eq!((rig.count("key"), rig.count("key_lost")), ("ada --fast".len() + "rome".len(), 0));

    rig.run(&["fill Name required"]).await;
    assert_eq!(rig.text_of("Name"), "required");
    rig.ok(&["fill City paris", "fill Name grace"]).await;
    assert_eq!([rig.text_of("Name"), rig.text_of("City")], ["grace", "paris"]);
}

#[tokio::test(start_paused = true)]
async fn what_follows_a_fast_switch_is_not_taken_for_the_next_taps_answer() {
    let after = |ms, does| json!({"after": {"ms": ms, "does": does}});
    let done = json!({"all": ["usual", after(240, json!("move_down"))]});
    let task = |label| json!({"kind": "Switch", "label": label, "value": "0", "does": done});
    let next =
        json!({"kind": "Button", "label": "Next", "does": after(1500, json!({"open": "Second"}))});
    let pages = json!({"Demo": [next, task("Milk"), task("Rent")], "Second": [{"kind": "Button", "label": "Next"}]});
    let rig = Rig::one(json!({"screens": {"pages": pages}})).await;
    rig.ok(&[FAST_DEMO, "tap Milk", "tap Next", "tap Next"]).await;
    let touched_pages: Vec<_> = rig
        .events(1, "touch")
        .iter()
        .filter(|it| it["label"] == "Next")
        .map(|it| it["page"].clone())
        .collect();
    assert_eq!(touched_pages, ["Demo", "Second"]);
}

#[tokio::test(start_paused = true)]
async fn a_fast_launch_reports_the_crash_of_the_app_that_it_replaces() {
    let rows = json!([{"kind": "Button", "label": "Pay", "does": {"crash_after": 2000}}]);
    let rig = Rig::one(json!({"first_report_ms": 0, "screens": {"pages": {"Demo": rows}}})).await;
    rig.ok(&[FAST_DEMO]).await;
    rig.ok(&["tap Pay"]).await;
    let dies_at = rig.events(1, "touch")[0]["at"].as_u64().unwrap() + 1950;
    sleep(Duration::from_millis(dies_at - rig.with_phone(1, |_, now| now))).await;
    assert_has(&printed(&rig.run(&[FAST_DEMO]).await), "APP CRASHED");
}
