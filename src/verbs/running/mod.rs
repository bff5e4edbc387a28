//! Runs steps in order, and keeps those that succeed so that they can be replayed.

pub mod batch;
pub mod history;
pub mod undo;
mod closing;
mod setbacks;
mod forms;
pub mod prompts;
mod replay;
mod waits;
