//! The simulators, as `ps` and `status` show them.

use console::{Alignment, measure_text_width, pad_str, truncate_str};

use super::context::pin;
use crate::common::prelude::*;
use crate::engine::LastError;
use crate::supervisor::{FleetStatus, SimulatorStatus, SupervisorStatus};

const FOR_SCRIPTS: [&str; 10] =
    ["UDID", "NAME", "RUNTIME", "STATE", "BACKEND", "PID", "RESTARTS", "QUEUED", "IDLE", "HOLDER"];
const FOR_TERMINAL: [&str; 5] = ["UDID", "NAME", "STATE", "HOLDER", "DOING"];
/// Names and holders are cut, as far as `SHORTEST_NAME`, to leave this many columns for the step.
const ROOM_FOR_STEP: usize = 26;
const SHORTEST_NAME: usize = 6;

/// A machine's name, if it is not this one, and its answer.
pub type MachineAnswer<'a> = (Option<&'a str>, Result<&'a FleetStatus, &'a Failure>);

/// Scripts read its columns, so what each simulator is doing goes below the table.
pub fn for_scripts(machines: &[MachineAnswer]) -> Vec<String> {
    let (rows, _) = rows(FOR_SCRIPTS, machines, |host, simulator, _| script_row(host, simulator));
    let widths = column_widths(&rows);
    let lines = rows.iter().map(|row| table_line(row, &widths).trim_end().into());
    lines.chain(notes(machines, activity)).collect()
}

/// Who is doing what, in the width that there is.
pub fn for_terminal(machines: &[MachineAnswer], columns: usize) -> Vec<String> {
    let (rows, simulators) = rows(FOR_TERMINAL, machines, terminal_row);
    let [udid, mut name, state, mut holder, _] = column_widths(&rows);
    let room = columns.saturating_sub(udid + state + 2 * 4 + ROOM_FOR_STEP).max(2 * SHORTEST_NAME);
    while name + holder > room {
        let wider = if name > holder { &mut name } else { &mut holder };
        *wider -= 1;
    }
    let mut lines = Vec::new();
    for (row @ [.., step], simulator) in rows.iter().zip(simulators) {
        let start = table_line(row, &[udid, name, state, holder]);
        // The time is never cut.
        let time = simulator.and_then(|it| it.doing.as_ref().map(|it| it.elapsed).or(it.idle));
        let time = time.map(|it| format!(" · {}", span(it))).unwrap_or_default();
        let room = columns.saturating_sub(measure_text_width(&start) + measure_text_width(&time));
        lines.push(cut(&format!("{start}{}{time}", cut(step, room)), columns));
        let error = simulator.and_then(|it| it.last_error.as_ref());
        lines.extend(error.map(|it| cut(&format!("  {}", last_error(it)), columns)));
    }
    [lines, notes(machines, |_| Vec::new())].concat()
}

/// The header, a row for each simulator and one for each machine that gave no answer. Beside them
/// comes each row's simulator.
fn rows<'a, const N: usize>(
    header: [&str; N],
    machines: &[MachineAnswer<'a>],
    row: impl Fn(Option<&str>, &SimulatorStatus, &[SimulatorStatus]) -> [String; N],
) -> (Vec<[String; N]>, Vec<Option<&'a SimulatorStatus>>) {
    let mut rows = vec![(header.map(String::from), None)];
    for &(host, fleet) in machines {
        let unreachable = header.map(|column| match column {
            "UDID" => host.unwrap_or_default(),
            "STATE" => "unreachable",
            _ => "-",
        });
        match fleet {
            Ok(FleetStatus { simulators: all, .. }) => {
                rows.extend(all.iter().map(|it| (row(host, it, all), Some(it))))
            }
            Err(_) => rows.push((unreachable.map(String::from), None)),
        }
    }
    rows.into_iter().unzip()
}

fn notes(machines: &[MachineAnswer], more: fn(&SimulatorStatus) -> Vec<String>) -> Vec<String> {
    let of_machine = |&(host, fleet): &MachineAnswer| {
        let notes = match fleet {
            Ok(fleet) => fleet.simulators.iter().flat_map(more).chain(remarks(fleet)).collect(),
            Err(failure) => vec![failure.to_string()],
        };
        let place = host.map(|host| format!("{host}: ")).unwrap_or_default();
        notes.into_iter().map(move |note| format!("{place}{note}"))
    };
    machines.iter().flat_map(of_machine).collect()
}

