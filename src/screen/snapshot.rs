//! One read of the device: the screen to show, and the tree behind it for aiming.

use super::contents::{Gap, OffScreen, Screen};
use super::element::{Element, Hidden, Whereabouts};
use super::geometry::{Direction, Rect};
use super::kind::Kind;
use super::layers::Layers;
use super::tree::{Node, Tree};
use super::{collect, place};

pub struct Snapshot {
    pub screen: Screen,
    pub hidden: Vec<Hidden>,
    pub tree: Tree,
    layers: Layers,
}

impl Snapshot {
    pub fn of(tree: Tree) -> Snapshot {
        let bounds = tree.bounds;
        let layers = Layers::find(&tree, bounds);
        let candidates = collect::candidates(&tree, &layers, bounds);
        let (elements, hidden) = place::place(&tree, &layers, bounds, candidates);
        let keyboard = tree.keyboard.is_some_and(|region| region.overlaps(bounds));
        let count =
            |side| hidden.iter().filter(|it| it.whereabouts == Whereabouts::Off(side)).count();
        let screen = Screen {
            app: tree.app.clone().unwrap_or("?".into()),
            bounds,
            off_screen: OffScreen {
                up: count(Direction::Up),
                down: count(Direction::Down),
                left: count(Direction::Left),
                right: count(Direction::Right),
            },
            alert: tree.has_alert
                || layers.modal.is_some()
                || is_bare_alert(&elements, bounds, keyboard),
            keyboard,
            truncated: tree.truncated,
            gaps: gaps(&tree, &layers, &elements, bounds),
            elements,
        };
        Snapshot { screen, hidden, tree, layers }
    }

    /// The first button of the navigation bar, if it stands at the bar's leading edge.
    pub fn leading_bar_button(&self) -> Option<&Element> {
        let bar =
            self.reachable().rev().find(|(_, node)| node.kind == Kind::NavigationBar)?.1.frame;
        let buttons = self.screen.elements.iter().filter(|it| it.kind == Kind::Button);
        buttons
            .filter(|it| bar.contains(it.point) && it.frame.x < bar.x + 30.0)
            .min_by_key(|it| it.point.x)
    }

    /// Where a finger can drag the main content.
    pub fn main_viewport(&self) -> Rect {
        let bounds = self.screen.bounds;
        let areas = self
            .reachable()
            .filter(|(_, node)| matches!(node.kind, Kind::ScrollArea | Kind::WebView));
        let largest = areas
            .map(|(index, _)| self.viewport_of(index))
            .max_by(|a, b| a.area().total_cmp(&b.area()));
        let modal = || self.screen.elements.iter().map(|it| it.frame).reduce(Rect::union);
        let viewport = match largest {
            Some(viewport) if viewport.area() >= bounds.area() / 5.0 => viewport,
            _ if self.screen.alert => modal().map_or(bounds, |frame| frame.intersection(bounds)),
            _ => self.uncovered(bounds, None),
        };
        if viewport.is_empty() { bounds } else { viewport }
    }

    /// The visible part of the scroll view around an element, if the tree shows one.
    pub fn viewport_around(&self, element: &Element) -> Option<Rect> {
        let is_area = |&above: &usize| self.tree.nodes[above].kind == Kind::ScrollArea;
        self.tree.ancestors(element.node).find(is_area).map(|area| self.viewport_of(area))
    }

    /// The visible parts of the containers that have this identifier or label.
    pub fn viewports_named(&self, name: &str) -> Vec<Rect> {
        let is_named =
            |node: &Node| [&node.id, &node.label].iter().any(|it| it.as_deref() == Some(name));
        let mut viewports: Vec<Rect> = (self.reachable())
            .filter(|(_, node)| {
                matches!(node.kind, Kind::ScrollArea | Kind::WebView | Kind::Group)
                    && is_named(node)
            })
            .map(|(index, _)| self.viewport_of(index))
            .filter(|viewport| !viewport.is_empty())
            .collect();
        viewports.dedup_by(|a, b| a.coincides(*b));
        viewports
    }

    fn viewport_of(&self, index: usize) -> Rect {
        self.uncovered(self.tree.nodes[index].frame.intersection(self.screen.bounds), Some(index))
    }

    fn uncovered(&self, area: Rect, node: Option<usize>) -> Rect {
        let covers = self.layers.covers.iter();
        covers
            .filter(|cover| {
                node.map_or(cover.region.height < area.height / 2.0, |node| {
                    cover.lies_over(&self.tree, node)
                })
            })
            .fold(area, |area, cover| area.without(cover.region))
    }

    fn reachable(&self) -> impl DoubleEndedIterator<Item = (usize, &Node)> {
        self.tree.nodes.iter().enumerate().filter(|(index, _)| self.layers.reaches(*index))
    }
}

/// A shallow read holds an alert alone, with nothing to say that it is one. UIKit's alerts are a
/// centred column of text above buttons that together have a fixed width.
fn is_bare_alert(elements: &[Element], bounds: Rect, keyboard: bool) -> bool {
    const BUTTON_SPANS: [f64; 2] = [270.0, 288.0];
    let span = |test: fn(&&Element) -> bool| {
        elements.iter().filter(test).map(|it| it.frame).reduce(Rect::union)
    };
    // The small buttons on a location prompt's map, or in a field, are not answers.
    fn is_answer(it: &&Element) -> bool {
        it.kind == Kind::Button && it.frame.width >= 100.0 && it.frame.height >= 40.0
    }
    let (Some(buttons), Some(words)) = (span(is_answer), span(|it| !is_answer(it))) else {
        return false;
    };
    let (whole, middle) = (buttons.union(words), bounds.center());
    BUTTON_SPANS.iter().any(|width| (buttons.width - width).abs() <= 1.5)
        && whole.width <= 330.0
        && words.bottom() <= buttons.y + 1.0
        && (buttons.center().x - middle.x).abs() <= 2
        && (keyboard || (whole.center().y - middle.y).abs() <= 50)
}

/// Containers that are certainly drawn with something in them, but whose contents we were not given.
fn gaps(tree: &Tree, layers: &Layers, elements: &[Element], bounds: Rect) -> Vec<Gap> {
    let holds_content = tree.holds(|node| node.kind.is_listed());
    let mut gaps = Vec::new();
    for (index, node) in tree.nodes.iter().enumerate() {
        let gap = match node.kind {
            Kind::TabBar => Gap::TabBar,
            Kind::Toolbar => Gap::Toolbar,
            Kind::NavigationBar if node.id.is_some() => Gap::NavigationBar,
            Kind::SegmentedControl => Gap::SegmentedControl,
            Kind::WebView => Gap::WebView,
            Kind::ScrollArea if node.frame.area() > bounds.area() / 3.0 => Gap::WebView,
            _ => continue,
        };
        let middle = node.frame.center();
        let is_visible = bounds.contains(middle)
            && !node.frame.is_empty()
            && layers.reaches(index)
            && !tree.keyboard.is_some_and(|region| region.contains(middle));
        if is_visible
            && !holds_content[index]
            && !gaps.contains(&gap)
            && !elements.iter().any(|element| node.frame.contains(element.point))
        {
            gaps.push(gap);
        }
    }
    gaps
}
