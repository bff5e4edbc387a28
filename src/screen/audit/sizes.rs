//! Targets that are too small to touch.

use super::finding::Severity::{Error, Warning};
use super::finding::{Finding, Rule, visited};
use crate::screen::model::{Element, Kind};
use crate::screen::snapshot::Snapshot;

/// WCAG 2.2's least size of 24, less the point by which readers round. Apple's own go down to 23.
const LEAST: f64 = 23.0;
/// A padded control's frame still holds a line of text.
const THINNEST_TEXT: f64 = 10.0;
/// The height of Apple's own plain buttons, such as "Skip Setup" in Shortcuts.
const BODY_TEXT: f64 = 20.0;
/// What Apple asks for.
const GOOD: f64 = 44.0;

pub fn faults(seen: &Snapshot) -> Vec<Finding> {
    let fault = |it: &Element| {
        let side = it.frame.shorter_side().round();
        // A field, and a row's control, take touches in the padding around the frame that they report.
        let may_be_padded = it.kind.is_field()
            || it.frame.width > seen.screen.bounds.width / 2.0
            || seen.tree.is_inside(it.node, |it| it == Kind::Cell);
        // WCAG excepts a target that has room around it.
        let is_crowded = |other: &Element| {
            other.kind.is_control()
                && other.node != it.node
                && other.frame.gap_to(it.frame) < LEAST - side
        };
        let is_lone_text =
            || side >= BODY_TEXT && it.frame.width >= GOOD && !visited(seen).any(is_crowded);
        match side {
            ..LEAST if !may_be_padded && !is_lone_text() || side < THINNEST_TEXT => {
                Some(Finding::of(it, Error, Rule::SmallTarget, "a target under 24 pt"))
            }
            ..GOOD => Some(Finding::of(it, Warning, Rule::SmallTarget, "a target under 44 pt")),
            _ => None,
        }
    };
    let is_target = |it: &&Element| {
        it.kind.is_control() || it.kind == Kind::Other && seen.tree.shows_what_is_touchable
    };
    let targets = visited(seen).filter(is_target);
    targets
        .filter(|it| !it.disabled && !is_sized_by_others(seen, it) && !is_cut_off(seen, it))
        .filter_map(fault)
        .collect()
}

/// WCAG excepts a link in a text, and a control whose size the system sets, as a field's own buttons are.
fn is_sized_by_others(seen: &Snapshot, it: &Element) -> bool {
    use Kind::*;
    let is_in_field = |field: &Element| {
        field.kind.is_field()
            && field.node != it.node
            && field.frame.gap_to(it.frame) < GOOD
            && field.shares_line_with(it)
    };
    matches!(it.kind, Link | Switch | Slider | Stepper | PageIndicator | Picker | SearchField | Tab)
        || seen.tree.is_inside(it.node, |it| {
            it.is_bar() || matches!(it, SegmentedControl | Stepper | EditMenu | Menu)
        })
        || seen.screen.elements.iter().any(is_in_field)
}

/// Android reports only the part of a view that shows.
fn is_cut_off(seen: &Snapshot, it: &Element) -> bool {
    let (frame, clip) = (it.frame, seen.clips[it.node]);
    let edges = match frame.height < frame.width {
        true => [frame.y - clip.y, clip.bottom() - frame.bottom()],
        false => [frame.x - clip.x, clip.right() - frame.right()],
    };
    seen.tree.shows_what_is_touchable
        && seen.tree.may_scroll(it.node)
        && edges.iter().any(|gap| *gap < 1.0)
}
