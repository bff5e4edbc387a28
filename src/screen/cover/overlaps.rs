//! Finds the occluders that a tree of any platform can have: views that lie over elements, and the
//! edges of views whose contents overflow. None of them is certain.

use super::findings::Obstacle;
use super::spatial_index::{Entry, SpatialIndex};
use crate::common::prelude::*;
use crate::screen::model::{Certainty, Direction, Kind, Occluder, Rect, Tree};

/// No real screen has more, and each one is tried against every element.
const MOST_OCCLUDERS: usize = 32;
const SMALLEST: f64 = 20.0;

pub fn find(tree: &Tree, clips: &[Rect], visible: &SpatialIndex) -> Vec<Occluder> {
    let (mut found, mut skip_until) = (Vec::<Occluder>::new(), 0);
    for (index, node) in tree.nodes.iter().enumerate() {
        let region = node.frame.intersection(clips[index]);
        if index < skip_until || region.shorter_side() < SMALLEST || node.kind == Kind::Other {
            continue;
        }
        if node.kind.is_listed() || node.kind.is_bar() || node.kind.is_system_view() {
            skip_until = node.end;
        } else if node.kind != Kind::Application && found.len() < MOST_OCCLUDERS {
            // A view that exactly fills the one around it is not a second occluder.
            let repeats = |new: &Occluder, old: &Occluder| {
                old.region.coincides(new.region)
                    && tree.contains(old.node, index)
                    && visible.among(old.node..index).is_empty()
            };
            let views = [later_view, header].map(|find| find(tree, visible, index, region));
            for new in views.into_iter().flatten().chain(edges(tree, visible, index)) {
                match found.iter_mut().find(|old| repeats(&new, old)) {
                    Some(old) if new.certainty == Certainty::Likely => *old = new,
                    Some(_) => {}
                    None => found.push(new),
                }
            }
        }
    }
    found
}

/// A view that is drawn after elements that it overlaps.
fn later_view(tree: &Tree, visible: &SpatialIndex, index: usize, region: Rect) -> Option<Occluder> {
    let (node, parent) = (&tree[index], tree[index].parent?);
    let is_presented = tree.is_presented(index);
    let is_beneath = |other: usize| {
        // If a bar hides this view, then the bar's items are over the view too.
        let is_over = |bar: &Occluder| {
            tree[bar.node].kind.is_bar() && bar.may_hide(index) && tree.contains(bar.node, other)
        };
        // A stepper's frame spans its row, but it does not hide its own caption.
        let is_caption = node.label.is_some() && node.label == tree[other].label;
        tree[other].end <= index
            && !is_caption
            && (is_presented || !tree.occluders.iter().any(is_over))
    };
    let beneath = || visible.before(index, region).filter(|it| is_beneath(it.0));
    beneath().next()?;

    let is_own = |it: &&Entry| !tree.is_inside(it.0, Kind::is_bar);
    let mut content: Vec<_> = visible.among(tree.subtree(index)).iter().filter(is_own).collect();
    let is_flattened = content.is_empty();
    if is_flattened {
        // React Native flattens views: it leaves one empty and puts its children after it.
        let later = visible.among(node.end..tree[parent].end).iter();
        content = later.take_while(|it| region.encloses(it.1) && is_own(it)).collect();
    }
    let is_background =
        is_flattened && (tree[parent].kind.scrolls() || node.frame.coincides(tree[parent].frame));
    let share = region.area() / tree.bounds.area();
    // Pages are full of empty views that let touches through.
    let is_marked = node.kind == Kind::Dimming || node.id.is_some() && share >= 0.5;
    if content.is_empty() && !is_marked {
        return None;
    }
    // A view that only wraps a smaller one, as a toast's container does, lets touches through.
    let is_filled = content.first().zip(content.last()).is_some_and(|(first, last)| {
        let holder = tree.ancestors(first.0).find(|&above| tree[above].end > last.0);
        holder.is_some_and(|it| tree[it].frame.intersection(region).area() >= region.area() * 0.9)
    });
    // A header or a grabber comes earlier in the tree, and may overlap the top of the content.
    let is_under_header = || beneath().all(|it| f64::from(it.1.center().y) < content[0].1.y);
    let collisions = content.iter().filter(|it| {
        visible.at(it.1.center(), index).any(|(other, _)| other < index && is_beneath(other))
    });
    let is_likely = is_filled
        && node.kind != Kind::Dimming
        && (collisions.count() >= 2
            || !is_background && is_presented && content.len() >= 2 && !is_flattened
            || !is_background && share <= 0.6 && !is_under_header());
    let first_label = content.iter().find_map(|it| tree[it.0].label.as_deref());
    let name = match first_label.filter(|_| !node.is_named()) {
        Some(label) => format!("the view that shows {}", quoted(label)),
        None => Obstacle::name_of(node),
    };
    let view = Occluder::new(index, region, 0..index, Certainty::likely_if(is_likely));
    Some(view.only_over(is_beneath).named(&name))
}

/// A header that comes before its list in the tree, though the list scrolls under it.
fn header(tree: &Tree, visible: &SpatialIndex, index: usize, region: Rect) -> Option<Occluder> {
    let node = &tree[index];
    let is_header = node.kind == Kind::Group
        && region.width >= tree.bounds.width * 0.9
        && region.y <= tree.insets.top + SMALLEST
        && region.height <= tree.bounds.height / 4.0
        && !tree.is_inside(index, Kind::scrolls)
        && !visible.among(tree.subtree(index)).is_empty();
    let mut later = node.end..tree[node.parent.filter(|_| is_header)?].end;
    let list = later.find(|&later| tree[later].kind.scrolls())?;
    // If another header lies in the same place, the list belongs to that later page.
    let is_replaced = visible.among(node.end..list).iter().any(|it| it.1.overlaps(region));
    let region = Rect::between(region.x, 0.0, region.right(), region.bottom());
    let slides_under = tree[list].frame.intersection(region).is_touchable_part_of(region);
    let header = Occluder::new(index, region, tree.subtree(list), Certainty::Likely);
    (slides_under && !is_replaced).then(|| header.towards(Direction::Up).named("the header"))
}

/// Some readers give a list as a plain group, with rows that run past its ends.
fn edges(tree: &Tree, visible: &SpatialIndex, index: usize) -> Vec<Occluder> {
    let (frame, Rect { width, height, .. }) = (tree[index].frame, tree.bounds);
    let rows = visible.among(tree.subtree(index));
    if tree[index].kind.scrolls() || rows.iter().all(|it| frame.contains(it.1.center())) {
        return Vec::new();
    }
    let edge = |(side, beyond): (Direction, Rect)| {
        let row = rows.iter().find(|it| beyond.contains(it.1.center()))?.1;
        let across = |it: Rect| if side.is_vertical() { it.x } else { it.y };
        let is_in_line =
            |it: &Entry| frame.encloses(it.1) && (across(it.1) - across(row)).abs() <= 1.0;
        let certainty = Certainty::likely_if(rows.len() > 2 && rows.iter().any(is_in_line));
        Some(Occluder::new(index, beyond, index + 1..tree[index].end, certainty).towards(side))
    };
    let sides = [
        (Direction::Up, Rect::between(0.0, 0.0, width, frame.y)),
        (Direction::Down, Rect::between(0.0, frame.bottom(), width, height)),
        (Direction::Left, Rect::between(0.0, 0.0, frame.x, height)),
        (Direction::Right, Rect::between(frame.right(), 0.0, width, height)),
    ];
    sides.into_iter().filter_map(edge).collect()
}
