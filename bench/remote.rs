//! Times a warm step through ssh on loopback against the same step given locally.

#[path = "../tests/kit/mod.rs"]
mod kit;

use std::thread::sleep;

use clap::Parser;
use serde_json::json;

use kit::measure::{Repetition, Summary, THINKING, judge, timed};
use kit::{FLOW, Network, Rig, SETTINGS};

/// Times steps on a virtual simulator, locally and through an sshd on loopback
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    repetition: Repetition,
}

fn main() {
    let runs = Args::parse().repetition.runs;
    kit::measure::print_conditions();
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

    let [local, remote] = [local, remote].map(|steps| Summary::in_milliseconds(steps.concat()));
    println!("\nA local tap: {local} ms\nThrough ssh: {remote} ms");
    judge("the difference", remote.median - local.median, 30.0, " ms");
}
