//! SIMFAST_LOG, with real processes.

use crate::kit::{DEMO, Rig, assert_has, eventually};

#[test]
fn debug_has_the_companions_own_lines_without_the_text_that_they_repeat() {
    let rig = Rig::one().with_env("SIMFAST_LOG", "debug").with_env("TOKEN", "Zoë-Q7w");
    rig.ok(&[
        "do",
        DEMO,
        "tap Form",
        "fill Name --from-env TOKEN",
        "fill Email é",
        "fill Email plainQ7w",
    ]);
    let log = |name: &str| rig.read(&format!("run/{name}"));
    eventually("the companion's lines are logged", || {
        log("00000001.log").matches("companion said: value: …").count() >= 2
    });
    assert_has(&log("supervisor.log"), "request{id=1 command=\"work\"}: done");
    let both = log("00000001.log") + &log("supervisor.log");
    assert!(!both.contains("Q7w") && !both.contains('é'), "{both}");
}

#[test]
fn a_misspelt_level_is_refused() {
    let rig = Rig::one().with_env("SIMFAST_LOG", "dbug");
    assert_has(&rig.fails("usage", &["see"]), "SIMFAST_LOG is a level");
}
