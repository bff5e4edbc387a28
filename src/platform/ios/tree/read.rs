//! Turns a reader's JSON into a tree, or into the single node of a point read.

use super::json::Document;
use super::{bars, keyboard, modal, normalize, outline, upright};
use crate::common::prelude::*;
use crate::screen::{Kind, Node, Rect, Tree};

/// `None` means that the reader answered but shows nothing, because an app is starting or is stuck.
///
/// `display` is the device's size in portrait, if that is known.
pub fn parse_tree(json: &str, display: Option<Rect>) -> Result<Option<Tree>> {
    let mut document = Document::parse(json)?;
    outline::mark(&mut document);
    let Document { mut tree, screen, .. } = document;
    let Some(bounds) = normalize::screen_bounds(&tree, screen, display) else { return Ok(None) };
    tree.bounds = bounds;
    upright::turn(&mut tree);
    normalize::normalize(&mut tree);
    keyboard::mark(&mut tree);
    tree.insets = bars::insets(tree.bounds);
    tree.shows_containers = tree.nodes.iter().any(|node| node.kind == Kind::Window);
    tree.occluders = [modal::occluders(&tree), bars::occluders(&tree)].concat();
    Ok(Some(tree))
}

/// What a point read found. Its frame is as the reader gave it.
pub fn parse_node(json: &str) -> Result<Option<Node>> {
    let mut found = Document::parse(json)?.tree.nodes.into_iter().find(|it| !it.frame.is_empty());
    found.iter_mut().for_each(normalize::normalize_state);
    Ok(found)
}

/// Whether a read holds nothing but its root.
pub fn is_childless(json: &str) -> bool {
    json.len() < 2000 && Document::parse(json).is_ok_and(|document| document.tree.nodes.len() <= 2)
}
