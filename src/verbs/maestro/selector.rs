//! Maestro's selectors. They search the whole tree, containers and covered views too.

use std::fmt;
use std::ops::Range;

use super::pattern::Pattern;
use crate::common::prelude::*;
use crate::engine::Observation;
use crate::screen::{Direction, Node, Rect};

/// A node with less than this share on screen is not in Maestro's tree.
const LEAST_ON_SCREEN: f64 = 0.1;
const LONG_TEXT: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Selector {
    pub text: Option<String>,
    pub id: Option<String>,
    pub index: Option<i64>,
    pub enabled: Option<bool>,
    pub selected: Option<bool>,
    pub checked: Option<bool>,
    pub focused: Option<bool>,
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub tolerance: f64,
    pub traits: Vec<Trait>,
    /// Each gives the side of that anchor on which the element lies.
    pub beside: Vec<(Direction, Selector)>,
    pub contains_child: Option<Box<Selector>>,
    pub contains_descendants: Vec<Selector>,
    pub child_of: Option<Box<Selector>>,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::Display,
    strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Trait {
    Text,
    LongText,
    Square,
}

/// A read as Maestro would have it: with each view's own texts, and secrets in clear. None of its
/// texts may be shown.
pub struct Hierarchy<'a> {
    nodes: Vec<&'a Node>,
    is_kept: Vec<bool>,
    is_android: bool,
    pub bounds: Rect,
    /// A flow measures in pixels on Android, and in points on iOS.
    pub units_per_point: f64,
}

