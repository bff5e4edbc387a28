//! Tools that never answer meet their deadlines.

use super::rig::{Rig, SETTINGS, assert_has, code_of, printed, terms};
use crate::common::prelude::*;
use crate::supervisor::{Body, Command, Work};

#[tokio::test(start_paused = true)]
async fn a_hung_companion_meets_its_deadline_and_is_replaced() {
    let rig = Rig::new(2, json!({})).await;
    let (reader, toucher) = (rig.on(1), rig.on(2));
    for rig in [&reader, &toucher] {
        // The first gesture is allowed far longer than the rest.
        rig.ok(&[SETTINGS, "tap General", "wait 1000"]).await;
    }
    rig.set(1, json!({"hang_reads": true}));
    rig.set(2, json!({"hang_hid": true}));
    let (began, tap) = (Instant::now(), toucher.spawn(&["tap About"]));
    let cure = async {
        for rig in [&reader, &toucher] {
            rig.await_status(|status| status.restarts == 1).await;
        }
        assert!((10..20).contains(&began.elapsed().as_secs()));
        rig.set(1, json!({"hang_reads": false}));
        rig.set(2, json!({"hang_hid": false}));
    };
    assert_has(&tokio::join!(reader.see(), cure).0, "[Settings]");
    assert_eq!(code_of(&tap.await.unwrap()), Some(Code::OutcomeUnknown));
    toucher.ok(&["tap Keyboard"]).await;
    assert_eq!(rig.touches(2), ["General", "Keyboard"]);
}

#[tokio::test(start_paused = true)]
async fn a_hung_simctl_meets_its_deadline_and_discovery_recovers() {
    let rig = Rig::one(json!({})).await;
    rig.work(Work::Warm).await.body.unwrap();
    let complaint = async || match rig.ask(Command::Ps).await.body {
        Ok(Body::Fleet(fleet)) => fleet.supervisor.discovery_error,
        other => panic!("{other:?}"),
    };
    rig.set(1, json!({"hang_simctl": true}));
    let terms = terms("ada");
    let claim = rig.ask(Command::Claim(terms)).await;
    assert_eq!(code_of(&claim), Some(Code::Timeout));
    assert_has(&printed(&claim), "simctl list");
    assert_has(&complaint().await.unwrap(), "no answer");
    assert_has(&rig.see().await, "[SpringBoard]");
    rig.set(1, json!({"hang_simctl": false}));
    sleep(Duration::from_secs(4)).await;
    assert_eq!((complaint().await, rig.count("companion_started")), (None, 1));
}
