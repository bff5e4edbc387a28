//! How `test` scales over simulators, what it adds to a flow, and its memory as a suite grows.

#[path = "../tests/kit/mod.rs"]
mod kit;

use std::time::Duration;

use serde_json::json;

use self::kit::measure::{Summary, judge, print_conditions, timed};
use self::kit::{DEMO, FLOW, Rig, Runnable, SETTINGS, Usage};

const SIMULATORS: u32 = 8;
const FLOWS: usize = 40;
const LAST_WATCH: Duration = Duration::from_secs(2);
const REPORTS: [&str; 4] = ["--junit", "junit.xml", "--out", "report"];

fn main() {
    print_conditions();
    compare_with_maestro();
    if std::env::args().any(|it| it == "maestro") {
        return;
    }
    let rig = Rig::with_default_timings(SIMULATORS, json!({}));
    for number in 1..=SIMULATORS {
        rig.ok_on(number, &["do", SETTINGS]);
    }
    write_flows(&rig, "taps", FLOWS, &FLOW.map(|label| format!("tap {label}\n")).concat());
    let [(alone, in_steps), (together, _)] =
        [1, SIMULATORS].map(|jobs| seconds(&rig, "taps", jobs));
    println!(
        "{FLOWS} flows take {alone:.1} s on one simulator, and {together:.2} s on {SIMULATORS}"
    );
    judge(
        "their time together, over an eighth of that alone",
        together / (alone / f64::from(SIMULATORS)),
        1.15,
        " x",
    );
    let ms_each = |seconds: f64| seconds * 1e3 / FLOWS as f64;
    judge("a flow's time outside its steps", ms_each(alone - in_steps), 50.0, " ms");
    for number in 0..FLOWS {
        let launch = [SETTINGS, DEMO][number % 2];
        rig.write(&format!("two-apps/{number:02}.steps"), format!("{launch} --restart\nwait 1s"));
    }
    let (whole, in_steps) = seconds(&rig, "two-apps", 1);
    println!("where flows take turns with two apps, it is {:.0} ms", ms_each(whole - in_steps));

    for number in 1..=SIMULATORS {
        rig.ok_on(number, &["do", &format!("{SETTINGS} --restart")]);
    }
    let [few, many] = [100, 1000].map(|count| peak_megabytes(&rig, count));
    println!("the runner holds at most {few:.1} MB for 100 flows, and {many:.1} MB for 1,000");
    judge("the second, over the first", many / few, 1.25, " x");
}

/// The same launch, taps and check, as a step file and as a Maestro flow.
fn compare_with_maestro() {
    let rig = Rig::with_default_timings(1, json!({}));
    let lines = |form: &str| FLOW.map(|label| format!("{form} {label}\n")).concat();
    rig.write("a.steps", format!("{SETTINGS} --restart\n{}assert General", lines("tap")));
    let header = "appId: com.apple.Preferences\n---\n- launchApp";
    rig.write("a.yaml", format!("{header}\n{}- assertVisible: General", lines("- tapOn:")));
    rig.ok(&["do", SETTINGS]);
    let [steps, flow] = ["a.steps", "a.yaml"].map(|file| {
        Summary::of((0..3).map(|_| {
            let whole = timed(|| assert_eq!(rig.json(&["test", file])["passed"], 1));
            // Both end in the same watch, which would only bring the ratio nearer to 1.
            (whole - LAST_WATCH).as_secs_f64()
        }))
    });
    println!("A step file takes {steps:.2} s, and the same as a Maestro flow {flow:.2} s");
    judge("the second, over the first", flow.median / steps.median, 1.1, " x");
}

fn write_flows(rig: &Rig, folder: &str, count: usize, steps: &str) {
    (0..count).for_each(|number| rig.write(&format!("{folder}/{number}.steps"), steps));
}

/// Of the whole process, and of the steps alone as the supervisor timed them.
fn seconds(rig: &Rig, folder: &str, jobs: u32) -> (f64, f64) {
    let mut run = json!(null);
    let whole = timed(|| {
        run = rig.json(&[&["test", folder, "--jobs", &jobs.to_string()], &REPORTS[..]].concat())
    });
    assert_eq!(run["passed"], FLOWS, "{run}");
    let steps = run["flows"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|flow| flow["attempts"][0]["steps"].as_array().unwrap());
    (whole.as_secs_f64(), steps.map(|step| step["duration_ms"].as_f64().unwrap() / 1e3).sum())
}

fn peak_megabytes(rig: &Rig, count: usize) -> f64 {
    let folder = format!("many-{count}");
    write_flows(rig, &folder, count, &"assert General\n".repeat(6));
    // It keeps the runner alive for the last sample.
    rig.write(&format!("{folder}/z.steps"), "wait 2000");
    let mut run = rig.command(&[&["test", &folder], &REPORTS[..]].concat()).start();
    let (pid, mut lines) = (run.pid(), run.lines_without_deadline());
    let samples = lines
        .by_ref()
        .take(count)
        .skip(9)
        .step_by(10)
        .map(|_| Usage::of(pid).resident_bytes as f64 / 1e6);
    let peak = Summary::of(samples).most;
    lines.for_each(drop);
    assert_eq!(run.finish().status, Some(0));
    peak
}
