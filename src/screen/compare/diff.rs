//! Compares two screens. Nothing else should decide whether a screen has changed.

use std::hash::Hash;

use foldhash::HashMap;

use crate::common::prelude::*;
use crate::screen::model::{Element, Kind, Stability};
use crate::screen::snapshot::Snapshot;

/// If more texts than this slide at once, the page is moving and they are not marquees.
const MOST_MARQUEES: usize = 3;

/// How a screen has changed. Clocks and marquees are ignored.
#[derive(Default)]
pub struct Diff<'a> {
    /// It is a new page: the app differs, an alert has appeared, or the controls have changed
    /// together with the title or with most of the elements.
    pub page: bool,
    /// The app or the title's words differ, or an alert has appeared or gone.
    pub title: bool,
    /// A control has appeared, gone or changed state, or a number that is not a clock has changed.
    pub controls: bool,
    /// Something has appeared or gone, or was reworded, disabled, enabled, covered or uncovered.
    pub text: bool,
    /// Something has appeared, gone or moved.
    pub moved: bool,
    /// A text has changed, and it is too early to tell whether it is a clock.
    pub unclear: bool,
    /// The elements that are no longer listed, and those that are new. A reworded one is in both.
    pub gone: Vec<&'a Element>,
    pub came: Vec<&'a Element>,
}

#[derive(Clone, Copy)]
struct Item<'a> {
    element: &'a Element,
    is_listed: bool,
}

/// The elements of two reads, paired off.
#[derive(Default)]
struct Pairing<'a> {
    /// Each pair has the earlier element first.
    pairs: Vec<(Item<'a>, Item<'a>)>,
    gone: Vec<Item<'a>>,
    came: Vec<Item<'a>>,
}

impl<'a> Diff<'a> {
    pub fn between(before: &'a Snapshot, now: &'a Snapshot) -> Diff<'a> {
        let (old, new) = (&before.screen, &now.screen);
        let Pairing { pairs, gone, came } = Pairing::of(before, now);
        let listed = |items: &[Item<'a>]| -> Vec<_> {
            items.iter().filter(|it| it.is_listed).map(|it| it.element).collect()
        };
        let mut diff = Diff { gone: listed(&gone), came: listed(&came), ..Diff::default() };
        let shown = pairs.iter().filter(|(old, new)| old.is_listed || new.is_listed);
        let shown: Vec<_> = shown.map(|(old, new)| (old.element, new.element)).collect();
        let has_shifted = has_shifted(&shown);
        diff.text = !gone.is_empty()
            || !came.is_empty()
            || pairs.iter().any(|(old, new)| old.is_listed != new.is_listed);
        diff.moved = has_shifted || diff.text || old.keyboard != new.keyboard;
        // A banner that takes a touch is a button, and leaves by itself.
        let covers = |it: &Element| {
            pairs.iter().any(|(old, _)| !old.is_listed && it.frame.overlaps(old.element.frame))
        };
        let has_banner_left = matches!(diff.gone[..], [it] if covers(it)) && !has_shifted;
        diff.controls = old.keyboard != new.keyboard
            || old.alert != new.alert
            || diff.gone.iter().any(|it| it.kind.is_control()) && !has_banner_left
            || diff.has_new_controls(before, now, has_shifted);
        shown.into_iter().for_each(|(old, new)| diff.compare(old, new));

        diff.title = (&old.app, old.alert) != (&new.app, new.alert)
            || match (old.title_element(), new.title_element()) {
                (Some(old), Some(new)) => !old.same_but_for_digits(new) && !new.ticks(),
                (old, new) => old.is_some() || new.is_some(),
            };
        // A page can stay in the tree under the next one, so only listed elements count here.
        let is_kept = |(old, new): &&(Item, Item)| {
            old.is_listed && new.is_listed && (old.element.is(new.element) || new.element.ticks())
        };
        let kept: Vec<_> = pairs.iter().filter(is_kept).map(|(old, _)| old.element).collect();
        let kept_controls = kept.iter().filter(|it| !it.kind.is_plain()).count();
        let [lost_control, gained_control] = [old, new].map(|screen| {
            screen.elements.iter().filter(|it| !it.kind.is_plain()).count() > kept_controls
        });
        let is_replaced = kept.len() * 2 < old.elements.len().min(new.elements.len());
        diff.page = match (old.alert, new.alert) {
            _ if old.app != new.app => true,
            (false, true) => true,
            // An alert that closes only uncovers the old page.
            (true, false) => false,
            // A title can also show a status, so the controls must have changed with it.
            _ => diff.title && (lost_control || gained_control) || is_replaced && lost_control,
        };
        diff
    }

    /// Whether nothing differs but what may be a clock.
    pub fn is_still(&self) -> bool {
        !(self.page || self.title || self.controls || self.text || self.moved)
    }

    pub fn is_none(&self) -> bool {
        self.is_still() && !self.unclear
    }

    /// Whether something has gone, or has changed in more than its digits.
    pub fn has_lost_words(&self) -> bool {
        self.gone.iter().any(|old| !self.came.iter().any(|new| new.same_but_for_digits(old)))
    }

    /// A single line of new buttons that moves nothing does not count. It may be a toast's Undo.
    fn has_new_controls(&self, before: &Snapshot, now: &Snapshot, has_shifted: bool) -> bool {
        let controls: Vec<_> = self.came.iter().filter(|it| it.kind.is_control()).collect();
        let has_grown = now.screen.elements.len() > before.screen.elements.len();
        controls.iter().any(|new| {
            has_shifted && has_grown
                || new.kind != Kind::Button
                || !new.shares_line_with(controls[0])
                || before.everything().any(|old| old.is(new))
        })
    }

    fn compare(&mut self, old: &'a Element, new: &'a Element) {
        let is_editable = new.kind.is_field() || new.kind.is_toggle();
        self.controls |= (old.selected, old.focused) != (new.selected, new.focused)
            || is_editable && old.value != new.value;
        self.text |= old.disabled != new.disabled;
        let is_number = old.same_but_for_digits(new);
        match (old.stability, new.stability) {
            _ if old.is(new) && (is_editable || old.value == new.value) => return,
            (_, Stability::Ticking) => return,
            (Stability::Ticking, _) if is_number => return,
            (Stability::Unknown | Stability::Ticking, Stability::Unknown) => self.unclear = true,
            _ if is_number => self.controls = true,
            _ => self.text = true,
        }
        if !old.is(new) {
            self.gone.push(old);
            self.came.push(new);
        }
    }
}

