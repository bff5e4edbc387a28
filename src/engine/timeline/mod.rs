//! The recent steps of a simulator, for `trace` and the live page.

pub mod running_step;
pub mod ring;
pub mod kept_screens;
pub mod events;
