//! Builds a [`Snapshot`] from a tree. The tree passes through these modules in order.

pub mod bar_items;
mod candidates;
mod placement;
mod gaps;
mod snapshot;

pub use self::snapshot::Snapshot;
