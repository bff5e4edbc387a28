//! Finds the element that a target means. Every step that takes a target comes through here.

use super::contents::Screen;
use super::element::{Element, Hidden, Whereabouts};
use super::render;
use super::snapshot::Snapshot;
use super::target::{Selector, Target};
use super::text::folded;
use crate::failure::{Code, Failure, Result, bail};

const MAX_CANDIDATES_SHOWN: usize = 10;

/// How well an element matches, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Id,
    Label,
    /// An identifier in another case, or the placeholder of a field with no label.
    Alias,
    Prefix,
    Substring,
}

impl Snapshot {
    /// The one element that `target` means. `shown` is the listing that an index refers to.
    pub fn resolve(&self, target: &Target, shown: Option<&Screen>) -> Result<&Element> {
        let matches = self.find_all(target, shown)?;
        if let [only] = matches[..] {
            return Ok(only);
        }
        let mut message =
            format!("{target} matches {} elements; use an index, --type or --nth:", matches.len());
        for element in matches.iter().take(MAX_CANDIDATES_SHOWN) {
            let index = self.screen.elements.iter().position(|it| it.node == element.node);
            message += &format!(
                "\n  {}",
                render::full_line(index.unwrap_or_default(), element).replace('\t', " ")
            );
        }
        Err(Code::Ambiguous.with(message))
    }

    /// The equally good matches for `target`, of which there is at least one.
    pub fn find_all(&self, target: &Target, shown: Option<&Screen>) -> Result<Vec<&Element>> {
        let matches = match &target.selector {
            Selector::Index(index) => vec![self.by_index(*index, shown)?],
            Selector::Point(point) => {
                let under = self.screen.elements.iter().filter(|it| it.frame.contains(*point));
                let smallest = under.min_by(|a, b| a.frame.area().total_cmp(&b.frame.area()));
                vec![
                    smallest
                        .ok_or_else(|| Code::NotFound.with(format!("no element is at {point}")))?,
                ]
            }
            Selector::Id(id) if self.everything().any(|it| it.id.as_ref() == Some(id)) => {
                self.best(target, |it| (it.id.as_ref() == Some(id)).then_some(Tier::Id))?
            }
            // A hashtag or a channel's name is a label that looks like an identifier.
            Selector::Id(id) => self.by_text(target, &format!("#{id}"))?,
            Selector::Text(text) => self.by_text(target, text)?,
        };
        let Some(nth) = target.nth else { return Ok(matches) };
        match matches.get(nth - 1) {
            Some(element) => Ok(vec![element]),
            None => {
                bail!(NotFound, "--nth {nth} is past the {} on screen for {target}", matches.len())
            }
        }
    }

    /// A target that finds `element` again when the screen is next in this state.
    pub fn stable_target(&self, element: &Element) -> Target {
        let label = element.label.clone().map(Selector::Text);
        let selectors = [label, element.id.clone().map(Selector::Id)];
        let targets: Vec<Target> = ([None, Some(element.kind)].into_iter())
            .flat_map(|kind| {
                selectors.iter().flatten().map(move |it| Target { kind, ..Target::new(it.clone()) })
            })
            .collect();
        let place = |target: &Target| {
            let matches = self.find_all(target, None).ok()?;
            Some((matches.iter().position(|it| it.node == element.node)?, matches.len()))
        };
        let unique = targets.iter().find(|target| place(target) == Some((0, 1))).cloned();
        let counted = || {
            targets.iter().find_map(|it| Some(Target { nth: Some(place(it)?.0 + 1), ..it.clone() }))
        };
        unique.or_else(counted).unwrap_or(Target::new(Selector::Point(element.point)))
    }

    fn by_index(&self, index: usize, shown: Option<&Screen>) -> Result<&Element> {
        let Some(shown) = shown else {
            bail!(
                StaleIndex,
                "no listing has been shown for this simulator yet, so {index} means nothing; use a number from this one, or --label for a label that is a number"
            );
        };
        let Some(wanted) = shown.elements.get(index) else {
            bail!(
                NotFound,
                "the last listing has no element {index}, only {}; for a label that is a number add --label",
                shown.elements.len()
            );
        };
        self.screen.find_shown(shown, index).ok_or_else(|| {
            Code::StaleIndex.with(format!(
                "element {index} was {wanted}, but the screen has moved on; use the new listing"
            ))
        })
    }

    fn by_text(&self, target: &Target, text: &str) -> Result<Vec<&Element>> {
        let wanted = folded(text);
        self.best(target, |element| tier(element, text, &wanted))
    }

