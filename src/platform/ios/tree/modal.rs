//! Finds the alert, menu or sheet that blocks the rest of the screen.

use std::ops::Range;

use crate::screen::{Certainty, Kind, Node, Occluder, Rect, Tree};

pub fn occluders(tree: &Tree) -> Vec<Occluder> {
    let holds_content = tree.holds(|node| node.kind.is_listed());
    let found = alert(tree, &holds_content)
        .or_else(|| dimmed_sheet(tree, &holds_content))
        .or_else(|| page_sheet(tree));
    // The reader can say that an alert is up, or give the alert alone. It then hides nothing.
    let alone = || vec![modal(tree, tree.indices(), Certainty::Certain)];
    found.or_else(|| (tree.has_alert || is_bare_alert(tree)).then(alone)).unwrap_or_default()
}

/// An occluder that hides every node outside `own`.
fn modal(tree: &Tree, own: Range<usize>, certainty: Certainty) -> Occluder {
    let all = Occluder::new(own.start, tree.bounds, tree.indices(), certainty);
    Occluder { is_modal: true, ..all.only_over(|it| !own.contains(&it)) }
}

/// Only a point read beside a sheet can show whether it lets touches through to the page.
fn sheet(tree: &Tree, own: Range<usize>, frame: Rect, certainty: Certainty) -> Vec<Occluder> {
    let body = Occluder::new(own.start, frame, 0..own.start, Certainty::Certain).named("the sheet");
    vec![modal(tree, own, certainty), body]
}

fn alert(tree: &Tree, holds_content: &[bool]) -> Option<Vec<Occluder>> {
    let is_content = |node: &Node| node.kind.is_listed();
    // A page that can present a sheet has its own dimming view, which has nothing under it.
    let dims_something = |index: usize| {
        tree.ancestors(index).nth(2).is_none() || tree.nodes[..index].iter().any(is_content)
    };
    let own = tree.indices().rev().find_map(|index| {
        let (node, rest) = (&tree[index], index..tree.nodes.len());
        match node.kind {
            _ if !node.frame.overlaps(tree.bounds) => None,
            Kind::Alert | Kind::Menu if holds_content[index] => Some(tree.subtree(index)),
            Kind::Alert if node.parent.is_none() => Some(rest),
            Kind::Dimming if node.is_named() && dims_something(index) => Some(rest),
            _ => None,
        }
    });
    let own = own.filter(|own| tree.nodes[own.start + 1..own.end].iter().any(is_content))?;
    // A web page's dialog need not be modal.
    let certainty = if tree[own.start].traits.web { Certainty::Likely } else { Certainty::Certain };
    // What the app presents later in the same window is not under the alert.
    let window_of = |it: usize| tree[it].parent.filter(|&above| tree[above].kind == Kind::Window);
    let later =
        tree.ancestors(own.start).find_map(|it| Some(tree[it].end..tree[window_of(it)?].end));
    let later = later.unwrap_or_default();
    Some(vec![modal(tree, own, certainty).only_over(|it| !later.contains(&it))])
}

/// UIKit presents a sheet in a new child of the window, which holds a dimming view and then the
/// sheet, and leaves the page that it covers in an earlier child.
fn dimmed_sheet(tree: &Tree, holds_content: &[bool]) -> Option<Vec<Occluder>> {
    let bounds = tree.bounds;
    let has_content = |index: usize| holds_content[index] || tree[index].kind.is_listed();
    let presentation = |layer: usize| {
        let body = tree.children(layer).find(|&child| has_content(child))?;
        let frame = tree[body].frame;
        let dimming =
            tree.children(layer).find(|&it| it < body && tree[it].frame.encloses(bounds))?;
        let rises = frame.width >= bounds.width * 0.9 && frame.bottom() >= bounds.height - 20.0;
        let floats = (frame.center().x - bounds.center().x).abs() <= 2
            && (frame.center().y - bounds.center().y).abs() <= 50;
        let is_sheet = tree.children(layer).all(|child| child == body || !has_content(child))
            && holds_content[body]
            && frame.y > 0.0
            && frame.intersection(bounds).height >= bounds.height / 5.0
            && (rises || floats);
        // UIKit gives a dimming view a label when it takes touches to dismiss the sheet.
        let is_likely =
            tree[dimming].kind != Kind::Dimming || floats || frame.y < bounds.height / 4.0;
        is_sheet.then(|| sheet(tree, tree.subtree(layer), frame, Certainty::likely_if(is_likely)))
    };
    let apps = tree.indices().filter(|&index| tree[index].kind == Kind::Application);
    apps.flat_map(|app| tree.children(app))
        .flat_map(|window| tree.children(window).filter(|&layer| holds_content[layer]).skip(1))
        .filter_map(presentation)
        .last()
}

/// A page sheet has no type of its own. It shows as a second navigation stack over the first.
fn page_sheet(tree: &Tree) -> Option<Vec<Occluder>> {
    let bounds = tree.bounds;
    let mut bars = tree.nodes.iter().enumerate().filter(|(_, node)| {
        node.kind == Kind::NavigationBar && bounds.encloses(node.frame) && !node.frame.is_empty()
    });
    let (lower, lower_bar) = bars.next()?;
    let (upper, upper_bar) = bars.next_back()?;
    let page = tree.ancestors(upper).take_while(|&above| above > lower).last()?;
    let column = Rect { y: 0.0, height: bounds.height, ..upper_bar.frame };
    let is_same_bar = upper_bar.id == lower_bar.id && upper_bar.frame.coincides(lower_bar.frame);
    let is_page = tree[page].frame.height > upper_bar.frame.height * 2.0;
    let frame = Rect::between(column.x, upper_bar.frame.y - 20.0, column.right(), bounds.height);
    (is_page && !is_same_bar && column.contains(lower_bar.frame.center()))
        .then(|| sheet(tree, tree.subtree(page), frame, Certainty::Likely))
}

/// A shallow read gives an alert alone, and does not say that it is one. UIKit's alerts are a
/// centred column of text above buttons whose total width is fixed.
fn is_bare_alert(tree: &Tree) -> bool {
    const BUTTON_SPANS: [f64; 2] = [270.0, 288.0];
    // The small buttons on a location prompt's map, or in a field, are not answers.
    let is_answer =
        |it: &Node| it.kind == Kind::Button && it.frame.width >= 100.0 && it.frame.height >= 40.0;
    let is_shown = |it: &&Node| {
        it.kind.is_listed() && it.frame.overlaps(tree.bounds) && it.frame.bottom() > tree.insets.top
    };
    let outermost = tree.indices().filter(|&it| !tree.is_inside(it, Kind::is_control));
    let shown = outermost.map(|it| &tree[it]).filter(is_shown);
    let span = |of_answers: bool| {
        shown
            .clone()
            .filter(|it| is_answer(it) == of_answers)
            .map(|it| it.frame)
            .reduce(Rect::union)
    };
    let (Some(buttons), Some(words)) = (span(true), span(false)) else { return false };
    let (whole, middle) = (buttons.union(words), tree.bounds.center());
    BUTTON_SPANS.iter().any(|width| (buttons.width - width).abs() <= 1.5)
        && whole.width <= 330.0
        && words.bottom() <= buttons.y + 1.0
        && (buttons.center().x - middle.x).abs() <= 2
        && (tree.keyboard.is_some() || (whole.center().y - middle.y).abs() <= 50)
}
