//! A column is a run of elements that follow one another down the screen, as a list's rows do. What
//! shows of a column tells whether scrolling would bring out the rest, and where a finger must go.

use std::ops::Range;

use super::cover::Part;
use super::element::{Element, Whereabouts};
use super::geometry::{Direction, Rect};
use super::kind::Kind;
use super::tree::Tree;

/// A column that has more beyond what shows of it.
pub struct Column {
    pub nodes: Range<usize>,
    /// What shows of it.
    pub area: Rect,
}

type Placing = (Element, Part);

/// Says anew of each hidden element whether it is covered or has only scrolled away.
pub fn review(tree: &Tree, members: &mut [Placing]) -> Vec<Column> {
    let scroller = |it: &Element| {
        tree.ancestors(it.node).filter(|&above| tree.nodes[above].kind.scrolls()).last()
    };
    let follows = |(earlier, _): &Placing, (later, _): &Placing| {
        let (a, b) = (earlier.frame, later.frame);
        let collides = a.intersection(b).height > a.height.min(b.height) / 2.0
            && a.intersection(b).width > a.width.min(b.width) / 2.0
            && !tree.subtree(earlier.node).contains(&later.node);
        b.bottom() > a.y && !collides && scroller(earlier) == scroller(later)
    };
    members.chunk_by_mut(follows).filter_map(|column| review_one(tree, column)).collect()
}

fn review_one(tree: &Tree, column: &mut [Placing]) -> Option<Column> {
    let nodes = column[0].0.node..column.last()?.0.node + 1;
    let shown: Vec<Element> =
        column.iter().filter(|it| it.1.is_ok()).map(|it| it.0.clone()).collect();
    let Some(area) = column.iter().filter_map(|it| it.1.clone().ok()).reduce(Rect::union) else {
        bury(tree, column);
        return None;
    };
    let is_off = |it: &Placing| {
        it.1.as_ref().is_err_and(|why| why.side().is_some_and(Direction::is_vertical))
    };
    let is_in_scroll_view = tree.is_inside(nodes.start, |kind| kind == Kind::ScrollArea)
        && !tree.nodes[nodes.start].traits.web;
    let is_list = column.iter().any(is_off) || is_in_scroll_view || tree.keyboard.is_some();
    let quarter = tree.bounds.height / 4.0;
    for (element, part) in column.iter_mut() {
        let Err(Whereabouts::Covered(name)) = part else { continue };
        let y = f64::from(element.frame.center().y);
        let (side, to_edge, to_shown) = match element.node {
            node if node < shown[0].node => (Direction::Up, y, area.y - y),
            node if node > shown.last()?.node => {
                (Direction::Down, tree.bounds.height - y, y - area.bottom())
            }
            _ => continue,
        };
        let is_alike = |it: &Element| it.kind == element.kind && it.frame.x == element.frame.x;
        let is_under_a_bar = to_edge < quarter && to_shown < quarter;
        if is_list
            && tree.may_scroll(element.node)
            && (is_under_a_bar || shown.iter().any(is_alike))
        {
            *part = Err(Whereabouts::Off { side, under: Some(std::mem::take(name)) });
        }
    }
    column.iter().any(is_off).then_some(Column { nodes, area })
}

/// No scrolling helps a column of which a good part is on screen, and all of that is covered.
fn bury(tree: &Tree, column: &mut [Placing]) {
    let covered =
        || column.iter().filter(|it| it.1.as_ref().is_err_and(|why| why.side().is_none()));
    let span = covered().map(|it| it.0.frame).reduce(Rect::union).unwrap_or_default();
    let why = covered().next().map(|it| it.1.clone());
    if let Some(why) = why.filter(|_| span.height > tree.bounds.height / 4.0) {
        let is_off = |it: &&mut Placing| it.1.as_ref().is_err_and(|why| why.side().is_some());
        column.iter_mut().filter(is_off).for_each(|it| it.1 = why.clone());
    }
}
