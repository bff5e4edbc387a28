//! What the difference between two reads is worth as evidence that an app has reacted.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::contents::Screen;
use super::element::Element;
use super::kind::Kind;
use super::tree::Stability;

/// The weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// Nothing but what keeps changing by itself.
    None,
    /// A text has changed, and it is too early to tell whether it is a clock.
    Unclear,
    /// A message, a spinner or a greyed control, which is how a slow reaction often begins.
    Notice,
    Content,
    Page,
}

/// The elements of two reads, paired off.
#[derive(Default)]
struct Pairing<'a> {
    /// The earlier of each pair first.
    pairs: Vec<(&'a Element, &'a Element)>,
    gone: Vec<&'a Element>,
    came: Vec<&'a Element>,
}

impl Screen {
    pub fn change_from(&self, before: &Screen) -> Change {
        if self.same_as(before) {
            return Change::None;
        }
        // An alert that leaves only uncovers the old page.
        if self.app == before.app && before.alert && !self.alert {
            return Change::Content;
        }
        if self.is_new_page(before) {
            return Change::Page;
        }
        let Pairing { pairs, gone, came } = Pairing::of(before, self);
        let is_title = |it: &Element| self.title_element().is_some_and(|title| title.is(it));
        let of_pairs = pairs.iter().map(|(old, new)| change_in(old, new, is_title(new)));
        let toast = toast_among(&came, before);
        let is_toasts = |it: &Element| toast.is_some_and(|text| text.shares_line_with(it));
        let of_others =
            gone.iter().chain(&came).map(|it| match it.kind.is_control() && !is_toasts(it) {
                true => Change::Content,
                false => Change::Notice,
            });
        let of_layout = match self.keyboard != before.keyboard {
            true => Change::Content,
            // A message can push the rest aside.
            false if gone.is_empty() && came.is_empty() && self.has_moved(&pairs) => {
                Change::Content
            }
            false if self.off_screen != before.off_screen => Change::Notice,
            false => Change::None,
        };
        let reworded = pairs.iter().filter(|(old, new)| !old.is(new)).map(|(_, new)| new);
        let most = match came.iter().chain(reworded).any(|it| says_wait(it)) {
            true => Change::Notice,
            false => Change::Content,
        };
        of_pairs.chain(of_others).fold(of_layout, Change::max).min(most)
    }

    /// Whether a text has changed that may yet turn out to be a clock.
    pub fn may_have_ticked(&self, before: &Screen) -> bool {
        let is_unclear = |(old, new): &(&Element, &Element)| {
            (!old.is(new) || new.kind.is_plain() && old.value != new.value)
                && new.stability == Stability::Unknown
        };
        self.same_page(before) && Pairing::of(before, self).pairs.iter().any(is_unclear)
    }

    /// How many of an earlier read's elements are here, or have only ticked.
    pub(super) fn count_kept(&self, earlier: &Screen) -> usize {
        let names: HashSet<_> = self.elements.iter().map(Element::name).collect();
        let tickers: Vec<_> =
            self.elements.iter().filter(|it| it.stability == Stability::Ticking).collect();
        let is_kept = |old: &&Element| {
            names.contains(&old.name()) || tickers.iter().any(|it| it.same_but_for_digits(old))
        };
        earlier.elements.iter().filter(is_kept).count()
    }

    /// Whether every control of an earlier read is here.
    pub fn keeps_controls_of(&self, earlier: &Screen) -> bool {
        let mut controls = earlier.elements.iter().filter(|it| !it.kind.is_plain());
        let names: HashSet<_> = self.elements.iter().map(Element::name).collect();
        controls.all(|old| {
            names.contains(&old.name())
                || self.elements.iter().any(|it| {
                    it.stability != Stability::Steady
                        && it.same_place(old)
                        && it.same_but_for_digits(old)
                })
        })
    }

