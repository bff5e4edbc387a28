//! Finds the element that a target means. Every step that takes a target comes through here.

use super::narrowing::Nearness;
use super::pattern::{Pattern, Tier};
use crate::common::budget;
use crate::common::prelude::*;
use crate::screen::compare::Rows;
use crate::screen::model::{Element, Hidden, HiddenReason, Kind, Selector, Target};
use crate::screen::render;
use crate::screen::snapshot::Snapshot;

const MAX_CANDIDATES_SHOWN: usize = 10;
const CANDIDATE_TOKENS: usize = 350;

/// Says how well an element matches, if it does.
type TierOf<'a> = dyn Fn(&Element) -> Option<Tier> + 'a;
type Match<'a> = (Tier, &'a Element);

impl Snapshot {
    /// The one element that `target` means. `shown` is the listing that an index refers to.
    pub fn resolve(&self, target: &Target, shown: Option<&Snapshot>) -> Result<&Element> {
        let matches = self.find_all(target, shown)?;
        if let [only] = matches[..] {
            return Ok(only);
        }
        let row = |element: &&Element| {
            let index = element.position_in(&self.screen.elements).unwrap_or_default();
            format!("\n  {}", render::full_line(index, element).replace('\t', " "))
        };
        let rows = matches.iter().take(MAX_CANDIDATES_SHOWN).map(row).collect();
        let rows = budget::fitted(rows, CANDIDATE_TOKENS, |at| at, |_| "\n  …".into()).concat();
        let count = matches.len();
        let flags = message![flag("near"), ", ", flag("type"), " or ", flag("nth")];
        bail!(Ambiguous, ["{target} matches {count} elements; use an index, ", flags, ":{rows}"])
    }

    /// Like [`Snapshot::resolve`], but prefers an unlisted view, such as a map, to a title that has
    /// the same label.
    pub fn resolve_for_gesture(
        &self,
        target: &Target,
        shown: Option<&Snapshot>,
    ) -> Result<&Element> {
        let listed = self.resolve(target, shown);
        let Selector::Text(text) = &target.selector else { return listed };
        let is_weak =
            listed.as_ref().map_or_else(|why| why.code == Code::NotFound, |it| it.kind.is_plain());
        let is_named =
            |it: &&Element| it.label.as_deref().is_some_and(|it| folded(it) == folded(text));
        let mut views = self.unlisted.shown.iter().filter(is_named);
        let outermost = views.next().filter(|_| is_weak && target.loosened() == Target::text(text));
        outermost.filter(|view| views.all(|it| view.frame.encloses(it.frame))).map_or(listed, Ok)
    }

    /// The equally good matches for `target`, of which there is at least one.
    pub fn find_all(&self, target: &Target, shown: Option<&Snapshot>) -> Result<Vec<&Element>> {
        let matches = match target.anchor() {
            Some(anchor) => self.near(target, &anchor)?,
            None => equally_good(&self.ranked(target, shown)?).next().unwrap_or_default(),
        };
        let (Some(nth), count) = (target.nth, matches.len()) else { return Ok(matches) };
        let Some(element) = matches.get(nth - 1) else {
            bail!(NotFound, [flag("nth"), " {nth} is past the {count} on screen for {target}"]);
        };
        Ok(vec![element])
    }

    /// For counting: the best matches and the worse ones. Beside a control, a text counts only if it
    /// matches in full and is no heading.
    pub fn find_every(&self, target: &Target) -> Result<Vec<&Element>> {
        let is_plain = self.find_all(target, None)?[0].kind.is_plain();
        let counts = |(tier, it): &(Tier, &Element)| {
            it.kind.is_plain() == is_plain || *tier <= Tier::Part && it.kind != Kind::Heading
        };
        let all = self.ranked(target, None)?.into_iter().filter(counts).map(|it| it.1);
        let Some(anchor) = target.anchor() else { return Ok(all.collect()) };
        let anchors = self.anchors(&anchor)?;
        let (own, others): (Vec<_>, Vec<_>) =
            all.partition(|it| self.nearness(&anchors, it).is_some());
        match others.iter().find(|it| anchors.iter().any(|anchor| self.stands_by(it, anchor))) {
            Some(it) => bail!(
                NotFound,
                ["another {it} may belong to the row of {anchor} too; count with ", flag("in")]
            ),
            None => Ok(own),
        }
    }

