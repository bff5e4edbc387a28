//! What every connection of a supervisor shares.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::fleet::Fleet;
use super::program::OwnProgram;

pub struct SupervisorState {
    pub fleet: Arc<Fleet>,
    pub started: Instant,
    /// Set if `serve` runs this supervisor, which then stays until it is stopped.
    pub served_from: Option<OwnProgram>,
    /// Take no more connections.
    pub retiring: CancellationToken,
    /// And cut short the work in flight.
    pub stopping: CancellationToken,
    requests: AtomicU64,
}

impl SupervisorState {
    pub fn new(fleet: Arc<Fleet>, served_from: Option<OwnProgram>) -> SupervisorState {
        let stopping = CancellationToken::new();
        let (retiring, requests) = (stopping.child_token(), AtomicU64::new(0));
        SupervisorState {
            fleet,
            started: Instant::now(),
            served_from,
            retiring,
            stopping,
            requests,
        }
    }

    /// Numbers requests from 1, for the logs.
    pub fn next_request(&self) -> u64 {
        self.requests.fetch_add(1, Ordering::Relaxed) + 1
    }
}
