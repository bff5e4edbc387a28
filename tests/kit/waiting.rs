//! Waits for what other processes do, with a deadline so that a failing test does not hang.

use std::io::{BufRead, BufReader, Read};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

const DEADLINE: Duration = Duration::from_secs(90);

/// Waits for something that must happen. `what` completes "gave up waiting until".
#[track_caller]
pub fn eventually(what: &str, has_happened: impl FnMut() -> bool) {
    let interval = Duration::from_millis(20);
    assert!(happens_within(DEADLINE, interval, has_happened), "gave up waiting until {what}");
}

/// Checks once in every `interval`, and gives false when `limit` has passed.
pub fn happens_within(
    limit: Duration,
    interval: Duration,
    mut has_happened: impl FnMut() -> bool,
) -> bool {
    let began = Instant::now();
    while !has_happened() {
        if began.elapsed() > limit {
            return false;
        }
        thread::sleep(interval);
    }
    true
}

/// The lines as they come. It panics if the source ends, or if a line takes too long.
pub fn lines_of(source: impl Read + Send + 'static) -> impl Iterator<Item = String> {
    let (send, lines) = mpsc::channel();
    thread::spawn(move || {
        BufReader::new(source).lines().map_while(Result::ok).try_for_each(|line| send.send(line))
    });
    std::iter::repeat_with(move || lines.recv_timeout(DEADLINE).expect("another line"))
}
