//! Judges a point read: is the thing under the point the element that we mean to touch?

use super::kind::Kind;
use super::tree::{Node, Tree};
use super::{Element, Snapshot, text};

#[derive(Debug, PartialEq)]
pub enum Hit {
    /// The element itself or one of its parts.
    Target {
        disabled: bool,
    },
    /// Something that holds the element. That allows a touch, but says little about where we are.
    Container,
    Other(String),
    Nothing,
}

impl Snapshot {
    pub fn judge(&self, target: &Element, point_read: &Tree) -> Hit {
        let Some(hit) = point_read.nodes.iter().find(|node| !node.frame.is_empty()) else {
            return Hit::Nothing;
        };
        let nodes = &self.tree.nodes;
        let is_hit = |index: usize| is_same(&nodes[index], hit);
        let own = &nodes[target.node];
        // Another listed control inside a row would take the touch for itself.
        let is_own_control =
            |index| self.screen.elements.iter().any(|it| it.node == index && it.kind.is_control());
        if is_hit(target.node) {
            return Hit::Target { disabled: hit.traits.disabled };
        }
        if self.tree.subtree(target.node).any(|part| is_hit(part) && !is_own_control(part)) {
            return Hit::Target { disabled: false };
        }
        if self.tree.ancestors(target.node).any(is_hit) {
            return Hit::Container;
        }
        // Shallow trees leave out parts and nesting, so there only the frames can tell.
        let known = (0..nodes.len()).find(|&index| is_hit(index));
        let repeats_target = hit.label.as_deref().is_some_and(|label| target.says(label));
        let is_decoration =
            hit.kind == Kind::Image || hit.label.is_none() && !hit.kind.is_control();
        let is_toggle =
            hit.kind == Kind::Switch && target.kind == Kind::Switch && hit.label.is_none();
        if own.frame.encloses(hit.frame)
            && (repeats_target && !hit.kind.is_control()
                || known.is_none() && (is_decoration || is_toggle))
        {
            return Hit::Target { disabled: false };
        }
        let is_earlier_group =
            known.is_some_and(|index| index < target.node && !nodes[index].kind.is_listed());
        let is_shallow = self.tree.ancestors(target.node).nth(1).is_none();
        if hit.frame.encloses(own.frame) && is_earlier_group && is_shallow {
            return Hit::Container;
        }
        Hit::Other(describe(hit))
    }
}

/// Types are left out, because a point read has none of the context that refines them.
fn is_same(node: &Node, hit: &Node) -> bool {
    node.label == hit.label
        && node.id == hit.id
        && (node.frame.coincides(hit.frame) || node.reported_frame.coincides(hit.frame))
}

fn describe(node: &Node) -> String {
    let kind = if node.kind == Kind::Group { "view".into() } else { node.kind.to_string() };
    match (&node.label, &node.id) {
        (Some(label), _) => format!("{} ({kind})", text::quoted(label)),
        (None, Some(id)) => format!("#{} ({kind})", text::clipped(id)),
        (None, None) => {
            format!("an unnamed {kind} of {:.0} x {:.0}", node.frame.width, node.frame.height)
        }
    }
}
