//! Point reads on a tree that was captured elsewhere.

use serde::Deserialize;
use serde_json::Value;

use super::orientation::{Spot, is_inside};
use super::tree::RENAMED;
use crate::screen::Rect;

/// The last and deepest node that contains the spot, with LEGACY's keys.
pub fn point(capture: &str, at: Spot) -> Option<String> {
    let tree: Value = serde_json::from_str(capture).ok()?;
    let mut node = last_hit(tree.get("elements").unwrap_or(&tree), at)?.as_object()?.clone();
    node.remove("children");
    for (legacy, complete) in RENAMED {
        if let Some(value) = node.remove(complete) {
            node.insert(legacy.into(), value);
        }
    }
    Some(Value::from(node).to_string())
}

fn last_hit(tree: &Value, at: Spot) -> Option<&Value> {
    if let Some(nodes) = tree.as_array() {
        return nodes.iter().rev().find_map(|node| last_hit(node, at));
    }
    let contains = Rect::deserialize(&tree["frame"]).is_ok_and(|frame| is_inside(at, frame));
    tree.get("children").and_then(|children| last_hit(children, at)).or(contains.then_some(tree))
}
