//! Names controls by the texts in and beside them, as a screen reader does. Android leaves most unlabelled.

use super::xml::View;
use crate::common::prelude::*;
use crate::screen::{Kind, Node, Rect, Tree};

/// A view with more texts than this is a card or a page, whose texts keep their own lines.
const MOST_TEXTS_IN_A_ROW: usize = 4;
const CAPTION_GAP: f64 = 24.0;

pub fn add(tree: &mut Tree, views: &[View]) {
    // From the inside out, so that a text names the nearest control around it.
    for index in tree.indices().rev() {
        if tree[index].kind.is_control() {
            take_role(tree, views, index);
            take_texts(tree, index);
        }
    }
    for index in tree.indices() {
        take_caption(tree, index);
        // The hint is all the name that most fields have, and only an empty one shows it.
        let node = &mut tree.nodes[index];
        if node.kind.is_control() && node.label.is_none() {
            node.label = views[index].hint.clone();
        }
    }
}

/// Compose gives a control's type to an empty view inside it.
fn take_role(tree: &mut Tree, views: &[View], index: usize) {
    let is_role = |&it: &usize| {
        matches!(tree[it].kind, Kind::CheckBox | Kind::RadioButton)
            && !views[it].is_checkable
            && !views[it].is_clickable
    };
    let role = tree.children(index).find(is_role);
    if let Some(role) = role {
        tree.nodes[index].kind = std::mem::take(&mut tree.nodes[role].kind);
    }
}

fn take_texts(tree: &mut Tree, index: usize) {
    let (parts, node) = (own_parts(tree, index), &tree[index]);
    let with_label = |test: fn(Kind) -> bool| {
        parts
            .iter()
            .copied()
            .filter(|&it| test(tree[it].kind) && tree[it].label.is_some())
            .collect_vec()
    };
    let texts = Some(with_label(Kind::is_text)).filter(|it| !it.is_empty());
    let texts = texts.unwrap_or_else(|| with_label(|kind| kind == Kind::Image));
    let inner_controls = parts.iter().filter(|&&it| tree[it].kind.is_control()).collect_vec();
    let is_page =
        node.frame.area() > tree.bounds.area() / 2.0 && texts.len() + inner_controls.len() > 1;
    let is_wrapper = node.label.is_none() && texts.is_empty() && !inner_controls.is_empty();
    if matches!(node.kind, Kind::Button | Kind::Cell) && (is_page || is_wrapper) {
        tree.nodes[index].kind = Kind::Group;
        return;
    }
    let Some((&title, rest)) = texts.split_first().filter(|_| node.label.is_none()) else { return };
    // A row's summary is its value, so that "Display" names one row although other summaries have the word.
    let has_state = node.kind.is_field()
        || node.value.is_some()
        || inner_controls.iter().any(|&&it| tree[it].kind.has_state());
    let summary = if has_state || texts.len() > MOST_TEXTS_IN_A_ROW { &[] } else { rest };
    let summary = summary.iter().filter_map(|&it| take_text(tree, it)).join(", ");
    let label = take_text(tree, title);
    let node = &mut tree.nodes[index];
    node.traits.back |= label.as_deref() == Some("Back");
    (node.label, node.value) =
        (label, node.value.take().or(Some(summary).filter(|it| !it.is_empty())));
}

/// The descendants that are not inside another control.
fn own_parts(tree: &Tree, index: usize) -> Vec<usize> {
    let inside = |it: usize| Some(it).filter(|&it| it < tree[index].end);
    let next = |&it: &usize| inside(if tree[it].kind.is_control() { tree[it].end } else { it + 1 });
    std::iter::successors(inside(index + 1), next).collect()
}

fn take_text(tree: &mut Tree, index: usize) -> Option<String> {
    let node = &mut tree.nodes[index];
    node.kind = Kind::Group;
    node.label.take()
}

/// A switch or a slider with no label is named by the first of the texts beside it, or on the line above it.
fn take_caption(tree: &mut Tree, index: usize) {
    let node = &tree[index];
    let is_nameless = node.label.is_none() && !tree.is_inside(index, Kind::is_control);
    if !(is_nameless && node.kind.has_state() && node.kind.is_control()) {
        return;
    }
    let is_text = |&it: &usize| tree[it].parent == node.parent && tree[it].kind == Kind::StaticText;
    let texts = || (0..index).rev().take_while(is_text);
    let first_on = |line: Rect| {
        let is_level = |it: Rect| it.y < line.bottom() && line.y < it.bottom();
        texts().take_while(|&it| is_level(tree[it].frame)).last()
    };
    let above = texts().next().map(|it| tree[it].frame);
    let above = above.filter(|it| {
        node.kind == Kind::Slider && (0.0..=CAPTION_GAP).contains(&(node.frame.y - it.bottom()))
    });
    let Some(caption) = first_on(node.frame).or_else(|| first_on(above?)) else { return };
    // The control takes its caption's place, and so is listed before the texts that explain it.
    let (label, end) = (take_text(tree, caption), tree[caption].end);
    tree.nodes[caption] = Node { label, end, ..tree[index].clone() };
    tree.nodes[index] =
        Node { parent: tree[index].parent, end: tree[index].end, ..Node::default() };
}
