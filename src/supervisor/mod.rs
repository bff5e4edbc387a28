//! Decides who may use which device, and keeps each one's actor alive. It knows no platform and no
//! output format.

mod request;
mod reply;
pub mod dispatch;
mod masking;
mod watchers;
mod thumbnails;
mod claims;
mod pool;
mod context;
pub mod state;
pub mod fleet;
pub mod platforms;
mod choosing;
mod agent;
mod actors;
pub mod log;

pub use self::reply::*;
pub use self::request::*;

/// Tells the caller what its request is waiting for.
type ProgressSender = tokio::sync::watch::Sender<String>;

/// Runs a closure when it is dropped, so that a request cleans up even if it is cancelled.
struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0()
    }
}
pub use self::reply::SharedThumbnail;
pub use self::thumbnails::PICTURE_LASTS;
