//! What a process has written to logcat.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::commands::Guest;
use crate::common::prelude::*;
use crate::device::{LogEntry, LogLevel};

/// Clocks that differ by less than this count as the same, as asking the device's takes time too.
const SAME_CLOCK: f64 = 2.0;

impl Guest {
    pub(super) async fn read_log(&self, pid: u32, start: SystemTime) -> Result<Vec<LogEntry>> {
        let seconds = |time: SystemTime| {
            time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs_f64()
        };
        // An emulator that was resumed from a snapshot can be hours behind.
        let theirs = self.ask(&["date", "+%s"]).await?.trim().parse::<f64>();
        let ahead = theirs
            .ok()
            .map(|it| it - seconds(SystemTime::now()))
            .filter(|it| it.abs() > SAME_CLOCK);
        let since = format!("{:.3}", (seconds(start) + ahead.unwrap_or(0.0)).max(1.0));
        let words = ["logcat", "-d", "-v", "epoch", "--pid", &pid.to_string(), "-t", &since];
        Ok(self.ask(&words).await?.lines().filter_map(entry).collect())
    }
}

/// From `1767225600.123  812  812 I Tag: message`.
fn entry(line: &str) -> Option<LogEntry> {
    let (head, message) = line.split_once(": ")?;
    let mut words = head.split_whitespace();
    let (time, _, _, level) = words.next_tuple()?;
    let time =
        Timestamp::from_millisecond((time.parse::<f64>().ok()? * 1e3).round() as i64).ok()?;
    let level = match level {
        "I" => LogLevel::Info,
        "W" => LogLevel::Warning,
        "E" => LogLevel::Error,
        "F" | "A" => LogLevel::Fault,
        _ => LogLevel::Debug,
    };
    let timestamp = time.to_zoned_datetime(TimeZone::system()).strftime("%F %T%.6f%z").to_string();
    Some(LogEntry { timestamp, level, message: format!("{}: {message}", words.join(" ")) })
}
