//! Finds a bar's items by point reads along it, when the reader gives the bar no children.

use crate::screen::cover::{BarRead, Findings};
use crate::screen::model::{Kind, Node, Point, Rect, Tree};

/// A bar's smallest button is wider than this.
const STEP: f64 = 34.0;

/// Where to read next, or `None` once the bar has been read from end to end.
pub fn next_point(tree: &Tree, bar: Rect, findings: &Findings) -> Option<Point> {
    let reads = || findings.bar_reads.iter().filter(|read| read.bar == bar);
    let row = Point::rounded(bar.x + 30.0, bar.y + bar.height.min(tree.insets.bar_row) / 2.0);
    let past = |read: &BarRead| {
        let x = f64::from(read.at.x);
        read.item.as_ref().map_or(x + STEP, |item| item.frame.right().max(x) + STEP / 2.0)
    };
    let x = reads().filter(|read| read.at.y == row.y).map(past).fold(row.x.into(), f64::max);
    if x < bar.right() - 8.0 {
        return Some(Point { x: x as i32, ..row });
    }
    // A taller navigation bar has a large title or a search field under its buttons.
    let lower = Point::rounded(bar.x + 50.0, bar.bottom() - tree.insets.title_row / 2.0);
    (bar.height >= tree.insets.bar_row * 2.0 && reads().all(|read| read.at != lower))
        .then_some(lower)
}

/// Records a read. If an item is no longer where it was, the whole bar has to be read again.
pub fn note(bar: Rect, at: Point, hit: Option<Node>, tree: &Tree, findings: &mut Findings) {
    let is_in_tree = |hit: &Node| tree.nodes.iter().any(|node| node.matches_hit(hit));
    let item = hit.filter(|hit| {
        (hit.kind.is_listed() || hit.label.is_some())
            && bar.contains(hit.frame.center())
            && hit.frame.height <= bar.height
            && hit.frame.width < bar.width - 1.0
            && !is_in_tree(hit)
    });
    let is_in_place = |read: &BarRead| {
        read.item
            .as_ref()
            .zip(item.as_ref())
            .is_some_and(|(old, new)| old.frame.coincides(new.frame))
    };
    match findings.bar_reads.iter_mut().find(|read| (read.bar, read.at) == (bar, at)) {
        Some(earlier) if is_in_place(earlier) => return earlier.item = item,
        Some(_) => findings.bar_reads.retain(|read| read.bar != bar),
        None => findings.bar_reads.push(BarRead { bar, at, item }),
    }
    // Depth reads refer to nodes by index, and adding items shifts the indices.
    findings.depths.clear();
}

/// The tree with the items of each bar that has been read from end to end, if there are any.
pub fn added_to(tree: &Tree, findings: &Findings) -> Option<Tree> {
    let mut with_items: Option<Tree> = None;
    for BarRead { bar, item, .. } in &findings.bar_reads {
        let Some(item) = item.clone().filter(|_| next_point(tree, *bar, findings).is_none()) else {
            continue;
        };
        let tree = with_items.get_or_insert_with(|| tree.clone());
        let holds_items = |kind: Kind| kind.is_bar() || kind == Kind::SegmentedControl;
        let parent = tree.nodes.iter().rposition(|it| holds_items(it.kind) && it.frame == *bar)?;
        let kind = match (tree[parent].kind, item.kind) {
            (Kind::TabBar | Kind::SegmentedControl, Kind::Button) => Kind::Tab,
            (Kind::NavigationBar, Kind::StaticText) => Kind::Heading,
            (_, kind) if kind.is_listed() => kind,
            _ => Kind::Other,
        };
        tree.adopt(parent, Node { kind, ..item });
    }
    with_items
}
