//! The accessibility tree in idb's JSON, which both the companion and AXe return.

mod reads;
mod capture;
mod writer;

#[cfg(test)]
pub use self::reads::tree;
pub use self::reads::{check, read};
pub use self::writer::{Query, Reader};
