//! Right answers that are gestures. A capture never changes, so where an answer needs the app's
//! reaction, the test gives the device its next tree.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::kit::{Rig, Runnable, assert_has, eventually};

fn showing(shared: &Path, capture: &str) -> (Rig, Value) {
    let path = shared.join(format!("{capture}.json"));
    let tree = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    (Rig::new(1, json!({"capture": path})), tree)
}

/// Runs a step, and shows `next` once the device has received `event`.
fn answered_with(rig: &Rig, step: &str, event: impl Fn(&Rig) -> bool, next: &Value) -> String {
    let running = rig.command(&["do", step]).start();
    rig.write("next.json", next.to_string());
    eventually("the input has arrived", || event(rig));
    rig.set(1, json!({"capture": rig.path("next.json")}));
    let ran = running.finish();
    assert_eq!(ran.status, Some(0), "{ran:?}");
    ran.stdout
}

fn edit(node: &mut Value, change: &impl Fn(&mut Value)) {
    match node {
        Value::Array(nodes) => nodes.iter_mut().for_each(|node| edit(node, change)),
        _ => {
            change(node);
            for inner in ["children", "elements"] {
                node.get_mut(inner).into_iter().for_each(|nodes| edit(nodes, change));
            }
        }
    }
}

pub fn a_menu_is_scrolled_inside_itself(shared: &Path) {
    let (rig, _) = showing(shared, "trees/in-simulator/context-menu");
    let items = &rig.json(&["scroll", "down"])["screen"]["elements"];
    let length = |item: usize, member: &str| items[item][member].as_f64().unwrap();
    let (left, top) = (length(0, "left"), length(0, "top") - 12.0);
    let (right, bottom) =
        (left + length(0, "width"), length(1, "top") + length(1, "height") + 12.0);
    let drag = &rig.events(1, "drag")[0];
    for end in [&drag["from"], &drag["to"]] {
        let (x, y) = (end[0].as_f64().unwrap(), end[1].as_f64().unwrap());
        assert!((left..right).contains(&x) && (top..bottom).contains(&y), "{drag}");
    }
}

pub fn a_sliver_is_brought_clear_of_the_home_indicator(shared: &Path) {
    let (rig, mut scrolled) = showing(shared, "cases/home-indicator-sliver");
    edit(&mut scrolled, &|node| {
        if node["type"] == "Button" {
            node["frame"]["y"] = (node["frame"]["y"].as_f64().unwrap() - 150.0).into();
        }
    });
    let has_dragged = |rig: &Rig| !rig.events(1, "down").is_empty();
    let answer = answered_with(&rig, "scroll down --to Row 15", has_dragged, &scrolled);
    assert_has(&answer, "reached \"Row 15\" (Button) at (201,742)");
}

pub fn a_code_is_read_back_from_its_label(shared: &Path) {
    let (rig, mut filled) = showing(shared, "cases/code-in-hidden-input");
    edit(&mut filled, &|node| {
        if node["AXUniqueId"] == "code-input" {
            node["AXLabel"] = "4, 8, 2, 9, 1, 3".into();
        }
    });
    let has_typed = |rig: &Rig| rig.events(1, "key").iter().any(|key| key["code"] == 33);
    let answer = answered_with(&rig, "fill #code-input 482913", has_typed, &filled);
    assert_has(&answer, "filled #code-input (Other) with \"482913\"\n");
    assert_eq!(rig.events(1, "key").iter().filter(|key| key["code"] == 33).count(), 1);
}
