//! Lists, measures and signals processes.

use std::process::Command;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde_json::Value;
use sysinfo::{ProcessesToUpdate, System};

use super::commands::Runnable;
use super::waiting::eventually;

/// A row of the system's `ps`.
pub struct Process {
    pub pid: u32,
    pub parent: u32,
    /// The program and its arguments, with one space between words.
    pub command: String,
}

/// The memory and descriptors that a process holds, and the processor time that it has used.
pub struct Usage {
    pub resident_bytes: u64,
    pub descriptors: usize,
    pub cpu: Duration,
}

impl Process {
    /// Zombies are left out, because some containers never reap an orphan that has exited.
    pub fn all() -> Vec<Process> {
        let columns = ["pid=", "ppid=", "stat=", "command="].map(|name| ["-o", name]);
        let table = Command::new("ps").args(["-A", "-ww"]).args(columns.concat()).ok();
        let process = |row: &str| match row.split_whitespace().collect::<Vec<_>>()[..] {
            [pid, parent, state, ref words @ ..] if !state.starts_with('Z') => Some(Process {
                pid: pid.parse().ok()?,
                parent: parent.parse().ok()?,
                command: words.join(" "),
            }),
            _ => None,
        };
        table.lines().filter_map(process).collect()
    }
}

impl Usage {
    pub fn of(pid: u32) -> Usage {
        let (mut system, pid) = (System::new(), sysinfo::Pid::from_u32(pid));
        system.refresh_processes(ProcessesToUpdate::Some(&[pid]), true);
        let process = system.process(pid).expect("the process is running");
        Usage {
            resident_bytes: process.memory(),
            descriptors: process.open_files().expect("the process is ours"),
            cpu: Duration::from_millis(process.accumulated_cpu_time()),
        }
    }
}

/// The process id in a member of a reply or of a recorded event.
pub fn pid_in(member: &Value) -> Option<u32> {
    member.as_u64()?.try_into().ok()
}

/// Signals a process that must exist.
#[track_caller]
pub fn signal(pid: u32, signal: Signal) {
    kill_process(system_pid(pid), signal).unwrap();
}

/// Signals a process that may have exited already.
pub fn try_signal(pid: u32, signal: Signal) {
    _ = kill_process(system_pid(pid), signal);
}

pub fn is_alive(pid: u32) -> bool {
    test_kill_process(system_pid(pid)).is_ok() && Process::all().iter().any(|it| it.pid == pid)
}

#[track_caller]
pub fn await_exit(pid: u32) {
    eventually(&format!("process {pid} is gone"), || !is_alive(pid));
}

fn system_pid(pid: u32) -> Pid {
    Pid::from_raw(pid.try_into().unwrap()).unwrap()
}
