//! What is remembered about one boot of a simulator. It outlives the simulator's actor.

pub mod journal;
pub mod seen;
pub mod agents;
pub mod apps;
pub mod placeholders;
