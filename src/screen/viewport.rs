//! Finds where content scrolls, and how it moved between two reads.

use std::collections::HashMap;

use super::cover::Column;
use super::model::{Direction, Element, Kind, Rect};
use super::snapshot::Snapshot;

/// A swipe could miss a viewport that is smaller than this.
const SMALLEST: f64 = 24.0;

/// The part of a scrolling container that is clear of bars, the keyboard and the gesture area.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub area: Rect,
    /// The container's node, if the tree has one.
    pub node: Option<usize>,
}

/// How the content of a viewport moved between two reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shift {
    /// It moved this many points. A positive number means in the direction that was asked for.
    By(f64),
    Stayed,
    /// It changed, and no element is in both reads.
    Replaced,
}

impl Snapshot {
    pub fn main_viewport(&self) -> Viewport {
        self.viewports(Direction::Down)[0]
    }

    /// The containers that may scroll towards `side`, the likeliest first. There is at least one.
    pub fn viewports(&self, side: Direction) -> Vec<Viewport> {
        let is_open = |&index: &usize| self.is_container(index) && self.cover.is_on_top(index);
        let viewports = self.tree.indices().filter(is_open).map(|index| self.viewport_of(index));
        let usable = viewports.filter(is_usable).take(32);
        let mut ranked: Vec<_> = usable.filter_map(|it| Some((self.rank(it, side)?, it))).collect();
        if ranked.iter().all(|(rank, _)| *rank > 3) {
            ranked.push((3, self.whole_screen()));
        }
        ranked.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.area.area().total_cmp(&a.1.area.area())));
        let columns = self.columns.iter().rev().filter(|_| side.is_vertical());
        let mut all: Vec<_> = columns.filter_map(|it| self.viewport_of_column(it)).collect();
        let is_spare = |it: &Viewport| all.iter().all(|column| column.node != it.node);
        let others: Vec<_> = ranked.into_iter().map(|it| it.1).filter(is_spare).collect();
        all.extend(others);
        all.dedup_by(|a, b| a.area.coincides(b.area));
        all
    }

    /// The container that has to scroll towards `side` to move an element, if the tree shows one.
    pub fn viewport_around(&self, element: &Element, side: Direction) -> Option<Viewport> {
        let mut columns = self.columns.iter().filter(|_| side.is_vertical());
        let column = columns.find(|it| it.nodes.contains(&element.node));
        if let Some(viewport) = column.and_then(|column| self.viewport_of_column(column)) {
            return Some(viewport);
        }
        // A web view's carousels have no nodes, so the web view is no guide to scrolling sideways.
        let may_move = |&view: &usize| side.is_vertical() || self.tree[view].kind != Kind::WebView;
        let containers = self.tree.ancestors(element.node).filter(|&it| self.is_container(it));
        let around: Vec<_> =
            containers.filter(may_move).filter(|&it| is_usable(&self.viewport_of(it))).collect();
        // A carousel inside a page moves up or down only with the page.
        let moves_it = |&&index: &&usize| {
            let (own, frame) = (element.frame, self.tree[index].frame);
            own.overhang(frame, side) > 1.0
                || frame.length_towards(side) >= own.length_towards(side) * 2.0
        };
        around.iter().find(moves_it).or(around.last()).map(|&index| self.viewport_of(index))
    }

    /// A strip of the screen through the element. A swipe along it scrolls the element's list.
    pub fn viewport_through(&self, element: &Element, side: Direction) -> Viewport {
        let (whole, frame) = (self.whole_screen().area, element.frame);
        let line = match side.is_vertical() {
            true => Rect { x: frame.x, width: frame.width, ..whole },
            false => Rect { y: frame.y, height: frame.height, ..whole },
        };
        let viewport = Viewport { area: line.intersection(whole), node: None };
        if viewport.area.is_empty() { self.whole_screen() } else { viewport }
    }

    /// The containers that have this identifier or label.
    pub fn viewports_named(&self, name: &str) -> Vec<Viewport> {
        let is_named = |&index: &usize| {
            let node = &self.tree[index];
            (node.kind.scrolls() || node.kind == Kind::Group)
                && (node.has_id(name) || node.has_label(name))
        };
        let named = self.tree.indices().filter(is_named).filter(|&it| self.cover.is_on_top(it));
        let mut viewports: Vec<_> = named.map(|index| self.viewport_of(index)).collect();
        viewports.retain(|viewport| !viewport.area.is_empty());
        viewports.dedup_by(|a, b| a.area.coincides(b.area));
        viewports
    }

    pub fn may_scroll(&self, element: &Element) -> bool {
        self.tree.may_scroll(element.node)
    }

    /// Whether the system may take a touch on the element for itself.
    pub fn is_in_gesture_area(&self, element: &Element) -> bool {
        self.tree.gesture_area().contains(element.point)
            && element.frame.bottom() > self.screen.bounds.height + 1.0
    }

    pub fn is_near_gesture_area(&self, element: &Element) -> bool {
        self.tree.gesture_area().overlaps(element.frame)
    }

    /// How far the content of `area` has scrolled towards `side` since `before`.
    pub fn shift_from(&self, before: &Snapshot, area: Rect, side: Direction) -> Shift {
        let mut origins = HashMap::new();
        for old in before.everything() {
            // Elements of the same name cannot be told apart, so they are not used.
            origins.entry(old.name()).and_modify(|frame| *frame = None).or_insert(Some(old.frame));
        }
        let is_in_line = |frame: Rect| match side.is_vertical() {
            true => frame.x < area.right() && frame.right() > area.x,
            false => frame.y < area.bottom() && frame.bottom() > area.y,
        };
        let in_line = self.everything().filter(|new| is_in_line(new.frame));
        let moves =
            in_line.filter_map(|new| Some((*origins.get(&new.name())?)?.overhang(new.frame, side)));
        let mut moves: Vec<f64> = moves.filter(|by| by.abs() >= 1.0).collect();
        moves.sort_by(f64::total_cmp);
        let is_in_place = |new: &&Element| {
            before.screen.elements.iter().any(|old| old.is(new) && old.frame.coincides(new.frame))
        };
        let now = || self.screen.elements.iter().filter(|it| area.contains(it.point));
        let (stayed, all) = (now().filter(is_in_place).count(), now().count());
        // One element can move or change by itself, as a marquee or a clock does.
        let most_stayed = stayed * 2 > all && (all - stayed < 3 || stayed * 4 > all * 3);
        match moves.get(moves.len() / 2) {
            Some(_) if moves.len() == 1 && most_stayed => Shift::Stayed,
            Some(&by) => Shift::By(by.round()),
            None if most_stayed || all == 0 => Shift::Stayed,
            None => Shift::Replaced,
        }
    }

    /// How likely a viewport is to scroll towards `side`. Lower is likelier. The whole screen is 3.
    fn rank(&self, Viewport { area, node }: Viewport, side: Direction) -> Option<u8> {
        let is_large = area.area() >= self.screen.bounds.area() / 5.0;
        let is_strip = area.width > area.height * 1.5;
        match (self.overflows(node?, side), side.is_vertical()) {
            (true, true) if is_large || self.screen.alert => Some(0),
            (true, false) => Some(0),
            (false, false) if is_strip && !is_large => Some(1),
            _ if is_large => Some(2),
            (true, true) => Some(if self.tree.shows_containers { 2 } else { 4 }),
            _ => None,
        }
    }

    /// Whether a container's own content sticks out of it on `side` or on the opposite side.
    fn overflows(&self, container: usize, side: Direction) -> bool {
        let tree = &self.tree;
        let window = tree[container].frame.intersection(self.clips[container]);
        tree.subtree(container).any(|inner| {
            let sticks_out = |side| tree[inner].frame.overhang(window, side) > 1.0;
            tree[inner].kind.is_listed()
                && (sticks_out(side) || sticks_out(side.opposite()))
                && tree.ancestors(inner).find(|&it| self.is_container(it)) == Some(container)
        })
    }

    /// Whether it is a scroll view, or a plain group whose edges hide its rows.
    fn is_container(&self, index: usize) -> bool {
        let mut edges = self.cover.over(index + 1);
        self.tree[index].kind.scrolls() || edges.any(|it| it.node == index && it.is_edge())
    }

    fn viewport_of(&self, index: usize) -> Viewport {
        let area = self.tree[index].frame.intersection(self.clips[index]);
        let last = self.tree[index].end - 1;
        let covers = self.cover.over(index).chain(self.cover.over(last));
        let strips = covers.map(|it| it.region).filter(|it| it.width >= area.width * 0.8);
        Viewport { area: self.cleared(area, strips), node: Some(index) }
    }

    /// A web page's scrolling parts have no nodes, so a swipe stays where their rows were seen.
    fn viewport_of_column(&self, column: &Column) -> Option<Viewport> {
        let first = Some(column.nodes.start).filter(|&it| self.tree[it].traits.web)?;
        let area = self.cleared(column.area, std::iter::empty());
        let is_roomy = area.shorter_side() >= SMALLEST * 4.0;
        is_roomy.then(|| Viewport { area, node: self.tree.scroll_areas(first).next() })
    }

    /// The viewport to use if the tree has no container: the alert if one is up, or else the page.
    fn whole_screen(&self) -> Viewport {
        let bounds = self.screen.bounds;
        let frames = self.screen.elements.iter().map(|it| it.frame);
        let modal = frames.reduce(Rect::union).filter(|_| self.screen.alert);
        let is_strip =
            |it: &Rect| it.width >= bounds.width * 0.8 && it.height < bounds.height / 2.0;
        let is_bar = |node: usize| self.tree[node].kind.is_bar() && self.cover.is_on_top(node);
        let bars = self.tree.occluders.iter().filter(|it| is_bar(it.node)).map(|it| it.region);
        let over_rows = self.hidden.iter().flat_map(|it| self.cover.over(it.element.node));
        let strips = over_rows.map(|it| it.region).filter(|it| is_strip(it) && modal.is_none());
        let area =
            self.cleared(modal.map_or(bounds, |it| it.intersection(bounds)), bars.chain(strips));
        Viewport { area: if area.is_empty() { bounds } else { area }, node: None }
    }

    fn cleared(&self, area: Rect, covers: impl Iterator<Item = Rect>) -> Rect {
        let system = [self.tree.status_bar(), self.tree.gesture_area()];
        covers.chain(self.tree.keyboard).chain(system).fold(area, Rect::without)
    }
}

fn is_usable(viewport: &Viewport) -> bool {
    viewport.area.shorter_side() >= SMALLEST
}
