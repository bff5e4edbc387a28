//! The ways of running the flow. Each begins knowing the first screen, and observes every later
//! one that it needs, down to the last.

use std::io::Write;
use std::thread::sleep;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::measure::AFTER_LAUNCH;
use crate::meter::Meter;
use crate::stage::{HOLD_MS, Stage};
use crate::support::FLOW;
use crate::support::mcp::Session;
use crate::{Result, xcodebuildmcp};

pub const FULL: &str = "simfast, a step a call, full";
pub const BRIEF: &str = "simfast, a step a call, brief";

const SCREENSHOT_SLEEP: Duration = Duration::from_millis(400);
const ORIGINAL_SLEEP: Duration = Duration::from_millis(500);

#[derive(Serialize)]
pub struct Method {
    pub name: &'static str,
    pub is_simfast: bool,
    #[serde(skip)]
    pub needs: &'static [&'static str],
    #[serde(skip)]
    run: Run,
}

type Run = fn(&Stage, &mut Meter) -> Result;

pub const METHODS: [Method; 8] = [
    other("Screenshots, full size", &["axe"], |stage, meter| screenshots(stage, meter, pixels)),
    other("Screenshots, point size", &["axe"], |stage, meter| screenshots(stage, meter, points)),
    other("XcodeBuildMCP", &["axe", "xcodebuildmcp", "node"], xcodebuildmcp::run),
    other("The Node tool's method, re-created", &["axe"], original),
    ours(FULL, |stage, meter| step_by_step(stage, meter, "full")),
    ours(BRIEF, |stage, meter| step_by_step(stage, meter, "brief")),
    ours("simfast over MCP, brief", over_mcp),
    ours("simfast, one do, brief", one_do),
];

const fn other(name: &'static str, needs: &'static [&str], run: Run) -> Method {
    Method { name, is_simfast: false, needs, run }
}

const fn ours(name: &'static str, run: Run) -> Method {
    Method { name, is_simfast: true, needs: &[], run }
}

impl Method {
    /// A run counts only if it is seen to have done the job.
    pub fn measure(&self, stage: &Stage) -> Result<Meter> {
        stage.simfast("full", &["launch", "com.apple.Preferences", "--restart"])?;
        sleep(AFTER_LAUNCH);
        let rig = stage.simulation.as_ref().map(|simulation| &simulation.rig);
        let before = rig.map(|rig| (rig, rig.touches(1).len(), rig.tool_calls().len()));
        let mut meter = Meter::default();
        (self.run)(stage, &mut meter)?;
        if let Some((rig, touches, tools)) = before {
            let touches = rig.touches(1).split_off(touches);
            let mut tools = rig.tool_calls().split_off(tools);
            // Discovery runs on a timer of its own, and no step waits for it.
            tools.retain(|call| !call.starts_with("xcrun simctl list"));
            if touches != FLOW || self.is_simfast && !tools.is_empty() {
                return Err(format!("the device recorded {touches:?}, and {tools:?} ran").into());
            }
        }
        button(&screen(stage, &[])?, FLOW[0])?;
        Ok(meter)
    }
}

fn step_by_step(stage: &Stage, meter: &mut Meter, format: &str) -> Result {
    FLOW.iter().try_for_each(|label| {
        let answer = meter.call(|| stage.simfast(format, &["tap", label]))?;
        meter.read(&answer);
        expect(answer.contains("screen changed"), answer)
    })
}

fn over_mcp(stage: &Stage, meter: &mut Meter) -> Result {
    let mut server = stage.simfast_command("brief");
    server.arg("mcp");
    let mut session = Session::start(server);
    FLOW.iter().try_for_each(|label| {
        let (has_failed, answer) = meter.call(|| session.call("tap", json!({"target": label})));
        meter.read(&answer);
        expect(!has_failed && answer.contains("screen changed"), answer)
    })
}