    /// What is listed and matches, however weakly, and is neither `element` nor a part of it.
    pub fn other_matches(&self, target: &Target, element: &Element) -> Vec<&Element> {
        let Ok(pattern) = Pattern::new(target) else { return Vec::new() };
        let is_other = |it: &&Element| !it.is(element) && !element.frame.encloses(it.frame);
        self.screen
            .elements
            .iter()
            .filter(is_other)
            .filter(|it| pattern.tier(it).is_some())
            .collect()
    }

    /// For a target with no match: an element that a person might still take for it. That is too
    /// little to act on, but too much to say that the target is gone.
    pub fn doubtful_match(&self, target: &Target) -> Option<&Element> {
        let (pattern, is_in_scope) = (Pattern::new(target).ok()?, self.scope(target).ok()?);
        let mut listed = self.screen.elements.iter().filter(|it| is_in_scope(it));
        let Some(anchor) = target.anchor() else {
            return listed
                .find(|it| pattern.is_in_joined_words(it))
                .filter(|_| target.nth.is_none());
        };
        let anchors = self.anchors(&anchor).ok()?;
        listed.filter(|it| pattern.tier(it).is_some()).find(|it| {
            self.nearness(&anchors, it).is_some()
                || anchors.iter().any(|anchor| self.stands_by(it, anchor))
        })
    }

    /// Fails unless the screen has what `--near` and `--in` name.
    pub fn has_place_of(&self, target: &Target) -> Result<()> {
        target.anchor().map(|it| self.ranked(&it, None)).transpose()?;
        self.scope(target).map(drop)
    }

    /// The element that `--near` named, and how it led to `element`.
    pub fn anchor_of(&self, target: &Target, element: &Element) -> Option<(&Element, Nearness)> {
        let element = self.find_again(element)?;
        self.nearness(&self.anchors(&target.anchor()?).ok()?, element)
    }

    /// A control does not outrank a text here, as a filter or a link may have the name of a row.
    fn anchors(&self, anchor: &Target) -> Result<Vec<&Element>> {
        let ranked = self.ranked(anchor, None)?;
        Ok(ranked.iter().take_while(|it| it.0 == ranked[0].0).map(|it| it.1).collect())
    }

    /// The best matches that belong to the anchor, although another row may have better ones.
    fn near(&self, target: &Target, anchor: &Target) -> Result<Vec<&Element>> {
        let (anchors, mut ranked) = (self.anchors(anchor)?, self.ranked(target, None)?);
        // "Add to wish list" does not stand in for the "Add" that other rows have.
        let first = rank(&ranked[0]);
        ranked.retain(|it| rank(it) == first || it.0 <= Tier::Part || target.is_text_only);
        for matches in equally_good(&ranked) {
            let own = matches.iter().filter(|it| !self.has_other_figure(&anchors, it, target));
            let found = self.beside(&anchors, &own.copied().collect_vec(), matches[0]);
            let found = found.map_err(|it| out_of_reach(it, target))?;
            if !found.is_empty() {
                return Ok(found);
            }
        }
        let best = equally_good(&ranked).next().unwrap_or_default();
        let row = Rows::of(self).around(anchors[0]);
        if let Some(it) = best.iter().find(|it| it.position_in(&row).is_some()) {
            let why = format!("{it} may belong to another row than that of {}", anchors[0]);
            bail!(NotFound, ["{why}; use its identifier, or ", flag("nth")]);
        }
        let has = match &row[..] {
            [] => String::new(),
            row => format!(", only {}", row.iter().take(3).join(", ")),
        };
        let wanted = Target { near: None, ..target.clone() };
        let why = format!("the row of {} has no {wanted}{has}; other rows do", anchors[0]);
        bail!(NotFound, ["{why}. For one of those, name its own row, or use ", flag("nth")])
    }

    /// Whether `found` is on no anchor's line, while one has the target's text there with other digits.
    fn has_other_figure(&self, anchors: &[&Element], found: &Element, target: &Target) -> bool {
        let Selector::Text(wanted) = &target.selector else { return false };
        let form = |text: &str| text.replace(|c: char| c.is_numeric() || ",.-".contains(c), "");
        let is_like = |text: &String| {
            text != wanted && text.contains(char::is_numeric) && form(text) == form(wanted)
        };
        let is_on_line = |it: &Element| anchors.iter().any(|anchor| it.shares_line_with(anchor));
        let mut line = self
            .screen
            .elements
            .iter()
            .filter(|it| is_on_line(it) && anchors.iter().all(|anchor| anchor.node != it.node));
        wanted.contains(char::is_numeric)
            && !is_on_line(found)
            && line.any(|it| it.label.iter().any(is_like))
    }

