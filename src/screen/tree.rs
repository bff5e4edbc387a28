//! What a device says is on its screen, as one flat list of nodes in upright points.

use std::ops::Range;

use super::geometry::Rect;
use super::kind::Kind;

/// Nodes are in document order, so a subtree is a range.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub bounds: Rect,
    /// The name of the app in front.
    pub app: Option<String>,
    pub pid: Option<u32>,
    /// Whether the system itself is in front, with the home screen, the lock screen or a prompt.
    pub is_system: bool,
    /// Whether the reader says that an alert is up.
    pub has_alert: bool,
    pub truncated: bool,
    /// Whether this reader marks the field that has the keyboard focus.
    pub reports_focus: bool,
    /// What the keyboard hides. This is off screen when the keyboard is parked.
    pub keyboard: Option<Rect>,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub kind: Kind,
    /// A hash of the reader's own name for its type, which tells nameless views apart.
    pub class: u64,
    pub label: Option<String>,
    pub value: Option<String>,
    pub id: Option<String>,
    pub frame: Rect,
    /// The frame before it was moved to screen coordinates. Point reads repeat this one.
    pub reported_frame: Rect,
    pub traits: Traits,
    pub parent: Option<usize>,
    /// One past the last descendant.
    pub end: usize,
}

/// Only some readers fill these in.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    pub disabled: bool,
    pub selected: bool,
    pub editing: bool,
    pub back: bool,
    pub web: bool,
}

impl Tree {
    pub fn subtree(&self, index: usize) -> Range<usize> {
        index..self.nodes[index].end
    }

    pub fn descendants(&self, index: usize) -> &[Node] {
        &self.nodes[index + 1..self.nodes[index].end]
    }

    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        let inside = move |child: usize| Some(child).filter(|&child| child < self.nodes[index].end);
        std::iter::successors(inside(index + 1), move |&child| inside(self.nodes[child].end))
    }

    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.nodes[index].parent, |&above| self.nodes[above].parent)
    }

    /// For each node, whether any of its descendants passes `test`.
    pub fn holds(&self, test: impl Fn(&Node) -> bool) -> Vec<bool> {
        let mut holds = vec![false; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                holds[parent] |= holds[index] || test(node);
            }
        }
        holds
    }
}

impl Node {
    pub fn is_named(&self) -> bool {
        self.label.is_some() || self.value.is_some() || self.id.is_some()
    }
}
