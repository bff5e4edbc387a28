//! Compares a screen with itself at the largest text size.

use super::finding::Severity::{Error, Warning};
use super::finding::{Finding, Rule};
use crate::common::prelude::*;
use crate::screen::model::{Element, Kind};
use crate::screen::snapshot::Snapshot;

pub fn of_largest_text(usual: &Snapshot, large: &Snapshot) -> Vec<Finding> {
    // The system's bars keep their size, and magnify an item that is held.
    let is_fixed_title = |it: &Element| {
        usual.screen.title_element().is_some_and(|title| title.node == it.node)
            && !usual.tree.is_inside(it.node, Kind::scrolls)
    };
    let is_content = |it: &&Element| {
        it.label.is_some() && !usual.tree.is_inside(it.node, Kind::is_bar) && !is_fixed_title(it)
    };
    let mut unpaired = large.everything().sorted_by_key(|it| it.node).collect_vec();
    // Digits and type are ignored: a clock moves on, and a type can be guessed from the size.
    let has_gone_on = |old: &Element, new: &Element| {
        (&new.id, new.words_of_label()) == (&old.id, old.words_of_label())
            && (old.ticks() || !usual.everything().any(|it| it.is(new)))
    };
    let pair = |old: &'_ Element| {
        let at = unpaired
            .iter()
            .position(|it| it.is(old))
            .or_else(|| unpaired.iter().position(|it| has_gone_on(old, it)));
        (old.clone(), at.map(|at| unpaired.remove(at)))
    };
    let pairs = usual.screen.elements.iter().filter(is_content).map(pair).collect_vec();
    let has_grown = |old: &Element, new: &Element| new.frame.height > old.frame.height + 1.0;
    let has_any_grown = pairs.iter().any(|(old, new)| new.is_some_and(|new| has_grown(old, new)));
    // A list drops the rows that no longer fit from its tree, but none between two that show.
    let is_in_list = |at: &usize| usual.tree.may_scroll(pairs[*at].0.node);
    let is_shown = |it: &Element| it.position_in(&large.screen.elements).is_some();
    let kept = (0..pairs.len())
        .filter(|at| is_in_list(at) && pairs[*at].1.is_some_and(is_shown))
        .minmax()
        .into_option();
    let is_pushed_out = |at: usize| {
        has_any_grown && is_in_list(&at) && kept.is_none_or(|(first, last)| at < first || at > last)
    };
    let can_be_reached = |new: &Element| {
        let hidden = large.hidden.iter().find(|it| it.element.node == new.node);
        hidden.is_none_or(|it| it.reason.side().is_some() && large.tree.may_scroll(new.node))
    };
    let fault = |(at, (old, new)): (usize, &(Element, Option<&Element>))| match new {
        None if is_pushed_out(at) => None,
        _ if !new.is_some_and(can_be_reached) => {
            Some(Finding::of(old, Error, Rule::LostText, "lost at the largest text size"))
        }
        // A control may have room to spare, or only an icon.
        Some(new)
            if !has_grown(old, new)
                && (old.kind.is_text() || !has_any_grown && old.kind != Kind::Image) =>
        {
            let severity = if has_any_grown || !old.kind.is_text() { Warning } else { Error };
            Some(Finding::of(old, severity, Rule::FixedText, "does not grow with the text size"))
        }
        _ => None,
    };
    pairs.iter().enumerate().filter_map(fault).collect()
}
