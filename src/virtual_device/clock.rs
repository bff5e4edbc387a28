//! The time, in milliseconds since 1970.

use std::time::Duration;

/// How often a process looks for what another has changed.
pub const POLL: Duration = Duration::from_millis(50);

#[cfg(not(test))]
pub fn now() -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

/// It follows tokio's clock, which a test can pause. Each test has a thread of its own.
#[cfg(test)]
pub fn now() -> u64 {
    thread_local!(static START: tokio::time::Instant = tokio::time::Instant::now());
    1_767_225_600_000 + START.with(|start| start.elapsed().as_millis() as u64)
}

pub async fn pause(ms: u64) {
    if ms > 0 {
        tokio::time::sleep(Duration::from_millis(ms)).await;
    }
}