    /// A better match that is out of reach beats a worse one in reach: the user meant the former.
    fn best(
        &self,
        target: &Target,
        tier: impl Fn(&Element) -> Option<Tier>,
    ) -> Result<Vec<&Element>> {
        let tier = |it: &Element| {
            tier(it).filter(|_| target.kind.is_none_or(|kind| it.kind.satisfies(kind)))
        };
        let rank = |it: &Element| Some((tier(it)?, it.kind.is_plain()));
        let best = self.screen.elements.iter().filter_map(rank).min();
        let hidden = self
            .hidden
            .iter()
            .filter_map(|it| Some((tier(&it.element)?, it)))
            .min_by_key(|(tier, _)| *tier);
        match (best, hidden) {
            (_, Some((tier, hidden)))
                if best.is_none_or(|(best, _)| tier < best && best >= Tier::Prefix) =>
            {
                Err(out_of_reach(hidden))
            }
            (Some(_), _) => Ok(self.screen.elements.iter().filter(|it| rank(it) == best).collect()),
            (None, _) => Err(self.miss(target)),
        }
    }

    fn miss(&self, target: &Target) -> Failure {
        let (Selector::Text(text) | Selector::Id(text)) = &target.selector else {
            return Code::NotFound.with(format!("no element matches {target}"));
        };
        // Longer text is no label with a slip in it, and comparing it would be slow.
        let wanted: String = folded(text).chars().take(100).collect();
        let likeness = |it: &Element| {
            let names = [&it.label, &it.id, &it.value].into_iter().flatten();
            let start = |name: &String| {
                folded(name).chars().take(wanted.chars().count() + 2).collect::<String>()
            };
            names
                .map(|name| strsim::normalized_damerau_levenshtein(&wanted, &start(name)))
                .fold(0.0, f64::max)
        };
        let mut near: Vec<_> = self
            .everything()
            .map(|it| (likeness(it), it))
            .filter(|(score, _)| *score >= 0.55)
            .collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        let names: Vec<String> = near.iter().take(3).map(|(_, it)| it.to_string()).collect();
        let hint = if names.is_empty() {
            String::new()
        } else {
            format!("; did you mean {}?", names.join(" or "))
        };
        Code::NotFound.with(format!("no element matches {target}{hint}"))
    }
}

fn tier(element: &Element, exact: &str, wanted: &str) -> Option<Tier> {
    let [label, value, id] =
        [&element.label, &element.value, &element.id].map(|it| it.as_deref().map(folded));
    // An identifier that only repeats the label must not lift a heading above a button.
    if element.id.as_deref() == Some(exact) && element.id != element.label {
        Some(Tier::Id)
    } else if wanted.is_empty() {
        None
    } else if label.as_deref() == Some(wanted) {
        Some(Tier::Label)
    } else if id.as_deref() == Some(wanted) || label.is_none() && value.as_deref() == Some(wanted) {
        Some(Tier::Alias)
    } else if label.as_deref().is_some_and(|label| {
        occurrences(label, wanted).next() == Some(0) || is_clipped_from(label, wanted)
    }) {
        Some(Tier::Prefix)
    } else {
        [label, value]
            .iter()
            .flatten()
            .any(|name| occurrences(name, wanted).next().is_some())
            .then_some(Tier::Substring)
    }
}

/// A long name copied from a listing ends in the ellipsis that cut it.
fn is_clipped_from(label: &str, wanted: &str) -> bool {
    wanted.strip_suffix("...").is_some_and(|start| start.len() > 20 && label.starts_with(start))
}

/// Where `wanted` occurs without splitting a number, since "Row 1" is not part of "Row 12".
fn occurrences(name: &str, wanted: &str) -> impl Iterator<Item = usize> {
    let splits = |left: &str, right: &str| {
        left.ends_with(char::is_numeric) && right.starts_with(char::is_numeric)
    };
    (name.match_indices(wanted).map(|(at, _)| at)).filter(move |&at| {
        !splits(&name[..at], wanted) && !splits(wanted, &name[at + wanted.len()..])
    })
}

fn out_of_reach(Hidden { element, whereabouts }: &Hidden) -> Failure {
    match whereabouts {
        Whereabouts::Off(side) => Code::OffScreen
            .with(format!("{element} is off screen ({side}); `scroll {side} --to` reaches it")),
        Whereabouts::UnderAlert => Code::Covered
            .with(format!("{element} is covered by an alert or sheet; deal with that first")),
    }
}