    /// Every match of the selector, from the best to the worst. There is at least one.
    fn ranked(&self, target: &Target, shown: Option<&Snapshot>) -> Result<Vec<Match<'_>>> {
        let found = match &target.selector {
            Selector::Index(index) => vec![self.by_index(*index, shown)?],
            Selector::Point(point) => {
                let point = point.on(self.screen.bounds);
                let under = self.screen.elements.iter().filter(|it| it.frame.contains(point));
                match under.min_by(|a, b| a.frame.area().total_cmp(&b.frame.area())) {
                    Some(smallest) => vec![smallest],
                    None => bail!(NotFound, "no element is at {point}"),
                }
            }
            Selector::Id(_) if self.everything().any(|it| target.is_id_of(it)) => {
                return self.by_tier(target, &|it| target.is_id_of(it).then_some(Tier::Id));
            }
            Selector::Id(_) => match self.by_unlisted_id(target) {
                Some(found) => found?,
                // A hashtag or a channel's name is a label that looks like an identifier.
                None => return self.by_text(target),
            },
            Selector::Text(_) => return self.by_text(target),
        };
        Ok(found.into_iter().map(|it| (Tier::Id, it)).collect())
    }

    /// A target that finds `element` in any language, if no other element has its identifier.
    pub fn target_by_id(&self, element: &Element) -> Option<Target> {
        let mut owners = self.everything().filter(|it| it.id.is_some() && it.id == element.id);
        let only = owners.next().filter(|it| it.kind == element.kind && owners.next().is_none())?;
        only.id.clone().map(|id| Target::new(Selector::Id(id)))
    }

    /// A target that finds `element` again when the screen is next in this state.
    pub fn stable_target(&self, element: &Element) -> Target {
        let selectors =
            [element.label.clone().map(Selector::Text), element.id.clone().map(Selector::Id)];
        let plain = selectors.into_iter().flatten().map(Target::new);
        let typed = plain.clone().map(|it| Target { kind: Some(element.kind), ..it });
        let targets = plain.chain(typed);
        let matches = |target: &Target| self.find_all(target, None).unwrap_or_default();
        let is_unique =
            |it: &Target| matches!(matches(it)[..], [only] if only.node == element.node);
        // `--near` is better than `--nth`, which would mean another row if the rows were reordered.
        let with_near = || {
            let row = Rows::of(self).around(element).into_iter().filter(|it| !it.ticks());
            let mut labels = row.filter_map(|it| it.label.clone()).filter(|it| !it.contains('•'));
            labels.find_map(|label| {
                targets.clone().map(|it| Target { near: Some(label.clone()), ..it }).find(is_unique)
            })
        };
        let with_nth =
            |it: Target| Some(Target { nth: Some(element.position_in(&matches(&it))? + 1), ..it });
        let best = targets.clone().find(is_unique).or_else(with_near);
        let best = best.or_else(|| targets.clone().find_map(with_nth));
        best.unwrap_or(Target::at(element.point))
    }

    fn by_index(&self, index: usize, shown: Option<&Snapshot>) -> Result<&Element> {
        let Some(shown) = shown else {
            let why = "no listing has been shown for this simulator yet";
            let advice = message![
                "use a number from this one, or ",
                flag("label"),
                " for a label that is a number"
            ];
            bail!(StaleIndex, ["{why}, so {index} means nothing; ", advice]);
        };
        let Some(wanted) = shown.screen.elements.get(index) else {
            let count = shown.screen.elements.len();
            let why = format!("the last listing has no element {index}, only {count}");
            bail!(NotFound, ["{why}; for a label that is a number add ", flag("label")]);
        };
        let Some(found) = self.find_same(shown, wanted) else {
            let why = format!("element {index} was {wanted}, but the screen has moved on");
            bail!(StaleIndex, "{why}; use the new listing");
        };
        Ok(found)
    }

    /// The element that `target` means, if it is in the tree and out of reach.
    pub fn hidden_match(&self, target: &Target) -> Option<&Hidden> {
        if let Some(anchor) = target.anchor() {
            let Ok(anchors) = self.anchors(&anchor) else {
                return self.hidden_match(&anchor);
            };
            let namesake = self.hidden_match(&Target { near: None, ..target.clone() })?;
            return self.beside(&anchors, &[], &namesake.element).err();
        }
        let is_in_scope = self.scope(target).ok()?;
        let listable = self.hidden.iter().filter(|it| is_in_scope(&it.element));
        let by_id = listable.chain(&self.unlisted.hidden).find(|it| target.is_id_of(&it.element));
        let pattern = Pattern::new(target).ok()?;
        let tier = |it: &Element| is_in_scope(it).then(|| pattern.tier(it))?;
        by_id.or_else(|| Some(best_hidden(&self.hidden, &tier)?.1))
    }

    fn by_unlisted_id(&self, target: &Target) -> Option<Result<Vec<&Element>>> {
        let is_in_scope = self.scope(target).ok()?;
        let has_id = |it: &Element| target.is_id_of(it) && is_in_scope(it);
        let mut shown: Vec<&Element> = self.unlisted.shown.iter().filter(|it| has_id(it)).collect();
        // A view and the one inside it often share their identifier.
        shown.dedup_by(|inner, outer| outer.frame.encloses(inner.frame));
        if !shown.is_empty() {
            return Some(Ok(shown));
        }
        let hidden = self.unlisted.hidden.iter().find(|it| has_id(&it.element))?;
        Some(Err(out_of_reach(hidden, target)))
    }

    fn by_text(&self, target: &Target) -> Result<Vec<Match<'_>>> {
        let pattern = Pattern::new(target)?;
        self.by_tier(target, &|element| pattern.tier(element))
    }

    /// If the best matches are only partial and a better one is out of reach, the user meant that
    /// one, so this fails.
    fn by_tier(&self, target: &Target, tier: &TierOf) -> Result<Vec<Match<'_>>> {
        let is_in_scope = self.scope(target)?;
        let tier = |it: &Element| tier(it).filter(|_| is_in_scope(it));
        let listed = self.screen.elements.iter().filter_map(|it| Some((tier(it)?, it)));
        let matches = listed.sorted_by_key(rank).collect_vec();
        if let Some((tier, hidden)) = best_hidden(&self.hidden, &tier)
            && matches.first().is_none_or(|(best, _)| tier < *best && *best >= Tier::Part)
        {
            return Err(out_of_reach(hidden, target));
        }
        let Some(&(tier, best)) = matches.first() else { return Err(self.miss(target)) };
        match self.screen.gaps.iter().find(|gap| gap.is_bar()) {
            Some(bar) if tier >= Tier::Prefix => bail!(
                NotFound,
                "{target} is only a part of {best}, and may be an item of the {bar}, which lists nothing; give the whole label, or tap a point"
            ),
            _ => Ok(matches),
        }
    }
}

