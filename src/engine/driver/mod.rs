//! The only code that talks to the device: it sends input, and gets screens that can be trusted.

pub mod control;
pub mod input;
pub mod observer;
pub mod survey;
pub mod reads;
pub mod observation;

pub use self::control::{Driver, RequestSummary};
pub use self::observation::Observation;
pub use self::observer::Look;
pub use self::reads::RETRY;
pub use super::settle::reaction::SettleOptions;
