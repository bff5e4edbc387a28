//! What the tree itself says is on top: a modal, the bars and the keyboard.

use std::ops::Range;

use super::geometry::{Direction, Rect};
use super::kind::Kind;
use super::tree::Tree;

/// No real screen has more, and each one is tried against every element.
const MAX_BARS: usize = 16;
pub const TALLEST_BAR: f64 = 200.0;

pub struct Layers {
    /// The only nodes that can be reached, when something modal is up.
    pub modal: Option<Range<usize>>,
    pub bars: Vec<Bar>,
    /// Whether the reader gives containers, so that what is in no scroll view does not scroll.
    pub shows_containers: bool,
}

/// A navigation bar, tab bar or toolbar, which content slides under.
pub struct Bar {
    pub node: usize,
    pub region: Rect,
    /// Where content that is under it has gone.
    pub side: Direction,
    /// The page that it belongs to. What comes after that is drawn over it.
    pub page: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Under,
    Over,
    /// A small control in no scroll view, which may float over the bar.
    InDoubt,
}

impl Layers {
    pub fn find(tree: &Tree, modal: Option<Range<usize>>) -> Layers {
        let nodes = modal.clone().unwrap_or(0..tree.nodes.len());
        let bars = nodes.filter_map(|index| Bar::of(tree, index)).take(MAX_BARS).collect();
        let shows_containers = tree.nodes.iter().any(|node| node.kind == Kind::Window);
        Layers { modal, bars, shows_containers }
    }

    pub fn reaches(&self, index: usize) -> bool {
        self.modal.as_ref().is_none_or(|modal| modal.contains(&index))
    }

    /// False if the tree shows that scrolling leaves the node where it is.
    pub fn may_scroll(&self, tree: &Tree, index: usize) -> bool {
        tree.scroll_area(index).is_some()
            || !self.shows_containers
                && tree.nodes[index].kind != Kind::Tab
                && !tree.is_inside(index, Kind::is_bar)
    }
}

impl Bar {
    fn of(tree: &Tree, index: usize) -> Option<Bar> {
        let (node, bounds) = (&tree.nodes[index], tree.bounds);
        let frame = match node.kind {
            Kind::Toolbar if node.frame.height > TALLEST_BAR => {
                floating_strip(tree, index, bounds)?
            }
            kind if kind.is_bar() => node.frame,
            _ => return None,
        };
        if frame.height > TALLEST_BAR || !frame.overlaps(bounds) {
            return None;
        }
        let (region, side) = if node.kind == Kind::NavigationBar || frame.y < bounds.height / 4.0 {
            (Rect::between(frame.x, 0.0, frame.right(), frame.bottom()), Direction::Up)
        } else {
            (frame, Direction::Down)
        };
        let holds_more = |&above: &usize| {
            let mut others = (above + 1..index).chain(node.end..tree.nodes[above].end);
            others
                .any(|other| tree.nodes[other].kind.is_listed() || tree.nodes[other].kind.scrolls())
        };
        let page = tree.ancestors(index).find(holds_more);
        let page = page.map_or(0..tree.nodes.len(), |page| tree.subtree(page));
        Some(Bar { node: index, region, side, page })
    }

    pub fn standing_of(&self, tree: &Tree, index: usize) -> Standing {
        let (bar, node) = (&tree.nodes[self.node], &tree.nodes[index]);
        if index >= self.page.end
            || tree.subtree(self.node).contains(&index)
            || node.kind == Kind::Tab && tree.scroll_area(index).is_none()
            || tree.is_inside(index, Kind::is_bar)
        {
            return Standing::Over;
        }
        let is_small = node.frame.width < bar.frame.width * 0.6;
        // Some readers put a bar's items after it instead of inside it.
        let is_item = index > self.node
            && bar.frame.encloses(node.frame)
            && (self.side == Direction::Down
                || tree.descendants(self.node).is_empty() && (node.kind.is_field() || is_small));
        let is_title = node.kind.is_text() && node.label.is_some() && node.label == bar.id;
        let may_float = is_small
            && node.kind.is_listed()
            && !node.kind.is_plain()
            && tree.scroll_area(index).is_none();
        match (is_item || is_title, may_float) {
            (true, _) => Standing::Over,
            (false, true) => Standing::InDoubt,
            (false, false) => Standing::Under,
        }
    }

    pub fn name(&self, tree: &Tree) -> &'static str {
        match tree.nodes[self.node].kind {
            Kind::NavigationBar => "the navigation bar",
            Kind::TabBar => "the tab bar",
            _ => "the toolbar",
        }
    }
}

/// Most readers give the status bar no node, so it is known by the screen's shape.
pub fn status_bar(bounds: Rect) -> Rect {
    let height = match (bounds.width.min(bounds.height) < 500.0, bounds.is_landscape()) {
        (true, true) => 0.0,
        (true, false) if bounds.height >= 812.0 => 54.0,
        (true, false) => 21.0,
        (false, _) => 32.0,
    };
    Rect::sized(bounds.width, height)
}

/// The strip of the home indicator, which apps keep their controls out of.
pub fn home_strip(bounds: Rect) -> Rect {
    let (short, long) = (bounds.width.min(bounds.height), bounds.width.max(bounds.height));
    let height = match (short < 500.0, bounds.is_landscape()) {
        _ if long < 812.0 => 0.0,
        (true, false) => 34.0,
        _ => 21.0,
    };
    Rect::new(0.0, bounds.height - height, bounds.width, height)
}

/// A floating toolbar's frame can be the whole screen. It hides only the strip that its items are in.
fn floating_strip(tree: &Tree, toolbar: usize, bounds: Rect) -> Option<Rect> {
    let items = tree.descendants(toolbar).iter().filter(|node| {
        node.kind.is_control() && node.frame.overlaps(bounds) && node.frame.y > bounds.height / 2.0
    });
    let top = items.map(|node| node.frame.y).reduce(f64::min)?;
    let frame = tree.nodes[toolbar].frame;
    Some(Rect::between(frame.x, top, frame.right(), frame.bottom()))
}
