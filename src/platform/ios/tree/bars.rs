//! What iOS lays over a page: its bars, the keyboard and the status bar.

use crate::screen::{Certainty, Direction, Insets, Kind, Node, Occluder, Rect, Tree};

/// No real screen has more, and each one is tried against every element.
const MOST_BARS: usize = 16;
const TALLEST_BAR: f64 = 200.0;
const BAR_ROW: f64 = 48.0;
const TITLE_ROW: f64 = 60.0;
/// AXe puts the middle of a row-wide switch's toggle 31 points from the row's trailing edge.
const TOGGLE: f64 = 62.0;

/// Most readers give the status bar and home indicator no node, so go by the screen's size.
pub fn insets(bounds: Rect) -> Insets {
    let is_tall = bounds.width.max(bounds.height) >= 812.0;
    let is_phone = bounds.shorter_side() < 500.0;
    let (top, bottom) = match (is_phone, bounds.is_landscape()) {
        (true, true) => (0.0, 21.0),
        (true, false) => (if is_tall { 54.0 } else { 21.0 }, 34.0),
        (false, _) => (32.0, 21.0),
    };
    let bottom = if is_tall { bottom } else { 0.0 };
    Insets { top, bottom, bar_row: BAR_ROW, title_row: TITLE_ROW, toggle: TOGGLE }
}

pub fn occluders(tree: &Tree) -> Vec<Occluder> {
    let certain = |region| Occluder::new(0, region, tree.indices(), Certainty::Certain);
    let keyboard =
        tree.keyboard.map(|it| certain(it).towards(Direction::Down).named("the keyboard"));
    // An app that hides the status bar can put a small button there, which is not covered.
    let has_slid_up = |index: usize| {
        let Rect { y, width, .. } = tree[index].frame;
        y < tree.insets.top - 10.0
            && tree.may_scroll(index)
            && (y < 0.0 || width > tree.bounds.width / 2.0 || tree.is_inside(index, Kind::scrolls))
    };
    let status_bar = certain(tree.status_bar()).only_over(has_slid_up);
    let status_bar = status_bar.towards(Direction::Up).named("the status bar");
    let bars = tree.indices().filter_map(|index| bar(tree, index)).take(MOST_BARS);
    bars.flatten().chain(keyboard).chain([status_bar]).collect()
}

/// One occluder for each degree of certainty. A bar certainly hides its page, except that a small
/// control outside any scroll view may float over the bar. That is presumed if the control lies
/// within the bar and has no twin of the same size elsewhere, as a row's button would have.
fn bar(tree: &Tree, index: usize) -> Option<[Occluder; 3]> {
    let (bar, bounds) = (&tree[index], tree.bounds);
    let is_tall = |frame: Rect| frame.height > TALLEST_BAR;
    let (frame, name) = match bar.kind {
        Kind::Toolbar if is_tall(bar.frame) => (floating_strip(tree, index)?, "the toolbar"),
        Kind::Toolbar => (bar.frame, "the toolbar"),
        Kind::NavigationBar => (bar.frame, "the navigation bar"),
        Kind::TabBar => (bar.frame, "the tab bar"),
        _ => return None,
    };
    if is_tall(frame) || !frame.overlaps(bounds) {
        return None;
    }
    let (region, side) = match bar.kind == Kind::NavigationBar || frame.y < bounds.height / 4.0 {
        true => (Rect::between(frame.x, 0.0, frame.right(), frame.bottom()), Direction::Up),
        false => (frame, Direction::Down),
    };
    let holds_more = |&above: &usize| {
        let mut others = (above + 1..index).chain(bar.end..tree[above].end);
        others.any(|other| tree[other].kind.is_listed() || tree[other].kind.scrolls())
    };
    // Nodes that come after the bar's page are drawn over the bar.
    let page_end =
        tree.ancestors(index).find(holds_more).map_or(tree.nodes.len(), |it| tree[it].end);
    let certainty_over = |other: usize| {
        let node = &tree[other];
        let is_small = node.frame.width < bar.frame.width * 0.6;
        let is_fixed = !tree.is_inside(other, Kind::scrolls);
        // Some readers put a bar's items after it instead of inside it.
        let is_item = other > index
            && bar.frame.encloses(node.frame)
            && (side == Direction::Down
                || tree.descendants(index).is_empty() && (node.kind.is_field() || is_small));
        let is_title = node.kind.is_text() && node.label.is_some() && node.label == bar.id;
        let is_over = other == index || node.kind == Kind::Tab && is_fixed || is_item || is_title;
        let is_twin = |it: &Node| it.kind.is_listed() && it.frame.same_size(node.frame);
        let has_twin = || tree.nodes.iter().any(|it| is_twin(it) && !region.overlaps(it.frame));
        match is_small && is_fixed && node.kind.is_listed() && !node.kind.is_plain() {
            _ if is_over || tree.is_inside(other, Kind::is_bar) => None,
            false => Some(Certainty::Certain),
            true => Some(Certainty::likely_if(!bar.frame.encloses(node.frame) || has_twin())),
        }
    };
    let certainties: Vec<_> = (0..page_end)
        .map(|it| region.overlaps(tree[it].frame).then(|| certainty_over(it)).flatten())
        .collect();
    Some([Certainty::Certain, Certainty::Likely, Certainty::Unlikely].map(|certainty| {
        let all = Occluder::new(index, region, 0..page_end, certainty);
        all.only_over(|it| certainties[it] == Some(certainty)).towards(side).named(name)
    }))
}

/// A floating toolbar's frame can be the whole screen, but it hides only the strip of its items.
fn floating_strip(tree: &Tree, toolbar: usize) -> Option<Rect> {
    let items = tree.descendants(toolbar).iter().filter(|it| it.kind.is_control());
    let is_low = |frame: &Rect| frame.overlaps(tree.bounds) && frame.y > tree.bounds.height / 2.0;
    let top = items.map(|it| it.frame).filter(is_low).map(|it| it.y).reduce(f64::min)?;
    let frame = tree[toolbar].frame;
    Some(Rect::between(frame.x, top, frame.right(), frame.bottom()))
}
