//! Finds the row or card that an element sits in, whether or not the tree has a node for it.

use std::cell::RefCell;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use itertools::Itertools;

use crate::screen::model::{Element, Kind};
use crate::screen::snapshot::Snapshot;

/// How many elements before and after an element can belong to its row.
const NEIGHBOURS: usize = 12;
/// How far, in points, a card's text can be from its button.
const CARD_REACH: f64 = 200.0;
/// The most buttons that a card has below its text.
const MOST_BUTTONS: usize = 3;
/// The widest gap, in points, between two lines of one card's text.
const LINE_GAP: f64 = 32.0;
/// An element this tall could be a list's row.
const ROW_HEIGHT: f64 = 44.0;

type Row<'a> = Vec<&'a Element>;

/// A snapshot's elements in the tree's order, listed or not.
pub struct Rows<'a> {
    snapshot: &'a Snapshot,
    elements: Vec<&'a Element>,
    /// A cache, by the hash of an element's name.
    patterns: RefCell<HashMap<u64, Option<CardPattern>>>,
}

/// How cards repeat in a list that has no nodes for them. One element, such as a Buy button, occurs
/// in each card, and what lies between two occurrences is one card's text.
#[derive(Clone, Copy)]
struct CardPattern {
    /// Whether the text follows the element.
    is_text_after: bool,
    /// The number of elements in the shortest card's text.
    length: usize,
    /// How the text's element that is furthest from the repeated one looks.
    far_end: (Kind, i64),
    /// How many elements of one card's text look like that.
    far_ends: usize,
}

impl<'a> Rows<'a> {
    pub fn of(snapshot: &'a Snapshot) -> Rows<'a> {
        // The title belongs to no row. But on a page with none, the first card's heading is taken
        // for the title, and is known by the other headings that look like it.
        let is_alone = |title: &&Element| {
            !snapshot.everything().any(|it| it.node != title.node && it.looks_like(title))
        };
        let title = snapshot.screen.title_element().filter(is_alone).map(|it| it.node);
        let mut elements: Vec<_> =
            snapshot.everything().filter(|it| Some(it.node) != title).collect();
        elements.sort_by_key(|it| it.node);
        Rows { snapshot, elements, patterns: RefCell::default() }
    }

    pub fn twins_of(&self, element: &Element) -> Vec<&'a Element> {
        self.elements.iter().copied().filter(|it| it.is(element)).collect()
    }

    /// The other elements of an element's row or card, including those that only may belong to it.
    pub fn around(&self, element: &Element) -> Row<'a> {
        self.row(element, false)
    }

    /// Like [`Rows::around`], but leaves out what may belong to a neighbouring card.
    pub fn surely_around(&self, element: &Element) -> Row<'a> {
        self.row(element, true)
    }

    /// The elements in its container. Without one, those on its line, and if none of those names
    /// the row, the text of its card too.
    fn row(&self, element: &Element, is_strict: bool) -> Row<'a> {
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
            !tree[view].kind.scrolls() && tree[view].frame.height <= tree.bounds.height / 2.0
        };
        let inside = |view: usize| -> Vec<&Element> {
            near.iter().copied().filter(|it| tree.contains(view, it.node)).collect()
        };
        let mut cards = tree.ancestors(element.node).take_while(is_small).map(inside);
        let card = cards.find(|members| members.iter().any(names_a_row));
        if let Some(card) = card.filter(|members| !members.iter().any(|it| it.is(element))) {
            return card;
        }
        let mut row: Vec<_> = near.into_iter().filter(|it| it.shares_line_with(element)).collect();
        // In a grid, the elements on one line belong to different cards.
        let mut adjacent = earlier.last().into_iter().chain(later.first());
        let is_in_grid = row.iter().any(|it| it.is(element)) && !repeats_in_a_row(element, &row)
            || !adjacent.any(|it| it.shares_line_with(element));
        let pattern = self.pattern_of(element);
        let is_under_its_text = element.kind.is_control()
            && earlier.last().is_some_and(|it| {
                it.kind.is_plain() && it.frame.x.round() == element.frame.x.round()
            });
        if !row.iter().any(names_a_row) || is_in_grid && (pattern.is_some() || is_under_its_text) {
            row.retain(|_| !is_in_grid);
            let above = earlier.iter().rev().copied().filter(|it| it.position_in(&row).is_none());
            let above: Vec<_> = above.collect();
            let below = later.iter().copied().take_while(|it| !it.kind.is_control()).collect();
            row.extend(match pattern {
                _ if is_strict && heads_a_card(element, &above, later) => {
                    one_card_of(element, below, |upper, lower| lower.frame.y - upper.frame.bottom())
                }
                Some(pattern) if pattern.is_text_after => pattern.text(element, later, is_strict),
                Some(pattern) => pattern.text(element, &above, is_strict),
                None if is_strict => {
                    one_card_of(element, self.text_above(element, above), |lower, upper| {
                        lower.frame.y - upper.frame.bottom()
                    })
                }
                None => self.text_above(element, above),
            });
        }
        row
    }

    /// The text above an element, past the card's other buttons. A button that repeats is a list's.
    fn text_above(&self, element: &Element, upwards: Row<'a>) -> Row<'a> {
        let mut above = upwards.into_iter().take_while(|it| it.is_near(element)).peekable();
        for _ in 1..MOST_BUTTONS {
            let Some(button) = above.next_if(|it| it.kind == Kind::Button) else { break };
            let has_own_text =
                above.peek().is_some_and(|it| it.kind.is_plain() && it.shares_line_with(button));
            if has_own_text && self.twins_of(button).len() > self.twins_of(element).len() {
                return Vec::new();
            }
        }
        above.take_while(|it| !it.kind.is_control()).collect()
    }

    fn pattern_of(&self, element: &Element) -> Option<CardPattern> {
        let name = FixedState::default().hash_one(element.name());
        let mut patterns = self.patterns.borrow_mut();
        *patterns.entry(name).or_insert_with(|| CardPattern::find(&self.elements, element))
    }
}

