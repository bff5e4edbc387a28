//! What the timed benchmarks share: an agent's pace, and the summary of several runs.

use std::fmt;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::Serialize;

/// An untimed pause before each call. As with a real agent, it makes the cached screen too old to use.
pub const THINKING: Duration = Duration::from_millis(300);
/// An untimed pause after a launch, so that the launch does not delay the first timed input.
pub const AFTER_LAUNCH: Duration = Duration::from_millis(600);
pub const VIRTUAL: &str = "The device is VIRTUAL: no real simulator is measured.";

static VERDICTS: Mutex<Vec<String>> = Mutex::new(Vec::new());

#[derive(clap::Args)]
pub struct Repetition {
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    pub runs: u32,
    /// `cargo bench` passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// It prints as `median (least to most)`, to the precision asked for.
#[derive(Clone, Copy, Serialize)]
pub struct Summary {
    pub median: f64,
    pub least: f64,
    pub most: f64,
    pub p95: f64,
}

impl Summary {
    /// There must be at least one sample.
    pub fn of(samples: impl IntoIterator<Item = f64>) -> Summary {
        let mut sorted: Vec<f64> = samples.into_iter().collect();
        sorted.sort_by(f64::total_cmp);
        let count = sorted.len();
        Summary {
            median: sorted[(count - 1) / 2].midpoint(sorted[count / 2]),
            least: sorted[0],
            most: sorted[count - 1],
            p95: sorted[(count * 95).div_ceil(100) - 1],
        }
    }

    pub fn in_milliseconds(times: impl IntoIterator<Item = Duration>) -> Summary {
        Summary::of(times.into_iter().map(|time| time.as_secs_f64() * 1e3))
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(0);
        let [median, least, most] =
            [self.median, self.least, self.most].map(|figure| format!("{figure:.digits$}"));
        match least == most {
            true => f.write_str(&median),
            false => write!(f, "{median} ({least} to {most})"),
        }
    }
}

pub fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let began = Instant::now();
    work();
    began.elapsed()
}

pub fn machine() -> String {
    let build = if cfg!(debug_assertions) { "DEBUG" } else { "release" };
    let cores = std::thread::available_parallelism().map_or(0, usize::from);
    format!("{build} build, {} {}, {cores} cores", std::env::consts::OS, std::env::consts::ARCH)
}

pub fn print_conditions() {
    println!("{VIRTUAL}\n{}. Figures are median (least to most).", machine());
}

/// Prints a figure beside its target, which is an upper limit.
pub fn judge(what: &str, figure: f64, limit: f64, unit: &str) {
    let verdict = if figure <= limit { "met" } else { "MISSED" };
    let line = format!("{verdict:<8}{what}: {figure:.3}{unit}, against at most {limit}{unit}");
    println!("{line}");
    VERDICTS.lock().unwrap().push(line);
}

pub fn print_verdicts() {
    println!("\nAll the targets:\n{}", VERDICTS.lock().unwrap().join("\n"));
}
