//! The only code that talks to the device: it sends input, and gets screens that can be trusted.

pub mod state;
mod observing;
mod patience;
mod input;
mod settling;
mod apps;
mod point_reads;
mod reader;
pub mod observation;

pub use self::observation::Observation;
pub use self::observing::Look;
pub use self::patience::Patience;
pub use self::reader::RETRY;
pub use self::state::{Driver, Entry, Filled, Reading};
