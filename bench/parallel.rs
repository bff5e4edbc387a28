//! Times one agent alone, then eight at once on eight simulators under one supervisor.

#[path = "../tests/support/mod.rs"]
mod support;
mod timing;

use std::thread;
use std::time::Duration;

use clap::Parser;
use serde_json::json;

use support::{Rig, udid};
use timing::{AFTER_LAUNCH, Times, step_by_step};

/// Equally long and all different, so that a touch on the wrong simulator shows in the records.
const ROUTES: [[&str; 6]; 8] = [
    ["General", "About", "General", "Settings", "Camera", "Settings"],
    ["Camera", "Formats", "Camera", "Settings", "Accessibility", "Settings"],
    ["Accessibility", "Motion", "Accessibility", "Settings", "General", "Settings"],
    ["StandBy", "Settings", "General", "Keyboard", "General", "Settings"],
    ["Screen Time", "Settings", "Accessibility", "Spoken Content", "Accessibility", "Settings"],
    ["Action Button", "Settings", "Camera", "Formats", "Camera", "Settings"],
    ["Notifications", "Settings", "General", "Fonts", "General", "Settings"],
    ["General", "Software Update", "General", "Dictionary", "General", "Settings"],
];

/// Times one agent alone against eight agents on eight virtual simulators
#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// `cargo bench` passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let Args { runs, .. } = Args::parse();
    timing::print_conditions(runs);
    let rig = Rig::with_default_timings(ROUTES.len() as u32, json!({}));
    for number in 1..=ROUTES.len() as u32 {
        rig.ok(&["--udid", &udid(number), "launch", "com.apple.Preferences"]);
    }
    thread::sleep(AFTER_LAUNCH);

    // The two alternate, so that a change in the host's load falls on both.
    let (alone, slowest): (Vec<_>, Vec<_>) =
        (0..runs).map(|_| (slowest_of(&rig, 1), slowest_of(&rig, ROUTES.len()))).unzip();
    let (alone, slowest) = (Times::from_iter(alone), Times::from_iter(slowest));
    println!("Six taps, one call a step.");
    println!("one agent alone        {alone}");
    println!("the slowest of eight   {slowest}");
    println!("ratio                  {:.2}", slowest.median() / alone.median());
    println!("\nIn every run each device recorded its own agent's touches, and no others.");
}

fn slowest_of(rig: &Rig, agents: usize) -> Duration {
    let routes = || (1..).zip(&ROUTES);
    let before: Vec<usize> = routes().map(|(number, _)| rig.touches(number).len()).collect();
    let slowest = thread::scope(|scope| {
        let start = |(number, route): (u32, &'static [&str; 6])| {
            let udid = udid(number);
            scope.spawn(move || step_by_step(route, |to| rig.ok(&["--udid", &udid, "tap", to])))
        };
        let running: Vec<_> = routes().take(agents).map(start).collect();
        running.into_iter().map(|agent| agent.join().unwrap()).max().unwrap()
    });
    for ((number, route), before) in routes().zip(before) {
        let expected: &[&str] = if number as usize <= agents { route } else { &[] };
        assert_eq!(rig.touches(number)[before..], *expected, "the record of simulator {number}");
    }
    slowest
}
