//! Observing and acting: the only code that talks to the device, and the only owner of the cache.

mod control;
mod observer;
mod survey;
mod reads;
mod tickers;
mod settle;
mod limits;
mod app_watch;
mod observation;

pub use self::app_watch::identified;
pub use self::control::{Driver, RequestSummary};
pub use self::observation::Observation;
pub use self::observer::Look;
pub use self::reads::RETRY;
pub use self::settle::{LATE_EFFECT, SettleOptions};
pub use self::tickers::TICK;
