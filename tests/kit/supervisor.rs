//! Starts, inspects and kills a rig's supervisor.

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::Command;

use rustix::process::Signal;
use serde_json::Value;

use super::commands::{Runnable, Running};
use super::processes::{await_exit, pid_in, signal};
use super::rig::Rig;
use super::waiting::eventually;

impl Rig {
    /// Runs `serve`, and returns once it listens.
    #[track_caller]
    pub fn serve(&self) -> Running {
        self.serve_with(&mut self.command(&["serve"]))
    }

    /// Like `serve`, for a `serve` command that the test has prepared.
    #[track_caller]
    pub fn serve_with(&self, command: &mut Command) -> Running {
        let serve = command.start();
        eventually("it listens", || self.greeting().is_some());
        serve
    }

    /// Unlike a command, this does not start a supervisor when there is none.
    pub fn connect(&self) -> io::Result<UnixStream> {
        UnixStream::connect(self.path("run/supervisor.sock"))
    }

    /// The first line that the supervisor sends, or `None` if no supervisor is listening.
    pub fn greeting(&self) -> Option<String> {
        BufReader::new(self.connect().ok()?).lines().next()?.ok()
    }

    #[track_caller]
    pub fn supervisor_pid(&self) -> u32 {
        self.greeting().expect("a supervisor").split(' ').nth(4).unwrap().parse().unwrap()
    }

    /// Sends SIGKILL, and returns once the supervisor has gone.
    #[track_caller]
    pub fn kill_supervisor(&self) {
        let supervisor = self.supervisor_pid();
        signal(supervisor, Signal::KILL);
        await_exit(supervisor);
    }

    /// As `adb kill-server` does. It fails quietly if no server runs.
    pub fn kill_adb_server(&self) {
        if let Ok(mut server) = UnixStream::connect(self.path("adb.sock")) {
            _ = server.write_all(b"0009host:kill").and_then(|()| io::read_to_string(server));
        }
    }

    /// In a debug build, creating this file makes the simulator's actor panic once.
    pub fn panic_marker(&self, number: u32) -> PathBuf {
        let avd = if self.is_android { format!(".Pixel_{number}") } else { String::new() };
        self.path(&format!("run/{}{avd}.panic", self.udid(number)))
    }

    /// A simulator's row in `ps`, or null if it has none.
    pub fn status(&self, number: u32) -> Value {
        let ps = self.json(&["ps"]);
        let mut rows = ps["simulators"].as_array().into_iter().flatten();
        rows.find(|it| it["udid"] == self.udid(number)).cloned().unwrap_or_default()
    }

    #[track_caller]
    pub fn await_status(&self, number: u32, field: &str, value: impl Into<Value>) {
        let value = value.into();
        eventually(&format!("{field} is {value}"), || self.status(number)[field] == value);
    }

    #[track_caller]
    pub fn companion_pid(&self, number: u32) -> u32 {
        let status = self.status(number);
        pid_in(&status["companion_pid"]).unwrap_or_else(|| panic!("no companion: {status}"))
    }

    /// Waits until a companion other than `old` is ready.
    #[track_caller]
    pub fn await_new_companion(&self, number: u32, old: u32) {
        eventually("a new companion is ready", || {
            let status = self.status(number);
            status["state"] == "ready"
                && pid_in(&status["companion_pid"]).is_some_and(|pid| pid != old)
        });
    }
}
