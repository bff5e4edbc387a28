//! A column is a run of elements that follow one another down the screen, as a list's rows do. Its
//! visible rows tell whether scrolling would reveal the hidden ones, and where to swipe.

use std::ops::Range;

use super::occlusion::FreeArea;
use crate::screen::model::{Direction, Element, HiddenReason, Kind, Rect, Tree};

/// A column that has rows off screen.
pub struct Column {
    pub nodes: Range<usize>,
    /// The area of its visible rows.
    pub area: Rect,
}

type Row = (Element, FreeArea);

/// Decides again whether each hidden element is covered or is only off screen.
pub fn review(tree: &Tree, members: &mut [Row]) -> Vec<Column> {
    let scroller = |it: &Element| tree.scroll_areas(it.node).last();
    let follows = |(earlier, _): &Row, (later, _): &Row| {
        let (a, b) = (earlier.frame, later.frame);
        let collides = a.intersection(b).height > a.height.min(b.height) / 2.0
            && a.intersection(b).width > a.width.min(b.width) / 2.0
            && !tree.contains(earlier.node, later.node);
        b.bottom() > a.y && !collides && scroller(earlier) == scroller(later)
    };
    members.chunk_by_mut(follows).filter_map(|column| review_one(tree, column)).collect()
}

fn review_one(tree: &Tree, column: &mut [Row]) -> Option<Column> {
    let nodes = column[0].0.node..column.last()?.0.node + 1;
    let shown: Vec<_> = column.iter().filter(|it| it.1.is_ok()).map(|it| it.0.clone()).collect();
    let Some(area) = column.iter().filter_map(|it| it.1.clone().ok()).reduce(Rect::union) else {
        mark_all_covered(tree, column);
        return None;
    };
    let is_off = |it: &Row| off_screen_side(it).is_some_and(Direction::is_vertical);
    let is_in_scroll_view = tree.is_inside(nodes.start, |kind| kind == Kind::ScrollArea)
        && !tree[nodes.start].traits.web;
    let is_list = column.iter().any(is_off) || is_in_scroll_view || tree.keyboard.is_some();
    let height = tree.bounds.height;
    for (element, part) in column.iter_mut() {
        let Err(HiddenReason::Covered(name)) = part else { continue };
        let y = f64::from(element.frame.center().y);
        let (side, to_edge, to_shown) = match element.node {
            node if node < shown[0].node => (Direction::Up, y, area.y - y),
            node if node > shown.last()?.node => (Direction::Down, height - y, y - area.bottom()),
            _ => continue,
        };
        let is_alike = |it: &Element| it.kind == element.kind && it.frame.x == element.frame.x;
        let is_under_a_bar = to_edge.max(to_shown) < height / 4.0;
        let is_scrollable = is_list && tree.may_scroll(element.node);
        if is_scrollable && (is_under_a_bar || shown.iter().any(is_alike)) {
            *part = Err(HiddenReason::Off { side, under: Some(std::mem::take(name)) });
        }
    }
    column.iter().any(is_off).then_some(Column { nodes, area })
}

/// If much of a column is on screen and all of that is covered, scrolling cannot reveal the rest.
fn mark_all_covered(tree: &Tree, column: &mut [Row]) {
    let covered = || column.iter().filter(|it| off_screen_side(it).is_none());
    let span = covered().map(|it| it.0.frame).reduce(Rect::union).unwrap_or_default();
    let why = covered().next().map(|it| it.1.clone());
    if let Some(why) = why.filter(|_| span.height > tree.bounds.height / 4.0) {
        let off_screen = column.iter_mut().filter(|it| off_screen_side(it).is_some());
        off_screen.for_each(|it| it.1 = why.clone());
    }
}

fn off_screen_side((_, area): &Row) -> Option<Direction> {
    area.as_ref().err()?.side()
}
