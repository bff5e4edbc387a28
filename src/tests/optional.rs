//! `optional` passes over what is absent, and nothing else.

use super::rig::*;

#[tokio::test(start_paused = true)]
async fn only_a_target_or_an_alert_that_does_not_come_is_skipped() {
    let rig = Rig::with_app(json!({})).await;
    let absent =
        "optional tap Nothing; optional alert accept; optional wait --for Nothing --timeout 300";
    assert_eq!(rig.ok(absent).await.matches("skipped, as it is optional").count(), 3);
    assert_eq!(rig.count("touch"), 0);
    rig.history().await.has("optional tap Nothing");

    rig.fails(Disabled, "optional tap Disabled").await;
    rig.fails(AssertionFailed, "optional assert Disabled --enabled").await;
    rig.fails(Covered, "tap Show Alert; optional tap Form").await;
    rig.fails(Ambiguous, "optional alert dismiss; tap Twins; optional tap Delete").await;
    rig.fails(AppCrashed, "back; optional tap Crash; optional tap Nothing").await;
    rig.fails(NotFound, "optional tap Nothing").await.has("the app has died");
}
