//! The one long-lived process: it listens, discovers simulators, and keeps actors for each.

mod server;
mod program;
mod address;
mod connection;
mod dispatch;
mod onlookers;
mod claiming;
mod fresh;
mod power;
mod asker;
mod state;
mod fleet;
mod choosing;
mod pool;
mod claims;
mod waiting;
mod agent;
mod handle;
mod queue;
mod actor;
mod messages;
mod log;

pub use self::program::OwnProgram;
pub use self::server::{Ending, Supervisor};
#[cfg(test)]
pub use self::{dispatch::reply_to, fleet::Fleet, log::LogFilter, state::SupervisorState};