impl<'a> Hierarchy<'a> {
    pub fn of(seen: &'a Observation) -> Hierarchy<'a> {
        let (tree, views) = (seen.tree(), seen.tree().views.as_deref());
        let nodes = match views {
            Some(views) => views.nodes.iter().collect_vec(),
            None => tree.nodes.iter().map(|it| seen.real_node(it)).collect(),
        };
        let mut is_kept = vec![false; nodes.len()];
        for (index, node) in nodes.iter().enumerate().rev() {
            is_kept[index] |= share_on_screen(node.frame, tree.bounds) >= LEAST_ON_SCREEN;
            if let Some(parent) = node.parent {
                is_kept[parent] |= is_kept[index];
            }
        }
        let units_per_point = views.map_or(1.0, |it| it.pixels_per_point);
        Hierarchy {
            nodes,
            is_kept,
            is_android: views.is_some(),
            bounds: tree.bounds,
            units_per_point,
        }
    }

    pub fn frame(&self, node: usize) -> Rect {
        self.nodes[node].frame
    }

    pub fn has_state(&self, node: usize) -> bool {
        self.nodes[node].kind.has_state()
    }

    pub fn holds(&self, outer: usize, inner: usize) -> bool {
        self.subtree(outer).contains(&inner)
    }

    /// Its main text, its placeholder, and its label for accessibility.
    pub fn texts(&self, node: usize) -> [Option<&'a str>; 3] {
        let Node { kind, label, value, placeholder, .. } = self.nodes[node];
        let (label, value) = (label.as_deref(), value.as_deref());
        let [text, label] = match value {
            Some("on" | "off") if kind.has_state() && self.is_android => [label, None],
            Some("on") if kind.has_state() => [Some("1"), label],
            Some("off") if kind.has_state() => [Some("0"), label],
            _ if self.is_android && !kind.is_field() && !kind.has_state() => [label, value],
            _ => [value, label],
        };
        [text, placeholder.as_deref(), label]
    }

    /// The matches, with the one that Maestro would take first.
    pub fn find(&self, selector: &Selector) -> Result<Vec<usize>> {
        let scope = self.scope_of(selector)?;
        self.find_in(selector, &scope)
    }

    fn subtree(&self, node: usize) -> Range<usize> {
        node..self.nodes[node].end
    }

    fn scope_of(&self, selector: &Selector) -> Result<Range<usize>> {
        let Some(parent) = &selector.child_of else { return Ok(0..self.nodes.len()) };
        Ok(self.find(parent)?.first().map_or(0..0, |&it| self.subtree(it)))
    }

    fn find_in(&self, selector: &Selector, scope: &Range<usize>) -> Result<Vec<usize>> {
        let mut found = self.with_own_keys(selector, scope)?;
        for (side, anchor) in &selector.beside {
            let edge = |node: usize| {
                let (frame, (x, y)) = (self.frame(node), side.unit());
                (frame.x * self.units_per_point).round() * x
                    + (frame.y * self.units_per_point).round() * y
            };
            let least = self.find_in(anchor, scope)?.into_iter().map(edge).reduce(f64::min);
            found.retain(|&it| least.is_some_and(|least| edge(it) > least));
        }
        if let Some(child) = &selector.contains_child {
            let children = self.find_in(child, scope)?;
            let parents: BTreeSet<_> =
                children.iter().filter_map(|&it| self.nodes[it].parent).collect();
            found.retain(|it| parents.contains(it));
        }
        for inner in &selector.contains_descendants {
            let all: BTreeSet<_> = self.find_in(inner, scope)?.into_iter().collect();
            found.retain(|&it| all.range(it + 1..self.nodes[it].end).next().is_some());
        }
        let Some(index) = selector.index else {
            // iOS marks nothing as clickable.
            found.sort_by_key(|&it| !(self.is_android && self.nodes[it].kind.is_control()));
            return Ok(found);
        };
        let corner = |it: Rect| [it.y, it.x].map(|at| (at * self.units_per_point).round() as i64);
        found.sort_by_key(|&it| corner(self.frame(it)));
        let place = if index < 0 { index + found.len() as i64 } else { index };
        Ok(usize::try_from(place).ok().and_then(|it| found.get(it)).into_iter().copied().collect())
    }

    /// Where a node and a descendant both have the keys, only the descendant counts.
    fn with_own_keys(&self, selector: &Selector, scope: &Range<usize>) -> Result<Vec<usize>> {
        let Selector { enabled, selected, checked, focused, width, height, traits, .. } = selector;
        let all = scope.clone().filter(|&it| self.is_kept[it]);
        // An identifier here has lost its package.
        let id = selector.id.as_deref().map(|it| match it.split_once(":id/") {
            Some((_, name)) if self.is_android => name,
            _ => it,
        });
        let (text, id) = (selector.text.as_deref().map(Pattern::new), id.map(Pattern::new));
        let (text, id) = (text.transpose()?, id.transpose()?);
        let has_no_state = [enabled, selected, checked, focused].iter().all(|it| it.is_none());
        if text.is_none()
            && id.is_none()
            && has_no_state
            && width.or(*height).is_none()
            && traits.is_empty()
        {
            return Ok(all.collect());
        }
        let has_keys = |&index: &usize| {
            let (node, texts) = (self.nodes[index], self.texts(index));
            let is = |wanted: &Option<bool>, state: bool| wanted.is_none_or(|it| it == state);
            let measures = |wanted: &Option<f64>, points: f64| {
                let length = (points * self.units_per_point).round();
                wanted.is_none_or(|it| (it - length).abs() <= selector.tolerance)
            };
            let has_trait = |it: &Trait| match it {
                Trait::Text => texts.iter().any(Option::is_some),
                Trait::LongText => texts.iter().flatten().any(|it| it.chars().count() > LONG_TEXT),
                Trait::Square => (1.0 - node.frame.width / node.frame.height).abs() < 0.03,
            };
            text.as_ref().is_none_or(|text| texts.iter().flatten().any(|it| text.matches_text(it)))
                && id.as_ref().is_none_or(|id| node.id.iter().any(|it| id.matches_id(it)))
                && is(enabled, !node.traits.disabled)
                && is(selected, node.traits.selected)
                && is(focused, node.traits.editing)
                && is(checked, node.kind.has_state() && node.value.as_deref() == Some("on"))
                && measures(width, node.frame.width)
                && measures(height, node.frame.height)
                && traits.iter().all(has_trait)
        };
        let found = all.filter(has_keys).collect_vec();
        let is_deepest = |&(at, &node): &(usize, &usize)| {
            found.get(at + 1).is_none_or(|&next| !self.holds(node, next))
        };
        Ok(found.iter().enumerate().filter(is_deepest).map(|(_, node)| *node).collect())
    }
}

/// A frame that is larger than the screen and covers it is wholly on it.
pub fn share_on_screen(frame: Rect, screen: Rect) -> f64 {
    match frame.intersection(screen) {
        part if frame.is_empty() || part.is_empty() => 0.0,
        _ if frame.encloses(screen) || screen.encloses(frame) => 1.0,
        part => part.area() / frame.area(),
    }
}

/// As a flow would write it.
impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(text) = &self.text
            && *self == (Selector { text: self.text.clone(), ..Selector::default() })
        {
            return write!(f, "{}", json!(text));
        }
        let key = |name: &str, value: Option<String>| Some(format!("{name}: {}", value?));
        let texts = [("text", &self.text), ("id", &self.id)];
        let states = [
            ("enabled", self.enabled),
            ("selected", self.selected),
            ("checked", self.checked),
            ("focused", self.focused),
        ];
        let numbers = [
            ("index", self.index.map(|it| it as f64)),
            ("width", self.width),
            ("height", self.height),
        ];
        let side_name = |side| match side {
            Direction::Up => "above",
            Direction::Down => "below",
            Direction::Left => "leftOf",
            Direction::Right => "rightOf",
        };
        let others = self.beside.iter().map(|(side, it)| (side_name(*side), it));
        let others = others
            .chain(self.child_of.iter().map(|it| ("childOf", &**it)))
            .chain(self.contains_child.iter().map(|it| ("containsChild", &**it)));
        let descendants = format!("[{}]", self.contains_descendants.iter().join(", "));
        let keys =
            (texts.iter().map(|(name, it)| key(name, it.as_ref().map(|it| json!(it).to_string()))))
                .chain(states.iter().map(|(name, it)| key(name, it.map(|it| it.to_string()))))
                .chain(numbers.iter().map(|(name, it)| key(name, it.map(|it| it.to_string()))))
                .chain(others.map(|(name, it)| key(name, Some(it.to_string()))))
                .chain([
                    key("traits", (!self.traits.is_empty()).then(|| self.traits.iter().join(" "))),
                    key(
                        "containsDescendants",
                        (!self.contains_descendants.is_empty()).then_some(descendants),
                    ),
                ]);
        write!(f, "{{{}}}", keys.flatten().join(", "))
    }
}
