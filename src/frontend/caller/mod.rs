//! What belongs to the caller and not to the supervisor: its settings, variables and files.

mod at_exit;
mod claims;
mod flows;
mod hosts;
mod watcher;
mod shots;
mod requests;
mod outputs;
mod route;
mod terminal;

pub use self::at_exit::{ExitReleaser, FollowUp};
pub use self::claims::ClaimOptions;
pub use self::flows::{read_file, read_flow, refuse_undeclared};
pub use self::requests::{Caller, runtime_dir};
pub use self::terminal::is_in_foreground;
pub use self::watcher::Watcher;
