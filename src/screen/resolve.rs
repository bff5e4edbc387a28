//! Finds the element that a target means. Every step that takes a target comes through here.

use super::element::{Element, Hidden, Whereabouts};
use super::matching::{Pattern, Tier};
use super::render;
use super::rows::Rows;
use super::snapshot::Snapshot;
use super::target::{Selector, Target};
use super::tree::Stability;
use crate::common::{Code, Failure, Result, bail, flag, folded, message, step};

const MAX_CANDIDATES_SHOWN: usize = 10;

impl Snapshot {
    /// The one element that `target` means. `shown` is the listing that an index refers to.
    pub fn resolve(&self, target: &Target, shown: Option<&Snapshot>) -> Result<&Element> {
        let matches = self.find_all(target, shown)?;
        if let [only] = matches[..] {
            return Ok(only);
        }
        let (count, mut rows) = (matches.len(), String::new());
        for element in matches.iter().take(MAX_CANDIDATES_SHOWN) {
            let index = self.screen.elements.iter().position(|it| it.node == element.node);
            rows += &format!(
                "\n  {}",
                render::full_line(index.unwrap_or_default(), element).replace('\t', " ")
            );
        }
        let flags = message![flag("near"), ", ", flag("type"), " or ", flag("nth")];
        bail!(Ambiguous, ["{target} matches {count} elements; use an index, ", flags, ":{rows}"])
    }

    /// As [`Snapshot::resolve`], but a map or another large view with no line beats its title.
    pub fn resolve_for_gesture(
        &self,
        target: &Target,
        shown: Option<&Snapshot>,
    ) -> Result<&Element> {
        let listed = self.resolve(target, shown);
        let is_better_sought =
            listed.as_ref().map_or_else(|why| why.code == Code::NotFound, |it| it.kind.is_plain());
        let is_named = |it: &&Element| {
            it.label.as_deref().is_some_and(|label| match &target.selector {
                Selector::Text(text) => {
                    *target == Target::text(text) && folded(label) == folded(text)
                }
                _ => false,
            })
        };
        let outermost = self.unlisted.shown.iter().find(is_named).filter(|_| is_better_sought);
        let mut namesakes = self.unlisted.shown.iter().filter(is_named);
        outermost
            .filter(|view| namesakes.all(|it| view.frame.encloses(it.frame)))
            .map_or(listed, Ok)
    }

    /// The equally good matches for `target`, of which there is at least one.
    pub fn find_all(&self, target: &Target, shown: Option<&Snapshot>) -> Result<Vec<&Element>> {
        let matches = match &target.near {
            Some(near) => self.near(target, near)?,
            None => self.by_selector(target, shown)?,
        };
        let Some(nth) = target.nth else { return Ok(matches) };
        match matches.get(nth - 1) {
            Some(element) => Ok(vec![element]),
            None => {
                bail!(
                    NotFound,
                    [
                        flag("nth"),
                        format!(" {nth} is past the {} on screen for {target}", matches.len())
                    ]
                )
            }
        }
    }

    fn near(&self, target: &Target, near: &str) -> Result<Vec<&Element>> {
        let anchors = self.by_selector(&Target::named(near), None)?;
        let matches = self.by_selector(target, None)?;
        let hidden: Vec<_> = self.hidden.iter().filter(|it| it.element.is(matches[0])).collect();
        match self.beside(&anchors, &matches, &hidden).map_err(|own| out_of_reach(own, target))? {
            found if found.is_empty() => {
                bail!(NotFound, "the row of {} has no {}; other rows do", anchors[0], matches[0])
            }
            found => Ok(found),
        }
    }

    fn by_selector(&self, target: &Target, shown: Option<&Snapshot>) -> Result<Vec<&Element>> {
        Ok(match &target.selector {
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
            Selector::Id(id) => match self.by_unlisted_id(id, target) {
                Some(found) => found?,
                // A hashtag or a channel's name is a label that looks like an identifier.
                None => self.by_text(target, &format!("#{id}"))?,
            },
            Selector::Text(text) => self.by_text(target, text)?,
        })
    }

    /// A target that finds `element` in any language, if its identifier is its alone.
    pub fn target_by_id(&self, element: &Element) -> Option<Target> {
        let mut owners = self.everything().filter(|it| it.id.is_some() && it.id == element.id);
        let only = owners.next().filter(|it| it.kind == element.kind && owners.next().is_none())?;
        only.id.clone().map(|id| Target::new(Selector::Id(id)))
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
        // Its row may have moved since the listing, and then a count would mean another row.
        let beside = || {
            let row = Rows::of(self).around(element);
            let lasting = row.iter().filter(|it| it.stability != Stability::Ticking);
            let mut labels =
                lasting.filter_map(|it| it.label.clone()).filter(|it| !it.contains('•'));
            labels.find_map(|label| {
                let mut narrowed =
                    targets.iter().map(|it| Target { near: Some(label.clone()), ..it.clone() });
                narrowed.find(|target| place(target) == Some((0, 1)))
            })
        };
        let counted = || {
            targets.iter().find_map(|it| Some(Target { nth: Some(place(it)?.0 + 1), ..it.clone() }))
        };
        unique
            .or_else(beside)
            .or_else(counted)
            .unwrap_or(Target::new(Selector::Point(element.point)))
    }

