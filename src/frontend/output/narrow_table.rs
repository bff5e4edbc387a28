//! The table of `ps` on a terminal: who is doing what, in the width that there is.

use console::{Alignment, measure_text_width, pad_str, truncate_str};

use super::context::pin;
use super::table::{self, MachineAnswer};
use crate::common::one_line;
use crate::supervisor::{FleetStatus, SimulatorStatus};

const HEADER: [&str; 5] = ["UDID", "NAME", "STATE", "HOLDER", "DOING"];
const SHORTEST_PREFIX: usize = 8;
/// Names and holders are cut, down to the shortest, to leave this much for the step.
const ROOM_FOR_STEP: usize = 26;
const SHORTEST_NAME: usize = 6;

struct NarrowRow {
    cells: [String; HEADER.len()],
    /// Goes after the step, and is never cut.
    time: String,
    below: Option<String>,
}

pub fn lines(machines: &[MachineAnswer], columns: usize) -> Vec<String> {
    let plain = |cells: [&str; HEADER.len()], below| NarrowRow {
        cells: cells.map(String::from),
        time: String::new(),
        below,
    };
    let (mut rows, mut notes) = (vec![plain(HEADER, None)], Vec::new());
    for &(host, fleet) in machines {
        match fleet {
            Ok(FleetStatus { supervisor, simulators }) => {
                rows.extend(simulators.iter().map(|it| row(host, it, simulators)));
                let place = host.map(|host| format!("{host}: ")).unwrap_or_default();
                notes.extend(
                    table::remarks(supervisor, simulators).iter().map(|it| format!("{place}{it}")),
                );
            }
            Err(failure) => {
                rows.push(plain([host.unwrap_or_default(), "-", "unreachable", "-", "-"], None));
                notes.push(format!("{}: {failure}", host.unwrap_or_default()));
            }
        }
    }
    let widths = widths(&rows, columns);
    let mut lines = Vec::new();
    for NarrowRow { cells: [leading @ .., step], time, below } in &rows {
        let padded = |(cell, width): (&String, usize)| {
            format!("{}  ", pad_str(&cut(cell, width), width, Alignment::Left, None))
        };
        let start: String = leading.iter().zip(widths).map(padded).collect();
        let room = columns.saturating_sub(measure_text_width(&start) + measure_text_width(time));
        lines.push(cut(&format!("{start}{}{time}", cut(step, room)), columns));
        lines.extend(below.iter().map(|it| cut(&format!("  {it}"), columns)));
    }
    [lines, notes].concat()
}

fn row(host: Option<&str>, simulator: &SimulatorStatus, all: &[SimulatorStatus]) -> NarrowRow {
    let udid = &simulator.udid;
    let mut prefixes = (SHORTEST_PREFIX..udid.len()).filter_map(|length| udid.get(..length));
    let prefix =
        prefixes.find(|it| all.iter().filter(|other| other.udid.starts_with(it)).count() == 1);
    let queued =
        if simulator.queued > 0 { format!(" +{}", simulator.queued) } else { String::new() };
    let (step, time) = match (&simulator.doing, simulator.idle) {
        (Some(doing), _) => (one_line(&doing.step), Some(doing.elapsed)),
        (None, Some(idle)) => ("idle".into(), Some(idle)),
        (None, None) => ("-".into(), None),
    };
    NarrowRow {
        cells: [
            pin(host, prefix.unwrap_or(udid)),
            one_line(&simulator.name),
            format!("{}{queued}", simulator.state),
            simulator.holder.as_deref().map_or("-".into(), one_line),
            step,
        ],
        time: time.map(|it| format!(" · {}", table::span(it))).unwrap_or_default(),
        below: simulator.last_error.as_ref().map(table::last_error),
    }
}

/// Of all columns but the last.
fn widths(rows: &[NarrowRow], columns: usize) -> [usize; HEADER.len() - 1] {
    let widest = |column: usize| rows.iter().map(|it| measure_text_width(&it.cells[column])).max();
    let [udid, mut name, state, mut holder] =
        std::array::from_fn(|column| widest(column).unwrap_or(0));
    let room = columns.saturating_sub(udid + state + 2 * 4 + ROOM_FOR_STEP).max(2 * SHORTEST_NAME);
    while name + holder > room {
        *(if name > holder { &mut name } else { &mut holder }) -= 1;
    }
    [udid, name, state, holder]
}

fn cut(text: &str, width: usize) -> String {
    if measure_text_width(text) <= width {
        text.into()
    } else {
        truncate_str(text, width, "…").into()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::common::Code;
    use crate::engine::{CurrentStep, LastError};
    use crate::supervisor::{SimulatorState, SupervisorStatus};

    #[test]
    fn long_and_wide_text_fits_80_columns_and_keeps_its_times() {
        let (long, time) = ("設定と General ".repeat(9), Duration::from_secs(75));
        let simulator = |udid: &str| SimulatorStatus {
            udid: udid.into(),
            name: long.clone(),
            runtime: "iOS 26.0".into(),
            state: SimulatorState::Busy,
            backend: None,
            backend_pid: None,
            restarts: 0,
            queued: 2,
            idle: None,
            holder: Some(long.clone()),
            note: None,
            doing: Some(CurrentStep {
                step: format!("wait --for {long}"),
                agent: None,
                elapsed: time,
            }),
            last_error: Some(LastError {
                step: None,
                failure: Code::NotFound.with(long.clone()),
                age: time,
            }),
        };
        let fleet = FleetStatus {
            supervisor: SupervisorStatus {
                pid: 1,
                version: "0".into(),
                uptime: time,
                discovery_error: None,
            },
            simulators: ["0A1B2C3D-1111", "0A1B2C3D-2222"].map(simulator).into(),
        };
        let lines = lines(&[(Some("mini"), Ok(&fleet))], 80);
        assert!(lines.iter().all(|line| measure_text_width(line) <= 80), "{lines:#?}");
        assert!(
            lines[1].starts_with("mini/0A1B2C3D-1 ") && lines[1].ends_with("… · 75s"),
            "{lines:#?}"
        );
        assert!(
            lines[1].contains("busy +2") && lines[2].starts_with("  last error, 75s ago: 設定")
        );
    }
}
