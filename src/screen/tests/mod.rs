//! Trees are written as sketches: one node a line, nested by indentation.
//!
//! ```text
//! Switch 16,100,370,44 Airplane Mode | value=1 | id=airplane | traits=Toggle,Selected
//! ```

mod shapes;
mod controls;
mod covers;
mod web;
mod printing;
mod targets;
mod changes;
mod audits;
mod properties;

use super::render::Print;
use super::{Node, Rect, Screen, Snapshot, Target};
use crate::common::prelude::*;
use crate::platform::ios::{parse_node, parse_tree};

/// Asserts the whole listing of an app whose content is `sketch`.
#[track_caller]
fn check(sketch: &str, expected: &str) {
    assert_lists(&app(sketch), expected);
}

/// Asserts the full listing, less the labels off screen. `expected` may be indented, and has spaces between its columns.
#[track_caller]
fn assert_lists(snapshot: &Snapshot, expected: &str) {
    let expected: Vec<&str> = expected.trim().lines().map(str::trim).collect();
    let screen = Screen { next_labels: Vec::new(), ..snapshot.screen.clone() };
    assert_eq!(Print::whole(&screen).text().replace('\t', " "), expected.join("\n"));
}

/// How far down the screen `target` would be touched, or why it is refused.
fn touched(now: &Snapshot, target: &Target, shown: Option<&Snapshot>) -> Result<i32, Code> {
    now.resolve(target, shown).map(|it| it.point.y).map_err(|it| it.code)
}

/// The result of a point read that finds the node in `line`.
fn point_read(line: &str) -> Option<Node> {
    parse_node(&node(line).to_string()).unwrap()
}

pub fn app(sketch: &str) -> Snapshot {
    app_of(nodes(sketch))
}

fn app_of(children: Value) -> Snapshot {
    let mut root = node("Application 0,0,402,874 App");
    root["children"] = children;
    read(&json!([root]))
}

fn parse(json: &str, display: Option<Rect>) -> Result<Option<Snapshot>> {
    Ok(parse_tree(json, display)?.map(Snapshot::of))
}

fn read(tree: &Value) -> Snapshot {
    parse(&tree.to_string(), None).unwrap().expect("the tree shows something")
}

fn nodes(sketch: &str) -> Value {
    siblings(&sketch.lines().filter(|line| !line.trim().is_empty()).collect::<Vec<_>>())
}

fn siblings(mut lines: &[&str]) -> Value {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut all = Vec::new();
    while let [first, rest @ ..] = lines {
        let inside = rest.iter().take_while(|line| indent(line) > indent(first)).count();
        let mut node = node(first);
        node["children"] = siblings(&rest[..inside]);
        all.push(node);
        lines = &rest[inside..];
    }
    all.into()
}

fn node(line: &str) -> Value {
    let mut parts = line.trim().split(" | ");
    let mut head = parts.next().unwrap().splitn(3, ' ');
    let (kind, frame) = (head.next().unwrap(), head.next().unwrap());
    let lengths: Vec<f64> = frame.split(',').filter_map(|length| length.parse().ok()).collect();
    let frame = match lengths[..] {
        [x, y, width, height] => json!({"x": x, "y": y, "width": width, "height": height}),
        _ => Value::Null,
    };
    let mut node = json!({"type": kind, "frame": frame, "AXLabel": head.next()});
    for part in parts {
        match part.split_once('=').unwrap() {
            ("value", value) => node["AXValue"] = value.into(),
            ("id", id) => node["AXUniqueId"] = id.into(),
            ("traits", traits) => node["traits"] = traits.split(',').collect(),
            (key, value) => node[key] = value.into(),
        }
    }
    node
}