    fn by_index(&self, index: usize, shown: Option<&Snapshot>) -> Result<&Element> {
        let Some(shown) = shown else {
            bail!(
                StaleIndex,
                [
                    "no listing has been shown for this simulator yet, so {index} means nothing; use a number from this one, or ",
                    flag("label"),
                    " for a label that is a number"
                ]
            );
        };
        let Some(wanted) = shown.screen.elements.get(index) else {
            let count = shown.screen.elements.len();
            bail!(
                NotFound,
                [
                    "the last listing has no element {index}, only {count}; for a label that is a number add ",
                    flag("label")
                ]
            );
        };
        self.find_same(shown, wanted).ok_or_else(|| {
            Code::StaleIndex.with(format!(
                "element {index} was {wanted}, but the screen has moved on; use the new listing"
            ))
        })
    }

    /// The element that `target` means, if it is in the tree and out of reach.
    pub fn hidden_match(&self, target: &Target) -> Option<&Hidden> {
        if let Some(anchor) = target.near.as_deref().map(Target::named) {
            let Ok(anchors) = self.by_selector(&anchor, None) else {
                return self.hidden_match(&anchor);
            };
            let namesake = self.hidden_match(&Target { near: None, ..target.clone() })?;
            let hidden: Vec<_> =
                self.hidden.iter().filter(|it| it.element.is(&namesake.element)).collect();
            return self.beside(&anchors, &[], &hidden).err();
        }
        let (text, is_id) = match &target.selector {
            Selector::Id(id) => (id, true),
            Selector::Text(text) => (text, false),
            Selector::Index(_) | Selector::Point(_) => return None,
        };
        let is_in_scope = self.scope(target).ok()?;
        let hidden = || self.hidden.iter().filter(|it| is_in_scope(&it.element));
        let by_id = hidden()
            .chain(&self.unlisted.hidden)
            .find(|it| is_id && it.element.id.as_ref() == Some(text));
        let text = if is_id { format!("#{text}") } else { text.clone() };
        let pattern = Pattern::new(&text, target.matching).ok()?;
        by_id.or_else(|| Some(best_hidden(hidden(), |it| pattern.tier(it))?.1))
    }

    fn by_unlisted_id(&self, id: &str, target: &Target) -> Option<Result<Vec<&Element>>> {
        let is_in_scope = self.scope(target).ok()?;
        let has_id = |it: &Element| it.id.as_deref() == Some(id) && is_in_scope(it);
        let mut shown: Vec<&Element> = self.unlisted.shown.iter().filter(|it| has_id(it)).collect();
        // A view and the one inside it often share their identifier.
        shown.dedup_by(|inner, outer| outer.frame.encloses(inner.frame));
        match shown.is_empty() {
            false => Some(Ok(shown)),
            true => Some(Err(out_of_reach(
                self.unlisted.hidden.iter().find(|it| has_id(&it.element))?,
                target,
            ))),
        }
    }

    fn by_text(&self, target: &Target, text: &str) -> Result<Vec<&Element>> {
        let pattern = Pattern::new(text, target.matching)?;
        self.best(target, |element| pattern.tier(element))
    }

    /// A better match that is out of reach beats a worse one in reach: the user meant the former.
    fn best(
        &self,
        target: &Target,
        tier: impl Fn(&Element) -> Option<Tier>,
    ) -> Result<Vec<&Element>> {
        let is_in_scope = self.scope(target)?;
        let tier = |it: &Element| tier(it).filter(|_| is_in_scope(it));
        let rank = |it: &Element| Some((tier(it)?, it.kind.is_plain()));
        let best = self.screen.elements.iter().filter_map(rank).min();
        let matches = || self.screen.elements.iter().filter(|it| rank(it) == best);
        let empty_bar = self.screen.gaps.iter().find(|gap| gap.is_bar());
        match (best, best_hidden(self.hidden.iter(), tier)) {
            (_, Some((tier, hidden)))
                if best.is_none_or(|(best, _)| tier < best && best >= Tier::Prefix) =>
            {
                Err(out_of_reach(hidden, target))
            }
            (Some((tier, _)), _) => match (empty_bar, matches().next()) {
                (Some(bar), Some(partial))
                    if tier >= Tier::Prefix && !target.is_name_of(partial) =>
                {
                    bail!(
                        NotFound,
                        "{target} is only a part of {partial}, and may be an item of the {bar}, which lists nothing; give the whole label, or tap a point"
                    )
                }
                _ => Ok(matches().collect()),
            },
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

/// Of equally good matches, one that scrolling can reach.
fn best_hidden<'a>(
    hidden: impl Iterator<Item = &'a Hidden>,
    tier: impl Fn(&Element) -> Option<Tier>,
) -> Option<(Tier, &'a Hidden)> {
    let ranked = hidden.filter_map(|it| Some((tier(&it.element)?, it)));
    ranked.min_by_key(|(tier, it)| (*tier, it.whereabouts.side().is_none()))
}

fn out_of_reach(Hidden { element, whereabouts }: &Hidden, target: &Target) -> Failure {
    match whereabouts {
        Whereabouts::Off { side, under } => {
            let under = under.as_ref().map(|it| format!(", under {it}")).unwrap_or_default();
            let scroll = step(format!("scroll {side} --to {}", target.in_shell_words()));
            Code::OffScreen.with(message![
                "{element} is off screen ({side}){under}; ",
                scroll,
                " reaches it"
            ])
        }
        Whereabouts::Covered(by) => Code::Covered.with(format!("{element} is covered by {by}")),
        Whereabouts::UnderModal => Code::Covered
            .with(format!("{element} is covered by an alert or sheet; deal with that first")),
    }
}
