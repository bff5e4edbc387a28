//! Which agent holds which simulator.

pub mod granting;
pub mod releasing;
pub mod table;
pub mod waiting;
