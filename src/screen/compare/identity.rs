//! Finds an element again in a later read. An element is identified by its name and by its row. Its
//! twins are the other elements of the same name.

use foldhash::HashSet;

use super::diff::Diff;
use super::rows::Rows;
use crate::common::text;
use crate::screen::model::{Element, Name};
use crate::screen::snapshot::Snapshot;

impl Snapshot {
    /// Finds an element of an earlier listing in this read.
    ///
    /// The next page or the next row often has a button of the same name in the same place, so the
    /// element's surroundings must be unchanged too.
    pub fn find_same(&self, shown: &Snapshot, wanted: &Element) -> Option<&Element> {
        let found = self.find_by_words(shown, wanted)?;
        let has_twins = shown.everything().any(|it| it.is(wanted) && it.node != wanted.node);
        // Rows can differ in nothing but what their fields hold.
        (!has_twins || Rows::of(self).field_values(found) == Rows::of(shown).field_values(wanted))
            .then_some(found)
    }

    /// Whether an element has moved from its point, and another has taken its place. It does not
    /// count if something has opened over the element.
    pub fn has_displaced(&self, earlier: &Snapshot, old: &Element) -> bool {
        let is_there = |it: &&Element| it.frame.contains(old.point);
        // A tab is selected as soon as the finger comes down, and then all around it changes.
        let is_selected_now = |it: &Element| it.is(old) && it.selected != old.selected;
        let mut covered = self.hidden.iter().map(|it| &it.element).filter(is_there);
        let there = || self.screen.elements.iter().filter(is_there);
        !(self.screen.alert
            || Diff::between(earlier, self).is_still()
            || there().next().is_none() && self.screen.app == earlier.screen.app
            || there().any(is_selected_now)
            || covered.any(|it| it.is(old))
            || self.find_same(earlier, old).filter(is_there).is_some())
    }

    /// Whether an element is unchanged in its row, while its twins have been reordered or one has
    /// gone. That suggests that a tap hit a twin instead.
    pub fn were_twins_reordered(&self, earlier: &Snapshot, old: &Element) -> bool {
        let (rows, old_rows) = (Rows::of(self), Rows::of(earlier));
        let (twins, old_twins) = (rows.twins_of(old), old_rows.twins_of(old));
        if old_twins.len() < 2 || Diff::between(earlier, self).title {
            return false;
        }
        let is_untouched = |it: &Element| {
            (&it.value, it.selected, it.disabled) == (&old.value, old.selected, old.disabled)
                && rows.field_values(it) == old_rows.field_values(old)
        };
        let row = old_rows.around(old);
        let (mut own, mut old_own) = (rows.select(&twins, &row), old_rows.select(&old_twins, &row));
        own.retain(|it| is_untouched(it));
        old_own.retain(|it| old_rows.field_values(it) == old_rows.field_values(old));
        let ([own], [_]) = (&own[..], &old_own[..]) else { return false };
        twins.len() < old_twins.len() || own.position_in(&twins) != old.position_in(&old_twins)
    }

    /// Whether its title is the earlier one, or is known to have changed by itself.
    pub fn has_title_of(&self, earlier: &Snapshot) -> bool {
        match (self.screen.title_element(), earlier.screen.title_element()) {
            (Some(new), Some(old)) => new.label == old.label || new.ticks(),
            (new, old) => new.is_none() && old.is_none(),
        }
    }

    fn find_by_words(&self, shown: &Snapshot, wanted: &Element) -> Option<&Element> {
        let (now, then) = (&self.screen, &shown.screen);
        let index = wanted.position_in(&then.elements)?;
        let diff = Diff::between(shown, self);
        if diff.title || !self.has_title_of(shown) {
            return None;
        }
        let are_all = |alike: fn(&Element, &Element) -> bool| {
            (now.elements.len(), now.off_screen) == (then.elements.len(), then.off_screen)
                && now.elements.iter().zip(&then.elements).all(|(new, old)| alike(new, old))
        };
        if are_all(|new, old| new.words() == old.words()) {
            return now.elements.get(index);
        }
        let (rows, old_rows) = (Rows::of(self), Rows::of(shown));
        let row = old_rows.around(wanted);
        let is_in_place = |it: &&Element| {
            are_all(Element::is_still)
                && it.is(wanted)
                && rows.around(it).iter().map(|it| it.words()).eq(row.iter().map(|it| it.words()))
        };
        if let in_place @ Some(_) = now.elements.get(index).filter(is_in_place) {
            return in_place;
        }
        let has_ticked = !now.elements.iter().any(|it| it.is(wanted));
        let is_twin = |it: &&Element| it.is(wanted) || has_ticked && it.same_but_for_digits(wanted);
        let twins: Vec<_> = now.elements.iter().filter(is_twin).collect();
        let old_twins: Vec<_> = then.elements.iter().filter(is_twin).collect();
        let found = match (&twins[..], &old_twins[..]) {
            ([only], [_]) => {
                let new_row = rows.around(only);
                // It is the same row if elements, such as a message, have only come or only gone.
                let has_lost = row.iter().any(|old| !new_row.iter().any(|it| it.is_still(old)));
                let has_gained = new_row.iter().any(|it| !row.iter().any(|old| it.is_still(old)));
                let is_same_row = !(has_lost && has_gained);
                Some(*only).filter(|_| is_same_row && !self.is_reworded_near(only, shown, wanted))
            }
            _ => match (&rows.select(&twins, &row)[..], &old_rows.select(&old_twins, &row)[..]) {
                ([only], [_]) if !row.is_empty() => Some(*only),
                _ => None,
            },
        };
        found.filter(|it| it.is_still(wanted) && diff.gone.len() * 2 < then.elements.len())
    }

