//! Everything that goes through `xcrun simctl`.

pub mod state;
pub mod apps;
pub mod boots;
mod creation;
pub mod run;
mod crash_report;
