//! Plays the tools that control an iOS Simulator, with their real protocols and formats.

pub mod simctl;
pub mod companion;
pub mod axe;
pub mod accessibility;
