//! What crosses the supervisor's socket, or ssh. Only the greeting is stable; the rest is private to a build.

mod greeting;
mod request;
mod reply;
mod files;
mod exchange;
mod frames;
mod runtime_dir;

pub use self::exchange::{Progress, STALL};
pub use self::frames::Connection;
pub use self::greeting::{Build, Greeting, Intent, Tenure};
pub use self::reply::{
    Body, FleetStatus, HostStatus, Identity, News, Reply, SimulatorState, SimulatorStatus,
    SupervisorSetup, SupervisorStatus, failure_in,
};
pub use self::request::{
    ClaimTerms, Command, NewsCursor, Operation, Origin, Relayed, Request, Sender, Settings, Work,
};
pub use self::runtime_dir::RuntimeDir;
