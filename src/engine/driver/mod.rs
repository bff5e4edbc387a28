//! Observing and acting: the only code that talks to the device, and the only owner of the cache.

mod control;
mod input;
mod waiting;
mod observer;
mod survey;
mod reads;
mod tickers;
mod touch_doubt;
mod reaction;
mod settle;
mod limits;
mod app_watch;
mod observation;

pub use self::app_watch::identified;
pub use self::control::{Driver, RequestSummary};
pub use self::observation::Observation;
pub use self::observer::Look;
pub use self::reaction::SettleOptions;
pub use self::reads::RETRY;
pub use self::settle::LATE_EFFECT;
pub use self::tickers::TICK;
pub use self::touch_doubt::TouchDoubt;
