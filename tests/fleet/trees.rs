//! Trees at and past the limits, inside a supervisor that others depend on.

use std::fs;

use serde_json::json;

use crate::kit::{Rig, assert_has};

fn nested(levels: usize) -> String {
    let frame = r#""frame":{"x":0,"y":0,"width":402,"height":874}"#;
    let wrapper = format!(r#"{{"type":"Other",{frame},"children":["#);
    let button =
        r#"{"type":"Button","AXLabel":"Deep","frame":{"x":9,"y":99,"width":99,"height":44}}"#;
    let (open, close) = (wrapper.repeat(levels - 2), "]}".repeat(levels - 1));
    format!(r#"[{{"type":"Application","AXLabel":"App",{frame},"children":[{open}{button}{close}]"#)
}

#[test]
fn a_deep_tree_is_ordinary_and_one_past_a_limit_costs_only_its_request() {
    let rig = Rig::one();
    rig.ok(&["warm"]);
    let processes = (rig.supervisor_pid(), rig.companion_pid(1));
    let capture = rig.path("tree.json");
    rig.set(1, json!({"capture": capture}));
    let vast = nested(2).replace("Deep", &"x".repeat(33 << 20));
    for (tree, limit) in [(nested(5000), "200"), (vast, "32 MiB")] {
        fs::write(&capture, tree).unwrap();
        assert_has(&rig.fails("limit", &["see"]), limit);
    }
    fs::write(&capture, nested(150)).unwrap();
    assert_has(&rig.ok(&["see"]), "Button\tDeep");
    assert_eq!((rig.supervisor_pid(), rig.companion_pid(1)), processes);
}
