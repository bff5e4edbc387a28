//! iOS Simulators: simctl, idb's companion and AXe, behind the traits of [`crate::device`].

mod platform;
mod device;
mod backend;
mod simctl;
mod tree;

mod mac;
mod machine;
mod conventions;
mod redactor;
pub mod client;
pub mod idb;

#[cfg(test)]
pub use self::conventions::CONVENTIONS;
pub use self::conventions::{AXE_INSTALL, COMPANION_INSTALL};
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