impl CardPattern {
    fn find(all: &[&Element], element: &Element) -> Option<CardPattern> {
        let texts: Vec<_> = all.split(|it| it.is(element)).map(without_buttons).collect();
        let [first, between @ .., last] = &texts[..] else { return None };
        let shortest = between.iter().filter(|it| !it.is_empty()).min_by_key(|it| it.len())?;
        let (start, end) = (shortest[0], *shortest.last()?);
        // The list begins with a card's text and ends with the element, or the other way round.
        let is_text_after = last.first().is_some_and(|it| it.looks_like(start))
            && !first.last().is_some_and(|it| it.looks_like(end));
        let (far_end, outer) = if is_text_after { (end, last) } else { (start, first) };
        let alike = |text: &Vec<&Element>| text.iter().filter(|it| it.looks_like(far_end)).count();
        let far_ends = between.iter().chain([outer]).map(alike).filter(|it| *it > 0).min()?;
        Some(CardPattern {
            is_text_after,
            length: shortest.len(),
            far_end: far_end.look(),
            far_ends,
        })
    }

    /// The text of the element's card. `outwards` holds the elements in order of distance from it.
    fn text<'a>(self, element: &Element, outwards: &[&'a Element], is_strict: bool) -> Row<'a> {
        let next_twin = outwards.iter().position(|it| it.is(element));
        let mut text = without_buttons(&outwards[..next_twin.unwrap_or(outwards.len())]);
        let mut far_ends = (0..text.len()).filter(|&at| text[at].look() == self.far_end);
        match far_ends.nth(self.far_ends - 1) {
            Some(last) if is_strict => text.truncate(last + 1),
            _ if next_twin.is_none() => text.truncate(self.length),
            _ => {}
        }
        text
    }
}

/// Whether a text's twins on its `line` are cells of one table row: the line begins with a name,
/// and no other comes between them.
fn repeats_in_a_row(text: &Element, line: &[&Element]) -> bool {
    let twins = || line.iter().filter(|it| it.is(text)).map(|it| it.node).chain([text.node]);
    let (first, last) = twins().minmax().into_option().unwrap_or_default();
    let names = || line.iter().filter(|it| !it.is(text));
    text.kind.is_text()
        && names().any(|it| it.node < first)
        && !names().any(|it| (first..last).contains(&it.node))
}

fn without_buttons<'a>(elements: &[&'a Element]) -> Row<'a> {
    elements.iter().copied().filter(|it| it.kind != Kind::Button).collect()
}

/// Whether a text stands clearly closer to what follows it than to what comes before, as a badge over a
/// card's title does.
fn heads_a_card(element: &Element, above: &[&Element], below: &[&Element]) -> bool {
    let gap_above = above.first().map_or(f64::INFINITY, |it| element.frame.y - it.frame.bottom());
    let gap_below = below.first().map_or(f64::INFINITY, |it| it.frame.y - element.frame.bottom());
    element.kind.is_plain()
        && (0.0..=LINE_GAP).contains(&gap_below)
        && gap_above > widest_like(gap_below)
}

/// The widest gap that still looks like this one.
pub fn widest_like(gap: f64) -> f64 {
    (gap * 1.5 + 4.0).min(LINE_GAP)
}

/// The part of the text on one side of an element that cannot be another card's. With no repeated element
/// to go by, a card ends at a wider `gap`, or where its lines begin to look like a list.
fn one_card_of<'a>(
    element: &Element,
    mut outwards: Row<'a>,
    gap: fn(&Element, &Element) -> f64,
) -> Row<'a> {
    let lines: Vec<&Element> = std::iter::once(element).chain(outwards.iter().copied()).collect();
    let gaps: Vec<f64> = lines.windows(2).map(|it| gap(it[0], it[1])).collect();
    // A button often stands further from its text than the lines do from each other.
    let first = usize::from(element.kind.is_control());
    let least = gaps.iter().skip(first).fold(LINE_GAP, |least, gap| least.min(gap.max(0.0)));
    let is_apart = |at: &usize| {
        let is_next_column = gap(lines[at + 1], lines[*at]) > 0.0;
        is_next_column || *at >= first && gaps[*at] > widest_like(least)
    };
    let edge = (0..gaps.len()).find(is_apart);
    let is_in_a_list = |at: &usize| {
        let line = lines[at + 1];
        let alike = lines[..=*at].iter().filter(|it| it.looks_like(line)).count();
        alike >= 1 && line.could_be_a_row() || alike >= 2 && edge.is_none()
    };
    let length = edge.unwrap_or(gaps.len());
    outwards.truncate((0..length).find(is_in_a_list).unwrap_or(length));
    outwards
}

impl Element {
    /// Whether the two could have the same role in two cards.
    pub fn looks_like(&self, other: &Element) -> bool {
        self.look() == other.look()
    }

    pub fn could_be_a_row(&self) -> bool {
        self.frame.height >= ROW_HEIGHT || self.label.is_some() && self.value.is_some()
    }

    fn look(&self) -> (Kind, i64) {
        (self.kind, self.frame.height.round() as i64)
    }

    pub(super) fn is_near(&self, other: &Element) -> bool {
        (self.frame.y - other.frame.bottom()).max(other.frame.y - self.frame.bottom()) <= CARD_REACH
    }
}