    /// Finds a control again after acting on it, even if its row has moved among similar rows.
    pub fn follow(&self, earlier: &Snapshot, old: &Element) -> Option<&Element> {
        let nearest = self.find_again(old)?;
        let twins: Vec<_> = self.everything().filter(|it| it.is(nearest)).collect();
        let old_twins: Vec<_> =
            earlier.everything().filter(|it| it.is(nearest) && it.node != old.node).collect();
        if old_twins.is_empty() && twins.len() == 1 {
            return Some(nearest);
        }
        let (rows, old_rows) = (Rows::of(self), Rows::of(earlier));
        let in_its_row = rows.select(&twins, &old_rows.around(old));
        in_its_row.into_iter().min_by_key(|it| it.distance_to(old)).or_else(|| {
            // The row may have been reworded, or it may have left and another taken its place.
            old_rows.select(&old_twins, &rows.around(nearest)).is_empty().then_some(nearest)
        })
    }

    /// Finds a control again near its place, when its value or its label may have changed.
    pub fn find_again(&self, old: &Element) -> Option<&Element> {
        let same_type = || self.everything().filter(|it| it.kind == old.kind && it.id == old.id);
        let namesakes = same_type().filter(|it| it.label == old.label);
        let mut in_place = same_type().filter(|it| it.frame.overlaps(old.frame));
        let nearest = namesakes.min_by_key(|it| it.distance_to(old));
        nearest.or_else(|| in_place.find(|it| old.id.is_some() || it.has_label_like(old)))
    }

    /// Whether something near an element has been replaced by something with other words.
    fn is_reworded_near(&self, element: &Element, earlier: &Snapshot, old: &Element) -> bool {
        let only_near = |own: &Snapshot, center: &Element, other: &Snapshot| {
            let names: HashSet<_> = other.everything().map(Element::words).collect();
            let is_it = |it: &&Element| it.is_near(center) && !names.contains(&it.words());
            own.screen.elements.iter().filter(is_it).cloned().collect::<Vec<_>>()
        };
        let gone = only_near(earlier, old, self);
        let is_its_successor = |new: &Element| {
            let was_there = |it: &Element| {
                it.kind == new.kind && it.point.y - old.point.y == new.point.y - element.point.y
            };
            let has_ticked = |old: &Element| {
                new.is_still(old) || new.ticks_harmlessly() && !new.same_but_for_digits(old)
            };
            gone.iter().any(|it| was_there(it) && !has_ticked(it))
        };
        only_near(self, element, earlier).iter().any(is_its_successor)
    }
}

impl<'a> Rows<'a> {
    /// The values of the fields in the element's row, including its own.
    fn field_values(&self, element: &'a Element) -> Vec<&'a Option<String>> {
        let row = self.around(element).into_iter().chain([element]);
        row.filter(|it| it.kind.is_field()).map(|it| &it.value).collect()
    }

    /// Those of `twins` whose row has the same contents as `row`.
    fn select(&self, twins: &[&'a Element], row: &[&Element]) -> Vec<&'a Element> {
        let is_in_it = |twin: &&Element| {
            let own = self.around(twin);
            own.len() == row.len() && own.iter().zip(row).all(|(new, old)| new.is_still(old))
        };
        twins.iter().copied().filter(is_in_it).collect()
    }
}

impl Element {
    /// Whether it is the earlier element, or has only ticked since.
    fn is_still(&self, old: &Element) -> bool {
        self.words() == old.words()
            || self.ticks_harmlessly() && self.same_but_for_digits(old) && self.has_numbers_of(old)
    }

    /// Its name, and the value of a text. A control's value is its state, which steps change.
    fn words(&self) -> (Name<'_>, Option<&str>) {
        (self.name(), self.value.as_deref().filter(|_| self.kind.is_plain()))
    }

    /// Whether each of its numbers is unchanged, or is one that is known to tick.
    fn has_numbers_of(&self, old: &Element) -> bool {
        let numbers = |it: &Element| -> Vec<u64> {
            it.label.as_deref().into_iter().chain(it.words().1).flat_map(text::numbers).collect()
        };
        let mut pairs = numbers(self).into_iter().zip(numbers(old));
        pairs.all(|(new, old)| new == old || self.ticking_numbers.contains(&new))
    }

    /// Whether it ticks and is not an amount of money. A price that has changed always matters.
    fn ticks_harmlessly(&self) -> bool {
        let is_currency =
            |c| matches!(c, '$' | '¢'..='¥' | '฿' | '\u{20A0}'..='\u{20C0}' | '円' | '元');
        self.ticks() && !self.label.iter().chain(&self.value).any(|text| text.contains(is_currency))
    }

    pub(super) fn distance_to(&self, other: &Element) -> u32 {
        self.point.x.abs_diff(other.point.x) + self.point.y.abs_diff(other.point.y)
    }

    /// A label can end in the control's state, as in "Flavor, Vanilla".
    fn has_label_like(&self, other: &Element) -> bool {
        let start = |it: &Element| Some(it.label.as_deref()?.split_once(", ")?.0.to_owned());
        start(self).is_some() && start(self) == start(other)
    }
}
