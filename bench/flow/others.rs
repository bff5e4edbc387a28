//! Two methods that act by coordinates: looking at screenshots, and the Node tool's. simfast stands
//! in, untimed, for the model that finds the point.

use std::io::Write;
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::Result;
use crate::flows::Move;
use crate::methods::Run;
use crate::stage::{HOLD_MS, Stage};

const SCREENSHOT_SLEEP: Duration = Duration::from_millis(400);
const ORIGINAL_SLEEP: Duration = Duration::from_millis(500);
/// In a second, as is AXe's default. With its coasting, it moves a list by most of the view.
const SWIPE: [&str; 4] = ["201", "650", "201", "250"];
const MOST_SWIPES: usize = 40;

enum Gesture<'a> {
    Launch,
    Touch(&'a str, [String; 2]),
    Type(&'a str),
    Swipe,
}

/// `perform` makes a gesture and observes what it left.
fn walk(run: &mut Run, mut perform: impl FnMut(&mut Run, Gesture) -> Result) -> Result {
    for &one in run.flow.moves {
        match one {
            Move::Launch => perform(run, Gesture::Launch)?,
            Move::Tap(label) | Move::Fill(label, _) => {
                perform(run, Gesture::Touch(label, find(&screen(run.stage)?, label)?))?;
                if let Move::Fill(_, text) = one {
                    perform(run, Gesture::Type(text))?;
                }
            }
            Move::ScrollTo(label, _) => {
                for _ in 0..MOST_SWIPES {
                    match find(&screen(run.stage)?, label) {
                        Ok(_) => break,
                        Err(_) => perform(run, Gesture::Swipe)?,
                    }
                }
            }
            Move::Check(label) => _ = find(&screen(run.stage)?, label)?,
        }
    }
    Ok(())
}

/// These methods cannot tell when an app is up, so they are given a sleep of just the right length.
pub fn launch(stage: &Stage, app: &str) -> Result {
    stage.tool("xcrun", &["simctl", "launch", &stage.udid, app])?;
    let timings = stage.simulation.as_ref().map(|it| &it.timings);
    sleep(Duration::from_millis(timings.map_or(0, |it| it.react_ms + it.launch_ms)));
    Ok(())
}

/// Two calls a step: one acts through AXe and sleeps, and one takes the picture and shows it.
pub fn screenshots(run: &mut Run, size: Size) -> Result {
    let file = NamedTempFile::with_suffix(".png")?;
    let (path, hold) = (file.path().to_string_lossy(), (HOLD_MS as f64 / 1e3).to_string());
    let [x1, y1, x2, y2] = SWIPE;
    walk(run, |Run { stage, flow, meter, .. }, gesture| {
        let axe = |words: &[&str]| stage.axe(words).map(|_| sleep(SCREENSHOT_SLEEP));
        meter.call(|| match &gesture {
            Gesture::Launch => launch(stage, flow.app),
            Gesture::Touch(_, [x, y]) => {
                axe(&["touch", "-x", x, "-y", y, "--down", "--up", "--delay", &hold])
            }
            Gesture::Type(text) => axe(&["type", text]),
            Gesture::Swipe => {
                axe(&["swipe", "--start-x", x1, "--start-y", y1, "--end-x", x2, "--end-y", y2])
            }
        })?;
        meter.call(|| stage.tool("xcrun", &["simctl", "io", &stage.udid, "screenshot", &path]))?;
        meter.view(size(&file, stage)?);
        Ok(())
    })
}

type Size = fn(&NamedTempFile, &Stage) -> Result<(u32, u32)>;

pub fn pixels(picture: &NamedTempFile, _: &Stage) -> Result<(u32, u32)> {
    Ok(image::image_dimensions(picture)?)
}

/// Shrinking the picture is not timed.
pub fn points(_: &NamedTempFile, stage: &Stage) -> Result<(u32, u32)> {
    let screen = screen(stage)?;
    Ok(serde_json::from_value(json!([screen["width"], screen["height"]]))?)
}

/// Input over a warm companion, a fixed sleep, and a new AXe process to read the screen. Our full
/// format is the Node tool's, so its tokens are those of that listing of AXe's tree.
pub fn original(run: &mut Run) -> Result {
    let [from, to] = [SWIPE[..2].join(","), SWIPE[2..].join(",")];
    walk(run, |Run { stage, flow, meter, .. }, gesture| {
        // Only the input is counted: that tool does not pay for what simfast reads around it.
        let mut send = |words: &[&str]| -> Result {
            let reply = stage.simfast("json", &[words, &["--no-see", "--settle", "0"]].concat())?;
            let ms: f64 = serde_json::from_value(
                serde_json::from_str::<Value>(&reply)?["timing_ms"]["act"].take(),
            )?;
            meter.time += Duration::from_secs_f64(ms / 1e3);
            Ok(())
        };
        let said = match &gesture {
            Gesture::Launch => format!("launched {}", flow.app),
            Gesture::Touch(label, point) => {
                send(&["tap", &point.join(",")])?;
                format!("tapped \"{label}\" (Button) at ({})", point.join(","))
            }
            Gesture::Type(text) => send(&["type", text]).map(|()| format!("typed \"{text}\""))?,
            Gesture::Swipe => {
                send(&["swipe", &from, &to, "--duration", "1000"]).map(|()| "swiped up".into())?
            }
        };
        let tree = meter.call(|| {
            match gesture {
                Gesture::Launch => launch(stage, flow.app)?,
                _ => sleep(ORIGINAL_SLEEP),
            }
            stage.axe(&["describe-ui"])
        })?;
        let mut file = NamedTempFile::new()?;
        file.write_all(tree.as_bytes())?;
        let listing = stage.simfast("full", &["see", "--from", &file.path().to_string_lossy()])?;
        meter.read(&format!("{said}\n{listing}"));
        Ok(())
    })
}

pub fn screen(stage: &Stage) -> Result<Value> {
    Ok(serde_json::from_str::<Value>(&stage.simfast("json", &["see"])?)?["screen"].take())
}

/// Each page of a flow has a label that the page before lacks, so this also finds a lost tap.
pub fn find(screen: &Value, label: &str) -> Result<[String; 2]> {
    let mut elements = screen["elements"].as_array().into_iter().flatten();
    let found = elements.find(|it| it["label"] == label && it["type"] != "Heading");
    let found = found.ok_or(format!("the screen has no {label}"))?;
    Ok(["x", "y"].map(|axis| found[axis].to_string()))
}
