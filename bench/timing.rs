//! What the timed benchmarks share: an agent's pace, and the summary of several runs.

use std::fmt;
use std::thread::sleep;
use std::time::{Duration, Instant};

/// An agent thinks between calls. This time is not counted.
pub const THINKING: Duration = Duration::from_millis(300);
/// Long enough that nothing of the launch, such as a hold on the next input, is left to be timed.
pub const AFTER_LAUNCH: Duration = Duration::from_millis(600);

pub fn print_conditions(runs: u32) {
    let build = if cfg!(debug_assertions) { "DEBUG" } else { "release" };
    let cores = std::thread::available_parallelism().map_or(0, usize::from);
    let (os, arch) = (std::env::consts::OS, std::env::consts::ARCH);
    println!("The device timings are VIRTUAL: no real simulator is measured.");
    println!("{build} build, {os} {arch}, {cores} cores; median (least to most) of {runs} runs.\n");
}

pub fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let began = Instant::now();
    work();
    began.elapsed()
}

/// The time spent in `step`, over all the labels.
pub fn step_by_step<T>(labels: &[&str], mut step: impl FnMut(&str) -> T) -> Duration {
    let think_then_step = |label: &&str| {
        sleep(THINKING);
        timed(|| step(label))
    };
    labels.iter().map(think_then_step).sum()
}

/// At least one time, in seconds, least first.
pub struct Times(Vec<f64>);

impl FromIterator<Duration> for Times {
    fn from_iter<I: IntoIterator<Item = Duration>>(times: I) -> Times {
        let mut seconds: Vec<f64> = times.into_iter().map(|time| time.as_secs_f64()).collect();
        seconds.sort_by(f64::total_cmp);
        Times(seconds)
    }
}

impl Times {
    pub fn median(&self) -> f64 {
        (self.0[(self.0.len() - 1) / 2] + self.0[self.0.len() / 2]) / 2.0
    }
}

impl fmt::Display for Times {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2} s ({:.2} to {:.2})", self.median(), self.0[0], self.0[self.0.len() - 1])
    }
}
