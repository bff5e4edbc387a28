//! The stages that turn a tree into the elements of a listing, in order. `snapshot.rs` runs them.

pub mod bar_items;
pub mod candidates;
pub mod placement;
pub mod gaps;
