//! The real binary against the virtual simulator, through the real protocols.

#[path = "../kit/mod.rs"]
mod kit;

mod agent_loop;
mod brief;
mod saved_trees;
mod targets;
mod input;
mod rotation;
mod apps;
mod checks;
mod habits;
mod mcp;
mod setup;
mod step_files;
mod logging;
