//! iOS Simulators: simctl, idb's companion and AXe, behind the traits of [`crate::device`].

mod platform;
mod device;
mod camera;
mod versions;
mod rotation;
mod recovery;
mod failover;
mod companion;
mod axe;
mod state;
mod apps;
mod boots;
mod creation;
mod simctl;
mod crash_report;
mod tree;

mod mac;
mod machine;
mod fault;
mod advice;
mod redactor;
mod keys;

pub use self::advice::{AXE_INSTALL, COMPANION_INSTALL};
pub use self::mac::{Mac, Tools, guard};
pub use self::platform::IosPlatform;
pub use self::tree::{MAX_TREE_BYTES, parse_tree};
#[cfg(test)]
pub use self::{
    machine::{CompanionProcess, Machine, StartFailure, StartProgress, Tool, ToolCall, ToolOutput},
    redactor::Redactor,
    tree::parse_node,
};
