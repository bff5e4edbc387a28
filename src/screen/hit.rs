//! Judges a point read: is the thing under the point the element that we mean to touch?

use super::bar_items;
use super::element::Element;
use super::findings::{Depth, DepthFinding, Findings, Question};
use super::kind::Kind;
use super::obstacle::Obstacle;
use super::snapshot::Snapshot;
use super::tree::Node;

#[derive(Debug, PartialEq)]
pub enum Hit {
    /// The element itself or one of its parts.
    Target {
        disabled: bool,
    },
    /// Something that holds the element. That allows a touch, but says little about where we are.
    Container,
    Other(Obstacle),
    Nothing,
}

impl Snapshot {
    pub fn judge(&self, target: &Element, hit: Option<&Node>) -> Hit {
        let Some(hit) = hit else { return Hit::Nothing };
        let nodes = &self.tree.nodes;
        let is_hit = |index: usize| nodes[index].is_found_as(hit);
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
        // Of nameless views that look alike, the last is the likeliest to be on top.
        let known = (0..nodes.len()).rfind(|&index| is_hit(index));
        let obstacle = || {
            let frame = known.map_or(hit.frame, |index| nodes[index].frame);
            Hit::Other(Obstacle {
                frame,
                ..Obstacle::of(known.map_or(hit, |it| &nodes[it]), known)
            })
        };
        // A container that an identifier names is there if anything inside it is.
        if !own.kind.is_listed()
            && own.frame.encloses(hit.frame)
            && known.is_some_and(|it| it > target.node)
        {
            return Hit::Container;
        }
        if self.may_be_dimming(hit, target) {
            return obstacle();
        }
        if self.tree.ancestors(target.node).any(|it| is_hit(it) && nodes[it].class == hit.class) {
            return Hit::Container;
        }
        // Shallow trees leave out parts and nesting, so there only the frames can tell.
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
        let speaks_for_it = own.kind.is_plain()
            && (hit.label.as_ref().zip(target.label.as_ref()))
                .is_some_and(|(all, it)| all.contains(it));
        if hit.frame.encloses(own.frame) && (is_earlier_group && is_shallow || speaks_for_it) {
            return Hit::Container;
        }
        obstacle()
    }

    /// Adds what a point read found to what is known of this layout.
    pub fn note_answer(&self, question: Question, hit: Option<Node>, findings: &mut Findings) {
        let (node, at) = match question {
            Question::Depth { node, at } => (node, at),
            Question::BarItem { bar, at } => {
                return bar_items::note(bar, at, hit, &self.tree_as_read, findings);
            }
        };
        let verdict =
            self.everything().find(|it| it.node == node).map(|it| self.judge(it, hit.as_ref()));
        let depth = match verdict {
            Some(Hit::Target { .. }) => Depth::OnTop,
            Some(Hit::Container) | None => Depth::Unclear,
            Some(Hit::Other(obstacle)) => Depth::Under(obstacle),
            Some(Hit::Nothing) => Depth::Under(Obstacle {
                name: "something that the reader does not name".into(),
                frame: self.screen.bounds,
                node: None,
            }),
        };
        findings.depths.push(DepthFinding { node, at, depth });
    }

    /// An alert dims the page with a plain view that looks just like the page's own containers.
    fn may_be_dimming(&self, hit: &Node, target: &Element) -> bool {
        let fills_screen =
            hit.kind == Kind::Group && !hit.is_named() && hit.frame.encloses(self.tree.bounds);
        let mut drawn_later = self.tree.nodes[self.tree.nodes[target.node].end..].iter();
        hit.kind == Kind::Dimming
            || fills_screen
            || hit.frame.encloses(target.frame)
                && drawn_later.any(|node| node.is_found_as(hit) && node.class == hit.class)
    }
}
