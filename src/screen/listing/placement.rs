//! Decides where each candidate can be touched, or why it cannot be.

use super::candidates::{self, Candidate};
use crate::common::prelude::*;
use crate::screen::cover::{
    Column, Cover, Findings, FreeArea, FreeAreaFinder, Question, SpatialIndex, columns, occlusion,
    overlaps,
};
use crate::screen::model::{Direction, Element, Hidden, HiddenReason, Kind, Node, Rect, Tree};

pub struct Placement {
    pub listed: Elements,
    /// The named nodes that get no line.
    pub unlisted: Elements,
    /// For each node, the part of the screen in which the scroll views around it let it show.
    pub clips: Vec<Rect>,
    pub cover: Cover,
    pub columns: Vec<Column>,
    pub question: Option<Question>,
}

#[derive(Default)]
pub struct Elements {
    pub shown: Vec<Element>,
    pub hidden: Vec<Hidden>,
}

pub fn place(tree: &Arc<Tree>, findings: &Findings) -> Placement {
    let (clips, listed) = (clips(tree), candidates::listed(tree));
    let clip = |it: Candidate| {
        let part = visible_part(tree, clips[it.element.node], &it);
        (it.element, part)
    };
    let mut unlisted: Vec<_> = candidates::unlisted(tree, &listed).into_iter().map(clip).collect();
    let mut listed: Vec<_> = listed.into_iter().map(clip).collect();
    let entries = listed.iter().filter_map(|(it, part)| Some((it.node, *part.as_ref().ok()?)));
    let visible = SpatialIndex::new(entries.collect());
    let occluders = [tree.occluders.clone(), overlaps::find(tree, &clips, &visible)].concat();
    let cover = Cover::new(tree.clone(), occluders, findings);

    let mut finder = FreeAreaFinder { cover: &cover, visible: &visible, findings, question: None };
    for &mut (Element { node, .. }, ref mut part) in &mut listed {
        let free = part.clone().and_then(|part| finder.free_area(node, part));
        // Scrolling does not help if the element's whole list is covered.
        let list = if clips[node].is_empty() { tree.bounds } else { clips[node] };
        *part = free.map_err(|why| cover.blocks(node, list).unwrap_or(why));
    }
    for (element, part) in &mut unlisted {
        *part = part.clone().and_then(|it| cover.blocks(element.node, it).map_or(Ok(it), Err));
    }
    let (columns, question) = (columns::review(tree, &mut listed), finder.question.map(|it| it.1));
    Placement { listed: split(listed), unlisted: split(unlisted), clips, cover, columns, question }
}

fn split(all: Vec<(Element, FreeArea)>) -> Elements {
    let mut elements = Elements::default();
    for (element, part) in all {
        match part {
            Ok(visible) => elements.shown.push(element.touched_in(visible)),
            Err(reason) => elements.hidden.push(Hidden { element, reason }),
        }
    }
    elements
}

fn clips(tree: &Tree) -> Vec<Rect> {
    let mut clips = vec![tree.bounds; tree.nodes.len()];
    for (index, node) in tree.nodes.iter().enumerate() {
        let Some(parent) = node.parent else { continue };
        let Node { kind, frame, .. } = tree[parent];
        let does_clip =
            matches!(kind, Kind::ScrollArea | Kind::Menu | Kind::EditMenu) && !frame.is_empty();
        clips[index] = if does_clip { clips[parent].intersection(frame) } else { clips[parent] };
    }
    clips
}

/// What a candidate's scroll views and the certain occluders leave of it.
fn visible_part(tree: &Tree, clip: Rect, candidate: &Candidate) -> FreeArea {
    let (node, active) = (candidate.element.node, candidate.active);
    let clipped = active.intersection(clip);
    if !clipped.is_touchable_part_of(active) {
        return Err(HiddenReason::Off { side: side_of(tree, node, active, clip), under: None });
    }
    let visible = occlusion::certain_part(tree, node, clipped, active)?;
    // The visible part of a list's last row can have its middle where the system takes touches.
    let strip = tree.gesture_area();
    let is_on_strip =
        active.bottom() > tree.bounds.height + 1.0 && strip.contains(visible.center());
    let above = visible.without(strip);
    Ok(if is_on_strip && above.is_touchable_part_of(active) { above } else { visible })
}

/// Which way to scroll. A carousel that is itself off screen has to be scrolled into view first.
fn side_of(tree: &Tree, node: usize, active: Rect, clip: Rect) -> Direction {
    let outermost =
        tree.scroll_areas(node).last().map(|it| tree[it].frame.intersection(tree.bounds));
    let window = [clip].into_iter().chain(outermost).find(|it| !it.is_empty());
    active.side_of(window.unwrap_or(tree.bounds))
}
