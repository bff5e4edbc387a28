//! `optional` passes over what is absent, and nothing else.

use super::rig::{Rig, assert_has};
use crate::common::prelude::*;

#[tokio::test(start_paused = true)]
async fn only_a_target_or_an_alert_that_does_not_come_is_skipped() {
    let rig = Rig::with_app(json!({})).await;
    let absent = [
        "optional tap Nothing",
        "optional alert accept",
        "optional wait --for Nothing --timeout 300",
    ];
    assert_eq!(rig.ok(&absent).await.matches("skipped, as it is optional").count(), 3);
    assert_eq!(rig.count("touch"), 0);
    assert_has(&rig.history().await, "optional tap Nothing");

    rig.fails(Code::Disabled, &["optional tap Disabled"]).await;
    rig.fails(Code::AssertionFailed, &["optional assert Disabled --enabled"]).await;
    rig.fails(Code::Covered, &["tap Show Alert", "optional tap Form"]).await;
    rig.fails(Code::Ambiguous, &["optional alert dismiss", "tap Twins", "optional tap Delete"])
        .await;
    rig.fails(Code::AppCrashed, &["back", "optional tap Crash", "optional tap Nothing"]).await;
    assert_has(&rig.fails(Code::NotFound, &["optional tap Nothing"]).await, "the app has died");
}
