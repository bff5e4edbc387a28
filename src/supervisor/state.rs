//! What every connection of a supervisor shares.

use std::sync::atomic::AtomicU64;

use tokio_util::sync::CancellationToken;

use super::fleet::Fleet;
use super::thumbnails::Thumbnails;
use crate::common::prelude::*;

pub struct SupervisorState {
    pub fleet: Arc<Fleet>,
    pub started: Instant,
    /// Fires when no more connections are to be accepted.
    pub retiring: CancellationToken,
    /// Fires `retiring`, and also interrupts the work in flight.
    pub stopping: CancellationToken,
    /// Numbers the requests, for the logs.
    pub next_request: AtomicU64,
    pub thumbnails: Thumbnails,
}

impl SupervisorState {
    pub fn new(fleet: Arc<Fleet>) -> SupervisorState {
        let stopping = CancellationToken::new();
        let (retiring, next_request) = (stopping.child_token(), AtomicU64::new(1));
        SupervisorState {
            fleet,
            started: Instant::now(),
            retiring,
            stopping,
            next_request,
            thumbnails: Thumbnails::default(),
        }
    }
}