    /// A title can be a message too, so the controls must have changed with it.
    fn is_new_page(&self, before: &Screen) -> bool {
        let most = self.elements.len().min(before.elements.len());
        (&self.app, self.alert) != (&before.app, before.alert)
            || !(self.same_page(before)
                || self.keeps_controls_of(before) && before.keeps_controls_of(self))
            || self.count_kept(before) * 2 < most && !self.keeps_controls_of(before)
    }

    fn has_moved(&self, pairs: &[(&Element, &Element)]) -> bool {
        let reworded: Vec<_> = pairs.iter().filter(|(old, new)| !old.is(new)).collect();
        // Text that grows pushes its neighbours along.
        let is_pushed = |old: &Element, new: &Element| {
            old.same_line(new) && reworded.iter().any(|(_, it)| it.shares_line_with(new))
        };
        let moved = pairs.iter().filter(|(old, new)| !old.same_place(new) && !is_pushed(old, new));
        !self.are_marquees(&moved.copied().collect::<Vec<_>>())
    }
}

impl<'a> Pairing<'a> {
    /// By place if the layout has held, and otherwise by name.
    fn of(before: &'a Screen, now: &'a Screen) -> Pairing<'a> {
        if before.matches(now, Element::same_line) {
            let pairs = before.elements.iter().zip(&now.elements).collect();
            return Pairing { pairs, ..Pairing::default() };
        }
        let (mut pairing, mut olds) = (Pairing::default(), HashMap::<_, VecDeque<_>>::default());
        before.elements.iter().for_each(|old| olds.entry(old.name()).or_default().push_back(old));
        let mut unpaired = Vec::new();
        for new in &now.elements {
            match olds.get_mut(&new.name()).and_then(VecDeque::pop_front) {
                Some(old) => pairing.pairs.push((old, new)),
                None => unpaired.push(new),
            }
        }
        pairing.gone = olds.into_values().flatten().collect();
        pairing.gone.sort_by_key(|it| it.node);
        for new in unpaired {
            let was_it = |old: &&Element| {
                old.same_but_for_digits(new)
                    && (old.same_line(new) || new.stability == Stability::Ticking)
            };
            match pairing.gone.iter().position(was_it) {
                Some(at) => pairing.pairs.push((pairing.gone.remove(at), new)),
                None => pairing.came.push(new),
            }
        }
        pairing
    }
}

fn change_in(old: &Element, new: &Element, is_title: bool) -> Change {
    let is_users = new.kind.is_field() || new.kind.is_toggle();
    if (old.selected, old.focused) != (new.selected, new.focused)
        || is_users && old.value != new.value
    {
        return Change::Content;
    }
    let is_number = old.same_but_for_digits(new);
    let of_text = match (old.stability, new.stability) {
        _ if old.is(new) && old.value == new.value => Change::None,
        (_, Stability::Ticking) => Change::None,
        (Stability::Ticking, _) if is_number => Change::None,
        (Stability::Unknown | Stability::Ticking, Stability::Unknown) => Change::Unclear,
        _ if is_number || is_title || new.kind.is_control() => Change::Content,
        _ => Change::Notice,
    };
    of_text.max(if old.disabled == new.disabled { Change::None } else { Change::Notice })
}

/// The text of a toast, if all that came is one line of text and buttons, such as "Saved" and Undo.
/// A list's new row differs in that the other rows have its buttons too.
fn toast_among<'a>(came: &[&'a Element], before: &Screen) -> Option<&'a Element> {
    let text = came.iter().find(|it| it.kind.is_text())?;
    let is_new_button =
        |it: &Element| it.kind == Kind::Button && !before.elements.iter().any(|old| old.is(it));
    let belongs =
        |it: &&Element| it.shares_line_with(text) && (!it.kind.is_control() || is_new_button(it));
    came.iter().all(belongs).then_some(text)
}

fn says_wait(element: &Element) -> bool {
    let has_ellipsis = |label: &str| label.ends_with('…') || label.ends_with("...");
    element.kind == Kind::ActivityIndicator || element.label.as_deref().is_some_and(has_ellipsis)
}
