//! Finds the app, its windows and its alert, which the readers name differently.
//!
//! idb's in-simulator reader names the runtime's type numbers from the wrong table: the app comes
//! as `Other`, each window as `Application`, an alert as `Group` or `Drawer`, and a group as
//! `Sheet`. idb may correct that, so the true names are taken too.

use super::json::Document;
use super::vocabulary::class;
use crate::screen::{Kind, Tree};

const SPRINGBOARD: &str = "SpringBoard";

pub fn mark(document: &mut Document) {
    let tree = &mut document.tree;
    let roots = roots(tree);
    let has_wrong_names = roots.iter().any(|&root| {
        let is_window = |child: usize| {
            tree.nodes[child].kind == Kind::Application && tree.nodes[child].label.is_none()
        };
        tree.nodes[root].kind != Kind::Application && tree.children(root).any(is_window)
    });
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
        false => apps.iter().find_map(|&app| tree.nodes[app].label.clone()),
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
    let is_document = |index: usize| {
        let node = &tree.nodes[index];
        index == 0
            && node.end == tree.nodes.len()
            && node.class == 0
            && node.frame.is_empty()
            && node.kind == Kind::Group
    };
    match tree.nodes.is_empty() {
        false if is_document(0) => tree.children(0).collect(),
        _ => (0..tree.nodes.len()).filter(|&index| tree.nodes[index].parent.is_none()).collect(),
    }
}

/// The root itself, unless it is a lone element or only wraps the app.
fn app_at(tree: &Tree, root: usize) -> Option<usize> {
    let node = &tree.nodes[root];
    let mut typed_as_apps =
        tree.children(root).filter(|&it| tree.nodes[it].kind == Kind::Application);
    let is_at_origin = node.frame.x == 0.0 && node.frame.y == 0.0;
    match (node.kind, typed_as_apps.next()) {
        (Kind::Application, _) => Some(root),
        (_, Some(inner)) if node.label.is_none() && tree.nodes[inner].label.is_some() => {
            Some(inner)
        }
        (_, Some(_)) => Some(root),
        // An app that has no window yet.
        (Kind::Group, None) if node.class == class("Other") && is_at_origin && root <= 1 => {
            Some(root)
        }
        _ => None,
    }
}

/// The document names its alert by label, if the alert has a title.
fn mark_alert(tree: &mut Tree, label: Option<&str>, has_wrong_names: bool) {
    let holds_control = tree.holds(|node| node.kind.is_control());
    let alert_classes = [class("Group"), class("Drawer")];
    let score = |index: usize| {
        let node = &tree.nodes[index];
        let has_label = label.is_some() && node.label.as_deref() == label;
        let has_type = has_wrong_names && alert_classes.contains(&node.class);
        let is_container = matches!(node.kind, Kind::Group | Kind::Alert) && holds_control[index];
        (is_container && (has_label || has_type)).then_some((has_label && has_type, has_label))
    };
    let candidates = (0..tree.nodes.len()).filter(|&index| score(index).is_some());
    if let Some(alert) = candidates.max_by_key(|&index| score(index)) {
        tree.nodes[alert].kind = Kind::Alert;
    }
}
