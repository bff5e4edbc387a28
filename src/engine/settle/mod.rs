//! Decides when the screen has settled after input.

pub mod reaction;
pub mod table;
pub mod ticking_text;
pub mod limits;
