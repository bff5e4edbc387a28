//! `history` replays without the agent's thinking time.

use super::rig::{DEMO, Rig};
use crate::common::prelude::*;

fn slow_app() -> Value {
    let late = |does: Value| json!({"after": {"ms": 12_000, "does": does}});
    let button = |label: &str, does: Value| json!({"kind": "Button", "label": label, "does": does});
    let enable = json!({"replace": {"label": "Send", "with": button("Send", json!("nothing"))}});
    json!({"screens": {"pages": {
        "Demo": [
            button("Continue", late(json!({"open": "Next"}))),
            button("Check", late(enable)),
            {"kind": "Button", "label": "Send", "disabled": true},
            button("Upload", json!({"all": [{"say": "Uploading"}, late(json!({"say": ""}))]})),
            {"label": "Signed in as Ada"},
            {"label": "Updated {} s ago", "ticks": 1000},
        ],
        "Next": [button("Continue", json!("nothing")), button("Pay", json!("nothing"))],
    }}})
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
        let rig = Rig::with_app(slow_app()).await;
        rig.ok(&[first]).await;
        sleep(Duration::from_secs(13)).await;
        rig.see().await;
        rig.ok(&[second]).await;
        let history = rig.history().await;
        assert_eq!(history, format!("{DEMO}\n{first}\n{wait} --timeout 21000\n{second}"));

        let replay = Rig::one(slow_app()).await;
        replay.ok(&history.lines().collect::<Vec<_>>()).await;
        let pages = |rig: &Rig| -> Vec<Value> {
            rig.events(1, "touch").iter().map(|it| json!([it["page"], it["label"]])).collect()
        };
        assert_eq!(pages(&replay), pages(&rig), "{history}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_clock_needs_no_wait_and_an_assertion_gets_its_whole_label() {
    let rig = Rig::with_app(slow_app()).await;
    sleep(Duration::from_secs(5)).await;
    rig.ok(&["assert signed in"]).await;
    assert_eq!(rig.history().await, format!("{DEMO}\nassert \"Signed in as Ada\""));
}
