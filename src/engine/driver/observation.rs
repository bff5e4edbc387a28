//! One read of the screen, with its secrets masked.

use crate::common::prelude::*;
use crate::device::ConnectionId;
use crate::engine::secrets::known::BULLET;
use crate::screen::{Diff, Element, Kind, Node, Rect, Screen, Snapshot, Tree};

#[derive(Clone)]
pub struct Observation {
    pub snapshot: Arc<Snapshot>,
    pub began: Instant,
    pub ended: Instant,
    pub connection: ConnectionId,
    /// Whether point reads have been made to find out what is on top.
    pub has_point_reads: bool,
    /// As the device gave it, with nothing masked.
    pub raw: Option<Arc<str>>,
    /// The nodes that show a secret: as they are masked, and as they really are.
    pub(super) unmasked: Vec<(Node, Node)>,
}

impl Observation {
    pub fn since<'a>(&'a self, earlier: &'a Observation) -> Diff<'a> {
        Diff::between(&earlier.snapshot, &self.snapshot)
    }

    /// Whether nothing has moved, and no text has gone.
    pub fn is_same_as(&self, earlier: &Observation) -> bool {
        let diff = self.since(earlier);
        diff.is_still() && !diff.has_lost_words()
    }

    pub fn screen(&self) -> &Screen {
        &self.snapshot.screen
    }

    pub fn tree(&self) -> &Tree {
        &self.snapshot.tree
    }

    /// What a field really holds. It is for comparing, and must never be shown.
    pub fn real_value<'a>(&'a self, field: &'a Element) -> &'a str {
        let mut parts = self.unmasked.iter().filter(|(shown, _)| field.frame.encloses(shown.frame));
        let source = parts.find(|(shown, _)| shown.value == field.value);
        source.map_or(&field.value, |(_, real)| &real.value).as_deref().unwrap_or_default()
    }

    /// An element's label and value as they really are, which must never be shown.
    pub fn real_texts<'a>(&'a self, element: &'a Element) -> [&'a str; 2] {
        let mut parts = self.unmasked.iter().filter(|(it, _)| element.frame.encloses(it.frame));
        let source = parts.find(|(shown, _)| shown.label == element.label);
        let label = source.map_or(&element.label, |(_, real)| &real.label);
        [label.as_deref().unwrap_or_default(), self.real_value(element)]
    }

    /// A node as it really is, which must never be shown.
    pub fn real_node<'a>(&'a self, node: &'a Node) -> &'a Node {
        let is_it =
            |it: &Node| (it.parent, it.end, it.frame) == (node.parent, node.end, node.frame);
        self.unmasked.iter().find(|it| is_it(&it.0)).map_or(node, |it| &it.1)
    }

    /// Where a secret shows. A secure field shows its last character for a moment.
    pub fn secret_frames(&self) -> Vec<Rect> {
        let secure = self.screen().elements.iter().filter(|it| it.kind == Kind::SecureTextField);
        let masked = self.unmasked.iter().map(|(shown, _)| shown.frame);
        masked.chain(secure.map(|it| it.frame)).collect()
    }

    /// Whether a secret shows, or a secure field has text.
    pub fn shows_secret(&self) -> bool {
        let mut secure =
            self.screen().elements.iter().filter(|it| it.kind == Kind::SecureTextField);
        !self.unmasked.is_empty() || secure.any(|it| it.says(BULLET))
    }

    /// Whether masking has taken this very text off the screen.
    pub fn hides(&self, text: &str) -> bool {
        let texts = self.unmasked.iter().flat_map(|(_, node)| [&node.label, &node.value]);
        texts.flatten().any(|real| real == text)
    }
}
