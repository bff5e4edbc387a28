//! The table of `status`, and of `ps` in a pipe. Scripts read its columns, so news goes below it.

use std::time::Duration;

use super::context::pin;
use crate::common::{Failure, clipped, one_line};
use crate::engine::LastError;
use crate::supervisor::{FleetStatus, SimulatorStatus, SupervisorStatus};

const HEADER: [&str; 10] =
    ["UDID", "NAME", "RUNTIME", "STATE", "BACKEND", "PID", "RESTARTS", "QUEUED", "IDLE", "HOLDER"];
const STATE_COLUMN: usize = 3;

type Row = [String; HEADER.len()];

/// A machine's name, if it is not this one, and its answer.
pub type MachineAnswer<'a> = (Option<&'a str>, Result<&'a FleetStatus, &'a Failure>);

pub fn lines(machines: &[MachineAnswer]) -> Vec<String> {
    let (mut rows, mut notes) = (vec![HEADER.map(String::from)], Vec::new());
    for &(host, fleet) in machines {
        let said = match fleet {
            Ok(FleetStatus { supervisor, simulators }) => {
                rows.extend(simulators.iter().map(|simulator| row(host, simulator)));
                simulators
                    .iter()
                    .flat_map(activity)
                    .chain(remarks(supervisor, simulators))
                    .collect()
            }
            Err(failure) => {
                let mut row = HEADER.map(|_| "-".to_owned());
                (row[0], row[STATE_COLUMN]) =
                    (host.unwrap_or_default().into(), "unreachable".into());
                rows.push(row);
                vec![failure.to_string()]
            }
        };
        let place = host.map(|host| format!("{host}: ")).unwrap_or_default();
        notes.extend(said.into_iter().map(|note| format!("{place}{note}")));
    }
    [aligned(&rows), notes].concat()
}

fn row(host: Option<&str>, simulator: &SimulatorStatus) -> Row {
    let cell = |value: Option<String>| value.unwrap_or("-".into());
    [
        pin(host, &simulator.udid),
        clipped(&simulator.name),
        simulator.runtime.clone(),
        simulator.state.to_string(),
        cell(simulator.backend.clone()),
        cell(simulator.backend_pid.map(|pid| pid.to_string())),
        simulator.restarts.to_string(),
        simulator.queued.to_string(),
        cell(simulator.idle.map(|idle| format!("{}s", idle.as_secs()))),
        cell(simulator.holder.as_deref().map(clipped)),
    ]
}

fn activity(simulator: &SimulatorStatus) -> impl Iterator<Item = String> {
    let doing = simulator
        .doing
        .as_ref()
        .map(|it| format!("doing for {}: {}", span(it.elapsed), clipped(&it.step)));
    let said = doing.into_iter().chain(simulator.last_error.as_ref().map(last_error));
    said.map(|it| format!("{}: {it}", clipped(&simulator.name)))
}

pub fn last_error(LastError { step, failure, age }: &LastError) -> String {
    let step = step.as_ref().map(|step| format!("{}: ", clipped(step))).unwrap_or_default();
    let why = failure.message.lines().next().unwrap_or_default();
    format!("last error, {} ago: {step}{}", span(*age), one_line(why))
}

pub fn span(duration: Duration) -> String {
    match duration.as_secs() {
        seconds @ ..100 => format!("{seconds}s"),
        seconds @ ..6000 => format!("{}m", seconds / 60),
        seconds => format!("{}h", seconds / 3600),
    }
}

pub fn remarks(supervisor: &SupervisorStatus, simulators: &[SimulatorStatus]) -> Vec<String> {
    let SupervisorStatus { pid, version, uptime, discovery_error } = supervisor;
    let note = |it: &SimulatorStatus| {
        Some(format!("{}: {}", clipped(&it.name), one_line(it.note.as_ref()?)))
    };
    (simulators.iter().filter_map(note))
        .chain(discovery_error.iter().map(|error| format!("this list may be out of date: {error}")))
        .chain([format!("supervisor {version} · pid {pid} · up {}s", uptime.as_secs())])
        .collect()
}

fn aligned(rows: &[Row]) -> Vec<String> {
    let widths: [usize; HEADER.len()] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    let padded = |row: &Row| -> String {
        row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect()
    };
    rows.iter().map(|row| padded(row).trim_end().into()).collect()
}