impl<'a> Pairing<'a> {
    /// Pairs elements in order if the layout is unchanged. Otherwise it pairs them by name, and the
    /// rest by their line.
    fn of(before: &'a Snapshot, now: &'a Snapshot) -> Pairing<'a> {
        let (olds, news) = (items(before), items(now));
        let is_in_place = |(old, new): (&Item, &Item)| {
            old.element.line() == new.element.line() && old.element.same_but_for_digits(new.element)
        };
        if olds.len() == news.len() && olds.iter().zip(&news).all(is_in_place) {
            return Pairing { pairs: olds.into_iter().zip(news).collect(), ..Pairing::default() };
        }
        let mut pairing = Pairing { pairs: Vec::new(), gone: olds, came: news };
        pairing.pair_by(|it| Some((it.name(), &it.value)), |_| true);
        pairing.pair_by(|it| Some(it.name()), |_| true);
        pairing.pair_by(|it| Some((it.kind, &it.id, it.words_of_label()?)), Element::ticks);
        pairing.pair_by(|it| Some(it.line()), |_| true);
        pairing
    }

    fn pair_by<K: Hash + Eq>(
        &mut self,
        key: impl Fn(&'a Element) -> Option<K>,
        may_pair: impl Fn(&Element) -> bool,
    ) {
        let mut places = HashMap::<K, VecDeque<usize>>::default();
        for (place, old) in self.gone.iter().enumerate() {
            if let Some(key) = key(old.element) {
                places.entry(key).or_default().push_back(place);
            }
        }
        let mut olds: Vec<_> = self.gone.drain(..).map(Some).collect();
        self.came.retain(|&new| {
            let key = key(new.element).filter(|_| may_pair(new.element));
            let old = key.and_then(|key| olds[places.get_mut(&key)?.pop_front()?].take());
            self.pairs.extend(old.map(|old| (old, new)));
            old.is_none()
        });
        self.gone = olds.into_iter().flatten().collect();
    }
}

fn items(snapshot: &Snapshot) -> Vec<Item<'_>> {
    let listed = snapshot.screen.elements.len();
    let item = |(at, element)| Item { element, is_listed: at < listed };
    let mut items: Vec<_> = snapshot.everything().enumerate().map(item).collect();
    items.sort_by_key(|it| it.element.node);
    items
}

/// Whether elements have moved. It does not count that a reworded text pushes its neighbours along,
/// or that a few texts slide sideways as marquees, each on a line of its own.
fn has_shifted(pairs: &[(&Element, &Element)]) -> bool {
    let reworded: Vec<_> = pairs.iter().filter(|(old, new)| !old.is(new)).collect();
    let is_elsewhere = |(old, new): &&(&Element, &Element)| {
        old.frame.quantized() != new.frame.quantized()
            && (old.line() != new.line() || !reworded.iter().any(|it| it.1.shares_line_with(new)))
    };
    let moved: Vec<_> = pairs.iter().filter(is_elsewhere).collect();
    let is_marquee = |(old, new): &&(&Element, &Element)| {
        old.kind.is_text()
            && old.line() == new.line()
            && moved.iter().all(|(other, _)| other.is(old) || other.line() != old.line())
    };
    let are_few = moved.len() <= MOST_MARQUEES && moved.len() < pairs.len();
    !(moved.is_empty() || are_few && moved.iter().all(is_marquee))
}
