//! Everything that goes through `xcrun simctl`.

pub mod run;
pub mod lists;
mod apps;
mod state;
mod keyboard;
mod services;
