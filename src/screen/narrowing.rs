//! `--near`: of several matches, the one that belongs with another element.

use super::element::{Element, Hidden};
use super::identity::Rows;
use super::snapshot::Snapshot;

/// Distances that differ by less than this many points are equal.
const TIE: f64 = 2.0;

impl Snapshot {
    /// For each anchor, the matches in its row or card, or else the nearest. Several are a tie.
    /// It fails with the match in an anchor's row if that is out of reach, since the nearest
    /// would then be another row's.
    pub(super) fn beside<'a>(
        &'a self,
        anchors: &[&'a Element],
        matches: &[&'a Element],
        hidden: &[&'a Hidden],
    ) -> Result<Vec<&'a Element>, &'a Hidden> {
        let rows = Rows::of(self);
        let belongs = |it: &Element, anchor: &Element| {
            it.node == anchor.node
                || rows.around(it).iter().any(|other| other.node == anchor.node)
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
            chosen = anchors.iter().flat_map(|anchor| nearest(matches.to_vec(), anchor)).collect();
        }
        Ok(matches
            .iter()
            .copied()
            .filter(|it| chosen.iter().any(|one| one.node == it.node))
            .collect())
    }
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
