//! Takes an operation to a supervisor, here or on another machine. It does not know what a request means.

mod local;
mod remote;
mod ssh;
mod host;

pub use self::host::Host;
pub use self::local::{Local, StartReport};
pub use self::remote::{MAY_PROMPT, Remote};
pub use self::ssh::OpenRelay;