fn terminal_row(host: Option<&str>, it: &SimulatorStatus, all: &[SimulatorStatus]) -> [String; 5] {
    let SimulatorStatus { udid, short_id, name, state, queued, holder, doing, idle, .. } = it;
    let mut prefixes = (short_id.len()..udid.len()).filter_map(|length| udid.get(..length));
    let prefix =
        prefixes.find(|it| all.iter().filter(|other| other.udid.starts_with(it)).count() == 1);
    let resting = if idle.is_some() { "idle" } else { "-" };
    [
        pin(host, prefix.unwrap_or(udid)),
        one_line(name),
        if *queued > 0 { format!("{state} +{queued}") } else { state.to_string() },
        one_line(holder.as_deref().unwrap_or("-")),
        one_line(doing.as_ref().map_or(resting, |it| &it.step)),
    ]
}

fn script_row(host: Option<&str>, simulator: &SimulatorStatus) -> [String; 10] {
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

fn activity(simulator: &SimulatorStatus) -> Vec<String> {
    let doing = simulator.doing.iter();
    let doing = doing.map(|it| format!("doing for {}: {}", span(it.elapsed), clipped(&it.step)));
    let said = doing.chain(simulator.last_error.as_ref().map(last_error));
    said.map(|it| format!("{}: {it}", clipped(&simulator.name))).collect()
}

fn last_error(LastError { step, failure, age }: &LastError) -> String {
    let step = step.as_ref().map(|step| format!("{}: ", clipped(step))).unwrap_or_default();
    let why = failure.message.lines().next().unwrap_or_default();
    format!("last error, {} ago: {step}{}", span(*age), gist(why))
}

fn span(duration: Duration) -> String {
    match duration.as_secs() {
        seconds @ ..100 => format!("{seconds}s"),
        seconds @ ..6000 => format!("{}m", seconds / 60),
        seconds => format!("{}h", seconds / 3600),
    }
}

fn remarks(FleetStatus { supervisor, simulators, .. }: &FleetStatus) -> Vec<String> {
    let SupervisorStatus { pid, version, uptime, discovery_error } = supervisor;
    let note = |it: &SimulatorStatus| {
        Some(format!("{}: {}", clipped(&it.name), one_line(it.note.as_ref()?)))
    };
    (simulators.iter().filter_map(note))
        .chain(discovery_error.iter().map(|error| format!("this list may be out of date: {error}")))
        .chain([format!("supervisor {version} · pid {pid} · up {}s", uptime.as_secs())])
        .collect()
}

fn column_widths<const N: usize>(rows: &[[String; N]]) -> [usize; N] {
    std::array::from_fn(|at| rows.iter().map(|row| measure_text_width(&row[at])).max().unwrap_or(0))
}

/// Pads or cuts each cell to its width, and puts two spaces after it.
fn table_line(cells: &[String], widths: &[usize]) -> String {
    let fit =
        |cell, width| format!("{}  ", pad_str(&cut(cell, width), width, Alignment::Left, None));
    cells.iter().zip(widths).map(|(cell, width)| fit(cell, *width)).collect()
}

fn cut(text: &str, width: usize) -> String {
    let fits = measure_text_width(text) <= width;
    if fits { text.into() } else { truncate_str(text, width, "…").into() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::System;
    use crate::engine::CurrentStep;
    use crate::supervisor::SimulatorState;

    #[test]
    fn long_and_wide_text_fits_80_columns_and_keeps_its_times() {
        let (long, time) = ("設定と General ".repeat(9), Duration::from_secs(75));
        let (step, failure) = (format!("wait --for {long}"), Code::NotFound.with(long.clone()));
        let simulator = |udid: &str| SimulatorStatus {
            udid: udid.into(),
            short_id: udid[..8].into(),
            name: long.clone(),
            runtime: "iOS 26.0".into(),
            platform: System::Ios,
            is_physical: false,
            state: SimulatorState::Busy,
            backend: None,
            backend_pid: None,
            restarts: 0,
            queued: 2,
            idle: None,
            holder: Some(long.clone()),
            note: None,
            doing: Some(CurrentStep { step: step.clone(), agent: None, elapsed: time }),
            last_error: Some(LastError { step: None, failure: failure.clone(), age: time }),
        };
        let supervisor =
            SupervisorStatus { pid: 1, version: "0".into(), uptime: time, discovery_error: None };
        let simulators = ["0A1B2C3D-1111", "0A1B2C3D-2222"].map(simulator).into();
        let fleet = FleetStatus { supervisor, simulators, usual: System::Ios };
        let lines = for_terminal(&[(Some("mini"), Ok(&fleet))], 80);
        assert!(lines.iter().all(|line| measure_text_width(line) <= 80), "{lines:#?}");
        assert!(lines[1].starts_with("mini/0A1B2C3D-1 "), "{lines:#?}");
        assert!(lines[1].contains("busy +2") && lines[1].ends_with("… · 75s"), "{lines:#?}");
        assert!(lines[2].starts_with("  last error, 75s ago: 設定"), "{lines:#?}");
    }
}
