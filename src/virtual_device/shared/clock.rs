//! The time, in milliseconds since 1970.

/// How often a process checks for changes that another process has made.
pub const POLL_MS: u64 = 50;

#[cfg(not(test))]
pub fn now() -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

/// Follows tokio's clock, which a test can pause. Each test's thread has its own start time.
#[cfg(test)]
pub fn now() -> u64 {
    thread_local!(static START: tokio::time::Instant = tokio::time::Instant::now());
    1_767_225_600_000 + START.with(|start| start.elapsed().as_millis() as u64)
}

pub async fn pause(ms: u64) {
    if ms > 0 {
        tokio::time::sleep(std::time::Duration::from_millis(ms)).await;
    }
}

/// Formats a time in UTC, with a `strftime` pattern.
pub fn formatted(ms: u64, pattern: &str) -> String {
    jiff::Timestamp::from_millisecond(ms as i64).unwrap_or_default().strftime(pattern).to_string()
}
