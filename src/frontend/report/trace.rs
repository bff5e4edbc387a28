//! `trace --save`: each simulator's timeline in the test report's form, with what a bug report needs.

use std::fs;
use std::io::Write;

use minijinja::context;

use super::folder::{ReportFolder, SectionCount};
use crate::common::prelude::*;
use crate::engine::KeptScreen;
use crate::frontend::caller::Watcher;
use crate::frontend::output::{self, TraceEntry};
use crate::screen::render::{self, ScreenStatus};
use crate::supervisor::{SimulatorStatus, Updates};

/// Of `trace.json`. The trees are in their reader's format.
const FORMAT: u32 = 1;

pub struct MachineTrace {
    pub watcher: Watcher,
    pub news: Updates,
}

/// Gives the page's path.
pub async fn save_trace(machines: &mut [MachineTrace], folder: &Path) -> Result<PathBuf> {
    let mut folder = ReportFolder::new(folder, "--save", include_str!("trace.html"))?;
    let mut simulators = Vec::new();
    for MachineTrace { watcher, news } in machines {
        let versions: BTreeMap<_, _> = watcher.tool_versions().await?.into_iter().collect();
        for simulator in &news.fleet.simulators {
            let number = simulators.len() + 1;
            let mut saved = save_simulator(watcher, news, simulator, number, &mut folder).await?;
            saved["versions"] = json!(versions);
            simulators.push(saved);
        }
    }
    let data = json!({"format": FORMAT, "simulators": simulators});
    let data = folder.store("trace.json", |to| fs::write(to, format!("{data:#}\n")))?;

    let events = |simulator: &Value| simulator["events"].as_array().cloned().unwrap_or_default();
    let steps =
        simulators.iter().flat_map(events).filter(|it| it["duration_ms"].is_number()).count();
    let has_failed = |simulator: &&Value| {
        events(simulator)
            .iter()
            .any(|it| matches!(it["result"].as_str(), Some("failed" | "crash" | "fault")))
    };
    let (failed, passed): (Vec<_>, Vec<_>) = simulators.iter().partition(has_failed);
    let (mut sections, mut counts) = (String::new(), Vec::new());
    for (status, name, group) in
        [("failed", "with failures", failed), ("passed", "without", passed)]
    {
        counts.push(SectionCount { key: status.into(), name: name.into(), count: group.len() });
        for simulator in group {
            sections += &folder.section(context! { simulator, status, data })?;
        }
    }
    let summary =
        format!("{} on {}", counted(steps, "step"), counted(simulators.len(), "simulator"));
    folder.finish(["trace", &summary], counts, |file| file.write_all(sections.as_bytes()))
}

/// Stores its trees, whose names begin with `number`, and gives its part of `trace.json`.
async fn save_simulator(
    watcher: &mut Watcher,
    news: &Updates,
    simulator: &SimulatorStatus,
    number: usize,
    folder: &mut ReportFolder,
) -> Result<Value> {
    let host = watcher.host_name().map(String::from);
    let entries: Vec<_> = TraceEntry::all_in(news, host.as_deref())
        .filter(|it| it.simulator.udid == simulator.udid)
        .collect();
    let mut screens = BTreeMap::new();
    for id in
        entries.iter().filter_map(TraceEntry::step).flat_map(|it| [it.before, it.after]).flatten()
    {
        if !screens.contains_key(&id)
            && let Some(KeptScreen { screen, raw }) =
                watcher.kept_screen(&simulator.udid, id, true).await?
        {
            let name = format!("tree-{number}-{}.json", id.0);
            let tree = raw.map(|raw| folder.store(&name, |to| fs::write(to, raw))).transpose()?;
            let listing = screen.map(|it| {
                render::full(&it, ScreenStatus { changed: None, settled: true }).to_string()
            });
            screens.insert(id, json!({"tree": tree, "listing": listing}));
        }
    }
    let mut saved = output::json_simulator(simulator, host.as_deref());
    saved["events"] = entries.iter().map(TraceEntry::json).collect();
    saved["screens"] = json!(screens);
    Ok(saved)
}
