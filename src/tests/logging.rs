//! What a simulator's log tells at each level.

use super::rig::{DEMO, Rig, assert_has, assert_lacks};
use crate::common::prelude::*;
use crate::supervisor::log::LogFilter;

async fn log_at(filter: &str) -> String {
    let rig = Rig::logging(filter, 1, json!({})).await;
    rig.ok(&[DEMO, "tap Form", "fill Name swordfish", "fill Email --from-env TOKEN"]).await;
    rig.fails(Code::App, &["open absent://x?key=swordfish"]).await;
    rig.log()
}

#[tokio::test(start_paused = true)]
async fn debug_gives_each_call_and_verdict_in_its_request_and_no_text() {
    let log = log_at("debug").await;
    for line in [
        r#"request{id=1 work="steps"}: device call call="simctl launch" ms=150 ok=true"#,
        r#"device call call="read point" ms="#,
        r#"device call call="text" ms="#,
        r#"settle verdict=ReadAgain("the screen has not been still for long enough") signal=Busy"#,
        "settle verdict=Settled signal=Ended",
        r#"request{id=2 work="steps"}: simctl openurl failed: An error was encountered"#,
    ] {
        assert_has(&log, line);
    }
    ["swordfish", "Q7w"].iter().for_each(|text| assert_lacks(&log, text));
}

#[tokio::test(start_paused = true)]
async fn the_usual_level_gives_the_failure_and_leaves_out_the_calls() {
    let log = log_at("info").await;
    assert_has(&log, r#"step failed verb="open""#);
    assert_has(&log, "probed the companion");
    assert_lacks(&log, "device call");
    let engine_only = log_at("simfast::engine=debug").await;
    assert_has(&engine_only, "settle verdict");
    assert_lacks(&engine_only, "device call");
}

#[test]
fn a_filter_that_would_log_nothing_is_refused() {
    assert!(["DEBUG", "warn, simfast::ios=debug"].iter().all(|it| LogFilter::parse(it).is_ok()));
    assert!(["dbug", "simfast=loud", "h2=trace"].iter().all(|it| LogFilter::parse(it).is_err()));
}