fn one_do(stage: &Stage, meter: &mut Meter) -> Result {
    let steps = FLOW.map(|label| format!("tap {label}"));
    let args: Vec<&str> = ["do"].into_iter().chain(steps.iter().map(|it| &**it)).collect();
    let answer = meter.call(|| stage.simfast("brief", &args))?;
    meter.read(&answer);
    expect(!answer.contains("no change"), answer)
}

/// Two calls a step: one touches and sleeps, and one takes the picture and shows it. simfast
/// stands in, untimed, for the model that finds the point in the picture.
fn screenshots(stage: &Stage, meter: &mut Meter, size: Size) -> Result {
    let file = NamedTempFile::with_suffix(".png")?;
    let (path, hold) = (file.path().to_string_lossy(), (HOLD_MS as f64 / 1e3).to_string());
    FLOW.iter().try_for_each(|label| {
        let screen = screen(stage, &[])?;
        let [x, y] = button(&screen, label)?;
        let touch = ["touch", "-x", &x, "-y", &y, "--down", "--up", "--delay", &hold];
        meter.call(|| stage.axe(&touch).map(|_| sleep(SCREENSHOT_SLEEP)))?;
        meter.call(|| stage.tool("xcrun", &["simctl", "io", &stage.udid, "screenshot", &path]))?;
        meter.view(size(&file, &screen)?);
        Ok(())
    })
}

type Size = fn(&NamedTempFile, &Value) -> Result<(u32, u32)>;

fn pixels(picture: &NamedTempFile, _: &Value) -> Result<(u32, u32)> {
    Ok(image::image_dimensions(picture)?)
}

/// Shrinking the picture is not timed.
fn points(_: &NamedTempFile, screen: &Value) -> Result<(u32, u32)> {
    Ok(serde_json::from_value(json!([screen["width"], screen["height"]]))?)
}

/// A held touch over a warm companion, a fixed sleep, and a new AXe process to read the screen.
/// Our full format is the Node tool's, so its tokens are those of that listing of AXe's tree.
fn original(stage: &Stage, meter: &mut Meter) -> Result {
    let mut shown = screen(stage, &[])?;
    FLOW.iter().try_for_each(|label| {
        let point = button(&shown, label)?.join(",");
        // Only the touch is counted: that tool does not pay for what simfast reads before it.
        let reply = stage.simfast("json", &["tap", &point, "--no-see", "--settle", "0"])?;
        let reply: Value = serde_json::from_str(&reply)?;
        let touch_ms: f64 = serde_json::from_value(reply["timing_ms"]["act"].clone())?;
        meter.time += Duration::from_secs_f64(touch_ms / 1e3);
        let tree = meter.call(|| {
            sleep(ORIGINAL_SLEEP);
            stage.axe(&["describe-ui"])
        })?;
        let mut file = NamedTempFile::new()?;
        file.write_all(tree.as_bytes())?;
        let saved = ["--from", &file.path().to_string_lossy()];
        let listing = stage.simfast("full", &[&["see"], &saved[..]].concat())?;
        meter.read(&format!("tapped \"{label}\" (Button) at ({point})\n{listing}"));
        shown = screen(stage, &saved)?;
        Ok(())
    })
}

fn screen(stage: &Stage, flags: &[&str]) -> Result<Value> {
    let reply = stage.simfast("json", &[&["see"], flags].concat())?;
    Ok(serde_json::from_str::<Value>(&reply)?["screen"].take())
}

/// Each page of the flow has a button that the page before lacks, so this also finds a lost tap.
fn button(screen: &Value, label: &str) -> Result<[String; 2]> {
    let mut elements = screen["elements"].as_array().into_iter().flatten();
    let found = elements.find(|it| it["label"] == label && it["type"] == "Button");
    let found = found.ok_or(format!("the screen has no button {label}"))?;
    Ok(["x", "y"].map(|axis| found[axis].to_string()))
}

fn expect(holds: bool, answer: String) -> Result {
    if holds { Ok(()) } else { Err(format!("a tap had no effect: {answer}").into()) }
}
