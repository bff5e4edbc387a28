//! Measures simfast against all its targets of speed, tokens and memory.

#[path = "../../tests/kit/mod.rs"]
mod kit;

// The comparison of methods uses the rest of these.
#[path = "../flow"]
#[allow(dead_code)]
mod flow {
    pub mod flows;
    pub mod meter;
    pub mod methods;
    pub mod others;
    pub mod stage;
    pub mod xcodebuildmcp;
}

mod whole_flows;
mod android;
mod steps;
mod scaling;
mod answers;
mod tree;
mod fleet;

use clap::{Parser, ValueEnum, value_parser};

use flow::{flows, meter, methods, others, stage, xcodebuildmcp};
use kit::measure::Repetition;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Measures simfast's own time, tokens and memory against their targets, on virtual simulators
#[derive(Parser)]
struct Args {
    #[arg(default_values = ["flows", "android", "steps", "scaling", "answers", "tree", "fleet"])]
    parts: Vec<Part>,
    #[command(flatten)]
    repetition: Repetition,
    /// The size of the fleet
    #[arg(long, default_value_t = 32, value_parser = value_parser!(u32).range(2..=64))]
    simulators: u32,
}

#[derive(Clone, ValueEnum)]
enum Part {
    Flows,
    Android,
    Steps,
    Scaling,
    Answers,
    Tree,
    Fleet,
}

fn main() {
    let Args { parts, repetition: Repetition { runs, .. }, simulators } = Args::parse();
    kit::measure::print_conditions();
    for part in parts {
        println!();
        match part {
            Part::Flows => whole_flows::measure(runs),
            Part::Android => android::measure(runs),
            Part::Steps => steps::measure(runs),
            Part::Scaling => scaling::measure(runs),
            Part::Answers => answers::measure(runs),
            Part::Tree => tree::measure(runs),
            Part::Fleet => fleet::measure(runs, simulators),
        }
    }
    kit::measure::print_verdicts();
}
