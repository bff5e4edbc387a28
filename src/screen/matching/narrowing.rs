//! Narrows matches to those inside a container (`--in`) or beside another element (`--near`).

use crate::common::prelude::*;
use crate::screen::compare::Rows;
use crate::screen::model::{Element, Hidden, Node, Target};
use crate::screen::snapshot::Snapshot;

/// Distances that differ by less than this many points are equal.
const TIE: f64 = 2.0;

impl Snapshot {
    /// The test that an element must pass to be a match at all: its type, and its container.
    pub(super) fn scope(&self, target: &Target) -> Result<impl Fn(&Element) -> bool> {
        let containers = target.within.as_deref().map(|name| self.containers(name)).transpose()?;
        let tree = &self.tree;
        Ok(move |it: &Element| {
            let holds = |&view: &usize| match tree.descendants(view) {
                // A view that React Native has flattened is followed by its children.
                [] => it.node > view && tree[view].frame.encloses(it.frame),
                _ => it.node != view && tree.contains(view, it.node),
            };
            target.admits(it.kind) && containers.as_ref().is_none_or(|all| all.iter().any(holds))
        })
    }

    fn containers(&self, name: &str) -> Result<Vec<usize>> {
        let wanted = folded(name);
        let is_named = |node: &Node| {
            let mut names = [&node.id, &node.label].into_iter().flatten();
            name.strip_prefix('#').is_some_and(|id| node.has_id(id))
                || names.any(|it| folded(it) == wanted)
        };
        let is_container = |&it: &usize| !self.tree[it].kind.is_plain() && is_named(&self.tree[it]);
        let found: Vec<usize> = self.tree.indices().filter(is_container).collect();
        if found.is_empty() {
            let why = format!("no container has the label or identifier {}", quoted(name));
            bail!(NotFound, ["{why}; for something beside the target use ", flag("near")]);
        }
        Ok(found)
    }

    /// The matches that are in the row or card of an anchor. If there are none, the nearest match
    /// is taken, unless it is in another row of the anchor's list. Equally near matches are all
    /// returned. It fails if the anchor's row has a hidden element with the name of `wanted`.
    pub(super) fn beside<'a>(
        &'a self,
        anchors: &[&'a Element],
        matches: &[&'a Element],
        wanted: &Element,
    ) -> Result<Vec<&'a Element>, &'a Hidden> {
        let rows = Rows::of(self);
        let belongs = |it: &Element, anchor: &Element| {
            it.node == anchor.node
                || anchor.position_in(&rows.surely_around(it)).is_some()
                || anchor.frame.encloses(it.frame)
        };
        let in_row = |anchor| -> Vec<&Element> {
            matches.iter().copied().filter(|it| belongs(it, anchor)).collect()
        };
        // There can be several anchors, because a page's title can repeat the name of a row.
        let mut chosen: Vec<_> = anchors.iter().flat_map(|it| nearest(in_row(it), it)).collect();
        if chosen.is_empty() {
            let is_in_a_row = |it: &Element| anchors.iter().any(|anchor| belongs(it, anchor));
            let mut hidden = self.hidden.iter().filter(|it| it.element.is(wanted));
            if let Some(own) = hidden.find(|it| is_in_a_row(&it.element)) {
                return Err(own);
            }
            for anchor in anchors {
                let has_peer = |it| rows.around(it).iter().any(|other| are_peers(other, anchor));
                let nearest = nearest(matches.to_vec(), anchor);
                chosen.extend(nearest.into_iter().filter(|it| !has_peer(*it)));
            }
        }
        Ok(matches.iter().copied().filter(|it| it.position_in(&chosen).is_some()).collect())
    }
}

/// Whether the two have the same role in two rows, as the names in a list do.
fn are_peers(a: &Element, b: &Element) -> bool {
    let is_in_line = [a.frame.x - b.frame.x, a.frame.right() - b.frame.right()];
    a.looks_like(b) || a.kind == b.kind && is_in_line.iter().any(|offset| offset.abs() < TIE)
}

fn nearest<'a>(mut elements: Vec<&'a Element>, anchor: &Element) -> Vec<&'a Element> {
    let gap = |it: &Element| {
        let (a, b) = (it.frame, anchor.frame);
        let across = (a.x - b.right()).max(b.x - a.right()).max(0.0);
        across.hypot((a.y - b.bottom()).max(b.y - a.bottom()).max(0.0))
    };
    let least = elements.iter().map(|it| gap(it)).fold(f64::INFINITY, f64::min);
    elements.retain(|it| gap(it) < least + TIE);
    elements
}
