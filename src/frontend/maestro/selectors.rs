//! Reads selectors and points.

use super::options::{Options, number};
use super::yaml::{Node, Yaml};
use crate::common::prelude::*;
use crate::screen::Direction;
use crate::verbs::maestro::{Position, Selector, check_pattern};

/// Maestro takes a tap's options in any selector.
const KEYS: &str = "text! id index enabled selected checked focused width height tolerance traits below \
    above leftOf rightOf containsChild containsDescendants childOf css point repeat delay \
    retryTapIfNoChange waitUntilVisible waitToSettleTimeoutMs start end";
const SIDES: [(&str, Direction); 4] = [
    ("below", Direction::Down),
    ("above", Direction::Up),
    ("leftOf", Direction::Left),
    ("rightOf", Direction::Right),
];

pub fn options<'a>(node: &'a Node, owner: &str, is_trial: bool) -> Result<Options<'a>> {
    Options::of(node, owner, KEYS, is_trial)
}

/// YAML takes the rest of the line for a comment.
pub const NEEDS_QUOTES: &str = "a text that begins with # needs quotes";

/// A selector with no key would match anything.
pub fn selector(node: &Node, owner: &str, is_trial: bool) -> Result<Selector> {
    let found = selector_if_any(options(node, owner, is_trial)?)?;
    found.ok_or_else(|| {
        node.refuse(format!("{owner} needs a text, or a selector such as `id`; {NEEDS_QUOTES}"))
    })
}

pub fn selector_if_any(it: Options) -> Result<Option<Selector>> {
    if let Some(css) = it.get("css") {
        return Err(css.refuse("`css` is for Maestro's web driver, which simfast lacks"));
    }
    let pattern = |key| {
        let checked = it.known_text(key)?.map_or(Ok(()), check_pattern);
        checked.map_err(|why| why.prefixed(it.get(key).unwrap_or(it.node).place()))?;
        Result::<_>::Ok(it.text(key)?.map(String::from))
    };
    let inner = |key| it.get(key).map(|node| selector(node, key, it.is_trial())).transpose();
    let descendants = match it.get("containsDescendants") {
        Some(Node { value: Yaml::List(items), .. }) => &items[..],
        node => node.map_or(&[][..], std::slice::from_ref),
    };
    let traits = |words: &str| {
        words.split_whitespace().map(|it| it.replace('_', "-").parse().ok()).collect()
    };
    let mut beside = Vec::new();
    for (key, side) in SIDES {
        beside.extend(inner(key)?.map(|anchor| (side, anchor)));
    }
    let selector = Selector {
        text: pattern("text")?,
        id: pattern("id")?,
        index: it.number("index")?.map(|it| it as i64),
        enabled: it.flag("enabled")?,
        selected: it.flag("selected")?,
        checked: it.flag("checked")?,
        focused: it.flag("focused")?,
        width: it.number("width")?,
        height: it.number("height")?,
        tolerance: it.number("tolerance")?.unwrap_or(0.0),
        traits: it
            .parsed("traits", "text, long-text or square", "text", traits)?
            .unwrap_or_default(),
        beside,
        contains_child: inner("containsChild")?.map(Box::new),
        contains_descendants: descendants
            .iter()
            .map(|node| selector(node, "containsDescendants", it.is_trial()))
            .try_collect()?,
        child_of: inner("childOf")?.map(Box::new),
    };
    Ok(Some(selector).filter(|it| *it != Selector::default()))
}

pub fn position(it: Options, key: &str) -> Result<Option<Position>> {
    it.parsed(key, "a point, as in 50%,80% or 200,400", "1,1", |text| {
        let numbers = text.replace('%', "");
        let (x, y) = numbers.split(',').map(number).collect_tuple()?;
        match (x?, y?, text.contains('%')) {
            (x @ 0.0..=100.0, y @ 0.0..=100.0, true) => Some(Position::Percent(x, y)),
            (x, y, false) => Some(Position::Absolute(x, y)),
            _ => None,
        }
    })
}
