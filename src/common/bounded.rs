//! Queues that forget their oldest item.

use std::collections::VecDeque;

/// Says whether the oldest item had to go.
pub fn push_bounded<T>(items: &mut VecDeque<T>, item: T, most: usize) -> bool {
    items.push_back(item);
    items.len() > most && items.pop_front().is_some()
}
