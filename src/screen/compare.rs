//! Tests of whether two reads of the screen are alike.

use super::contents::Screen;
use super::element::Element;
use super::kind::Kind;
use super::tree::Stability;

/// More texts than this that slide at once are a page.
const MOST_MARQUEES: usize = 3;

/// An element's type, label and identifier.
pub(super) type Name<'a> = (Kind, &'a Option<String>, &'a Option<String>);

impl Screen {
    /// Whether the two would be listed alike, to a fraction of a point.
    pub fn same_as(&self, other: &Screen) -> bool {
        self.matches(other, |a, b| a.same_state(b) && a.frame.quantized() == b.frame.quantized())
    }

    /// Like [`Screen::same_as`], but blind to what a screen at rest may do: a clock rewrites its
    /// text, and a control highlights or greys itself.
    pub fn same_in_substance(&self, later: &Screen) -> bool {
        self.same_layout(later)
            && self.matches(later, |a, b| {
                a.kind.is_plain() && a.kind != Kind::Heading
                    || b.stability == Stability::Ticking
                    || a.same_but_for_digits(b) && (&a.value, a.focused) == (&b.value, b.focused)
            })
    }

    /// Whether the same types of element stand in the same places, whatever they say.
    pub fn same_layout(&self, other: &Screen) -> bool {
        let pairs = || self.elements.iter().zip(&other.elements);
        self.matches(other, Element::same_line)
            && self.are_marquees(&pairs().filter(|(a, b)| !a.same_place(b)).collect::<Vec<_>>())
    }

    /// Whether the two say the same, but for numbers and what their fields hold.
    pub fn same_words_and_switches(&self, other: &Screen) -> bool {
        self.matches(other, |a, b| {
            a.same_but_for_digits(b) && (!a.kind.is_toggle() || a.value == b.value)
        })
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

    /// Whether nothing says that this is another page. A number in a title does not, as it may tick.
    pub fn same_page(&self, earlier: &Screen) -> bool {
        let titles = self.title_element().zip(earlier.title_element());
        (&self.app, self.alert) == (&earlier.app, earlier.alert)
            && (self.same_title(earlier)
                || titles.is_some_and(|(new, old)| new.same_but_for_digits(old)))
    }

    /// Whether the title is as it was, or is known to have changed by itself.
    pub fn same_title(&self, earlier: &Screen) -> bool {
        self.title() == earlier.title()
            || earlier.title().is_some()
                && self.title_element().is_some_and(|it| it.stability == Stability::Ticking)
    }

    /// What names the page: an alert's first words, or the first heading.
    pub fn title(&self) -> Option<&str> {
        self.title_element()?.label.as_deref()
    }

    pub fn title_element(&self) -> Option<&Element> {
        self.elements.iter().find(|it| it.kind == Kind::Heading || self.alert && it.kind.is_text())
    }

    /// Whether all that moved are a few texts, each sliding along a line of its own.
    pub(super) fn are_marquees(&self, moved: &[(&Element, &Element)]) -> bool {
        let is_alone = |text: &Element| {
            moved.iter().all(|(other, _)| other.is(text) || !other.same_line(text))
        };
        moved.is_empty()
            || moved.len() <= MOST_MARQUEES
                && moved.len() < self.elements.len()
                && moved.iter().all(|(a, b)| a.kind.is_text() && a.same_line(b) && is_alone(a))
    }

    pub(super) fn matches(
        &self,
        other: &Screen,
        alike: impl Fn(&Element, &Element) -> bool,
    ) -> bool {
        (&self.app, self.alert, self.keyboard, self.off_screen)
            == (&other.app, other.alert, other.keyboard, other.off_screen)
            && self.elements.len() == other.elements.len()
            && self.elements.iter().zip(&other.elements).all(|(a, b)| alike(a, b))
    }
}

impl Element {
    /// Whether the two have one type and one name, wherever each is and whatever it holds.
    pub fn is(&self, other: &Element) -> bool {
        self.name() == other.name()
    }

    pub(super) fn name(&self) -> Name<'_> {
        (self.kind, &self.label, &self.id)
    }

    pub fn same_but_for_digits(&self, other: &Element) -> bool {
        let words =
            |it: &Element| it.label.as_ref().map(|label| label.replace(char::is_numeric, ""));
        self.is(other)
            || (self.kind, &self.id) == (other.kind, &other.id) && words(self) == words(other)
    }

    pub(super) fn same_line(&self, other: &Element) -> bool {
        let ([_, ay, _, ah], [_, by, _, bh]) = (self.frame.quantized(), other.frame.quantized());
        (self.kind, ay, ah) == (other.kind, by, bh)
    }

    /// An element may grow or shrink sideways with its words.
    pub(super) fn same_place(&self, other: &Element) -> bool {
        let is_reworded =
            self.label != other.label && (self.kind.is_plain() || self.same_but_for_digits(other));
        self.same_line(other) && (is_reworded || self.frame.quantized() == other.frame.quantized())
    }

    fn same_state(&self, other: &Element) -> bool {
        self.is(other)
            && (&self.value, self.disabled, self.selected, self.focused)
                == (&other.value, other.disabled, other.selected, other.focused)
    }
}
