//! Decides where each candidate can be touched, or why it cannot be.

use super::collect::Candidate;
use super::element::{Element, Hidden, Whereabouts};
use super::geometry::{Direction, Rect};
use super::kind::Kind;
use super::layers::Layers;
use super::tree::Tree;

/// A thinner sliver of a larger element is too easy to miss.
const THINNEST_TARGET: f64 = 6.0;
/// Elements that overlap are near each other in the tree, and looking no further keeps this linear.
const NEIGHBOURS: usize = 12;

pub fn place(
    tree: &Tree,
    layers: &Layers,
    bounds: Rect,
    candidates: Vec<Candidate>,
) -> (Vec<Element>, Vec<Hidden>) {
    let clips = clips(tree, bounds);
    let parts: Vec<_> = (candidates.iter())
        .map(|candidate| match candidate.element.node {
            node if layers.reaches(node) => visible_part(tree, layers, clips[node], candidate),
            _ => Err(Whereabouts::UnderAlert),
        })
        .collect();
    let places: Vec<_> = (0..candidates.len())
        .map(|at| {
            // What has slid under a bar does not sit on the bar's own buttons.
            let later = candidates.iter().zip(&parts).skip(at + 1).take(NEIGHBOURS);
            let later = later.filter_map(|(other, part)| Some((other.element.kind, part.ok()?)));
            clear_of_neighbours(parts[at]?, &candidates[at].element, later)
        })
        .collect();
    let (mut shown, mut hidden) = (Vec::new(), Vec::new());
    for (Candidate { element, .. }, place) in candidates.into_iter().zip(places) {
        match place {
            Ok(visible) => shown.push(Element { point: visible.center(), ..element }),
            Err(whereabouts) => hidden.push(Hidden { element, whereabouts }),
        }
    }
    (shown, hidden)
}

/// For each node, the part of the screen that the scroll views around it let it show in.
pub fn clips(tree: &Tree, bounds: Rect) -> Vec<Rect> {
    let mut clips = vec![bounds; tree.nodes.len()];
    for (index, node) in tree.nodes.iter().enumerate() {
        let Some(parent) = node.parent else { continue };
        let above = &tree.nodes[parent];
        clips[index] = match above.kind {
            Kind::ScrollArea if !above.frame.is_empty() => clips[parent].intersection(above.frame),
            _ => clips[parent],
        };
    }
    clips
}

fn visible_part(
    tree: &Tree,
    layers: &Layers,
    clip: Rect,
    candidate: &Candidate,
) -> Result<Rect, Whereabouts> {
    let active = candidate.active;
    let mut visible = active.intersection(clip);
    if !is_touchable(visible, active) {
        return Err(Whereabouts::Off(side_of(clip, active)));
    }
    for cover in &layers.covers {
        if cover.region.overlaps(visible) && cover.lies_over(tree, candidate.element.node) {
            visible = visible.without(cover.region);
            if !is_touchable(visible, active) {
                return Err(Whereabouts::Off(cover.side));
            }
        }
    }
    Ok(visible)
}

/// Moves the point off any later control that sits on it.
fn clear_of_neighbours(
    mut visible: Rect,
    element: &Element,
    later: impl Iterator<Item = (Kind, Rect)>,
) -> Result<Rect, Whereabouts> {
    for (kind, frame) in later {
        if element.kind.is_plain() || kind.is_plain() || !frame.contains(visible.center()) {
            continue;
        }
        let rest = visible.without(frame);
        if is_touchable(rest, visible) {
            visible = rest;
        } else if element.kind.is_field() && kind == Kind::Button {
            // A form's pinned button. Tree order is not depth order, so other pairs are left to
            // the point read before a touch.
            return Err(Whereabouts::Off(Direction::Down));
        }
    }
    Ok(visible)
}

fn is_touchable(part: Rect, whole: Rect) -> bool {
    let enough = |length: f64| (length - 0.01).clamp(1.5, THINNEST_TARGET);
    part.width >= enough(whole.width) && part.height >= enough(whole.height)
}

fn side_of(window: Rect, frame: Rect) -> Direction {
    if frame.y > window.bottom() - THINNEST_TARGET {
        Direction::Down
    } else if frame.bottom() < window.y + THINNEST_TARGET {
        Direction::Up
    } else if frame.x > window.right() - THINNEST_TARGET {
        Direction::Right
    } else {
        Direction::Left
    }
}
