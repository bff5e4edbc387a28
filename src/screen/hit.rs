//! Judges a point read: is the thing under the point the element that we mean to touch?

use super::bar_items;
use super::element::Element;
use super::findings::{Depth, DepthFinding, Findings, Question};
use super::kind::Kind;
use super::obstacle::{Obstacle, UNNAMED};
use super::snapshot::Snapshot;
use super::tree::Node;

/// A control and its label are at most this many nodes apart.
const NEAR: usize = 6;

#[derive(Debug, PartialEq)]
pub enum Hit {
    /// The element itself, one of its parts, or the control that holds it.
    Target {
        disabled: bool,
    },
    /// A view whose inside point reads cannot see. That allows a touch, and proves nothing.
    Blind,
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
        // Of views that look alike, the last is the likeliest to be on top.
        let known = (0..nodes.len()).rfind(|&index| is_hit(index));
        let found = known.map_or(hit, |index| &nodes[index]);
        let holder =
            self.tree.ancestors(target.node).find(|&it| is_hit(it) && nodes[it].class == hit.class);
        // Shallow trees leave out parts and nesting, so there only the frames can tell.
        let is_part = own.frame.encloses(hit.frame)
            && match (known, &hit.label) {
                (Some(index), _) if !own.kind.is_listed() => index > target.node,
                (_, Some(label)) if target.says(label) && !hit.kind.is_control() => true,
                (Some(_), _) => false,
                (None, None) if hit.kind == Kind::Switch => target.kind == Kind::Switch,
                (None, label) => {
                    hit.kind == Kind::Image || label.is_none() && !hit.kind.is_control()
                }
            };
        let is_near =
            known.map_or(hit.frame.encloses(own.frame), |it| it.abs_diff(target.node) <= NEAR);
        let says_it =
            hit.label.as_ref().zip(target.label.as_ref()).is_some_and(|(all, it)| all.contains(it));
        // A link can take touches all over its card, and a picture those on its caption.
        let reaches_out = found.kind.is_control() && !found.frame.contains(target.point);
        let is_behind = found.kind == Kind::Image && known.is_some_and(|it| it < target.node);
        let is_its_control = own.kind.is_plain()
            && is_near
            && found.kind.is_listed()
            && (says_it
                || reaches_out
                || (found.kind.is_field() || is_behind) && found.frame.encloses(own.frame));
        let is_host = matches!(found.kind, Kind::WebView | Kind::RemoteView)
            && !found.traits.web
            && !(own.traits.web && self.cover.sees_into_web);
        match holder {
            _ if is_part || is_its_control => Hit::Target { disabled: false },
            Some(holder) if nodes[holder].kind.is_listed() => Hit::Target { disabled: false },
            // A web page lets touches through what it has disabled.
            Some(_) if is_host || own.traits.web && own.traits.disabled => Hit::Blind,
            // A backdrop or a clip has no node, so the read finds what is around both.
            Some(_) => Hit::Other(Obstacle { name: UNNAMED.into(), ..Obstacle::of(found, known) }),
            None => Hit::Other(Obstacle::of(found, known)),
        }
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
            Some(Hit::Blind) | None => Depth::Unclear,
            Some(Hit::Other(obstacle)) => Depth::Under(obstacle),
            Some(Hit::Nothing) => Depth::Under(Obstacle {
                name: UNNAMED.into(),
                frame: self.screen.bounds,
                node: None,
            }),
        };
        findings.depths.push(DepthFinding { node, at, depth });
    }
}