/// Within a tier, a control wins over a text.
fn rank((tier, element): &Match) -> (Tier, bool) {
    (*tier, element.kind.is_plain())
}

fn equally_good<'a>(ranked: &[Match<'a>]) -> impl Iterator<Item = Vec<&'a Element>> {
    ranked.chunk_by(|a, b| rank(a) == rank(b)).map(|all| all.iter().map(|it| it.1).collect())
}

/// The best match that is out of reach. A tie goes to one that scrolling would reveal.
fn best_hidden<'a>(hidden: &'a [Hidden], tier: &TierOf) -> Option<(Tier, &'a Hidden)> {
    let ranked = hidden.iter().filter_map(|it| Some((tier(&it.element)?, it)));
    ranked.min_by_key(|(tier, it)| (*tier, it.reason.side().is_none()))
}

fn out_of_reach(Hidden { element, reason }: &Hidden, target: &Target) -> Failure {
    match reason {
        HiddenReason::Off { side, under } => {
            let under = under.as_ref().map(|it| format!(", under {it}")).unwrap_or_default();
            let scroll = step(format!("scroll {side} --to {}", target.in_shell_words()));
            let why = message!["{element} is off screen ({side}){under}; ", scroll, " reaches it"];
            Code::OffScreen.with(why)
        }
        HiddenReason::Covered(by) => Code::Covered.with(format!("{element} is covered by {by}")),
        HiddenReason::UnderModal => Code::Covered
            .with(format!("{element} is covered by an alert or sheet; deal with that first")),
    }
}
