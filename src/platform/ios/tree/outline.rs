//! Finds the app, its windows and its alert, which the readers name differently.
//!
//! idb's in-simulator reader looks up the runtime's type numbers in the wrong table. It calls the
//! app `Other`, each window `Application`, an alert `Group` or `Drawer`, and a group `Sheet`. idb
//! may correct that, so the true names are accepted too.

use super::json::Document;
use super::vocabulary::class;
use crate::screen::{Kind, Node, Tree};

const SPRINGBOARD: &str = "SpringBoard";

pub fn mark(document: &mut Document) {
    let tree = &mut document.tree;
    let roots = roots(tree);
    let is_window = |it: usize| tree[it].kind == Kind::Application && tree[it].label.is_none();
    let is_misnamed_app =
        |&root: &usize| tree[root].kind != Kind::Application && tree.children(root).any(is_window);
    let has_wrong_names = roots.iter().any(is_misnamed_app);
    let apps: Vec<usize> = roots.into_iter().filter_map(|root| app_at(tree, root)).collect();
    let sheet = class("Sheet");
    for node in &mut tree.nodes {
        match node.kind {
            Kind::Application => node.kind = Kind::Window,
            Kind::Alert if has_wrong_names && node.class == sheet => node.kind = Kind::Group,
            _ => {}
        }
    }
    apps.iter().for_each(|&app| tree.nodes[app].kind = Kind::Application);

    tree.is_system = apps.first().is_some_and(|app| document.named_by_a_space.contains(app));
    tree.app = match tree.is_system {
        true => Some(SPRINGBOARD.into()),
        false => apps.iter().find_map(|&app| tree[app].label.clone()),
    };
    tree.is_system |= tree.app.as_deref() == Some(SPRINGBOARD);
    let pid = |app: &usize| document.pids.iter().find(|(node, _)| node == app).map(|it| it.1);
    tree.pid = apps.iter().find_map(pid);
    tree.has_alert = document.modal.is_some();
    if let Some(modal) = &document.modal {
        mark_alert(tree, modal.label.as_deref(), has_wrong_names);
    }
}

/// The outermost elements. A document is a nameless, typeless node above them.
fn roots(tree: &Tree) -> Vec<usize> {
    let is_document = |node: &Node| {
        let is_typeless = node.class == 0 && node.kind == Kind::Group;
        is_typeless && node.end == tree.nodes.len() && node.frame.is_empty()
    };
    match tree.nodes.first().is_some_and(is_document) {
        true => tree.children(0).collect(),
        false => tree.indices().filter(|&index| tree[index].parent.is_none()).collect(),
    }
}

/// The app's node. That is the root, unless the root is a lone element or only wraps the app.
fn app_at(tree: &Tree, root: usize) -> Option<usize> {
    let node = &tree[root];
    let may_be_app = node.class == class("Other") && node.frame.is_at_origin() && root <= 1;
    match (node.kind, tree.children(root).find(|&it| tree[it].kind == Kind::Application)) {
        (Kind::Application, _) => Some(root),
        (_, Some(inner)) if node.label.is_none() && tree[inner].label.is_some() => Some(inner),
        (_, Some(_)) => Some(root),
        // The app has no window yet.
        (Kind::Group, None) if may_be_app => Some(root),
        _ => None,
    }
}

/// Marks the alert that the document's `modal` member means. `label` is its title, if it has one.
fn mark_alert(tree: &mut Tree, label: Option<&str>, has_wrong_names: bool) {
    let holds_control = tree.holds(|node| node.kind.is_control());
    let alert_classes = [class("Group"), class("Drawer")];
    let score = |index: usize| {
        let node = &tree[index];
        let has_label = label.is_some() && node.label.as_deref() == label;
        let has_type = has_wrong_names && alert_classes.contains(&node.class);
        let is_container = matches!(node.kind, Kind::Group | Kind::Alert) && holds_control[index];
        (is_container && (has_label || has_type)).then_some((has_label && has_type, has_label))
    };
    let candidates = tree.indices().filter(|&index| score(index).is_some());
    if let Some(alert) = candidates.max_by_key(|&index| score(index)) {
        tree.nodes[alert].kind = Kind::Alert;
    }
}
