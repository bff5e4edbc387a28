//! Point reads on a tree that was captured elsewhere.

use serde::Deserialize;
use serde_json::Value;

use super::orientation::{Spot, is_inside};
use super::profile::CaptureHits;
use super::tree::RENAMED;
use crate::screen::Rect;

/// The node on top at a spot, with LEGACY's keys. Unless `hits` says otherwise, that is the last and
/// deepest one that is named, holds something named, or dims the page.
pub fn point(capture: &str, at: Spot, hits: &CaptureHits) -> Option<String> {
    let tree: Value = serde_json::from_str(capture).ok()?;
    let mut search = HitSearch { at, windows: 0, found: Vec::new() };
    search.visit(tree.get("elements").unwrap_or(&tree), 0);
    let mut nodes = search.found;
    nodes.retain(|(node, _)| !hits.see_through.iter().any(|it| is_called(node, it)));
    let called =
        |name: &String| nodes.iter().rfind(|(node, _)| is_called(node, name)).map(|it| it.0);
    let solid = nodes.iter().rfind(|(_, is_solid)| *is_solid).or(nodes.first()).map(|it| it.0);
    let unlisted = hits.unlisted.iter().find(|it| frame(it).is_some_and(|it| is_inside(at, it)));
    let mut node =
        hits.in_front.iter().find_map(called).or(unlisted).or(solid)?.as_object()?.clone();
    node.remove("children");
    for (legacy, complete) in RENAMED {
        if let Some(value) = node.remove(complete) {
            node.insert(legacy.into(), value);
        }
    }
    Some(Value::from(node).to_string())
}

struct HitSearch<'a> {
    at: Spot,
    windows: usize,
    /// Each node at the spot, with whether it takes the touch.
    found: Vec<(&'a Value, bool)>,
}

impl<'a> HitSearch<'a> {
    fn visit(&mut self, node: &'a Value, depth: usize) {
        if let Some(siblings) = node.as_array() {
            return siblings.iter().for_each(|node| self.visit(node, depth));
        }
        self.windows += usize::from(depth == 1 && node["type"] == "Application");
        match frame(node) {
            // As in UIKit, a touch outside a view does not reach the view's children.
            Some(frame) if !is_inside(self.at, frame) => return,
            Some(frame) => {
                let holds_named =
                    node["children"].as_array().is_some_and(|it| it.iter().any(has_name));
                // The keyboard's window and a menu's have full-screen views that let touches through.
                let is_wrapper = holds_named && depth <= 1 || self.windows > 1 && frame.y <= 0.0;
                let is_solid = has_name(node) && !is_wrapper || node["type"] == "UIDimmingView";
                self.found.push((node, is_solid));
            }
            None => {}
        }
        node.get("children").into_iter().for_each(|children| self.visit(children, depth + 1));
    }
}

fn frame(node: &Value) -> Option<Rect> {
    Rect::deserialize(&node["frame"]).ok().filter(|frame| !frame.is_empty())
}

/// Whether it, or anything inside it, is named.
fn has_name(node: &Value) -> bool {
    RENAMED.iter().any(|(legacy, complete)| !node[legacy].is_null() || !node[complete].is_null())
        || node["children"].as_array().is_some_and(|children| children.iter().any(has_name))
}

fn is_called(node: &Value, name: &str) -> bool {
    ["label", "AXLabel", "identifier", "AXUniqueId", "type"].iter().any(|key| node[key] == name)
}
