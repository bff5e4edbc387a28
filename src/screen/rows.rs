//! Finds the row or card that an element sits in, whether or not the tree has a node for it.

use std::cell::RefCell;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::element::Element;
use super::kind::Kind;
use super::snapshot::Snapshot;

/// How many elements before and after one can be of its row.
const NEIGHBOURS: usize = 12;
/// How far, in points, a card's text can be from its button.
const CARD_REACH: f64 = 200.0;
/// A card's buttons stand between its text and the last of them.
const MOST_BUTTONS: usize = 3;

/// A snapshot's elements in the tree's order, listed or not.
pub(super) struct Rows<'a> {
    snapshot: &'a Snapshot,
    elements: Vec<&'a Element>,
    /// By the hash of a name.
    rhythms: RefCell<HashMap<u64, Option<Rhythm>>>,
}

/// How cards repeat that have no nodes. Each has a namesake of one element, and what lies between
/// two of those is one card's text.
#[derive(Clone, Copy)]
struct Rhythm {
    /// Whether the text follows the element.
    is_text_after: bool,
    /// The text of the shortest card: how many elements it has, the one at its far end, and how
    /// many of them look like that one.
    length: usize,
    far_end: (Kind, i64),
    far_ends: usize,
}

impl<'a> Rows<'a> {
    pub(super) fn of(snapshot: &'a Snapshot) -> Rows<'a> {
        // The first card's heading passes for the title of a page that has none.
        let is_alone = |title: &&Element| {
            !snapshot.everything().any(|it| it.node != title.node && it.looks_like(title))
        };
        let title = snapshot.screen.title_element().filter(is_alone).map(|it| it.node);
        let mut elements: Vec<_> =
            snapshot.everything().filter(|it| Some(it.node) != title).collect();
        elements.sort_by_key(|it| it.node);
        Rows { snapshot, elements, rhythms: RefCell::default() }
    }

    pub(super) fn twins_of(&self, element: &Element) -> Vec<&'a Element> {
        self.elements.iter().copied().filter(|it| it.is(element)).collect()
    }

