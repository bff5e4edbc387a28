//! Turns the parts of a tree that come sideways or upside down while the device is turned: SpringBoard's alerts,
//! and the keyboard's window.

use std::ops::Range;

use crate::screen::{Kind, Node, Rect, Tree};

/// Call it before frames are given any other meaning.
pub fn turn(tree: &mut Tree) {
    let Rect { width, height, .. } = tree.bounds;
    let mounted = Rect::sized(width.min(height), width.max(height));
    if tree.is_system && is_upside_down_alert(&tree.nodes) {
        for Node { frame, .. } in tree.nodes.iter_mut().filter(|node| !node.frame.is_empty()) {
            (frame.x, frame.y) = (width - frame.right(), height - frame.bottom());
        }
    }
    let is_sideways_window = |&index: &usize| {
        let node = &tree.nodes[index];
        tree.bounds.is_landscape() && node.kind == Kind::Window && node.frame.coincides(mounted)
    };
    let mut parts: Vec<Range<usize>> =
        (0..tree.nodes.len()).filter(is_sideways_window).map(|it| tree.subtree(it)).collect();
    if parts.is_empty() && (tree.is_system || tree.has_alert) && is_sideways_alert(&tree.nodes) {
        parts.push(0..tree.nodes.len());
    }
    for part in parts {
        let nodes = &mut tree.nodes[part];
        let Some(runs_rightwards) = runs_rightwards(nodes, mounted) else { continue };
        tree.bounds = Rect::sized(mounted.height, mounted.width);
        for Node { frame, .. } in nodes.iter_mut().filter(|node| !node.frame.is_empty()) {
            let (x, y) = match runs_rightwards {
                true => (mounted.height - frame.bottom(), frame.x),
                false => (frame.y, mounted.width - frame.right()),
            };
            *frame = Rect::new(x, y, frame.height, frame.width);
        }
    }
}

/// An alert's words come first, and stand above its buttons.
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
    let answers =
        nodes.iter().filter(|node| node.kind == Kind::Button && node.frame.area() >= 4000.0);
    let mut answers = answers.peekable();
    answers.peek().is_some() && answers.all(|it| it.frame.height >= it.frame.width * 2.0)
}

/// Whether down, for the user, is to the right. Keys are at the bottom, and buttons under text.
fn runs_rightwards(nodes: &[Node], mounted: Rect) -> Option<bool> {
    let middle = |test: fn(Kind) -> bool| {
        let frames =
            nodes.iter().filter(|it| test(it.kind) && !it.frame.is_empty()).map(|it| it.frame);
        frames.reduce(Rect::union).map(|all| all.center().x)
    };
    let is_key = |kind| matches!(kind, Kind::Key | Kind::Keyboard);
    match middle(is_key) {
        Some(keys) => Some(keys > mounted.center().x),
        None => {
            let first_text = nodes.iter().find(|it| it.kind.is_text() && !it.frame.is_empty());
            let above = first_text.map_or(mounted, |it| it.frame).center().x;
            Some(middle(|kind| kind == Kind::Button)? > above)
        }
    }
}
