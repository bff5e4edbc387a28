//! Observing and acting: the only code that talks to the device, and the only owner of the cache.

mod control;
mod reads;
mod settle;
mod app_watch;
mod observation;

pub use self::control::{Driver, Look, RequestSummary};
pub use self::observation::Observation;
pub use self::reads::RETRY;
pub use self::settle::SettleOptions;
