//! The flags of `test`.

use std::str::FromStr;

use crate::common::prelude::*;
use crate::common::shell_word;
use crate::frontend::caller::{ClaimOptions, FlowOptions};
use crate::verbs::milliseconds;

#[derive(clap::Args)]
pub struct SuiteOptions {
    /// Step files and Maestro flows, or folders of them
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    /// The most simulators to use [default: all that are booted and free]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    pub jobs: Option<u8>,
    /// How often a flow that fails runs again
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u8).range(..=10))]
    pub retries: u8,
    /// Only flows that have one of these tags
    #[arg(long = "tag", alias = "include-tags", value_name = "TAG", value_delimiter = ',')]
    pub tags: Vec<String>,
    /// No flow that has one of these tags
    #[arg(long = "exclude-tag", alias = "exclude-tags", value_name = "TAG", value_delimiter = ',')]
    pub excluded_tags: Vec<String>,
    /// Only one part of the flows, as in 2/4
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// How long a step waits for its target [default: 5s, or 17s in a Maestro flow]
    #[arg(long, value_name = "MS", value_parser = milliseconds)]
    pub timeout: Option<u64>,
    /// The same for a Maestro flow's conditions and optional commands [default: 7s]
    #[arg(long, value_name = "MS", value_parser = milliseconds)]
    pub optional_timeout: Option<u64>,
    /// Check every file, and touch no device
    #[arg(long)]
    pub check: bool,
    /// A flow that runs on each simulator before the others
    #[arg(long, value_name = "FILE")]
    pub setup: Option<PathBuf>,
    /// A flow that runs on each simulator after the others
    #[arg(long, value_name = "FILE")]
    pub teardown: Option<PathBuf>,
    /// Maestro's configuration [default: the folder's config.yaml]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Where a Maestro flow's screenshots and videos go [default: the working folder]
    #[arg(long, value_name = "DIR")]
    pub test_output_dir: Option<PathBuf>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write an HTML report, as index.html
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Put a video of each failure in the report. Any part that shows a secret is left out
    #[arg(long, requires = "out")]
    pub video: bool,
    /// Shorten animations, as with --fast on every launch [env: SIMFAST_FAST]
    #[arg(long)]
    pub fast: bool,
    #[command(flatten)]
    pub flow: FlowOptions,
    #[command(flatten)]
    pub claim: ClaimOptions,
    /// The flags that a rerun needs too, in the shell's words.
    #[arg(skip)]
    pub rerun_flags: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Shard {
    /// From 0.
    pub index: usize,
    pub count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        match text.split('/').map(|it| it.trim().parse::<u16>().ok()).collect_tuple() {
            Some((Some(part @ 1..), Some(count))) if part <= count => {
                Ok(Shard { index: usize::from(part) - 1, count: count.into() })
            }
            _ => Err("write which part, from 1, and of how many, as in 2/4"),
        }
    }
}

impl SuiteOptions {
    /// Those that change how one flow runs, in the shell's words.
    pub fn run_flags(&self) -> Vec<String> {
        let times = [("timeout", self.timeout), ("optional-timeout", self.optional_timeout)];
        let times = times.iter().filter_map(|(flag, ms)| Some(format!("--{flag} {}", (*ms)?)));
        let paths = [
            ("setup", &self.setup),
            ("teardown", &self.teardown),
            ("test-output-dir", &self.test_output_dir),
        ];
        let word = |path: &PathBuf| shell_word(&path.to_string_lossy());
        times
            .chain(
                paths
                    .iter()
                    .filter_map(|(flag, path)| Some(format!("--{flag}={}", word(path.as_ref()?)))),
            )
            .collect()
    }
}
