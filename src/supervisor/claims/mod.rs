//! Which agent holds which simulator.

pub mod granting;
pub mod table;
pub mod waiting;
