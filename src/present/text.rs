//! The full and brief formats.

use super::{Format, Occasion};
use crate::engine::{Crash, Listing, Report};
use crate::screen::render::{self, Status};
use crate::screen::text::{clipped, counted, inert_json, one_line};
use crate::wire::{Body, Identity, Reply, SimulatorStatus, SupervisorStatus};

/// A step is repeated in a failure only so that it can be recognised.
const MAX_STEP_CHARS: usize = 200;

pub fn lines(reply: &Reply, occasion: &Occasion, format: Format) -> Vec<String> {
    let Ok(body) = &reply.body else { return Vec::new() };
    match body {
        Body::Report(report) => report_lines(report, reply.simulator.as_ref(), occasion, format),
        Body::Raw(json) => vec![inert_json(json.trim_end())],
        Body::Shot(shot) => {
            let path = match occasion {
                Occasion::ShotSavedAt(path) => Some(path.display().to_string()),
                _ => None,
            };
            shot.crash
                .iter()
                .map(crash_line)
                .chain(path)
                .chain(shot.listing.iter().map(|it| listing(it, format)))
                .collect()
        }
        Body::Apps(apps) => {
            let origin = |system| if system { "system" } else { "user" };
            apps.iter()
                .map(|app| {
                    format!(
                        "{}\t{}\t{}",
                        one_line(&app.bundle_id),
                        clipped(&app.name),
                        origin(app.system)
                    )
                })
                .collect()
        }
        Body::Lines { crash, lines } => {
            crash.iter().map(crash_line).chain(lines.iter().cloned()).collect()
        }
        Body::Fleet { supervisor, simulators } => table(supervisor, simulators),
        Body::Claimed => reply.simulator.iter().map(|simulator| simulator.udid.clone()).collect(),
        Body::Tools(_) => Vec::new(),
        Body::Message(message) => vec![message.clone()],
    }
}

fn report_lines(
    report: &Report,
    simulator: Option<&Identity>,
    occasion: &Occasion,
    format: Format,
) -> Vec<String> {
    let mut lines: Vec<String> = report.crash.iter().map(crash_line).collect();
    lines.extend((1..).zip(&report.steps).filter_map(|(number, outcome)| {
        match (occasion, outcome.ok) {
            (Occasion::Batch, true) => Some(format!("{number}. {}", outcome.message)),
            (Occasion::Batch, false) => {
                let step: String = outcome.step.chars().take(MAX_STEP_CHARS).collect();
                Some(format!("STEP {number} FAILED ({step}): {}", outcome.message))
            }
            (_, ok) => ok.then(|| outcome.message.clone()),
        }
    }));
    lines.extend(report.warning.iter().map(|warning| format!("warning: {warning}")));
    lines.extend(report.listing.iter().map(|it| listing(it, format)));
    if format == Format::Full && report.listing.is_some() && *occasion != Occasion::SavedTree {
        let timing = report.timing;
        let [total, act, settle, read] =
            [timing.total, timing.act, timing.settle, timing.read].map(|it| it.as_secs_f64());
        let steps = if *occasion == Occasion::Batch {
            format!(", {},", counted(report.steps.len(), "step"))
        } else {
            String::new()
        };
        let place = simulator
            .filter(|it| it.is_one_of_several)
            .map(|it| format!(" on {}", clipped(&it.name)));
        lines.push(format!(
            "· {total:.1}s{steps} via {} (act {act:.1} · settle {settle:.1} · read {read:.1}){}",
            report.backend,
            place.unwrap_or_default()
        ));
    }
    lines
}

fn listing(listing: &Listing, format: Format) -> String {
    let status = Status { changed: listing.changed, settled: listing.settled };
    match format {
        Format::Brief => render::brief(&listing.screen, status, listing.previous.as_ref()),
        _ => render::full(&listing.screen, status),
    }
}

fn crash_line(Crash { bundle_id, exception, report }: &Crash) -> String {
    match (exception, report) {
        (Some(exception), Some(report)) => format!(
            "APP CRASHED: {bundle_id}: {exception}; report: {}",
            one_line(&report.to_string_lossy())
        ),
        _ => format!(
            "APP DIED: {bundle_id} is no longer running, and left no crash report; `logs` shows its last lines"
        ),
    }
}

fn table(supervisor: &SupervisorStatus, simulators: &[SimulatorStatus]) -> Vec<String> {
    let cell = |value: Option<String>| value.unwrap_or("-".into());
    let header = [
        "UDID", "NAME", "RUNTIME", "STATE", "BACKEND", "PID", "RESTARTS", "QUEUED", "IDLE",
        "HOLDER",
    ];
    let rows: Vec<[String; 10]> = std::iter::once(header.map(String::from))
        .chain(simulators.iter().map(|it| {
            [
                it.udid.clone(),
                clipped(&it.name),
                it.runtime.clone(),
                it.state.to_string(),
                cell(it.backend.clone()),
                cell(it.companion_pid.map(|pid| pid.to_string())),
                it.restarts.to_string(),
                it.queued.to_string(),
                cell(it.idle.map(|idle| format!("{}s", idle.as_secs()))),
                cell(it.holder.as_deref().map(clipped)),
            ]
        }))
        .collect();
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..header.len()).map(width).collect();
    let padded = |row: &[String; 10]| {
        row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect::<String>()
    };
    let mut lines: Vec<String> = rows.iter().map(|row| padded(row).trim_end().into()).collect();
    lines.extend(
        simulators.iter().filter_map(|it| {
            Some(format!("{}: {}", clipped(&it.name), one_line(it.note.as_ref()?)))
        }),
    );
    lines.extend(
        supervisor
            .discovery_error
            .iter()
            .map(|error| format!("this list may be out of date: {error}")),
    );
    lines.push(format!(
        "supervisor {} · pid {} · up {}s",
        supervisor.version,
        supervisor.pid,
        supervisor.uptime.as_secs()
    ));
    lines
}
