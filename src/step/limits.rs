//! The limits on steps, and their default wait.

pub const MAX_STEP_BYTES: usize = 64 << 10;
pub const MAX_STEPS: usize = 1000;
pub const MAX_WAIT_MS: u64 = 10 * 60 * 1000;
pub const DEFAULT_RECORDING_SECONDS: u64 = 600;
pub const MAX_RECORDING_SECONDS: u64 = 3600;
pub const DEFAULT_TIMEOUT_MS: u64 = 10_000;
