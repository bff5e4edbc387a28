//! Takes an operation to a supervisor, here or on another machine. It does not know what a request means.

mod local;
mod start;
mod probe;
mod remote;
mod ssh;
mod host;

pub use self::host::Host;
pub use self::probe::Local;
pub use self::remote::{MAY_PROMPT, OpenRelay, Remote};
pub use self::start::StartReport;
