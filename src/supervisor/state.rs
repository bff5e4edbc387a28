//! What every connection of a supervisor shares.

use std::sync::atomic::{AtomicU64, Ordering};

use tokio_util::sync::CancellationToken;

use super::fleet::Fleet;
use crate::common::prelude::*;

pub struct SupervisorState {
    pub fleet: Arc<Fleet>,
    pub started: Instant,
    /// Take no more connections.
    pub retiring: CancellationToken,
    /// And cut short the work in flight.
    pub stopping: CancellationToken,
    requests: AtomicU64,
}

impl SupervisorState {
    pub fn new(fleet: Arc<Fleet>) -> SupervisorState {
        let stopping = CancellationToken::new();
        let (retiring, requests) = (stopping.child_token(), AtomicU64::new(0));
        SupervisorState { fleet, started: Instant::now(), retiring, stopping, requests }
    }

    /// Numbers requests from 1, for the logs.
    pub fn next_request(&self) -> u64 {
        self.requests.fetch_add(1, Ordering::Relaxed) + 1
    }
}
