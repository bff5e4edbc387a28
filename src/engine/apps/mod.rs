//! Which apps are running, whether one has crashed, and what they log.

pub mod log;
pub mod crashes;
pub mod known;
