//! Times a warm step through ssh on loopback against the same step given locally.

#[path = "../tests/support/mod.rs"]
mod support;
#[allow(dead_code)]
mod timing;

use std::thread::sleep;

use clap::Parser;
use serde_json::json;

use support::network::Network;
use support::{FLOW, Rig, SETTINGS};
use timing::{THINKING, Times, timed};

/// Times steps on a virtual simulator, locally and through an sshd on loopback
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
    let network = Network::over_sshd(|| Rig::with_default_timings(1, json!({})));
    let (agent, host) = (network.agent.with_env("SIMFAST_HOST", "a"), &network.a.rig);
    agent.ok(&["do", SETTINGS]);
    let flow = |from: &Rig| {
        FLOW.map(|label| {
            sleep(THINKING);
            timed(|| from.ok(&["tap", label]))
        })
    };
    // The two alternate, so that a change in the machine's load falls on both.
    let (local, remote): (Vec<_>, Vec<_>) = (0..runs).map(|_| (flow(host), flow(&agent))).unzip();
    assert_eq!(host.touches(1), FLOW.repeat(2 * runs as usize), "the device's record");
    assert_eq!(network.a.sshd.as_ref().unwrap().logins(), 1, "logins");

    let [local, remote] = [local, remote].map(|steps| Times::from_iter(steps.concat()));
    println!("a local tap    {local}");
    println!("through ssh    {remote}");
    println!(
        "difference     {:.1} ms (target: at most 30)",
        (remote.median() - local.median()) * 1e3
    );
}
