//! Works out what lies on top of what: modals, bars, panels and the keyboard.

use std::ops::Range;

use super::geometry::{Direction, Rect};
use super::keyboard::Keyboard;
use super::kind::Kind;
use super::tree::{Node, Tree};

/// No real screen has more, and each one is tried against every element.
const MAX_COVERS: usize = 16;

pub struct Layers {
    /// The only nodes that can be reached, when something modal is up.
    pub modal: Option<Range<usize>>,
    pub covers: Vec<Cover>,
    pub keyboard: Option<Keyboard>,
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
            .filter_map(|index| Cover::of(index, &tree.nodes[index], holds_control[index], bounds))
            .take(MAX_COVERS)
            .collect();
        let keyboard = Keyboard::find(tree, bounds);
        if let Some(keyboard) = &keyboard {
            covers.push(Cover { region: keyboard.region, side: Direction::Down, node: None });
        }
        Layers { modal, covers, keyboard }
    }

    pub fn reaches(&self, index: usize) -> bool {
        self.modal.as_ref().is_none_or(|modal| modal.contains(&index))
    }
}

impl Cover {
    fn of(index: usize, node: &Node, holds_control: bool, bounds: Rect) -> Option<Cover> {
        let frame = node.frame;
        // A floating toolbar's frame can be the whole screen, which it does not hide.
        let is_bar = node.kind.is_bar() && frame.height <= 200.0;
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

fn modal(tree: &Tree, bounds: Rect) -> Option<Range<usize>> {
    let on_screen = |node: &Node| node.frame.overlaps(bounds);
    let holds_content = tree.holds(|node| node.kind.is_listed());
    let is_flat = |index: usize| tree.nodes[index].parent.is_none();
    let alert = (0..tree.nodes.len()).rev().find_map(|index| {
        let node = &tree.nodes[index];
        let is_backdrop = node.id.as_deref() == Some("PopoverDismissRegion");
        match node.kind {
            Kind::Alert if on_screen(node) && holds_content[index] => Some(tree.subtree(index)),
            Kind::Alert if on_screen(node) && is_flat(index) => Some(index..tree.nodes.len()),
            _ if is_backdrop && on_screen(node) => Some(index..tree.nodes.len()),
            _ => None,
        }
    });
    let holds_something = |range: &Range<usize>| {
        tree.nodes[range.start + 1..range.end].iter().any(|node| node.kind.is_listed())
    };
    alert.filter(holds_something).or_else(|| page_sheet(tree, bounds))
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
