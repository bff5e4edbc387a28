//! Judges a point read: is the view at the point the element that we mean to touch?

use crate::screen::cover::{DepthRead, Findings, Hit, Obstacle, Question, UNNAMED};
use crate::screen::listing::bar_items;
use crate::screen::model::{Element, Kind, Node};
use crate::screen::snapshot::Snapshot;

/// A control and its label are at most this many nodes apart.
const NEAR: usize = 6;

impl Snapshot {
    pub fn judge(&self, target: &Element, hit: Option<&Node>) -> Hit {
        let Some(hit) = hit else { return Hit::Nothing };
        let (tree, own) = (&self.tree, &self.tree[target.node]);
        let is_hit = |index: usize| tree[index].matches_hit(hit);
        // A listed control inside a row is not a part of it, as it takes the touch for itself.
        let is_other_control =
            |index| self.screen.elements.iter().any(|it| it.node == index && it.kind.is_control());
        if is_hit(target.node) {
            return Hit::Target { disabled: hit.traits.disabled };
        }
        if tree.subtree(target.node).any(|part| is_hit(part) && !is_other_control(part)) {
            return Hit::Target { disabled: false };
        }
        // Of views that look alike, the last is the likeliest to be on top.
        let known = tree.indices().rfind(|&index| is_hit(index));
        let found = known.map_or(hit, |index| &tree[index]);
        let holder =
            tree.ancestors(target.node).find(|&it| is_hit(it) && tree[it].class == hit.class);
        // A shallow tree leaves out parts and nesting, so only the frames can show what is a part.
        let is_part = own.frame.encloses(hit.frame)
            && match (known, &hit.label) {
                (Some(index), _) if !own.kind.is_listed() => index > target.node,
                (_, Some(label)) if target.says(label) && !hit.kind.is_control() => true,
                (Some(_), _) => false,
                (None, None) if hit.kind == Kind::Switch => target.kind == Kind::Switch,
                (None, Some(_)) => hit.kind == Kind::Image,
                (None, None) => !hit.kind.is_control(),
            };
        let is_near =
            known.map_or(hit.frame.encloses(own.frame), |it| it.abs_diff(target.node) <= NEAR);
        let has_its_label =
            hit.label.as_ref().zip(target.label.as_ref()).is_some_and(|(all, it)| all.contains(it));
        // A link can take touches all over its card, and a picture can take those on its caption.
        let has_larger_hit_area = found.kind.is_control() && !found.frame.contains(target.point);
        let is_behind = found.kind == Kind::Image && known.is_some_and(|it| it < target.node);
        let is_its_control = own.kind.is_plain()
            && is_near
            && found.kind.is_listed()
            && (has_its_label
                || has_larger_hit_area
                || (found.kind.is_field() || is_behind) && found.frame.encloses(own.frame));
        let is_unreadable = matches!(found.kind, Kind::WebView | Kind::RemoteView)
            && !found.traits.web
            && !(own.traits.web && self.cover.sees_into_web);
        let other = |name| Hit::Other(Obstacle { name, frame: found.frame, node: known });
        match holder {
            _ if is_part || is_its_control => Hit::Target { disabled: false },
            Some(holder) if tree[holder].kind.is_listed() => Hit::Target { disabled: false },
            // A web page lets touches through what it has disabled.
            Some(_) if is_unreadable || own.traits.web && own.traits.disabled => Hit::Unverified,
            // A backdrop or a clip has no node, so the read finds the container of both.
            Some(_) => other(UNNAMED.into()),
            None => other(Obstacle::name_of(found)),
        }
    }

    /// Adds what a point read found to what is known of this layout.
    pub fn record_point_read(
        &self,
        question: Question,
        hit: Option<Node>,
        findings: &mut Findings,
    ) {
        match question {
            Question::BarItem { bar, at } => {
                bar_items::note(bar, at, hit, &self.tree_as_read, findings)
            }
            Question::Depth { node, at } => {
                let element = self.everything().find(|it| it.node == node);
                let mut hit = element.map_or(Hit::Unverified, |it| self.judge(it, hit.as_ref()));
                if hit == Hit::Nothing {
                    let frame = self.screen.bounds;
                    hit = Hit::Other(Obstacle { name: UNNAMED.into(), frame, node: None });
                }
                findings.depths.push(DepthRead { node, at, hit });
            }
        }
    }
}
