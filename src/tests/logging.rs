//! What a simulator's log tells at each level.

use super::rig::*;

async fn log_at(filter: &str) -> String {
    let rig = Rig::new(filter, &[Ios], json!({})).await;
    rig.ok(&format!("{DEMO}; tap Form; fill Name swordfish; fill Email --from-env TOKEN")).await;
    rig.fails(App, "open absent://x?key=swordfish").await;
    rig.log()
}

#[tokio::test(start_paused = true)]
async fn debug_gives_each_call_and_verdict_in_its_request_and_no_text() {
    let log = log_at("debug").await;
    log.has(r#"request{id=1 work="steps"}: device call call="simctl launch" ms=150 ok=true"#);
    log.has(r#"device call call="read point" ms="#).has(r#"device call call="text" ms="#);
    let verdict = r#"ReadAgain("the screen has not been still for long enough")"#;
    log.has(&format!("settle verdict={verdict} signal=Busy"));
    log.has("settle verdict=Settled signal=Ended");
    log.has(r#"request{id=2 work="steps"}: simctl openurl failed: An error was encountered"#);
    log.lacks("swordfish").lacks("Q7w");
}

#[tokio::test(start_paused = true)]
async fn the_usual_level_gives_the_failure_and_leaves_out_the_calls() {
    let log = log_at("info").await;
    log.has(r#"step failed verb="open""#).has("probed the companion").lacks("device call");
    log_at("simfast::engine=debug").await.has("settle verdict").lacks("device call");
}

#[test]
fn a_filter_that_would_log_nothing_is_refused() {
    assert!(["DEBUG", "warn, simfast::ios=debug"].iter().all(|it| LogFilter::parse(it).is_ok()));
    assert!(["dbug", "simfast=loud", "h2=trace"].iter().all(|it| LogFilter::parse(it).is_err()));
}
