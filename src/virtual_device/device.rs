//! A device's folder, through which separate processes share one phone.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::phone::Phone;
use super::profile::Profile;
use super::{append, replace};

/// How often a process looks for what another has changed.
pub const POLL: Duration = Duration::from_millis(50);

#[derive(Clone)]
pub struct Device {
    pub udid: String,
    pub folder: PathBuf,
    root: PathBuf,
}

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    /// The profile decides until this is set.
    pub powered: Option<bool>,
    pub booted_at: Option<u64>,
    pub phone: Phone,
}

impl State {
    pub fn is_booted(&self) -> bool {
        self.powered.or(self.phone.profile.booted).unwrap_or(true)
    }
}

impl Device {
    pub fn all(root: &Path) -> Vec<Device> {
        let entries = fs::read_dir(root.join("devices")).into_iter().flatten().flatten();
        let mut devices: Vec<Device> = entries
            .map(|entry| Device {
                udid: entry.file_name().to_string_lossy().into_owned(),
                folder: entry.path(),
                root: root.into(),
            })
            .filter(|device| device.folder.join("profile.json").exists())
            .collect();
        devices.sort_by(|a, b| a.udid.cmp(&b.udid));
        devices
    }

    pub fn find(root: &Path, udid: &str) -> Option<Device> {
        Device::all(root).into_iter().find(|device| device.udid.eq_ignore_ascii_case(udid))
    }

    pub fn profile(&self) -> io::Result<Profile> {
        self.read_profile()
    }

    pub fn state(&self) -> io::Result<State> {
        let mut state: State = match fs::read(self.folder.join("state.json")) {
            Err(error) if error.kind() == ErrorKind::NotFound => State::default(),
            json => serde_json::from_slice(&json?)?,
        };
        state.phone.profile = self.profile()?;
        Ok(state)
    }

    /// `change` is given the time, and has the device to itself.
    pub fn update<T>(&self, change: impl FnOnce(&mut State, u64) -> T) -> io::Result<T> {
        let _lock = self.lock()?;
        let mut state = self.state()?;
        let before = serde_json::to_string(&state)?;
        let outcome = change(&mut state, now());
        let after = serde_json::to_string(&state)?;
        // The record comes first, so that whoever sees the effect can find its cause.
        for event in state.phone.drain_events() {
            append(&self.folder.join("record.jsonl"), &format!("{event}\n"))?;
            if event["event"] == "crash" {
                self.report_crash(&event)?;
            }
        }
        if after != before {
            replace(&self.folder.join("state.json"), &after)?;
        }
        Ok(outcome)
    }

    pub fn record(&self, event: &str, details: Value) -> io::Result<()> {
        self.update(|state, now| state.phone.record(event, details, now))
    }

    /// Takes faults out of the profile.
    pub fn cure(&self, faults: &[&str]) -> io::Result<()> {
        let _lock = self.lock()?;
        let mut fields: Map<String, Value> = self.read_profile()?;
        fields.retain(|field, _| !faults.contains(&field.as_str()));
        replace(&self.folder.join("profile.json"), &serde_json::to_string(&fields)?)
    }

    pub fn has(&self, fault: fn(&Profile) -> bool) -> bool {
        self.profile().is_ok_and(|profile| fault(&profile))
    }

    pub fn hang_while(&self, fault: fn(&Profile) -> bool) {
        while self.has(fault) {
            thread::sleep(POLL);
        }
    }

    fn lock(&self) -> io::Result<File> {
        let file = File::create(self.folder.join("lock"))?;
        file.lock()?;
        Ok(file)
    }

    /// Whoever edits the profile takes no lock, so it can be caught half written.
    fn read_profile<T: DeserializeOwned>(&self) -> io::Result<T> {
        let mut retries = 0..20;
        loop {
            match serde_json::from_slice(&fs::read(self.folder.join("profile.json"))?) {
                Err(error) if error.is_eof() && retries.next().is_some() => pause(10),
                profile => return Ok(profile?),
            }
        }
    }

    fn report_crash(&self, crash: &Value) -> io::Result<()> {
        let folder = self.root.join("Library/Logs/DiagnosticReports");
        fs::create_dir_all(&folder)?;
        let summary =
            json!({"app_name": crash["name"], "bundleID": crash["bundle"], "bug_type": "309"});
        let report = json!({
            "pid": crash["pid"],
            "procName": crash["name"],
            "coalitionName": format!("com.apple.CoreSimulator.SimDevice.{}", self.udid),
            "exception": {"type": "EXC_BREAKPOINT", "signal": "SIGTRAP"},
        });
        let name = format!("{}-{}.ips", crash["name"].as_str().unwrap_or_default(), crash["at"]);
        replace(&folder.join(name), &format!("{summary}\n{report:#}\n"))
    }
}

pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

pub fn pause(ms: u64) {
    thread::sleep(Duration::from_millis(ms));
}
