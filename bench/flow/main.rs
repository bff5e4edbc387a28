//! Compares ways of running a flow, by time, calls and tokens, on one device.

#[path = "../../tests/kit/mod.rs"]
mod kit;

mod stage;
mod flows;
mod methods;
mod others;
mod xcodebuildmcp;
mod meter;
mod report;
mod chart;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use flows::FLOWS;
use kit::measure::Repetition;
use methods::{METHODS, Method};
use report::{Report, Row};
use stage::{Stage, Timings};

/// Compares ways of running a flow, on a virtual simulator or a real one
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    repetition: Repetition,
    /// Which flow to run
    #[arg(long, default_value = FLOWS[0].key, value_parser = FLOWS.map(|it| it.key))]
    flow: String,
    /// Use this real simulator, a booted iPhone in English
    #[arg(long, conflicts_with_all = ["flow", "axe_ms", "no_quiet_signal"])]
    udid: Option<String>,
    /// The model's time for each call, in the modelled total
    #[arg(long, default_value_t = 3.0, value_parser = seconds)]
    llm_seconds: f64,
    /// How long the virtual AXe takes over a call
    #[arg(long, default_value_t = 900)]
    axe_ms: u64,
    /// Play a companion from before the quiet signal
    #[arg(long)]
    no_quiet_signal: bool,
    /// Run only the methods whose names hold this
    #[arg(long, value_name = "WORD", default_value = "", hide_default_value = true)]
    only: String,
    /// The folder for flow.json and flow.svg
    #[arg(long, value_name = "FOLDER", default_value = env!("CARGO_TARGET_TMPDIR"))]
    out: PathBuf,
}

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let Err(error) = run(Args::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn run(args: Args) -> Result {
    let flow = FLOWS.iter().find(|it| it.key == args.flow).ok_or("no such flow")?;
    let is_wanted = |it: &&Method| it.name.to_lowercase().contains(&args.only.to_lowercase());
    let mut rows: Vec<Row> = METHODS.iter().filter(is_wanted).map(Row::new).collect();
    if rows.is_empty() {
        return Err(format!("--only matches none of {:?}", METHODS.map(|it| it.name)).into());
    }
    fs::create_dir_all(&args.out).map_err(|error| format!("{}: {error}", args.out.display()))?;
    let stage = match args.udid {
        Some(udid) => Stage::real(&udid)?,
        None => Stage::simulated(Timings::with_axe(args.axe_ms), !args.no_quiet_signal),
    };
    for row in &mut rows {
        let missing = row.method.needs.iter().find(|tool| stage.find(tool).is_none());
        row.skipped = missing.map(|tool| format!("{tool} is not on PATH"));
    }
    // The methods take turns, so that a change in the machine's load falls on all of them.
    for run in 1..=args.repetition.runs {
        for row in rows.iter_mut().filter(|row| row.skipped.is_none()) {
            eprintln!("run {run}: {}", row.method.name);
            row.add(row.method.measure(&stage, flow));
        }
    }
    let report = Report::new(&stage, flow, rows, args.repetition.runs, args.llm_seconds);
    report.print();
    let (json, svg) = (args.out.join("flow.json"), args.out.join("flow.svg"));
    fs::write(&json, serde_json::to_string_pretty(&report)?)?;
    fs::write(&svg, chart::svg(&report))?;
    println!("\nWrote {} and {}", json.display(), svg.display());
    match report.methods.iter().find(|row| row.method.is_simfast && !row.failures.is_empty()) {
        Some(row) => Err(format!("a run of \"{}\" failed", row.method.name).into()),
        None => Ok(()),
    }
}

fn seconds(text: &str) -> std::result::Result<f64, &'static str> {
    let seconds = text.parse().ok().filter(|it| (0.0..=3600.0).contains(it));
    seconds.ok_or("give seconds, from 0 to 3600")
}
