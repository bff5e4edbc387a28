//! Rotates the parts of a tree that come sideways or upside down while the device is rotated. Those
//! are SpringBoard's alerts and the keyboard's window.

use std::ops::Range;

use crate::screen::{Kind, Node, Rect, Tree};

/// Call this before anything else looks at the frames.
pub fn turn(tree: &mut Tree) {
    let Rect { width, height, .. } = tree.bounds;
    let portrait = Rect::sized(width.min(height), width.max(height));
    if tree.is_system && is_upside_down_alert(&tree.nodes) {
        for Node { frame, .. } in tree.nodes.iter_mut().filter(|node| !node.frame.is_empty()) {
            (frame.x, frame.y) = (width - frame.right(), height - frame.bottom());
        }
    }
    let is_sideways_window = |&index: &usize| {
        let node = &tree[index];
        tree.bounds.is_landscape() && node.kind == Kind::Window && node.frame.coincides(portrait)
    };
    let mut parts: Vec<Range<usize>> =
        tree.indices().filter(is_sideways_window).map(|it| tree.subtree(it)).collect();
    if parts.is_empty() && (tree.is_system || tree.has_alert) && is_sideways_alert(&tree.nodes) {
        parts.push(tree.indices());
    }
    for part in parts {
        let nodes = &mut tree.nodes[part];
        let Some(runs_rightwards) = runs_rightwards(nodes, portrait) else { continue };
        tree.bounds = Rect::sized(portrait.height, portrait.width);
        for Node { frame, .. } in nodes.iter_mut().filter(|node| !node.frame.is_empty()) {
            let (x, y) = match runs_rightwards {
                true => (portrait.height - frame.bottom(), frame.x),
                false => (frame.y, portrait.width - frame.right()),
            };
            *frame = Rect::new(x, y, frame.height, frame.width);
        }
    }
}

/// An alert's text comes first in the tree, and should be above its buttons.
fn is_upside_down_alert(nodes: &[Node]) -> bool {
    let listed = || nodes.iter().filter(|node| node.kind.is_listed());
    let is_answer = |it: &&Node| it.kind == Kind::Button && it.frame.width >= it.frame.height * 2.0;
    let buttons_end = listed().filter(is_answer).map(|it| it.frame.bottom()).reduce(f64::max);
    listed().next().is_some_and(|first| first.kind.is_text())
        && buttons_end
            .is_some_and(|end| listed().filter(|it| it.kind.is_text()).all(|it| it.frame.y >= end))
}

/// An alert's buttons are much wider than they are tall.
fn is_sideways_alert(nodes: &[Node]) -> bool {
    let mut buttons =
        nodes.iter().filter(|it| it.kind == Kind::Button && it.frame.area() >= 4000.0);
    buttons.clone().count() > 0 && buttons.all(|it| it.frame.height >= it.frame.width * 2.0)
}

/// Whether the user's down is the tree's right. Keys are at the bottom, and buttons are below text.
fn runs_rightwards(nodes: &[Node], portrait: Rect) -> Option<bool> {
    let frames = |test: fn(Kind) -> bool| {
        nodes.iter().filter(move |it| test(it.kind) && !it.frame.is_empty()).map(|it| it.frame)
    };
    let middle = |test| frames(test).reduce(Rect::union).map(|all| all.center().x);
    if let Some(keys) = middle(|kind| matches!(kind, Kind::Key | Kind::Keyboard)) {
        return Some(keys > portrait.center().x);
    }
    let first_text = frames(Kind::is_text).next().unwrap_or(portrait);
    Some(middle(|kind| kind == Kind::Button)? > first_text.center().x)
}
