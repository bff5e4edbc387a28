//! Text that must not be repeated: knowing it, finding it, and masking it in whatever leaves.

pub mod masking;
pub mod known;
mod fields;
mod spellings;
pub mod names;
