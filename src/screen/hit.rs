//! Judges a point read: is the thing under the point the element that we mean to touch?

use super::element::Element;
use super::kind::Kind;
use super::snapshot::Snapshot;
use super::text;
use super::tree::Node;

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
    pub fn judge(&self, target: &Element, hit: Option<&Node>) -> Hit {
        let Some(hit) = hit else { return Hit::Nothing };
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
        if self.may_be_dimming(hit, target) {
            return Hit::Other(describe(hit));
        }
        if self.tree.ancestors(target.node).any(|it| is_hit(it) && nodes[it].class == hit.class) {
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

    /// An alert dims the page with a plain view that looks just like the page's own containers.
    fn may_be_dimming(&self, hit: &Node, target: &Element) -> bool {
        let fills_screen =
            hit.kind == Kind::Group && !hit.is_named() && hit.frame.encloses(self.tree.bounds);
        let mut drawn_later = self.tree.nodes[self.tree.nodes[target.node].end..].iter();
        hit.kind == Kind::Dimming
            || fills_screen
            || hit.frame.encloses(target.frame)
                && drawn_later.any(|node| is_same(node, hit) && node.class == hit.class)
    }
}

/// Types are left out, because a point read has none of the context that refines them.
fn is_same(node: &Node, hit: &Node) -> bool {
    node.label == hit.label
        && node.id == hit.id
        && (node.frame.coincides(hit.frame) || node.reported_frame.coincides(hit.frame))
}

fn describe(node: &Node) -> String {
    let kind = match node.kind {
        Kind::Group => "view".into(),
        Kind::Dimming => "dimming view".into(),
        kind => kind.to_string(),
    };
    match (&node.label, &node.id) {
        (Some(label), _) => format!("{} ({kind})", text::quoted(label)),
        (None, Some(id)) => format!("#{} ({kind})", text::clipped(id)),
        (None, None) => {
            format!("an unnamed {kind} of {:.0} x {:.0}", node.frame.width, node.frame.height)
        }
    }
}
