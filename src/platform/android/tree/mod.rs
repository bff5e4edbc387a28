//! Reads the XML of `uiautomator dump` and of the readers that extend it. A read passes through the modules in order.

mod xml;
mod roles;
mod names;
mod windows;

#[cfg(test)]
mod tests;

pub use self::xml::is_dump;
use crate::common::prelude::*;
use crate::screen::Tree;

/// `None` means that the dump has no window with an area.
pub fn parse_dump(text: &str) -> Result<Option<Tree>> {
    let views = windows::bottom_first(xml::parse(text)?);
    let Some(display) = windows::display(&views) else { return Ok(None) };
    let mut tree = roles::tree(&views, display);
    names::add(&mut tree, &views);
    windows::mark(&mut tree, &views);
    Ok(Some(tree))
}
