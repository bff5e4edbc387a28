//! Decides who may use which device, and keeps each one's actor alive. It knows no platform and no
//! output format.

mod request;
mod reply;
pub mod dispatch;
mod watchers;
mod claims;
mod pool;
mod power;
mod context;
pub mod state;
pub mod fleet;
pub mod platforms;
mod choosing;
mod agent;
mod actors;
pub mod log;

pub use self::reply::{
    Body, FleetStatus, HostStatus, Identity, Reply, SimulatorState, SimulatorStatus,
    SupervisorSetup, SupervisorStatus, Updates, failure_in,
};
pub use self::request::{
    ClaimTerms, Command, Origin, Request, Sender, Settings, UpdateCursor, Work,
};
