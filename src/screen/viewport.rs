//! Finds where content scrolls, and how it moved between two reads.

use std::collections::HashMap;

use super::columns::Column;
use super::element::Element;
use super::geometry::{Direction, Rect};
use super::kind::Kind;
use super::snapshot::Snapshot;
use super::tree::Node;

/// A finger cannot be sure of a smaller one.
const SMALLEST: f64 = 24.0;

/// The part of a scrolling container that is clear of bars, the keyboard and the home indicator.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub area: Rect,
    /// The container in the tree that it came from, if the tree shows one.
    pub node: Option<usize>,
}

/// What became of the content of a viewport between two reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shift {
    /// Points towards the content that was to be revealed.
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
        let (tree, bounds) = (&self.tree, self.screen.bounds);
        let runs_that_way = |index: usize| {
            let window = tree.nodes[index].frame.intersection(self.clips[index]);
            let is_beyond = |it: &Node| {
                it.frame.overhang(window, side).max(it.frame.overhang(window, side.opposite()))
                    > 1.0
            };
            let is_own = |&inner: &usize| self.container_of(inner) == Some(index);
            let content = tree.subtree(index).filter(|&inner| tree.nodes[inner].kind.is_listed());
            content.filter(|&inner| is_beyond(&tree.nodes[inner])).any(|inner| is_own(&inner))
        };
        let containers =
            (0..tree.nodes.len()).filter(|&it| self.is_container(it) && self.is_on_top(it));
        let viewports = containers.map(|index| self.viewport_of(index));
        let mut ranked: Vec<(u8, Viewport)> = (viewports.filter(is_usable).take(32))
            .filter_map(|viewport| {
                let is_large = viewport.area.area() >= bounds.area() / 5.0;
                let is_strip = viewport.area.width > viewport.area.height * 1.5;
                let rank = match (runs_that_way(viewport.node?), side.is_vertical()) {
                    (true, true) if is_large || self.screen.alert => 0,
                    (true, false) => 0,
                    (false, false) if is_strip && !is_large => 1,
                    _ if is_large => 2,
                    (true, true) if tree.shows_containers => 2,
                    (true, true) => 4,
                    _ => return None,
                };
                Some((rank, viewport))
            })
            .collect();
        if ranked.iter().all(|(rank, _)| *rank > 3) {
            ranked.push((3, self.whole_screen()));
        }
        ranked.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.area.area().total_cmp(&a.1.area.area())));
        let columns = self.columns.iter().rev().filter(|_| side.is_vertical());
        let mut all: Vec<_> =
            columns.filter_map(|column| self.viewport_of_column(column)).collect();
        let is_spare = |it: &Viewport| all.iter().all(|column| column.node != it.node);
        let others: Vec<_> = ranked.into_iter().map(|it| it.1).filter(is_spare).collect();
        all.extend(others);
        all.dedup_by(|a, b| a.area.coincides(b.area));
        all
    }

    /// The container that has to scroll towards `side` to move an element, if the tree shows one.
    pub fn viewport_around(&self, element: &Element, side: Direction) -> Option<Viewport> {
        let column =
            self.columns.iter().find(|it| side.is_vertical() && it.nodes.contains(&element.node));
        if let Some(viewport) = column.and_then(|column| self.viewport_of_column(column)) {
            return Some(viewport);
        }
        // A web view says nothing of where its carousels are.
        let may_move =
            |view: usize| side.is_vertical() || self.tree.nodes[view].kind != Kind::WebView;
        let containers =
            self.tree.ancestors(element.node).filter(|&it| self.is_container(it) && may_move(it));
        let around: Vec<usize> =
            containers.filter(|&it| is_usable(&self.viewport_of(it))).collect();
        let overhang = |index: usize| element.frame.overhang(self.tree.nodes[index].frame, side);
        // A carousel inside a page does not move up or down, except with the page.
        let is_across = |index: usize| {
            let frame = self.tree.nodes[index].frame;
            frame.length_towards(side) < element.frame.length_towards(side) * 2.0
        };
        let moves_it = |&&index: &&usize| overhang(index) > 1.0 || !is_across(index);
        around.iter().find(moves_it).or(around.last()).map(|&index| self.viewport_of(index))
    }

    /// A viewport whose middle is on the element. A stroke there moves whatever holds it.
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
            let node = &self.tree.nodes[index];
            (node.kind.scrolls() || node.kind == Kind::Group)
                && [&node.id, &node.label].iter().any(|it| it.as_deref() == Some(name))
        };
        let mut viewports: Vec<Viewport> = (0..self.tree.nodes.len())
            .filter(|index| is_named(index) && self.is_on_top(*index))
            .map(|index| self.viewport_of(index))
            .filter(|viewport| !viewport.area.is_empty())
            .collect();
        viewports.dedup_by(|a, b| a.area.coincides(b.area));
        viewports
    }

    pub fn may_scroll(&self, element: &Element) -> bool {
        self.tree.may_scroll(element.node)
    }

    /// Whether the system may keep a touch on the element for itself.
    pub fn is_in_gesture_area(&self, element: &Element) -> bool {
        self.tree.home_strip().contains(element.point)
            && element.frame.bottom() > self.screen.bounds.height + 1.0
    }

    pub fn is_near_gesture_area(&self, element: &Element) -> bool {
        self.tree.home_strip().overlaps(element.frame)
    }

    /// How the content of `area` has moved since `before`, along the way to `side`.
    pub fn shift_from(&self, before: &Snapshot, area: Rect, side: Direction) -> Shift {
        let mut origins = HashMap::new();
        for old in before.everything() {
            // Twins cannot be told apart, so they are no evidence.
            let key = (old.kind, &old.label, &old.id);
            origins.entry(key).and_modify(|frame| *frame = None).or_insert(Some(old.frame));
        }
        let is_in_line = |frame: Rect| match side.is_vertical() {
            true => frame.x < area.right() && frame.right() > area.x,
            false => frame.y < area.bottom() && frame.bottom() > area.y,
        };
        let mut moves: Vec<f64> = (self.everything().filter(|new| is_in_line(new.frame)))
            .filter_map(|new| {
                let old = (*origins.get(&(new.kind, &new.label, &new.id))?)?;
                Some(old.overhang(new.frame, side))
            })
            .filter(|by| by.abs() >= 1.0)
            .collect();
        moves.sort_by(f64::total_cmp);
        let inside = |it: &&Element| area.contains(it.point);
        let is_in_place = |new: &&Element| {
            before.screen.elements.iter().any(|old| old.is(new) && old.frame.coincides(new.frame))
        };
        let now = || self.screen.elements.iter().filter(inside);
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

    fn is_container(&self, index: usize) -> bool {
        let mut edges = self.cover.over(&self.tree, index + 1);
        self.tree.nodes[index].kind.scrolls() || edges.any(|it| it.node == index && it.is_edge())
    }

    fn container_of(&self, index: usize) -> Option<usize> {
        self.tree.ancestors(index).find(|&above| self.is_container(above))
    }

    fn viewport_of(&self, index: usize) -> Viewport {
        let area = self.tree.nodes[index].frame.intersection(self.clips[index]);
        let last = self.tree.nodes[index].end - 1;
        let covers = self.cover.over(&self.tree, index).chain(self.cover.over(&self.tree, last));
        let strips = covers.map(|it| it.region).filter(|it| it.width >= area.width * 0.8);
        Viewport { area: self.cleared(area, strips), node: Some(index) }
    }

    /// A web page's scrolling parts have no nodes, so a finger goes where rows were seen.
    fn viewport_of_column(&self, column: &Column) -> Option<Viewport> {
        let first = Some(column.nodes.start).filter(|&it| self.tree.nodes[it].traits.web)?;
        let area = self.cleared(column.area, std::iter::empty());
        let is_roomy = area.width.min(area.height) >= SMALLEST * 4.0;
        is_roomy.then(|| Viewport { area, node: self.tree.scroll_area(first) })
    }

    /// For a tree that shows no container: the modal, or else the page.
    fn whole_screen(&self) -> Viewport {
        let bounds = self.screen.bounds;
        let frames = self.screen.elements.iter().map(|it| it.frame);
        let modal = frames.reduce(Rect::union).filter(|_| self.screen.alert);
        let is_strip =
            |it: &Rect| it.width >= bounds.width * 0.8 && it.height < bounds.height / 2.0;
        let is_bar = |node: usize| self.tree.nodes[node].kind.is_bar() && self.is_on_top(node);
        let bars = self.tree.occluders.iter().filter(|it| is_bar(it.node)).map(|it| it.region);
        let over_rows =
            self.hidden.iter().flat_map(|it| self.cover.over(&self.tree, it.element.node));
        let strips = over_rows.map(|it| it.region).filter(|it| is_strip(it) && modal.is_none());
        let area =
            self.cleared(modal.map_or(bounds, |it| it.intersection(bounds)), bars.chain(strips));
        Viewport { area: if area.is_empty() { bounds } else { area }, node: None }
    }

    fn cleared(&self, area: Rect, covers: impl Iterator<Item = Rect>) -> Rect {
        let system = [self.tree.status_bar(), self.tree.home_strip()];
        covers.chain(self.tree.keyboard).chain(system).fold(area, Rect::without)
    }
}

fn is_usable(viewport: &Viewport) -> bool {
    viewport.area.width >= SMALLEST && viewport.area.height >= SMALLEST
}
