//! Learns from successive reads which texts keep changing by themselves, as clocks do.

use std::hash::BuildHasher;
use std::mem::take;

use foldhash::{HashMap, HashSet, fast::FixedState};

use crate::common::prelude::*;
use crate::common::text;
use crate::screen::{Node, Stability, Tree};

/// Any clock ticks within this time.
pub const TICK: Duration = Duration::from_millis(1100);
/// Changes that are over sooner are one animation, such as a number that counts up.
const LONGEST_BURST: Duration = Duration::from_millis(500);
/// A clock that shows the same for this long has stopped.
const STOPPED_AFTER: Duration = Duration::from_millis(2500);
/// More texts than this that change their words at once are new content.
const MOST_REWORDINGS: usize = 2;

/// The texts of the last read, by their slots. Only hashes are kept, as a text can be a secret.
#[derive(Default)]
pub struct Clocks {
    texts: HashMap<Slot, Record>,
    /// Each number of a text, and how often it has changed.
    numbers: HashMap<Slot, Vec<(u64, u32)>>,
    read_at: Option<Instant>,
}

/// Identifies a text from one read to the next, while it changes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Slot {
    has_digits: bool,
    /// A hash of its other characters if it has digits, and otherwise of its line.
    key: u64,
    /// How many texts with this key come before it.
    rank: usize,
}

#[derive(Clone, Copy)]
struct Record {
    text: u64,
    top: i64,
    /// When it was first seen to say this.
    since: Instant,
    /// When it first changed, if it has since the last input.
    first_change: Option<Instant>,
    is_ticking: bool,
}

impl Clocks {
    /// Takes in a read that has just ended, and gives each of its texts its stability.
    pub fn mark(&mut self, tree: &mut Tree, began: Instant) {
        let (now, texts) = (Instant::now(), texts(tree));
        // After a long gap between reads, repeated changes do not prove that a text is a clock.
        let is_watched = self.read_at.replace(now).is_some_and(|at| now < at + STOPPED_AFTER);
        let (olds, old_numbers) = (take(&mut self.texts), take(&mut self.numbers));
        let old_texts: HashSet<u64> = olds.values().map(|old| old.text).collect();
        let is_reworded = |(_, slot, text): &&(usize, Slot, u64)| {
            !slot.has_digits && olds.get(slot).is_none_or(|old| old.text != *text)
        };
        let has_new_content = texts.iter().filter(is_reworded).count() > MOST_REWORDINGS;
        for (index, slot, text) in texts {
            let node = &mut tree.nodes[index];
            let top = node.frame.y.round() as i64;
            let fresh = Record { text, top, since: now, first_change: None, is_ticking: false };
            let is_number = slot.has_digits;
            let record = match olds.get(&slot) {
                Some(old) if old.text == text => {
                    let is_ticking = old.is_ticking && began < old.since + STOPPED_AFTER;
                    Record { top, is_ticking, ..*old }
                }
                Some(old) if is_number && old.is_ticking => Record { is_ticking: true, ..fresh },
                // Rows that change places only seem to change their words.
                Some(_) if !is_number && old_texts.contains(&text) => fresh,
                // Numbered rows that scroll take one another's slots.
                Some(old) if old.top == top && (is_number || !has_new_content) => {
                    let first_change = old.first_change.unwrap_or(now);
                    let has_kept_on = is_watched && now >= first_change + LONGEST_BURST;
                    let is_ticking = old.is_ticking || has_kept_on;
                    Record { first_change: Some(first_change), is_ticking, ..fresh }
                }
                _ => fresh,
            };
            let is_ticking = record.is_ticking;
            node.stability = match is_ticking {
                true => Stability::Ticking,
                false if began >= record.since + TICK => Stability::Steady,
                false => Stability::Unknown,
            };
            self.texts.insert(slot, record);
            if is_number {
                let is_same_text = is_ticking || record.first_change.is_some();
                let numbers = count_changes(node, old_numbers.get(&slot).filter(|_| is_same_text));
                node.ticking_numbers = most_changed(&numbers).filter(|_| is_ticking).collect();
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
        let has_digits = words.len() < text.len();
        let key = match has_digits {
            true => hasher.hash_one((node.kind, &node.id, words)),
            false => hasher.hash_one((node.kind, &node.id, node.frame.quantized()[1])),
        };
        let rank = *counts.entry(key).and_modify(|count| *count += 1).or_default();
        (index, Slot { has_digits, key, rank }, hasher.hash_one(text))
    };
    tree.nodes.iter().enumerate().filter(has_text).map(text).collect()
}
