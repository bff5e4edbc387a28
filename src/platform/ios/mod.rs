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
mod simctl;
mod tree;

mod mac;
mod machine;
mod fault;
mod conventions;
mod redactor;
mod keys;
pub mod client;
pub mod idb;

pub use self::conventions::{AXE_INSTALL, COMPANION_INSTALL, CONVENTIONS};
pub use self::mac::{Mac, Tools, guard};
#[cfg(test)]
pub use self::machine::{
    CompanionProcess, Machine, StartFailure, StartProgress, Tool, ToolCall, ToolOutput,
};
pub use self::platform::IosPlatform;
#[cfg(test)]
pub use self::redactor::Redactor;
#[cfg(test)]
pub use self::tree::parse_node;
pub use self::tree::{MAX_TREE_BYTES, parse_tree};
