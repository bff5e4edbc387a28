//! A private fleet of virtual simulators for the tests and the benchmarks.
//!
//! The stand-in tools are put on PATH, so simfast runs as it would on a Mac, with no `--virtual`.

#![allow(dead_code, reason = "each test and benchmark uses its own part")]

pub mod mcp;
pub mod network;
pub mod processes;
pub mod sshd;
pub mod tokens;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_simfast");
pub const EXAMPLE_SUITE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/suite");
pub const SETTINGS: &str = "launch com.apple.Preferences";
pub const DEMO: &str = "launch dev.simfast.demo";
/// Six taps that start and end on the first page of Settings.
pub const FLOW: [&str; 6] = ["General", "About", "General", "Settings", "Camera", "Settings"];

pub struct Rig {
    root: tempfile::TempDir,
    env: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// The UDID of simulator `number`, from 1.
pub fn udid(number: u32) -> String {
    format!("{number:08X}-5117-4FA5-8000-{number:012X}")
}

impl Rig {
    /// Simulators that are quicker than the default ones, with `profile` on top. AXe is not installed.
    pub fn new(count: u32, profile: Value) -> Rig {
        let quick = json!({"animate_ms": 120, "read_ms": 10, "point_ms": 2, "axe_ms": 20, "simctl_ms": 5, "start_ms": 20, "boot_ms": 100, "launch_ms": 240, "first_report_ms": 0});
        Rig::with_default_timings(count, merged(quick, profile))
    }

    pub fn one() -> Rig {
        Rig::new(1, json!({}))
    }

    pub fn with_default_timings(count: u32, profile: Value) -> Rig {
        // macOS's own temporary folder has too long a path for sockets.
        let rig = Rig {
            root: tempfile::Builder::new().prefix("sf").tempdir_in("/tmp").unwrap(),
            env: Vec::new(),
        };
        fs::create_dir(rig.path("bin")).unwrap();
        rig.install("xcrun");
        rig.install("idb_companion");
        for number in 1..=count {
            fs::create_dir_all(rig.device(number)).unwrap();
            rig.set(
                number,
                merged(json!({"name": format!("Virtual iPhone {number}")}), profile.clone()),
            );
        }
        rig
    }

    pub fn with_env(mut self, name: &str, value: &str) -> Rig {
        self.env.push((name.into(), value.into()));
        self
    }

    pub fn install(&self, tool: &str) {
        symlink(PROGRAM, self.path("bin").join(tool)).unwrap();
    }

    pub fn uninstall(&self, tool: &str) {
        fs::remove_file(self.path("bin").join(tool)).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    /// Makes its folders too.
    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn device(&self, number: u32) -> PathBuf {
        self.path("devices").join(udid(number))
    }

    /// Changes a simulator's timings or faults while it runs.
    pub fn set(&self, number: u32, changes: Value) {
        let file = self.device(number).join("profile.json");
        let profile =
            fs::read(&file).map_or(json!({}), |json| serde_json::from_slice(&json).unwrap());
        let draft = tempfile::NamedTempFile::new_in(self.device(number)).unwrap();
        fs::write(&draft, merged(profile, changes).to_string()).unwrap();
        draft.persist(file).unwrap();
    }

    pub fn command_of(&self, program: impl AsRef<Path>, args: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(args).env_clear().current_dir(self.root.path());
        command
            .env("PATH", self.path("bin"))
            .env("HOME", self.root.path())
            .env("SIMFAST_RUNTIME_DIR", self.path("run"));
        // Real tools that are installed on this machine must not be found.
        command.env("HOMEBREW_PREFIX", self.root.path());
        command.env("SIMFAST_NO_DOWNLOAD", "1").envs(self.env.iter().cloned());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        self.command_of(PROGRAM, args)
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.command(args).output().unwrap().into()
    }

    /// Runs a command that must succeed, and gives what it printed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        let ran = self.run(args);
        assert_eq!(ran.status, Some(0), "{args:?}:\n{}{}", ran.stdout, ran.stderr);
        ran.stdout
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        let ran = self.run(&[&["--format", "json"], args].concat());
        serde_json::from_str(&ran.stdout)
            .unwrap_or_else(|error| panic!("{args:?}: {error}: {ran:?}"))
    }

    /// The answer to a command of a named agent's.
    #[track_caller]
    pub fn json_as(&self, agent: &str, args: &[&str]) -> Value {
        let mut command = self.command(&[&["--format", "json"], args].concat());
        let ran = Ran::from(command.env("SIMFAST_AGENT", agent).output().unwrap());
        serde_json::from_str(&ran.stdout)
            .unwrap_or_else(|error| panic!("{args:?}: {error}: {ran:?}"))
    }

    /// Runs a command that must fail with `code`, and gives its message.
    #[track_caller]
    pub fn fails(&self, code: &str, args: &[&str]) -> String {
        let reply = self.json(args);
        assert_eq!(reply["error"]["code"], code, "{args:?}: {reply}");
        reply["error"]["message"].as_str().unwrap().into()
    }

    pub fn status(&self, number: u32) -> Value {
        let ps = self.json(&["ps"]);
        ps["simulators"]
            .as_array()
            .into_iter()
            .flatten()
            .find(|it| it["udid"] == udid(number))
            .cloned()
            .unwrap_or_default()
    }

    /// Runs the stand-in simctl behind simfast's back.
    pub fn simctl(&self, args: &[&str]) -> Ran {
        self.command_of(self.path("bin/xcrun"), &[&["simctl"], args].concat())
            .output()
            .unwrap()
            .into()
    }

    /// The events of one kind that a simulator has received.
    pub fn events(&self, number: u32, kind: &str) -> Vec<Value> {
        let record =
            fs::read_to_string(self.device(number).join("record.jsonl")).unwrap_or_default();
        record
            .lines()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok())
            .filter(|it| it["event"] == kind)
            .collect()
    }

    /// The label under each touch that a simulator received, or else what became of the touch.
    pub fn touches(&self, number: u32) -> Vec<String> {
        let name = |touch: &Value| {
            touch[if touch["result"] == "hit" { "label" } else { "result" }]
                .as_str()
                .unwrap_or("?")
                .to_owned()
        };
        self.events(number, "touch").iter().map(name).collect()
    }

    /// The command line of every stand-in tool that has been started.
    pub fn tool_calls(&self) -> Vec<String> {
        fs::read_to_string(self.path("calls.log"))
            .unwrap_or_default()
            .lines()
            .map(String::from)
            .collect()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        _ = self.command(&["stop", "--all"]).output();
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

/// Waits for something that another process does. The deadline only keeps a failure from hanging.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(90);
    while !has_happened() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

fn merged(mut base: Value, changes: Value) -> Value {
    base.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    base
}
