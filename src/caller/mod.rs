//! What belongs to the caller and not to the supervisor: its settings, variables and files.

mod claims;
mod hosts;
mod shots;
mod requests;
mod completion;
mod route;
mod terminal;

pub use self::claims::{ClaimOptions, ExitReleaser, HeldClaim};
pub use self::requests::{Caller, runtime_dir};
pub use self::terminal::is_in_foreground;
