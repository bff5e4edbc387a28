//! Finds the parts of the screen that must have content, but for which the reader gave none.

use crate::screen::cover::Cover;
use crate::screen::model::{Element, Gap, Kind, Node, Rect, Tree};

/// Each gap with its frame.
pub fn find(tree: &Tree, cover: &Cover, elements: &[Element]) -> Vec<(Gap, Rect)> {
    let (mut gaps, holds_content) = (Vec::new(), tree.holds(|node| node.kind.is_listed()));
    for (index, node) in tree.nodes.iter().enumerate() {
        let is_large = node.frame.area() > tree.bounds.area() / 3.0;
        let gap = match node.kind {
            Kind::TabBar => Gap::TabBar,
            // iOS 26 gives every page a full-screen view for floating toolbars, even an empty one.
            Kind::Toolbar if is_large && !tree.descendants(index).is_empty() => continue,
            Kind::Toolbar => Gap::Toolbar,
            Kind::NavigationBar if node.id.is_some() => Gap::NavigationBar,
            Kind::SegmentedControl => Gap::SegmentedControl,
            Kind::WebView => Gap::WebView,
            Kind::ScrollArea if is_large => Gap::WebView,
            Kind::Alert => Gap::Sheet,
            Kind::RemoteView if node.frame.area() > tree.bounds.area() / 5.0 => Gap::Sheet,
            _ if node.traits.sheet => Gap::Sheet,
            _ if node.traits.sidebar => Gap::Sidebar,
            _ => continue,
        };
        let middle = node.frame.center();
        let is_inside =
            |it: &Element| node.frame.contains(it.point) && (gap != Gap::Sheet || it.node > index);
        // A button that floats over a bar is not its item. A bar's own items come after it.
        let is_item = |it: &&Element| {
            !(gap.is_bar() || gap == Gap::Sidebar) || it.node > index || it.kind == Kind::Tab
        };
        let is_gap = !holds_content[index]
            && tree.bounds.contains(middle)
            && !node.frame.is_empty()
            && cover.is_on_top(index)
            && !tree.keyboard.is_some_and(|region| region.contains(middle))
            && !elements.iter().filter(is_item).any(is_inside);
        gaps.extend(is_gap.then_some((gap, node.frame)));
    }
    gaps
}

/// A browser's page can be missing from the tree altogether. A page that is only sparse is not
/// mistaken for that, because it begins at the top and has some text.
pub fn has_blank_main_area(tree: &Tree, elements: &[Element]) -> bool {
    let bounds = tree.bounds;
    let is_drawn = |node: &&Node| node.frame.overlaps(bounds) && !node.frame.encloses(bounds);
    let mut spans: Vec<Rect> = tree.nodes.iter().filter(is_drawn).map(|node| node.frame).collect();
    spans.extend(elements.iter().map(|it| it.frame));
    spans.sort_by(|a, b| a.y.total_cmp(&b.y));
    let has_only_controls = elements.len() >= 3 && elements.iter().all(|it| it.kind.is_control());
    let mut reached = 0.0;
    spans.iter().any(|span| {
        let is_blank =
            (reached == 0.0 || has_only_controls) && span.y - reached >= bounds.height * 0.7;
        reached = span.bottom().max(reached);
        is_blank
    })
}
