//! `history` replays without the agent's thinking time.

use super::rig::*;

fn slow_app() -> Value {
    let late = |does: Value| after(12_000, does);
    let rows = [
        button("Continue", late(json!({"open": "Next"}))),
        button("Check", late(replace("Send", dead_button("Send")))),
        link("Send").with("disabled", true),
        button("Upload", json!({"all": [{"say": "Uploading"}, late(json!({"say": ""}))]})),
        text("Signed in as Ada"),
        text("Updated {} s ago").with("ticks", 1000),
    ];
    demo(rows).with("screens/pages/Next", ["Continue", "Pay"].map(dead_button))
}

#[tokio::test(start_paused = true)]
async fn a_wait_that_thinking_hid_is_written() {
    for (first, second, wait) in [
        ("tap Continue", "tap Pay", "wait --for Pay"),
        ("tap Continue", "tap Continue", "wait --for Next"),
        ("tap Continue", "back", "wait --for Next"),
        ("tap Check", "tap Send", "assert Send --enabled"),
        ("tap Upload", "assert Uploading --gone", "wait --gone Uploading"),
    ] {
        let rig = Rig::with_app(slow_app()).await.after(first).await;
        sleep(Duration::from_secs(13)).await;
        rig.see().await;
        rig.ok(second).await;
        let history = rig.history().await;
        assert_eq!(history, format!("{DEMO}\n{first}\n{wait} --timeout 21000\n{second}"));

        let replay = Rig::one(slow_app()).await.after(&history).await;
        let touches = |rig: &Rig| (rig.each("touch", "page"), rig.each("touch", "label"));
        assert_eq!(touches(&replay), touches(&rig), "{history}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_clock_needs_no_wait_and_an_assertion_gets_its_whole_label() {
    let rig = Rig::with_app(slow_app()).await;
    sleep(Duration::from_secs(5)).await;
    rig.ok("assert signed in").await;
    assert_eq!(rig.history().await, format!("{DEMO}\nassert \"Signed in as Ada\""));
}
