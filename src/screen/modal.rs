//! Finds the alert, menu or sheet that has the screen to itself.

use std::ops::Range;

use super::geometry::Rect;
use super::kind::Kind;
use super::tree::{Node, Tree};

pub struct Modal {
    pub nodes: Range<usize>,
    /// Set if only a point read beside it can show whether it lets touches through to the page.
    pub doubt: Option<Sheet>,
}

#[derive(Clone, Copy)]
pub struct Sheet {
    pub frame: Rect,
    pub is_presumed_modal: bool,
}

pub fn find(tree: &Tree, holds_content: &[bool]) -> Option<Modal> {
    let certain = certain(tree, holds_content).map(|nodes| Modal { nodes, doubt: None });
    certain.or_else(|| dimmed_sheet(tree, holds_content)).or_else(|| page_sheet(tree))
}

fn certain(tree: &Tree, holds_content: &[bool]) -> Option<Range<usize>> {
    let is_content = |node: &Node| node.kind.is_listed();
    // A page that can present a sheet has a dimming view of its own, with nothing under it.
    let dims_something = |index: usize| {
        tree.ancestors(index).nth(2).is_none() || tree.nodes[..index].iter().any(is_content)
    };
    let nodes = (0..tree.nodes.len()).rev().find_map(|index| {
        let (node, rest) = (&tree.nodes[index], index..tree.nodes.len());
        match node.kind {
            _ if !node.frame.overlaps(tree.bounds) => None,
            Kind::Alert | Kind::Menu if holds_content[index] => Some(tree.subtree(index)),
            Kind::Alert if node.parent.is_none() => Some(rest),
            Kind::Dimming if node.is_named() && dims_something(index) => Some(rest),
            _ => None,
        }
    });
    nodes.filter(|nodes| tree.nodes[nodes.start + 1..nodes.end].iter().any(is_content))
}

/// UIKit presents a sheet in a new child of the window, which holds a dimming view and then the
/// sheet, and leaves the page that it covers in an earlier child.
fn dimmed_sheet(tree: &Tree, holds_content: &[bool]) -> Option<Modal> {
    let bounds = tree.bounds;
    let has_content = |index: usize| holds_content[index] || tree.nodes[index].kind.is_listed();
    let presentation = |layer: usize| {
        let sheet = tree.children(layer).find(|&child| has_content(child))?;
        let frame = tree.nodes[sheet].frame;
        let dimming = tree
            .children(layer)
            .find(|&child| child < sheet && tree.nodes[child].frame.encloses(bounds))?;
        let rises = frame.width >= bounds.width * 0.9 && frame.bottom() >= bounds.height - 20.0;
        let floats = (frame.center().x - bounds.center().x).abs() <= 2
            && (frame.center().y - bounds.center().y).abs() <= 50;
        let is_sheet = tree.children(layer).all(|child| child == sheet || !has_content(child))
            && holds_content[sheet]
            && frame.y > 0.0
            && frame.intersection(bounds).height >= bounds.height / 5.0
            && (rises || floats);
        // UIKit gives a dimming view a label when it takes touches to dismiss the sheet.
        let is_presumed_modal =
            tree.nodes[dimming].kind != Kind::Dimming || floats || frame.y < bounds.height / 4.0;
        let doubt = Some(Sheet { frame, is_presumed_modal });
        is_sheet.then(|| Modal { nodes: tree.subtree(layer), doubt })
    };
    let apps = (0..tree.nodes.len()).filter(|&index| tree.nodes[index].kind == Kind::Application);
    apps.flat_map(|app| tree.children(app))
        .flat_map(|window| tree.children(window).filter(|&layer| holds_content[layer]).skip(1))
        .filter_map(presentation)
        .last()
}

/// A page sheet has no type of its own. It shows as a second navigation stack over the first.
fn page_sheet(tree: &Tree) -> Option<Modal> {
    let bounds = tree.bounds;
    let mut bars = tree.nodes.iter().enumerate().filter(|(_, node)| {
        node.kind == Kind::NavigationBar && bounds.encloses(node.frame) && !node.frame.is_empty()
    });
    let (lower, lower_bar) = bars.next()?;
    let (upper, upper_bar) = bars.next_back()?;
    let sheet = tree.ancestors(upper).take_while(|&above| above > lower).last()?;
    let column = Rect { y: 0.0, height: bounds.height, ..upper_bar.frame };
    let is_same_bar = upper_bar.id == lower_bar.id && upper_bar.frame.coincides(lower_bar.frame);
    let is_page = tree.nodes[sheet].frame.height > upper_bar.frame.height * 2.0;
    let frame = Rect::between(column.x, upper_bar.frame.y - 20.0, column.right(), bounds.height);
    (is_page && !is_same_bar && column.contains(lower_bar.frame.center())).then(|| Modal {
        nodes: tree.subtree(sheet),
        doubt: Some(Sheet { frame, is_presumed_modal: true }),
    })
}
