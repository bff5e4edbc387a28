//! Finds the occluders that any tree can have: views that lie over elements, and the edges of
//! views whose contents run past them. None is certain.

use super::geometry::{Direction, Rect};
use super::kind::Kind;
use super::obstacle::Obstacle;
use super::occluder::{Certainty, Occluder};
use super::showing::Showing;
use super::tree::Tree;
use crate::common::quoted;

/// No real screen has more, and each one is tried against every element.
const MOST: usize = 32;
const SMALLEST: f64 = 20.0;

pub fn find(tree: &Tree, clips: &[Rect], showing: &Showing) -> Vec<Occluder> {
    let (mut found, mut skip_until) = (Vec::<Occluder>::new(), 0);
    for (index, node) in tree.nodes.iter().enumerate() {
        let region = node.frame.intersection(clips[index]);
        if index < skip_until || region.width.min(region.height) < SMALLEST {
            continue;
        }
        let is_systems = matches!(node.kind, Kind::Key | Kind::Keyboard | Kind::StatusBar);
        if node.kind.is_listed() || node.kind.is_bar() || is_systems || node.kind == Kind::ScrollBar
        {
            skip_until = if node.kind == Kind::Other { skip_until } else { node.end };
        } else if node.kind != Kind::Application && found.len() < MOST {
            // A view that only fills the one around it is the same cover.
            let repeats = |new: &Occluder, old: &Occluder| {
                old.region.coincides(new.region)
                    && tree.subtree(old.node).contains(&index)
                    && showing.among(&(old.node..index)).is_empty()
            };
            let views =
                [later_view(tree, showing, index, region), header(tree, showing, index, region)];
            for new in views.into_iter().flatten().chain(edges(tree, showing, index)) {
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
fn later_view(tree: &Tree, showing: &Showing, index: usize, region: Rect) -> Option<Occluder> {
    let (node, parent) = (&tree.nodes[index], tree.nodes[index].parent?);
    let is_presented = tree.is_presented(index);
    let is_beneath = |other: usize| {
        // A bar that hides this view is over it, and so are the bar's items.
        let is_over = |bar: &Occluder| {
            tree.nodes[bar.node].kind.is_bar()
                && bar.may_hide(index)
                && tree.subtree(bar.node).contains(&other)
        };
        // A stepper's frame spans its row, and takes in the caption that names it.
        let is_caption = node.label.is_some() && node.label == tree.nodes[other].label;
        tree.nodes[other].end <= index
            && !is_caption
            && (is_presented || !tree.occluders.iter().any(is_over))
    };
    let beneath = || showing.within(region, 0..index).filter(|it| is_beneath(it.0));
    beneath().next()?;

    let is_own = |it: &&(usize, Rect)| !tree.is_inside(it.0, Kind::is_bar);
    let mut content: Vec<_> = showing.among(&tree.subtree(index)).iter().filter(is_own).collect();
    let is_flattened = content.is_empty();
    if is_flattened {
        // React Native leaves a view empty, and puts what it holds after it.
        let later = showing.among(&(node.end..tree.nodes[parent].end)).iter();
        content = later.take_while(|it| region.encloses(it.1) && is_own(it)).collect();
    }
    let is_background = is_flattened
        && (tree.nodes[parent].kind.scrolls() || node.frame.coincides(tree.nodes[parent].frame));
    let share = region.area() / tree.bounds.area();
    // Pages are full of empty views that let touches through.
    let is_marked = node.kind == Kind::Dimming || node.id.is_some() && share >= 0.5;
    if content.is_empty() && !is_marked {
        return None;
    }
    // A view that only holds a smaller one, as a toast's does, lets touches through.
    let is_filled = content.first().zip(content.last()).is_some_and(|(first, last)| {
        let holder = tree.ancestors(first.0).find(|&above| tree.nodes[above].end > last.0);
        holder.is_some_and(|it| {
            tree.nodes[it].frame.intersection(region).area() >= region.area() * 0.9
        })
    });
    // Content can begin under a header or a grabber, which comes before it.
    let is_under_header = || beneath().all(|(_, at)| f64::from(at.y) < content[0].1.y);
    let collisions = content.iter().filter(|it| {
        showing.at(it.1.center(), index).any(|(other, _)| other < index && is_beneath(other))
    });
    let is_likely = is_filled
        && node.kind != Kind::Dimming
        && (collisions.count() >= 2
            || !is_background && is_presented && content.len() >= 2 && !is_flattened
            || !is_background && share <= 0.6 && !is_under_header());
    let first_label = content.iter().find_map(|it| tree.nodes[it.0].label.as_deref());
    let name = match first_label.filter(|_| !node.is_named()) {
        Some(label) => format!("the view that shows {}", quoted(label)),
        None => Obstacle::of(node, None).name,
    };
    let certainty = if is_likely { Certainty::Likely } else { Certainty::Unlikely };
    Some(Occluder::new(index, region, 0..index, certainty).only_over(is_beneath).named(&name))
}

/// A header that comes before the list that slides under it.
fn header(tree: &Tree, showing: &Showing, index: usize, region: Rect) -> Option<Occluder> {
    let node = &tree.nodes[index];
    let is_header = node.kind == Kind::Group
        && region.width >= tree.bounds.width * 0.9
        && region.y <= tree.insets.top + SMALLEST
        && region.height <= tree.bounds.height / 4.0
        && tree.scroll_area(index).is_none()
        && !showing.among(&tree.subtree(index)).is_empty();
    let mut later = node.end..tree.nodes[node.parent.filter(|_| is_header)?].end;
    let list = later.find(|&later| tree.nodes[later].kind.scrolls())?;
    // The second of two pages has a header too, which comes before its list.
    let is_replaced = showing.among(&(node.end..list)).iter().any(|it| it.1.overlaps(region));
    let region = Rect::between(region.x, 0.0, region.right(), region.bottom());
    let slides_under = tree.nodes[list].frame.intersection(region).is_touchable_part_of(region);
    let header = Occluder::new(index, region, tree.subtree(list), Certainty::Likely);
    (slides_under && !is_replaced).then(|| header.towards(Direction::Up).named("the header"))
}

/// Some readers give a list as a plain group, with rows that run past its ends.
fn edges(tree: &Tree, showing: &Showing, index: usize) -> Vec<Occluder> {
    let (frame, Rect { width, height, .. }) = (tree.nodes[index].frame, tree.bounds);
    let rows = showing.among(&tree.subtree(index));
    if tree.nodes[index].kind.scrolls() || rows.iter().all(|it| frame.contains(it.1.center())) {
        return Vec::new();
    }
    let edge = |(side, beyond): (Direction, Rect)| {
        let row = rows.iter().find(|it| beyond.contains(it.1.center()))?.1;
        let across = |it: Rect| if side.is_vertical() { it.x } else { it.y };
        let is_in_line =
            |it: &(usize, Rect)| frame.encloses(it.1) && (across(it.1) - across(row)).abs() <= 1.0;
        let is_likely = rows.len() > 2 && rows.iter().any(is_in_line);
        let certainty = if is_likely { Certainty::Likely } else { Certainty::Unlikely };
        Some(
            Occluder::new(index, beyond, index + 1..tree.nodes[index].end, certainty).towards(side),
        )
    };
    let sides = [
        (Direction::Up, Rect::between(0.0, 0.0, width, frame.y)),
        (Direction::Down, Rect::between(0.0, frame.bottom(), width, height)),
        (Direction::Left, Rect::between(0.0, 0.0, frame.x, height)),
        (Direction::Right, Rect::between(frame.right(), 0.0, width, height)),
    ];
    sides.into_iter().filter_map(edge).collect()
}
