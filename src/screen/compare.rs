//! Compares two reads of the screen.

use super::contents::Screen;
use super::element::Element;
use super::kind::Kind;
use super::snapshot::Snapshot;

impl Screen {
    /// Whether the two would be listed alike, to a fraction of a point.
    pub fn same_as(&self, other: &Screen) -> bool {
        self.matches(other, |a, b| a.same_state(b) && a.frame.quantized() == b.frame.quantized())
    }

    /// Like [`Screen::same_as`], but blind to what proves no reaction: a clock rewrites its text
    /// unasked, and a control highlights or greys itself before it does its work.
    pub fn same_in_substance(&self, other: &Screen) -> bool {
        self.matches(other, |a, b| {
            let is_body_text = a.kind.is_plain() && a.kind != Kind::Heading;
            a.same_place(b)
                && (is_body_text || a.is(b) && (&a.value, a.focused) == (&b.value, b.focused))
        })
    }

    /// Whether the same types of element stand in the same places, whatever they say.
    pub fn same_layout(&self, other: &Screen) -> bool {
        self.matches(other, Element::same_place)
    }

    /// Whether the two say the same, but for a clock or a countdown.
    pub fn same_but_for_digits(&self, other: &Screen) -> bool {
        self.matches(other, |a, b| a.is(b) || a.differs_only_in_digits(b))
    }

    /// Whether elements of one page are in other places, as they are after a scroll.
    pub fn has_slid_from(&self, earlier: &Screen) -> bool {
        const ENOUGH: usize = 200;
        let is_elsewhere = |new: &&Element| {
            let mut olds =
                earlier.elements.iter().take(ENOUGH).filter(|old| old.is(new)).peekable();
            olds.peek().is_some() && olds.all(|old| old.frame.quantized() != new.frame.quantized())
        };
        self.same_page(earlier)
            && self.elements.iter().take(ENOUGH).filter(is_elsewhere).nth(1).is_some()
    }

    /// Whether the two are one page, whatever has changed on it.
    pub fn same_page(&self, other: &Screen) -> bool {
        (&self.app, self.alert, self.title()) == (&other.app, other.alert, other.title())
    }

    fn matches(&self, other: &Screen, alike: impl Fn(&Element, &Element) -> bool) -> bool {
        (&self.app, self.alert, self.keyboard, self.off_screen)
            == (&other.app, other.alert, other.keyboard, other.off_screen)
            && self.elements.len() == other.elements.len()
            && self.elements.iter().zip(&other.elements).all(|(a, b)| alike(a, b))
    }

    /// What names the page: an alert's first words, or the first heading.
    pub fn title(&self) -> Option<&str> {
        let is_title = |it: &&Element| it.kind == Kind::Heading || self.alert && it.kind.is_text();
        self.elements.iter().find(is_title)?.label.as_deref()
    }

    /// Finds here the element that had `index` in an earlier listing.
    ///
    /// The next page or the next row often has a button of the same name in the same place, so
    /// the element's surroundings must have stayed too.
    pub fn find_shown(&self, shown: &Screen, index: usize) -> Option<&Element> {
        let wanted = shown.elements.get(index)?;
        if !self.same_page(shown) {
            return None;
        }
        let twins = |screen: &Screen| screen.elements.iter().filter(|it| it.is(wanted)).count();
        if twins(self) == 1 && twins(shown) == 1 {
            let stayed = |old: &&Element| self.elements.iter().any(|new| new.is(old));
            let has_most_stayed =
                shown.elements.iter().filter(stayed).count() * 2 > shown.elements.len();
            return self
                .elements
                .iter()
                .find(|it| it.is(wanted))
                .filter(|_| has_most_stayed || self.same_but_for_digits(shown));
        }
        self.matches(shown, Element::is).then(|| &self.elements[index])
    }
}

impl Element {
    /// Whether the two are the same element, wherever each is and whatever it holds.
    pub fn is(&self, other: &Element) -> bool {
        (self.kind, &self.label, &self.id) == (other.kind, &other.label, &other.id)
    }

    /// A label can end in the control's state, as in "Flavor, Vanilla".
    fn has_label_like(&self, other: &Element) -> bool {
        let start = |it: &Element| Some(it.label.as_deref()?.split_once(", ")?.0.to_owned());
        start(self).is_some() && start(self) == start(other)
    }

    fn differs_only_in_digits(&self, other: &Element) -> bool {
        let words =
            |it: &Element| it.label.as_ref().map(|label| label.replace(char::is_numeric, ""));
        self.kind.is_plain() && self.kind == other.kind && words(self) == words(other)
    }

    fn same_state(&self, other: &Element) -> bool {
        self.is(other)
            && (&self.value, self.disabled, self.selected, self.focused)
                == (&other.value, other.disabled, other.selected, other.focused)
    }

    /// Text may grow or shrink sideways with its words.
    fn same_place(&self, other: &Element) -> bool {
        let ([ax, ay, aw, ah], [bx, by, bw, bh]) =
            (self.frame.quantized(), other.frame.quantized());
        let reworded = self.kind.is_plain() && self.label != other.label;
        self.kind == other.kind && (ay, ah) == (by, bh) && (reworded || (ax, aw) == (bx, bw))
    }
}

impl Snapshot {
    /// Finds a control again after acting on it, when its value or its label may have changed.
    pub fn find_again(&self, old: &Element) -> Option<&Element> {
        let same_type = || self.everything().filter(|it| it.kind == old.kind && it.id == old.id);
        let distance =
            |it: &&Element| it.point.x.abs_diff(old.point.x) + it.point.y.abs_diff(old.point.y);
        same_type().filter(|it| it.label == old.label).min_by_key(distance).or_else(|| {
            same_type().find(|it| {
                it.frame.overlaps(old.frame) && (old.id.is_some() || it.has_label_like(old))
            })
        })
    }

    pub fn everything(&self) -> impl Iterator<Item = &Element> {
        self.screen.elements.iter().chain(self.hidden.iter().map(|hidden| &hidden.element))
    }
}
