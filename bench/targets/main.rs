//! Measures what simfast itself costs: a `see`, a large tree, and a fleet.

#[path = "../../tests/support/mod.rs"]
mod support;
#[path = "../measure.rs"]
mod measure;

mod answers;
mod tree;
mod fleet;

use clap::{Parser, ValueEnum, value_parser};

use measure::Repetition;

/// Measures simfast's own time, tokens and memory against their targets, on virtual simulators
#[derive(Parser)]
struct Args {
    #[arg(default_values = ["answers", "tree", "fleet"])]
    parts: Vec<Part>,
    #[command(flatten)]
    repetition: Repetition,
    /// The size of the fleet
    #[arg(long, default_value_t = 32, value_parser = value_parser!(u32).range(2..=64))]
    simulators: u32,
}

#[derive(Clone, ValueEnum)]
enum Part {
    Answers,
    Tree,
    Fleet,
}

fn main() {
    let Args { parts, repetition: Repetition { runs, .. }, simulators } = Args::parse();
    measure::print_conditions();
    for part in parts {
        println!();
        match part {
            Part::Answers => answers::measure(runs),
            Part::Tree => tree::measure(runs),
            Part::Fleet => fleet::measure(runs, simulators),
        }
    }
}
