//! Keeps a fleet busy under random faults, then audits what the devices themselves recorded.
//!
//! The seed fixes the routes and the order of the faults, but not how they interleave.

#[path = "../../tests/kit/mod.rs"]
mod kit;
mod fleet;
mod agent;
mod faults;
mod holders;
mod audit;
mod processes;

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use clap::{Parser, value_parser};
use fastrand::Rng;

use agent::Agent;
use faults::Fault;
use fleet::{DEADLINE, Fleet};
use processes::Footprint;

/// Each stretch's share of the steps in percent, and whether its faults may end the supervisor.
/// The second lets the last supervisor reach its working size, and the third must not add to it.
const STRETCHES: [(u64, bool); 3] = [(40, true), (20, false), (40, false)];

/// Keeps virtual simulators busy under random faults, and audits their records
#[derive(Parser)]
struct Args {
    /// Each has one client, so that every touch can be traced to its request
    #[arg(long, default_value_t = 16, value_parser = value_parser!(u32).range(1..=64))]
    simulators: u32,
    #[arg(long, default_value = "ios", value_parser = ["ios", "android"])]
    platform: String,
    /// The least number of steps that must succeed
    #[arg(long, default_value_t = 5000)]
    steps: u64,
    /// The mean time between faults
    #[arg(long, default_value_t = 3000, value_parser = value_parser!(u64).range(100..))]
    fault_every_ms: u64,
    /// [default: random]
    #[arg(long)]
    seed: Option<u64>,
    /// `cargo bench` passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    let args = Args::parse();
    let seed = args.seed.unwrap_or_else(|| fastrand::u32(..).into());
    println!(
        "{} virtual {} devices with a client each, seed {seed}",
        args.simulators, args.platform
    );
    if !cfg!(debug_assertions) {
        println!("Actor panics are left out: only a debug build can be asked for one.");
    }
    let (fleet, mut rng, began) = (
        Fleet::new(args.simulators, args.platform == "android"),
        Rng::with_seed(seed),
        Instant::now(),
    );
    let mut agents: Vec<Agent> =
        fleet.numbers().map(|number| Agent::new(&fleet, number, rng.fork())).collect();
    let (mut faults, mut footprints) = (Vec::new(), Vec::new());

    recover(&mut agents);
    for (share, may_end_supervisor) in STRETCHES {
        let steps = args.steps.saturating_mul(share).div_ceil(100);
        let deck = Fault::deck(may_end_supervisor);
        faults.extend(stretch(&fleet, &mut agents, steps, &deck, args.fault_every_ms, &mut rng));
        recover(&mut agents);
        let footprint = Footprint::at_rest(&fleet);
        println!("{:>5} s, {:>5} steps: {footprint}", began.elapsed().as_secs(), fleet.steps());
        footprints.push(footprint);
    }
    footprints[2].check_growth_since(&footprints[1], &fleet);
    processes::stop_and_check_for_orphans(&fleet);
    let touches: usize = agents.iter().map(|it| audit::check(&fleet, it.number, &it.taps)).sum();

    println!("faults: {}", tally(faults.iter().map(|fault| format!("{fault:?}"))));
    println!("requests: {}", tally(agents.iter().flat_map(|agent| agent.outcomes.clone())));
    println!("touches audited: {touches}");
    println!("claims that passed on from a lapsed or killed holder: {}", fleet.handovers());
    if fleet.handovers() == 0 {
        fleet.violation("no claim was seen to pass on".into());
    }
    let violations = fleet.violations();
    violations.iter().for_each(|violation| println!("VIOLATION: {violation}"));
    if violations.is_empty() {
        println!(
            "No doubled, lost or misdirected input, unanswered request, stuck claim, orphan or growth."
        );
        return ExitCode::SUCCESS;
    }
    println!("The records and logs are kept in {}", fleet.keep_files().display());
    ExitCode::FAILURE
}

/// Lasts until `steps` more have succeeded and every fault in the deck has been dealt.
fn stretch(
    fleet: &Fleet,
    agents: &mut [Agent],
    steps: u64,
    deck: &[Fault],
    every_ms: u64,
    rng: &mut Rng,
) -> Vec<Fault> {
    let (goal, is_over) = (fleet.steps() + steps, &AtomicBool::new(false));
    let (mut dealt, mut hand, mut rng) = (Vec::new(), Vec::new(), rng.fork());
    thread::scope(|scope| {
        for agent in agents {
            scope.spawn(move || {
                while !is_over.load(Relaxed) {
                    agent.act();
                }
            });
        }
        let mut progress = (fleet.steps(), Instant::now());
        while fleet.steps() < goal || dealt.len() < deck.len() {
            if fleet.steps() > progress.0 {
                progress = (fleet.steps(), Instant::now());
            } else if progress.1.elapsed() > DEADLINE {
                fleet.violation(format!("no step succeeded for {DEADLINE:?}"));
                break;
            }
            if hand.is_empty() {
                hand = deck.to_vec();
            }
            let (fault, own_rng) = (hand.swap_remove(rng.usize(..hand.len())), rng.fork());
            dealt.push(fault);
            scope.spawn(move || fault.inflict(fleet, own_rng));
            thread::sleep(Duration::from_millis(every_ms / 2 + rng.u64(..=every_ms)));
        }
        is_over.store(true, Relaxed);
    });
    dealt
}

fn recover(agents: &mut [Agent]) {
    thread::scope(|scope| agents.iter_mut().for_each(|agent| _ = scope.spawn(|| agent.recover())));
}

fn tally(names: impl Iterator<Item = String>) -> String {
    let mut counts = BTreeMap::<String, u64>::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    counts.iter().map(|(name, count)| format!("{count} {name}")).collect::<Vec<_>>().join(", ")
}
