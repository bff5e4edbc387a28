//! Each booted simulator has a queue actor, which supervises the actor that drives the device.

pub mod handle;
pub mod queue;
pub mod simulator;
pub mod messages;
