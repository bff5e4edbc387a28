//! Decides where each candidate can be touched, or why it cannot be.

use super::collect::{self, Candidate};
use super::columns::{self, Column};
use super::cover::{self, Cover, Inquest, Part};
use super::element::{Element, Hidden, Whereabouts};
use super::findings::{Findings, Question};
use super::geometry::{Direction, Rect};
use super::kind::Kind;
use super::overlaps;
use super::showing::Showing;
use super::tree::Tree;

pub struct Placed {
    pub listed: Places,
    /// The nodes that have a name and no line.
    pub unlisted: Places,
    /// For each node, the part of the screen that the scroll views around it let it show in.
    pub clips: Vec<Rect>,
    pub cover: Cover,
    pub columns: Vec<Column>,
    pub question: Option<Question>,
}

#[derive(Default)]
pub struct Places {
    pub shown: Vec<Element>,
    pub hidden: Vec<Hidden>,
}

pub fn place(tree: &Tree, findings: &Findings) -> Placed {
    let (clips, candidates) = (clips(tree), collect::candidates(tree));
    let others = collect::unlisted(tree, &candidates);
    let part_of = |it: &Candidate| visible_part(tree, clips[it.element.node], it);
    let parts: Vec<Part> = candidates.iter().map(part_of).collect();
    let showing = Showing::new(&candidates, parts.iter().map(|part| part.as_ref().ok().copied()));
    let occluders = [tree.occluders.clone(), overlaps::find(tree, &clips, &showing)].concat();
    let cover = Cover::new(tree, occluders, findings);
    let buried = |node: usize, area: Rect| {
        cover.burial(tree, node, area).map(|it| cover::whereabouts_under(it, tree, node))
    };

    let mut inquest = Inquest { tree, cover: &cover, showing: &showing, findings, question: None };
    let settle = |(Candidate { element, .. }, part): (Candidate, Part)| {
        let node = element.node;
        let part = part.and_then(|part| inquest.free_part(node, part));
        // No scrolling helps if the whole of its list is covered.
        let area = if clips[node].is_empty() { tree.bounds } else { clips[node] };
        (element, part.map_err(|why| buried(node, area).unwrap_or(why)))
    };
    let mut members: Vec<_> = candidates.into_iter().zip(parts).map(settle).collect();
    let (columns, question) =
        (columns::review(tree, &mut members), inquest.question.map(|it| it.1));
    let unlisted = others.into_iter().map(|candidate| {
        let (node, part) = (candidate.element.node, part_of(&candidate));
        (candidate.element, part.and_then(|it| buried(node, it).map_or(Ok(it), Err)))
    });
    let (listed, unlisted) = (Places::of(members.into_iter()), Places::of(unlisted));
    Placed { listed, unlisted, clips, cover, columns, question }
}

impl Places {
    fn of(members: impl Iterator<Item = (Element, Part)>) -> Places {
        let mut places = Places::default();
        for (element, part) in members {
            match part {
                Ok(visible) => places.shown.push(element.touched_in(visible)),
                Err(whereabouts) => places.hidden.push(Hidden { element, whereabouts }),
            }
        }
        places
    }
}

fn clips(tree: &Tree) -> Vec<Rect> {
    let mut clips = vec![tree.bounds; tree.nodes.len()];
    for (index, node) in tree.nodes.iter().enumerate() {
        let Some(parent) = node.parent else { continue };
        let above = &tree.nodes[parent];
        clips[index] = match above.kind {
            Kind::ScrollArea | Kind::Menu | Kind::EditMenu if !above.frame.is_empty() => {
                clips[parent].intersection(above.frame)
            }
            _ => clips[parent],
        };
    }
    clips
}

/// What its scroll views and the certain occluders leave of it.
fn visible_part(tree: &Tree, clip: Rect, candidate: &Candidate) -> Part {
    let (node, active) = (candidate.element.node, candidate.active);
    let clipped = active.intersection(clip);
    if !clipped.is_touchable_part_of(active) {
        return Err(Whereabouts::Off { side: side_of(tree, node, active, clip), under: None });
    }
    let visible = cover::certain_part(tree, node, clipped, active)?;
    // The middle of what shows of a list's last row can be where the system takes touches.
    let indicator = tree.home_strip();
    let is_on_indicator =
        active.bottom() > tree.bounds.height + 1.0 && indicator.contains(visible.center());
    let above = Some(visible.without(indicator))
        .filter(|it| is_on_indicator && it.is_touchable_part_of(active));
    Ok(above.unwrap_or(visible))
}

/// A carousel that is itself out of sight has to be brought in first.
fn side_of(tree: &Tree, node: usize, active: Rect, clip: Rect) -> Direction {
    let areas = tree.ancestors(node).map(|above| &tree.nodes[above]).filter(|it| it.kind.scrolls());
    let window = areas.last().map(|outermost| outermost.frame.intersection(tree.bounds));
    match (clip.is_empty(), window.filter(|it| !it.is_empty())) {
        (false, _) => active.side_of(clip),
        (true, window) => active.side_of(window.unwrap_or(tree.bounds)),
    }
}
