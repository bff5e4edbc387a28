//! Finds what covers what inside a window. A touch goes to the view that was drawn last.

use super::xml::View;
use crate::common::prelude::*;
use crate::screen::{Certainty, Node, Occluder, Tree};

/// No real screen has more, and each one is tried against every element.
const MOST_OCCLUDERS: usize = 32;

pub fn mark(tree: &mut Tree, views: &[View]) {
    let has_content = tree.holds(|it| it.kind.is_listed());
    let listed = tree.indices().filter(|&it| tree[it].kind.is_listed()).collect_vec();
    let cover = |over: usize| {
        let Node { frame, label, .. } = &tree[over];
        // A nameless view with nothing in it may be clear, as the one that draws a card's ripple is.
        // React Native lifts a view's contents out of it, and draws them next.
        let is_content = |&it: &usize| {
            frame.encloses(tree[it].frame)
                && tree[it].parent == tree[over].parent
                && is_drawn_later(tree, views, it, over)
        };
        let is_opaque = label.is_some() || has_content[over] || listed.iter().any(is_content);
        let is_under = |&it: &usize| {
            let shared = tree[it].frame.intersection(*frame);
            shared.shorter_side() > 1.0
                && (is_opaque || !tree[it].kind.is_plain())
                && is_drawn_later(tree, views, over, it)
        };
        let hides = listed.iter().copied().filter(is_under).map(|it| it..it + 1).collect_vec();
        let words = tree.nodes[tree.subtree(over)].iter().find_map(|it| it.label.as_deref());
        let name = || {
            words.map_or("a view with no name".into(), |it| {
                format!("the view that shows {}", quoted(it))
            })
        };
        (!hides.is_empty()).then(|| Occluder {
            hides,
            ..Occluder::new(over, *frame, 0..0, Certainty::Certain).named(&name())
        })
    };
    let takes_touches = |&it: &usize| views[it].is_clickable && !views[it].is_invisible;
    tree.occluders =
        tree.indices().rev().filter(takes_touches).filter_map(cover).take(MOST_OCCLUDERS).collect();
}

/// The tree is in reading order, so only a reader's own numbers tell. Compose and Flutter give none.
fn is_drawn_later(tree: &Tree, views: &[View], one: usize, other: usize) -> bool {
    let branch = |of: usize, apart_from: usize| {
        let line = [of].into_iter().chain(tree.ancestors(of));
        line.take_while(|&it| !tree.contains(it, apart_from))
            .last()
            .filter(|&it| tree[it].parent.is_some())
    };
    match (branch(one, other), branch(other, one)) {
        (Some(one), Some(other)) => {
            views[one].drawing_order > views[other].drawing_order && views[other].drawing_order > 0
        }
        _ => false,
    }
}
