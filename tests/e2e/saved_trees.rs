//! Listing a tree from a file.

use std::fs::File;

use serde_json::json;

use crate::kit::{PROGRAM, Rig, Runnable, assert_has};

#[test]
fn a_saved_tree_needs_no_supervisor_and_may_come_from_standard_input() {
    let rig = Rig::one();
    let frame = |y, height| json!({"x": 0, "y": y, "width": 400, "height": height});
    let button = json!({"type": "Button", "AXLabel": "Go", "frame": frame(100, 40)});
    let tree = json!([{"type": "Application", "AXLabel": "App", "frame": frame(0, 800), "children": [button]}]);
    rig.write("tree.json", format!("\u{FEFF}{tree:#}").replace('\n', "\r\n"));
    let listed =
        rig.command(&["see", "--from", "-"]).stdin(File::open(rig.path("tree.json")).unwrap()).ok();
    assert_eq!(listed, "[App] 1 elements\n0\tButton\tGo\t(200,120)\n");
    assert!(!rig.path("run").exists());

    rig.write("tree.json", "[{\"type\":");
    assert_has(
        &rig.fails("unreadable", &["see", "--from", "tree.json"]),
        "not an accessibility tree",
    );
    assert_has(&rig.fails("file", &["see", "--from", "missing.json"]), "missing.json");
}

#[test]
fn the_limits_on_a_tree_hold_under_a_cap_on_memory_and_time() {
    let rig = Rig::one();
    let frame = r#""frame":{"x":0,"y":100,"width":400,"height":800}"#;
    let button = format!(r#"{{"type":"Button","AXLabel":"Go",{frame}}}"#);
    let nested = |levels: usize| {
        format!(
            "{}{button}{}",
            format!("{{{frame},\"children\":[").repeat(levels - 1),
            "]}".repeat(levels - 1)
        )
    };
    for (tree, expected) in [
        (nested(200), "\tButton\tGo\t"),
        (nested(201), "limit of 200 levels"),
        (nested(100_000), "limit of 200 levels"),
        (format!("[{}{button}]", "{},".repeat(3 << 20)), "\tButton\tGo\t"),
        (format!("[{}{button}]", " ".repeat(32 << 20)), "limit of 32 MiB"),
    ] {
        rig.write("tree.json", tree);
        // macOS refuses the cap on memory, and goes on with the one on time.
        let capped = r#"ulimit -v 400000; ulimit -t 60; "$0" see --from tree.json 2>&1"#;
        let ran = rig.command_of("/bin/sh", &["-c", capped, PROGRAM]).run();
        assert_has(&ran.stdout, expected);
    }
}

#[test]
fn a_saved_tree_may_start_with_a_byte_order_mark() {
    let rig = Rig::one();
    rig.write("tree.json", format!("\u{FEFF}{}", rig.ok(&["see", "--raw"])));
    assert_has(&rig.ok(&["see", "--from", "tree.json"]), "\tSettings\t");
}