    /// The other elements of an element's row or card, with all that may be.
    pub(super) fn around(&self, element: &Element) -> Vec<&'a Element> {
        self.row(element, false)
    }

    /// As [`Rows::around`], less what may be of a neighbouring card that lacks the element.
    pub(super) fn surely_around(&self, element: &Element) -> Vec<&'a Element> {
        self.row(element, true)
    }

    /// Its container's elements, or else those on its line and, if none of them names it, a card's text.
    fn row(&self, element: &Element, is_strict: bool) -> Vec<&'a Element> {
        let at = self.elements.partition_point(|it| it.node < element.node);
        let own = self.elements.get(at).filter(|it| it.node == element.node);
        let earlier = &self.elements[at.saturating_sub(NEIGHBOURS)..at];
        let later = &self.elements[at + usize::from(own.is_some())..];
        let later = &later[..later.len().min(NEIGHBOURS)];
        let near = [earlier, later].concat();
        let names_a_row = |it: &&Element| {
            it.label.is_some()
                && (it.kind != Kind::Button || it.frame.width > element.frame.width * 2.0)
        };
        let tree = &self.snapshot.tree;
        let is_small = |&view: &usize| {
            let view = &tree.nodes[view];
            !view.kind.scrolls() && view.frame.height <= tree.bounds.height / 2.0
        };
        let inside = |view: usize| -> Vec<&Element> {
            near.iter().copied().filter(|it| tree.subtree(view).contains(&it.node)).collect()
        };
        let mut cards = tree.ancestors(element.node).take_while(is_small).map(inside);
        let card = cards.find(|members| members.iter().any(names_a_row));
        if let Some(card) = card.filter(|members| !members.iter().any(|it| it.is(element))) {
            return card;
        }
        let mut row: Vec<_> = near.into_iter().filter(|it| it.shares_line_with(element)).collect();
        // Cards that stand side by side share their lines, and have their text between.
        let is_in_grid = row.iter().any(|it| it.is(element))
            || !earlier
                .last()
                .into_iter()
                .chain(later.first())
                .any(|it| it.shares_line_with(element));
        let rhythm = self.rhythm_of(element);
        if !row.iter().any(names_a_row) || is_in_grid && rhythm.is_some() {
            row.retain(|_| !is_in_grid);
            let above = earlier
                .iter()
                .rev()
                .copied()
                .filter(|it| !row.iter().any(|own| own.node == it.node));
            let above: Vec<_> = above.collect();
            row.extend(match rhythm {
                Some(rhythm) if rhythm.is_text_after => rhythm.text(element, later, is_strict),
                Some(rhythm) => rhythm.text(element, &above, is_strict),
                None => text_above(element, above),
            });
        }
        row
    }

    fn rhythm_of(&self, element: &Element) -> Option<Rhythm> {
        *self
            .rhythms
            .borrow_mut()
            .entry(FixedState::default().hash_one(element.name()))
            .or_insert_with(|| {
                let text_of = |run: &[&'a Element]| -> Vec<_> {
                    run.iter().copied().filter(|it| it.kind != Kind::Button).collect()
                };
                let runs: Vec<_> = self.elements.split(|it| it.is(element)).map(text_of).collect();
                let [first, between @ .., last] = &runs[..] else { return None };
                let shortest =
                    between.iter().filter(|it| !it.is_empty()).min_by_key(|it| it.len())?;
                let (start, end) = (shortest[0], *shortest.last()?);
                // The list begins with a card's text or with the element, and ends with the other.
                let is_text_after = last.first().is_some_and(|it| it.looks_like(start))
                    && !first.last().is_some_and(|it| it.looks_like(end));
                let (far_end, outer) = if is_text_after { (end, last) } else { (start, first) };
                let alike =
                    |run: &Vec<&Element>| run.iter().filter(|it| it.looks_like(far_end)).count();
                let far_ends =
                    between.iter().chain([outer]).map(alike).filter(|it| *it > 0).min()?;
                Some(Rhythm {
                    is_text_after,
                    length: shortest.len(),
                    far_end: far_end.look(),
                    far_ends,
                })
            })
    }
}

impl Rhythm {
    /// `outwards` leads away from the element.
    fn text<'a>(
        &self,
        element: &Element,
        outwards: &[&'a Element],
        is_strict: bool,
    ) -> Vec<&'a Element> {
        let next_twin = outwards.iter().position(|it| it.is(element));
        let run = outwards[..next_twin.unwrap_or(outwards.len())].iter().copied();
        let mut text: Vec<_> = run.filter(|it| it.kind != Kind::Button).collect();
        let mut far_ends = (0..text.len()).filter(|&at| text[at].look() == self.far_end);
        match far_ends.nth(self.far_ends - 1) {
            Some(last) if is_strict => text.truncate(last + 1),
            _ if next_twin.is_none() => text.truncate(self.length),
            _ => {}
        }
        text
    }
}

fn text_above<'a>(element: &Element, upwards: Vec<&'a Element>) -> Vec<&'a Element> {
    let mut above = upwards.into_iter().take_while(|it| it.is_near(element)).peekable();
    for _ in 1..MOST_BUTTONS {
        above.next_if(|it| it.kind == Kind::Button);
    }
    above.take_while(|it| !it.kind.is_control()).collect()
}

impl Element {
    /// Whether the two could play one part in two cards.
    pub(super) fn looks_like(&self, other: &Element) -> bool {
        self.look() == other.look()
    }

    fn look(&self) -> (Kind, i64) {
        (self.kind, self.frame.height.round() as i64)
    }

    pub(super) fn is_near(&self, other: &Element) -> bool {
        (self.frame.y - other.frame.bottom()).max(other.frame.y - self.frame.bottom()) <= CARD_REACH
    }
}
