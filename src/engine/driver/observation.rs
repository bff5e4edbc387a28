//! One read of the screen, with its secrets masked.

use std::sync::Arc;

use tokio::time::Instant;

use crate::device::{ConnectionId, Mask};
use crate::screen::{Element, Node, Screen, Snapshot, Tree};

pub struct Observation {
    pub snapshot: Arc<Snapshot>,
    pub began: Instant,
    pub ended: Instant,
    pub connection: ConnectionId,
    /// The nodes that show a secret, as they really are, by their place in the tree.
    unmasked: Vec<(usize, Node)>,
}

impl Observation {
    /// The tree is normalised already, so masking cannot disturb a control's state.
    pub fn new(
        mut tree: Tree,
        mask: &dyn Mask,
        began: Instant,
        connection: ConnectionId,
    ) -> Observation {
        let real = if mask.is_empty() { Vec::new() } else { tree.nodes.clone() };
        mask.mask_tree(&mut tree);
        let is_masked = |(index, node): &(usize, Node)| {
            let shown = &tree.nodes[*index];
            (&shown.label, &shown.value) != (&node.label, &node.value)
        };
        let unmasked = real.into_iter().enumerate().filter(is_masked).collect();
        Observation {
            snapshot: Arc::new(Snapshot::of(tree)),
            began,
            ended: Instant::now(),
            connection,
            unmasked,
        }
    }

    pub fn screen(&self) -> &Screen {
        &self.snapshot.screen
    }

    pub fn tree(&self) -> &Tree {
        &self.snapshot.tree
    }

    /// What a field really holds. It is for comparing, and must never be shown.
    pub fn real_value<'a>(&'a self, field: &'a Element) -> &'a str {
        let parts = self.tree().subtree(field.node);
        let mut masked_parts = self.unmasked.iter().filter(|(index, _)| parts.contains(index));
        let source = masked_parts.find(|(index, _)| self.tree().nodes[*index].value == field.value);
        source.map_or(&field.value, |(_, node)| &node.value).as_deref().unwrap_or_default()
    }

    /// Whether masking has taken this very text off the screen.
    pub fn hides(&self, text: &str) -> bool {
        let texts = self.unmasked.iter().flat_map(|(_, node)| [&node.label, &node.value]);
        texts.flatten().any(|real| real == text)
    }
}
