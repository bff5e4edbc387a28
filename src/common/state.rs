//! Small helpers for state that is kept in memory.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Adds an item, and drops the oldest if there are then too many. Says whether one was dropped.
pub fn push_bounded<T>(items: &mut VecDeque<T>, item: T, most: usize) -> bool {
    items.push_back(item);
    items.len() > most && items.pop_front().is_some()
}

/// Ignores poisoning, because shared state has to outlive an actor that panics.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
