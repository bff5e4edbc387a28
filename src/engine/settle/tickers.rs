//! Learns from successive reads which texts keep changing by themselves, as clocks do.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use crate::common::prelude::*;
use crate::common::text;
use crate::screen::{Node, Stability, Tree};

/// A clock has ticked by then.
pub const TICK: Duration = Duration::from_millis(1100);
/// Changes that are over sooner are one animation, such as a number that counts up.
const LONGEST_BURST: Duration = Duration::from_millis(500);
/// A ticker that holds for this long has stopped.
const STOPPED_AFTER: Duration = Duration::from_millis(2500);
/// More texts than this that change their words at once are new content.
const MOST_REWORDINGS: usize = 2;

/// The texts of the last read, by their slots. Only hashes are kept, as a text can be a secret.
#[derive(Default)]
pub struct Tickers {
    texts: HashMap<Slot, TextRecord>,
    /// Each number of a text, and how often it has changed.
    numbers: HashMap<Slot, Vec<(u64, u32)>>,
    read_at: Option<Instant>,
}

/// What stays the same while a text changes, and how many of its like come before it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    /// A text with digits, by its other characters.
    Number(u64, usize),
    /// Any other text, by its line.
    Words(u64, usize),
}

#[derive(Clone, Copy)]
struct TextRecord {
    text: u64,
    top: i64,
    /// When it was first seen to say this.
    since: Instant,
    /// When it first changed, if it has since the last input.
    first_change: Option<Instant>,
    is_ticking: bool,
}

impl Tickers {
    /// Takes in a read that has just ended, and gives each of its texts its stability.
    pub fn mark(&mut self, tree: &mut Tree, began: Instant) {
        let (now, texts) = (Instant::now(), texts(tree));
        // Across a long gap, two changes could each have had a cause.
        let is_watched = self.read_at.replace(now).is_some_and(|at| now < at + STOPPED_AFTER);
        let (olds, old_numbers) =
            (std::mem::take(&mut self.texts), std::mem::take(&mut self.numbers));
        let old_texts: HashSet<u64> = olds.values().map(|old| old.text).collect();
        let is_reworded = |(_, slot, text): &&(usize, Slot, u64)| {
            matches!(slot, Slot::Words(..)) && olds.get(slot).is_none_or(|old| old.text != *text)
        };
        let has_new_content = texts.iter().filter(is_reworded).count() > MOST_REWORDINGS;
        for (index, slot, text) in texts {
            let node = &mut tree.nodes[index];
            let top = node.frame.y.round() as i64;
            let fresh = TextRecord { text, top, since: now, first_change: None, is_ticking: false };
            let is_number = matches!(slot, Slot::Number(..));
            let record = match olds.get(&slot) {
                Some(old) if old.text == text => {
                    let is_ticking = old.is_ticking && began < old.since + STOPPED_AFTER;
                    TextRecord { top, is_ticking, ..*old }
                }
                Some(old) if is_number && old.is_ticking => {
                    TextRecord { is_ticking: true, ..fresh }
                }
                // Rows that change places only seem to change their words.
                Some(_) if !is_number && old_texts.contains(&text) => fresh,
                // Numbered rows that scroll take one another's slots.
                Some(old) if old.top == top && (is_number || !has_new_content) => {
                    let first_change = old.first_change.unwrap_or(now);
                    let has_kept_on = is_watched && now >= first_change + LONGEST_BURST;
                    let is_ticking = old.is_ticking || has_kept_on;
                    TextRecord { first_change: Some(first_change), is_ticking, ..fresh }
                }
                _ => fresh,
            };
            node.stability = match record.is_ticking {
                true => Stability::Ticking,
                false if began >= record.since + TICK => Stability::Steady,
                false => Stability::Unknown,
            };
            self.texts.insert(slot, record);
            if is_number {
                let is_same_text = record.is_ticking || record.first_change.is_some();
                let numbers = count_changes(node, old_numbers.get(&slot).filter(|_| is_same_text));
                node.ticking_numbers =
                    most_changed(&numbers).filter(|_| record.is_ticking).collect();
                self.numbers.insert(slot, numbers);
            }
        }
    }

    /// A counter that changes once for each tap is no clock.
    pub fn note_input(&mut self) {
        self.texts.values_mut().for_each(|record| record.first_change = None);
    }
}

fn count_changes(node: &Node, earlier: Option<&Vec<(u64, u32)>>) -> Vec<(u64, u32)> {
    let numbers = [&node.label, &node.value].into_iter().flatten().flat_map(|it| text::numbers(it));
    let count = |(at, number)| match earlier.and_then(|numbers| numbers.get(at)) {
        Some(&(old, changes)) => (number, changes + u32::from(old != number)),
        None => (number, 0),
    };
    numbers.enumerate().map(count).collect()
}

/// In "Order 11, 30 s left" only the seconds tick, even if the order has once given way to another.
fn most_changed(numbers: &[(u64, u32)]) -> impl Iterator<Item = u64> {
    let most = numbers.iter().map(|(_, changes)| *changes).max().unwrap_or_default();
    numbers.iter().filter(move |(_, changes)| changes * 2 > most).map(|(number, _)| *number)
}

/// Each text on screen that is not the user's own: its node, its slot and its hash.
fn texts(tree: &Tree) -> Vec<(usize, Slot, u64)> {
    let (hasher, mut counts) = (FixedState::default(), HashMap::<u64, usize>::default());
    let has_text = |(_, node): &(usize, &Node)| {
        node.kind.is_listed() && !node.kind.is_field() && node.frame.overlaps(tree.bounds)
    };
    let text = |(index, node): (usize, &Node)| {
        let value = node.value.as_deref().filter(|_| !node.kind.is_toggle());
        let text = [node.label.as_deref(), value].map(Option::unwrap_or_default).concat();
        let words = text.replace(char::is_numeric, "");
        let (key, slot): (_, fn(u64, usize) -> Slot) = match words.len() < text.len() {
            true => (hasher.hash_one((node.kind, &node.id, words)), Slot::Number),
            false => {
                (hasher.hash_one((node.kind, &node.id, node.frame.quantized()[1])), Slot::Words)
            }
        };
        let count = counts.entry(key).or_default();
        *count += 1;
        (index, slot(key, *count), hasher.hash_one(text))
    };
    tree.nodes.iter().enumerate().filter(has_text).map(text).collect()
}
