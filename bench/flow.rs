//! Times six taps through Settings, against the least that the virtual device allows.

#[path = "../tests/support/mod.rs"]
mod support;
mod timing;

use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use clap::Parser;
use serde_json::{Value, json};

use support::{FLOW, PROGRAM, Ran, Rig, udid};
use timing::{AFTER_LAUNCH, Times, step_by_step, timed};

/// A step's hold, reaction, animation and one read, at the default virtual timings.
const STEP_FLOOR: Duration = Duration::from_millis(100 + 30 + 350 + 30);
const ORIGINAL_SLEEP: Duration = Duration::from_millis(500);

/// Times six taps through Settings on a virtual simulator
#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Time a real simulator instead, whose language must be English
    #[arg(long)]
    udid: Option<String>,
    /// `cargo bench` passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Method {
    CallPerStep,
    OneDo,
    Original,
}

fn main() {
    let Args { runs, udid, .. } = Args::parse();
    if let Some(udid) = udid {
        return on_real_simulator(&udid, runs);
    }
    let floor = STEP_FLOOR.as_secs_f64() * FLOW.len() as f64;
    timing::print_conditions(runs);
    println!("Flow: {}. Floor: {floor:.2} s.\n", FLOW.join(", "));
    println!("{:<42}{:<26}{:<9}tools started a run", "method", "time", "x floor");
    for (name, generation, method) in [
        ("one call a step", "D", Method::CallPerStep),
        ("one `do`", "D", Method::OneDo),
        ("one call a step, no quiet signal", "C", Method::CallPerStep),
        ("one `do`, no quiet signal", "C", Method::OneDo),
        ("the original's method, re-created", "D", Method::Original),
    ] {
        let rig = Rig::with_default_timings(1, json!({"generation": generation}));
        let (times, tools): (Vec<_>, Vec<_>) = (0..runs).map(|_| run(&rig, method)).unzip();
        let (times, tools) = (Times::from_iter(times), tools.concat());
        let (ratio, started) = (times.median() / floor, tools.len() as f64 / f64::from(runs));
        println!("{name:<42}{:<26}{ratio:<9.2}{started}", times.to_string());
        assert!(method == Method::Original || tools.is_empty(), "the warm path started {tools:?}");
    }
    println!("\nIn every run the device recorded exactly these six touches, and each one hit.");
}

/// A real device has no known floor and keeps no record, so each step must report a change.
fn on_real_simulator(udid: &str, runs: u32) {
    let simfast = |args: &[&str]| {
        let ran: Ran = Command::new(PROGRAM)
            .args(["--udid", udid, "--format", "full"])
            .args(args)
            .output()
            .unwrap()
            .into();
        assert!(ran.status == Some(0) && !ran.stdout.contains("· no change"), "{args:?}: {ran:?}");
        assert!(args[0] != "tap" || ran.stdout.contains("screen changed"), "{args:?}: {ran:?}");
        ran.stdout
    };
    let steps = FLOW.map(|label| format!("tap {label}"));
    let batch: Vec<&str> = ["do"].into_iter().chain(steps.iter().map(|it| &**it)).collect();
    println!("Simulator {udid}, {runs} runs. Flow: {}.", FLOW.join(", "));
    for (name, method) in [("one call a step", Method::CallPerStep), ("one `do`", Method::OneDo)] {
        let run = |_| {
            simfast(&["launch", "com.apple.Preferences", "--restart"]);
            sleep(AFTER_LAUNCH);
            match method {
                Method::OneDo => timed(|| simfast(&batch)),
                _ => step_by_step(&FLOW, |label| simfast(&["tap", label])),
            }
        };
        println!("{name:<42}{}", (0..runs).map(run).collect::<Times>());
    }
}

/// The flow's time, and the tools that were started during it.
fn run(rig: &Rig, method: Method) -> (Duration, Vec<String>) {
    rig.ok(&["launch", "com.apple.Preferences"]);
    sleep(AFTER_LAUNCH);
    // The original knows the screen from the listing that ended its previous step.
    let mut tree = if method == Method::Original { describe_ui(rig) } else { Value::Null };
    let (touches_before, tools_before) = (rig.touches(1).len(), rig.tool_calls().len());
    let time = match method {
        Method::CallPerStep => step_by_step(&FLOW, |label| rig.ok(&["tap", label])),
        Method::OneDo => {
            let steps = FLOW.map(|label| format!("tap {label}"));
            let args: Vec<&str> = ["do"].into_iter().chain(steps.iter().map(|it| &**it)).collect();
            timed(|| rig.ok(&args))
        }
        Method::Original => FLOW.iter().map(|label| original_step(rig, &mut tree, label)).sum(),
    };
    assert_eq!(rig.touches(1)[touches_before..], FLOW, "the device's record");
    let mut tools = rig.tool_calls().split_off(tools_before);
    // Discovery runs on a timer of its own, and no step waits for it.
    tools.retain(|call| !call.starts_with("xcrun simctl list"));
    (time, tools)
}

/// A held touch over a warm companion, a fixed sleep, and a new AXe process to read the screen.
fn original_step(rig: &Rig, tree: &mut Value, label: &str) -> Duration {
    let point = button_centre(tree, label).unwrap_or_else(|| panic!("no {label} in {tree}"));
    // Only the touch is counted: the original does not pay for what simfast reads around it.
    let reply = rig.json(&["tap", &point, "--no-see", "--settle", "0"]);
    let touch_ms = reply["timing_ms"]["act"].as_f64().unwrap_or_else(|| panic!("{reply}"));
    let sleep_and_read = timed(|| {
        sleep(ORIGINAL_SLEEP);
        *tree = describe_ui(rig);
    });
    Duration::from_secs_f64(touch_ms / 1000.0) + sleep_and_read
}

fn describe_ui(rig: &Rig) -> Value {
    if !rig.path("bin/axe").exists() {
        rig.install("axe");
    }
    let mut axe = rig.command_of(rig.path("bin/axe"), &["describe-ui", "--udid", &udid(1)]);
    serde_json::from_slice(&axe.output().unwrap().stdout).expect("AXe prints a tree")
}

fn button_centre(node: &Value, label: &str) -> Option<String> {
    if node["AXLabel"] == label && node["type"] == "Button" {
        let frame = &node["frame"];
        let middle = |from, size| Some(frame[from].as_f64()? + frame[size].as_f64()? / 2.0);
        return Some(format!("{:.0},{:.0}", middle("x", "width")?, middle("y", "height")?));
    }
    let children = node.as_array().or(node["children"].as_array())?;
    children.iter().find_map(|child| button_centre(child, label))
}
