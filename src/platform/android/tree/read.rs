//! From XML to a tree.

use super::windows::KnownDisplay;
use super::{drawing, names, roles, windows, xml};
use crate::common::prelude::*;
use crate::screen::{Node, Rect, Tree, Views};

/// For a file, which says nothing of its display.
pub fn parse_dump(text: &str) -> Result<Option<Tree>> {
    parse_read(text, &KnownDisplay::default())
}

/// `None` means that there is no window with an area.
pub fn parse_read(text: &str, known: &KnownDisplay) -> Result<Option<Tree>> {
    let views = windows::bottom_first(xml::parse(text)?, known);
    let Some(display) = windows::display(&views, known) else { return Ok(None) };
    let mut tree = roles::tree(&views, display);
    let as_read = tree.nodes.iter().zip(&views).map(|(node, view)| match view.is_invisible {
        true => Node { frame: Rect::default(), ..node.clone() },
        false => node.clone(),
    });
    let pixels_per_point = display.pixels_per_point;
    tree.views = Some(Arc::new(Views { nodes: as_read.collect(), pixels_per_point }));
    names::add(&mut tree, &views);
    drawing::mark(&mut tree, &views);
    windows::mark(&mut tree, &views);
    tree.truncated = known.is_cut_short;
    Ok(Some(tree))
}
