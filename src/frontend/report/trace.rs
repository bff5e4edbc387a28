//! `trace --save`: each simulator's timeline in the test report's form, with what a bug report needs.

use std::fs;

use minijinja::context;

use super::folder::ReportFolder;
use super::overview::{FailureLink, Overview};
use crate::common::prelude::*;
use crate::engine::KeptScreen;
use crate::frontend::caller::Watcher;
use crate::frontend::output::{TraceEntry, json, plain_listing};
use crate::supervisor::{SimulatorStatus, Updates};

/// The version of `trace.json`. The trees beside it are in their reader's own format.
const FORMAT: u32 = 1;

/// Gives the page's path.
pub async fn save_trace(machines: &mut [(Watcher, Updates)], folder: &Path) -> Result<PathBuf> {
    let mut folder = ReportFolder::new(folder, "trace", include_str!("trace.html"))?;
    let mut simulators = Vec::new();
    for (watcher, updates) in machines {
        let versions: BTreeMap<_, _> = watcher.tool_versions().await?.into_iter().collect();
        for simulator in &updates.fleet.simulators {
            let number = simulators.len() + 1;
            let mut saved =
                save_simulator(watcher, updates, simulator, number, &mut folder).await?;
            saved["versions"] = json!(versions);
            simulators.push(saved);
        }
    }
    let data = json!({"format": FORMAT, "simulators": simulators});
    let data = folder.store("trace.json", |to| fs::write(to, format!("{data:#}\n")))?;

    let events = |simulator: &Value| simulator["events"].as_array().cloned().unwrap_or_default();
    let is_step = |event: &Value| event["duration_ms"].is_number();
    let steps = simulators.iter().flat_map(events).filter(is_step).count();
    let is_failure =
        |it: &Value| matches!(it["result"].as_str(), Some("failed" | "crash" | "fault"));
    let has_failed = |simulator: &&Value| events(simulator).iter().any(is_failure);
    let (failed, passed): (Vec<_>, Vec<_>) = simulators.iter().partition(has_failed);
    let (mut sections, mut counts, mut overview) =
        (String::new(), Vec::new(), Overview::from_now());
    let text = |it: &Value| it.as_str().unwrap_or_default().to_owned();
    let groups = [("failed", "with failures", failed), ("passed", "without", passed)];
    for (status, name, group) in groups {
        counts.push(json!({"key": status, "name": name, "count": group.len()}));
        for simulator in group {
            overview.devices.insert(format!(
                "{} ({})",
                text(&simulator["name"]),
                text(&simulator["udid"])
            ));
            let number = overview.devices.len();
            let failures = (1..).zip(events(simulator)).filter(|it| is_failure(&it.1));
            overview.failures.extend(failures.map(|(place, event): (usize, _)| FailureLink {
                anchor: format!("step-{number}-{place}"),
                status: text(&event["result"]),
                name: text(&simulator["name"]),
                step: event["step"].as_str().map(String::from),
                why: gist(&text(&event["message"])),
            }));
            sections += &folder.section(context! { simulator, status, data, number })?;
        }
    }
    let summary =
        format!("{} on {}", counted(steps, "step"), counted(simulators.len(), "simulator"));
    folder.finish(&summary, counts, overview, |file| file.write_all(sections.as_bytes()))
}

/// Stores its trees, whose names begin with `number`, and gives its part of `trace.json`.
async fn save_simulator(
    watcher: &mut Watcher,
    updates: &Updates,
    simulator: &SimulatorStatus,
    number: usize,
    folder: &mut ReportFolder,
) -> Result<Value> {
    let host = watcher.host_name().map(String::from);
    let entries = TraceEntry::all_in(updates, host.as_deref());
    let entries = entries.filter(|it| it.simulator.udid == simulator.udid).collect_vec();
    let steps = entries.iter().filter_map(TraceEntry::step);
    let mut screens = BTreeMap::new();
    for id in steps.flat_map(|it| [it.before, it.after]).flatten() {
        if !screens.contains_key(&id)
            && let Some(KeptScreen { screen, raw }) =
                watcher.kept_screen(&simulator.udid, id, true).await?
        {
            let name = format!("tree-{number}-{}.json", id.0);
            let tree = raw.map(|raw| folder.store(&name, |to| fs::write(to, raw))).transpose()?;
            let listing = screen.as_ref().map(plain_listing);
            screens.insert(id, json!({"tree": tree, "listing": listing}));
        }
    }
    let mut saved = json::simulator(simulator, host.as_deref());
    saved["events"] = entries.iter().map(TraceEntry::json).collect();
    saved["screens"] = json!(screens);
    Ok(saved)
}
