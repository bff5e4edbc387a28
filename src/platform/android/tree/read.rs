//! From XML to a tree.

use super::windows::KnownDisplay;
use super::{drawing, names, roles, windows, xml};
use crate::common::prelude::*;
use crate::screen::Tree;

/// For a file, which says nothing of its display.
pub fn parse_dump(text: &str) -> Result<Option<Tree>> {
    parse_read(text, &KnownDisplay::default())
}

/// `None` means that there is no window with an area.
pub fn parse_read(text: &str, known: &KnownDisplay) -> Result<Option<Tree>> {
    let views = windows::bottom_first(xml::parse(text)?, known);
    let Some(display) = windows::display(&views, known) else { return Ok(None) };
    let mut tree = roles::tree(&views, display);
    names::add(&mut tree, &views);
    drawing::mark(&mut tree, &views);
    windows::mark(&mut tree, &views);
    tree.truncated = known.is_cut_short;
    Ok(Some(tree))
}
