//! Point reads on a tree that was captured elsewhere.

use super::writer::RENAMED_KEYS;
use crate::common::prelude::*;
use crate::screen::Rect;
use crate::virtual_device::apps::{Point, is_inside};
use crate::virtual_device::phone::CaptureHits;

/// The node on top at a point, in the legacy format. Unless `hits` says otherwise, that is the last
/// and deepest one that is named, holds something named, or dims the page.
pub fn node_at(capture: &str, at: Point, hits: &CaptureHits) -> Option<String> {
    let tree: Value = serde_json::from_str(capture).ok()?;
    let mut search = HitSearch { at, windows: 0, found: Vec::new() };
    search.visit(tree.get("elements").unwrap_or(&tree), 0);
    let mut nodes = search.found;
    nodes.retain(|(node, _)| !hits.see_through.iter().any(|it| is_called(node, it)));
    let called = |name: &String| nodes.iter().rfind(|(node, _)| is_called(node, name));
    let in_front = hits.in_front.iter().find_map(called).map(|it| it.0);
    let unlisted = hits.unlisted.iter().find(|it| frame(it).is_some_and(|it| is_inside(at, it)));
    let solid = nodes.iter().rfind(|(_, is_solid)| *is_solid).or(nodes.first()).map(|it| it.0);
    let mut node = in_front.or(unlisted).or(solid)?.as_object()?.clone();
    node.remove("children");
    for (legacy, complete) in RENAMED_KEYS {
        if let Some(value) = node.remove(complete) {
            node.insert(legacy.into(), value);
        }
    }
    Some(Value::from(node).to_string())
}

struct HitSearch<'a> {
    at: Point,
    windows: usize,
    /// Each node at the point, with whether it takes the touch.
    found: Vec<(&'a Value, bool)>,
}

impl<'a> HitSearch<'a> {
    fn visit(&mut self, node: &'a Value, depth: usize) {
        if let Some(siblings) = node.as_array() {
            return siblings.iter().for_each(|node| self.visit(node, depth));
        }
        self.windows += usize::from(depth == 1 && node["type"] == "Application");
        if let Some(frame) = frame(node) {
            // As in UIKit, a touch outside a view does not reach the view's children.
            if !is_inside(self.at, frame) {
                return;
            }
            // The windows of keyboards and menus have full-screen views that let touches through.
            let is_overlay = self.windows > 1 && frame.y <= 0.0;
            let is_wrapper = is_overlay || depth <= 1 && has_named_child(node);
            let is_solid = has_name(node) && !is_wrapper || node["type"] == "UIDimmingView";
            self.found.push((node, is_solid));
        }
        node.get("children").into_iter().for_each(|children| self.visit(children, depth + 1));
    }
}

fn frame(node: &Value) -> Option<Rect> {
    Rect::deserialize(&node["frame"]).ok().filter(|frame| !frame.is_empty())
}

/// Whether the node, or anything inside it, is named.
fn has_name(node: &Value) -> bool {
    RENAMED_KEYS.iter().any(|(old, new)| !node[old].is_null() || !node[new].is_null())
        || has_named_child(node)
}

fn has_named_child(node: &Value) -> bool {
    node["children"].as_array().is_some_and(|children| children.iter().any(has_name))
}

fn is_called(node: &Value, name: &str) -> bool {
    ["label", "AXLabel", "identifier", "AXUniqueId", "type"].iter().any(|key| node[key] == name)
}
