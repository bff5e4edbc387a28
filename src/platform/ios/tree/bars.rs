//! What iOS lays over a page: its bars, the keyboard and the status bar.

use crate::screen::{Certainty, Direction, Insets, Kind, Occluder, Rect, Tree};

/// No real screen has more, and each one is tried against every element.
const MOST_BARS: usize = 16;
const TALLEST_BAR: f64 = 200.0;
const BAR_ROW: f64 = 48.0;

/// Most readers give the status bar and the home indicator no node, so the screen's shape tells.
pub fn insets(bounds: Rect) -> Insets {
    let (is_phone, is_tall) =
        (bounds.width.min(bounds.height) < 500.0, bounds.width.max(bounds.height) >= 812.0);
    let (top, bottom) = match (is_phone, bounds.is_landscape()) {
        (true, true) => (0.0, 21.0),
        (true, false) => (if is_tall { 54.0 } else { 21.0 }, 34.0),
        (false, _) => (32.0, 21.0),
    };
    Insets { top, bottom: if is_tall { bottom } else { 0.0 }, bar_row: BAR_ROW }
}

pub fn occluders(tree: &Tree) -> Vec<Occluder> {
    let certain = |region| Occluder::new(0, region, 0..tree.nodes.len(), Certainty::Certain);
    let keyboard =
        tree.keyboard.map(|it| certain(it).towards(Direction::Down).named("the keyboard"));
    // An app that hides the status bar can have a small button there.
    let has_slid_up = |index: usize| {
        let frame = tree.nodes[index].frame;
        frame.y < tree.insets.top - 10.0
            && tree.may_scroll(index)
            && (frame.y < 0.0
                || frame.width > tree.bounds.width / 2.0
                || tree.scroll_area(index).is_some())
    };
    let status_bar = certain(tree.status_bar())
        .only_over(has_slid_up)
        .towards(Direction::Up)
        .named("the status bar");
    let bars = (0..tree.nodes.len()).filter_map(|index| bar(tree, index)).take(MOST_BARS);
    bars.flatten().chain(keyboard).chain([status_bar]).collect()
}

/// A bar hides its page. A small control in no scroll view may float over it instead, and is
/// presumed to unless it has a twin, as a row's button has.
fn bar(tree: &Tree, index: usize) -> Option<[Occluder; 3]> {
    let (bar, bounds) = (&tree.nodes[index], tree.bounds);
    let (frame, name) = match bar.kind {
        Kind::Toolbar if bar.frame.height > TALLEST_BAR => {
            (floating_strip(tree, index)?, "the toolbar")
        }
        Kind::Toolbar => (bar.frame, "the toolbar"),
        Kind::NavigationBar => (bar.frame, "the navigation bar"),
        Kind::TabBar => (bar.frame, "the tab bar"),
        _ => return None,
    };
    if frame.height > TALLEST_BAR || !frame.overlaps(bounds) {
        return None;
    }
    let (region, side) = match bar.kind == Kind::NavigationBar || frame.y < bounds.height / 4.0 {
        true => (Rect::between(frame.x, 0.0, frame.right(), frame.bottom()), Direction::Up),
        false => (frame, Direction::Down),
    };
    let holds_more = |&above: &usize| {
        let mut others = (above + 1..index).chain(bar.end..tree.nodes[above].end);
        others.any(|other| tree.nodes[other].kind.is_listed() || tree.nodes[other].kind.scrolls())
    };
    // What comes after its page is drawn over it.
    let page_end =
        tree.ancestors(index).find(holds_more).map_or(tree.nodes.len(), |it| tree.nodes[it].end);
    let standing = |other: usize| {
        let node = &tree.nodes[other];
        let (is_small, is_fixed) =
            (node.frame.width < bar.frame.width * 0.6, tree.scroll_area(other).is_none());
        // Some readers put a bar's items after it instead of inside it.
        let is_item = other > index
            && bar.frame.encloses(node.frame)
            && (side == Direction::Down
                || tree.descendants(index).is_empty() && (node.kind.is_field() || is_small));
        let is_title = node.kind.is_text() && node.label.is_some() && node.label == bar.id;
        let is_over = other == index || node.kind == Kind::Tab && is_fixed || is_item || is_title;
        let has_twin = || {
            tree.nodes.iter().any(|it| {
                it.kind.is_listed() && it.frame.same_size(node.frame) && !region.overlaps(it.frame)
            })
        };
        match is_small && is_fixed && node.kind.is_listed() && !node.kind.is_plain() {
            _ if is_over || tree.is_inside(other, Kind::is_bar) => None,
            false => Some(Certainty::Certain),
            true if bar.frame.encloses(node.frame) && !has_twin() => Some(Certainty::Unlikely),
            true => Some(Certainty::Likely),
        }
    };
    let standings: Vec<_> = (0..page_end)
        .map(|it| region.overlaps(tree.nodes[it].frame).then(|| standing(it)).flatten())
        .collect();
    Some([Certainty::Certain, Certainty::Likely, Certainty::Unlikely].map(|certainty| {
        let all = Occluder::new(index, region, 0..page_end, certainty);
        all.only_over(|it| standings[it] == Some(certainty)).towards(side).named(name)
    }))
}

/// A floating toolbar's frame can be the whole screen. It hides only the strip that its items are in.
fn floating_strip(tree: &Tree, toolbar: usize) -> Option<Rect> {
    let items = tree.descendants(toolbar).iter().filter(|node| {
        node.kind.is_control()
            && node.frame.overlaps(tree.bounds)
            && node.frame.y > tree.bounds.height / 2.0
    });
    let top = items.map(|node| node.frame.y).reduce(f64::min)?;
    let frame = tree.nodes[toolbar].frame;
    Some(Rect::between(frame.x, top, frame.right(), frame.bottom()))
}
