//! What belongs to the caller and not to the supervisor: its settings, variables and files.

mod hosts;
mod requests;
mod route;

pub use self::requests::{Caller, runtime_dir};
