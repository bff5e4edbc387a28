//! Trees captured on real simulators, from a file and through the whole path.

use std::fs::File;

use serde_json::json;

use crate::support::{Rig, assert_has, captures};

const STUCK: &str = "idb-empty-zero-frame-app.json";

#[test]
fn every_capture_lists_alike_from_a_file_and_from_a_companion() {
    let (captures, rig) = (captures(), Rig::one());
    if captures.is_empty() {
        assert!(std::env::var_os("CI").is_none(), "CI needs the captures in ../shared/trees");
        return eprintln!("skipped: ../shared/trees is not there");
    }
    let (stuck, readable): (Vec<_>, Vec<_>) =
        captures.iter().partition(|path| path.ends_with(STUCK));
    assert_eq!(stuck.len(), 1);
    for capture in readable {
        let saved = rig.json(&["see", "--from", capture.to_str().unwrap()]);
        assert!(
            saved["screen"]["elements"].as_array().is_some_and(|it| !it.is_empty()),
            "{capture:?}: {saved}"
        );
        rig.set(1, json!({"capture": capture}));
        assert_eq!(
            rig.json(&["see"])["screen"]["elements"],
            saved["screen"]["elements"],
            "{capture:?}"
        );
    }
    rig.fails("unreadable", &["see", "--from", stuck[0].to_str().unwrap()]);
    rig.set(1, json!({"capture": stuck[0]}));
    assert_has(&rig.fails("unreadable", &["see"]), "stays empty");
}

#[test]
fn a_saved_tree_needs_no_supervisor_and_may_come_from_standard_input() {
    let rig = Rig::one();
    let frame = |y, height| json!({"x": 0, "y": y, "width": 400, "height": height});
    let button = json!({"type": "Button", "AXLabel": "Go", "frame": frame(100, 40)});
    let tree = json!([{"type": "Application", "AXLabel": "App", "frame": frame(0, 800), "children": [button]}]);
    std::fs::write(rig.path("tree.json"), format!("\u{FEFF}{tree:#}").replace('\n', "\r\n"))
        .unwrap();
    let output = rig
        .command(&["see", "--from", "-"])
        .stdin(File::open(rig.path("tree.json")).unwrap())
        .output()
        .unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        "[App] 1 elements\n0\tButton\tGo\t(200,120)\n"
    );
    assert!(!rig.path("run").exists());

    std::fs::write(rig.path("tree.json"), "[{\"type\":").unwrap();
    assert_has(
        &rig.fails("unreadable", &["see", "--from", "tree.json"]),
        "not an accessibility tree",
    );
    assert_has(&rig.fails("file", &["see", "--from", "missing.json"]), "missing.json");
}
