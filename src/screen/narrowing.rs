//! `--in` and `--near`: the matches that are inside something, or that belong with another element.

use super::element::{Element, Hidden};
use super::rows::Rows;
use super::snapshot::Snapshot;
use super::target::Target;
use crate::common::{Result, bail, flag, folded, quoted};

/// Distances that differ by less than this many points are equal.
const TIE: f64 = 2.0;

impl Snapshot {
    /// The test that an element must pass to be a match at all: its type, and its container.
    pub(super) fn scope(&self, target: &Target) -> Result<impl Fn(&Element) -> bool> {
        let containers = target.within.as_deref().map(|name| self.containers(name)).transpose()?;
        let tree = &self.tree;
        Ok(move |it: &Element| {
            let holds = |&view: &usize| match tree.descendants(view) {
                // A flattened view is followed by what it held.
                [] => it.node > view && tree.nodes[view].frame.encloses(it.frame),
                _ => it.node != view && tree.subtree(view).contains(&it.node),
            };
            target.admits(it.kind) && containers.as_ref().is_none_or(|all| all.iter().any(holds))
        })
    }

    fn containers(&self, name: &str) -> Result<Vec<usize>> {
        let (tree, wanted) = (&self.tree, folded(name));
        let is_named = |&index: &usize| {
            let node = &tree.nodes[index];
            let id = node.id.as_deref();
            !node.kind.is_plain()
                && (id.is_some() && id == name.strip_prefix('#')
                    || [id, node.label.as_deref()]
                        .into_iter()
                        .flatten()
                        .any(|it| folded(it) == wanted))
        };
        let found: Vec<usize> = (0..tree.nodes.len()).filter(is_named).collect();
        if found.is_empty() {
            bail!(
                NotFound,
                [
                    "no container has the label or identifier ",
                    quoted(name),
                    "; for something beside the target use ",
                    flag("near")
                ]
            );
        }
        Ok(found)
    }

    /// For each anchor, the matches in its row or card, or else the nearest unless that is in
    /// another row like the anchor's. Several are a tie. It fails with the match in an anchor's row
    /// if that is out of reach.
    pub(super) fn beside<'a>(
        &'a self,
        anchors: &[&'a Element],
        matches: &[&'a Element],
        hidden: &[&'a Hidden],
    ) -> Result<Vec<&'a Element>, &'a Hidden> {
        let rows = Rows::of(self);
        let belongs = |it: &Element, anchor: &Element| {
            it.node == anchor.node
                || rows.surely_around(it).iter().any(|other| other.node == anchor.node)
                || anchor.frame.encloses(it.frame)
        };
        let in_row = |anchor| -> Vec<&Element> {
            matches.iter().copied().filter(|it| belongs(it, anchor)).collect()
        };
        // A page's title can repeat the name of one of its rows.
        let mut chosen: Vec<_> =
            anchors.iter().flat_map(|anchor| nearest(in_row(anchor), anchor)).collect();
        if chosen.is_empty() {
            if let Some(own) =
                hidden.iter().find(|it| anchors.iter().any(|anchor| belongs(&it.element, anchor)))
            {
                return Err(own);
            }
            let loose = |anchor: &&Element| {
                let mut found = nearest(matches.to_vec(), anchor);
                found.retain(|it| !rows.around(it).iter().any(|other| are_peers(other, anchor)));
                found
            };
            chosen = anchors.iter().flat_map(loose).collect();
        }
        Ok(matches
            .iter()
            .copied()
            .filter(|it| chosen.iter().any(|one| one.node == it.node))
            .collect())
    }
}

/// Whether the two play one part in two rows, as the names in a list do.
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
