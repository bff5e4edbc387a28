//! Decides when the screen has settled after input.

pub mod waiting;
pub mod reaction;
pub mod table;
pub mod tickers;
pub mod limits;
