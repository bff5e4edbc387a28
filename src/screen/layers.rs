//! Works out what lies on top of what: modals, bars, panels and the keyboard.

use std::ops::Range;

use super::geometry::{Direction, Rect};
use super::kind::Kind;
use super::tree::{Node, Tree};

/// No real screen has more, and each one is tried against every element.
const MAX_COVERS: usize = 16;
const TALLEST_BAR: f64 = 200.0;

pub struct Layers {
    /// The only nodes that can be reached, when something modal is up.
    pub modal: Option<Range<usize>>,
    pub covers: Vec<Cover>,
}

/// Something that content slides under.
pub struct Cover {
    pub region: Rect,
    /// Where content that is under it has gone.
    pub side: Direction,
    /// `None` for the keyboard, which has no single node.
    node: Option<usize>,
}

impl Layers {
    pub fn find(tree: &Tree, bounds: Rect) -> Layers {
        let modal = modal(tree, bounds);
        let holds_control = tree.holds(|node| node.kind.is_control());
        let mut covers: Vec<Cover> = (modal.clone().unwrap_or(0..tree.nodes.len()))
            .filter_map(|index| Cover::of(tree, index, holds_control[index], bounds))
            .take(MAX_COVERS)
            .collect();
        covers.extend(tree.keyboard.map(|region| Cover {
            region,
            side: Direction::Down,
            node: None,
        }));
        Layers { modal, covers }
    }

    pub fn reaches(&self, index: usize) -> bool {
        self.modal.as_ref().is_none_or(|modal| modal.contains(&index))
    }
}

impl Cover {
    fn of(tree: &Tree, index: usize, holds_control: bool, bounds: Rect) -> Option<Cover> {
        let node = &tree.nodes[index];
        let frame = match node.kind {
            Kind::Toolbar if node.frame.height > TALLEST_BAR => {
                floating_strip(tree, index, bounds)?
            }
            _ => node.frame,
        };
        let is_bar = node.kind.is_bar() && frame.height <= TALLEST_BAR;
        // React Native's sheets are only this: a group of controls that rises from the bottom.
        let is_panel = node.kind == Kind::Group
            && holds_control
            && frame.width >= bounds.width - 1.0
            && frame.y >= bounds.height / 4.0
            && (frame.bottom() - bounds.height).abs() <= 1.0;
        if !(is_bar || is_panel) || !frame.overlaps(bounds) {
            return None;
        }
        let (region, side) =
            if node.kind == Kind::NavigationBar || is_bar && frame.y < bounds.height / 4.0 {
                (Rect::between(frame.x, 0.0, frame.right(), frame.bottom()), Direction::Up)
            } else {
                (frame, Direction::Down)
            };
        Some(Cover { region, side, node: Some(index) })
    }

    pub fn lies_over(&self, tree: &Tree, index: usize) -> bool {
        let Some(own) = self.node else { return true };
        let (cover, node) = (&tree.nodes[own], &tree.nodes[index]);
        if tree.subtree(own).contains(&index) {
            return false;
        }
        if !cover.kind.is_bar() {
            return index < own;
        }
        // Some readers put a bar's items after it instead of inside it.
        let is_item = index > own
            && cover.frame.encloses(node.frame)
            && (self.side == Direction::Down
                || tree.descendants(own).is_empty()
                    && (node.kind.is_field() || node.frame.width < cover.frame.width * 0.6));
        let is_title = node.kind.is_text() && node.label.is_some() && node.label == cover.id;
        let is_other_bars = || tree.ancestors(index).any(|above| tree.nodes[above].kind.is_bar());
        !(is_item || is_title || is_other_bars())
    }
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

fn modal(tree: &Tree, bounds: Rect) -> Option<Range<usize>> {
    let on_screen = |node: &Node| node.frame.overlaps(bounds);
    let holds_content = tree.holds(|node| node.kind.is_listed());
    let is_flat = |index: usize| tree.nodes[index].parent.is_none();
    let alert = (0..tree.nodes.len()).rev().find_map(|index| {
        let node = &tree.nodes[index];
        match node.kind {
            Kind::Alert if on_screen(node) && holds_content[index] => Some(tree.subtree(index)),
            Kind::Alert if on_screen(node) && is_flat(index) => Some(index..tree.nodes.len()),
            Kind::Dimming if on_screen(node) && node.is_named() => Some(index..tree.nodes.len()),
            _ => None,
        }
    });
    let holds_something = |range: &Range<usize>| {
        tree.nodes[range.start + 1..range.end].iter().any(|node| node.kind.is_listed())
    };
    alert
        .filter(holds_something)
        .or_else(|| dimmed_sheet(tree, &holds_content, bounds))
        .or_else(|| page_sheet(tree, bounds))
}

/// UIKit presents a sheet in a new child of the window, which holds a dimming view and then the
/// sheet, and leaves the page that it covers in an earlier child.
fn dimmed_sheet(tree: &Tree, holds_content: &[bool], bounds: Rect) -> Option<Range<usize>> {
    let has_content = |index: usize| holds_content[index] || tree.nodes[index].kind.is_listed();
    let is_presentation = |layer: usize| {
        let Some(sheet) = tree.children(layer).find(|&child| has_content(child)) else {
            return false;
        };
        let frame = tree.nodes[sheet].frame;
        let is_dimming = |child: usize| child < sheet && tree.nodes[child].frame.encloses(bounds);
        let rises = frame.width >= bounds.width * 0.9 && frame.bottom() >= bounds.height - 20.0;
        let floats = (frame.center().x - bounds.center().x).abs() <= 2
            && (frame.center().y - bounds.center().y).abs() <= 50;
        tree.children(layer).any(is_dimming)
            && tree.children(layer).all(|child| child == sheet || !has_content(child))
            && holds_content[sheet]
            && frame.y > 0.0
            && frame.intersection(bounds).height >= bounds.height / 5.0
            && (rises || floats)
    };
    let apps = (0..tree.nodes.len()).filter(|&index| tree.nodes[index].kind == Kind::Application);
    let layers = apps
        .flat_map(|app| tree.children(app))
        .flat_map(|window| tree.children(window).filter(|&layer| holds_content[layer]).skip(1));
    let top = layers.filter(|&layer| is_presentation(layer)).last()?;
    Some(tree.subtree(top))
}

/// A page sheet has no type of its own. It shows as a second navigation stack over the first.
fn page_sheet(tree: &Tree, bounds: Rect) -> Option<Range<usize>> {
    let mut bars = tree.nodes.iter().enumerate().filter(|(_, node)| {
        node.kind == Kind::NavigationBar && bounds.encloses(node.frame) && !node.frame.is_empty()
    });
    let (lower, lower_bar) = bars.next()?;
    let (upper, upper_bar) = bars.next_back()?;
    let sheet = tree.ancestors(upper).take_while(|&above| above > lower).last()?;
    let column = Rect { y: 0.0, height: bounds.height, ..upper_bar.frame };
    let is_same_bar = upper_bar.id == lower_bar.id && upper_bar.frame.coincides(lower_bar.frame);
    let is_page = tree.nodes[sheet].frame.height > upper_bar.frame.height * 2.0;
    (is_page && !is_same_bar && column.contains(lower_bar.frame.center()))
        .then(|| tree.subtree(sheet))
}
