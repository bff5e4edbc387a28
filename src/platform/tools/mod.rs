//! Running the programs that a platform depends on, and fetching those that are missing.

pub mod download;
pub mod command;
