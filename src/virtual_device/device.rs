//! One device's state, which separate processes share through the files in its folder.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::clock::{POLL, now, pause};
use super::files::{append, replace};
use super::orientation::Spot;
use super::phone::Phone;
use super::profile::Profile;

#[derive(Clone)]
pub struct VirtualDevice {
    pub udid: String,
    pub folder: PathBuf,
    /// The home folder, which gets crash reports.
    root: PathBuf,
    /// In place of the folder's files, when all the tools are in one process.
    memory: Option<Arc<Mutex<Memory>>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct DeviceState {
    /// The profile decides until this is set.
    pub powered: Option<bool>,
    pub booted_at: Option<u64>,
    pub phone: Phone,
    pub has_crashed: bool,
    #[serde(default)]
    pub is_recording: bool,
    /// What `defaults write` has stored, by domain and key.
    #[serde(default)]
    pub defaults: BTreeMap<String, String>,
    /// Each crash whose report is still to be written, and when it will be.
    unreported: Vec<(u64, Value)>,
}

#[derive(Default)]
struct Memory {
    profile: Map<String, Value>,
    state: DeviceState,
    record: Vec<Value>,
}

impl DeviceState {
    pub fn erased() -> DeviceState {
        DeviceState { powered: Some(false), ..DeviceState::default() }
    }

    pub fn is_booted(&self) -> bool {
        self.powered.or(self.phone.profile.booted).unwrap_or(true)
    }
}

impl VirtualDevice {
    pub fn all(root: &Path) -> Vec<VirtualDevice> {
        let entries = fs::read_dir(root.join("devices")).into_iter().flatten().flatten();
        let mut devices: Vec<VirtualDevice> = entries
            .map(|entry| VirtualDevice {
                udid: entry.file_name().to_string_lossy().into_owned(),
                folder: entry.path(),
                root: root.into(),
                memory: None,
            })
            .filter(|device| device.folder.join("profile.json").exists())
            .collect();
        devices.sort_by(|a, b| a.udid.cmp(&b.udid));
        devices
    }

    #[cfg(test)]
    pub fn in_memory(root: &Path, udid: String) -> VirtualDevice {
        VirtualDevice { udid, folder: root.into(), root: root.into(), memory: Some(Arc::default()) }
    }

    pub fn find<'a>(devices: &'a [VirtualDevice], udid: &str) -> Option<&'a VirtualDevice> {
        devices.iter().find(|device| device.udid.eq_ignore_ascii_case(udid))
    }

    pub fn profile(&self) -> io::Result<Arc<Profile>> {
        match self.memory() {
            Some(memory) => Ok(memory.state.phone.profile.clone()),
            None => Ok(Arc::new(Profile::deserialize(self.read_profile()?)?)),
        }
    }

    pub fn state(&self) -> io::Result<DeviceState> {
        if let Some(memory) = self.memory() {
            return Ok(memory.state.clone());
        }
        let mut state: DeviceState = match fs::read(self.folder.join("state.json")) {
            Err(error) if error.kind() == ErrorKind::NotFound => DeviceState::default(),
            json => serde_json::from_slice(&json?)?,
        };
        state.phone.profile = self.profile()?;
        Ok(state)
    }

    /// `change` is given the time, and has the device to itself.
    pub fn update<T>(&self, change: impl FnOnce(&mut DeviceState, u64) -> T) -> io::Result<T> {
        if let Some(mut memory) = self.memory() {
            let outcome = change(&mut memory.state, now());
            let events = self.drain_events(&mut memory.state)?;
            memory.record.extend(events);
            return Ok(outcome);
        }
        let _lock = self.lock()?;
        let mut state = self.state()?;
        let before = serde_json::to_string(&state)?;
        let outcome = change(&mut state, now());
        // The record comes first, so that whoever sees the effect can find its cause.
        for event in self.drain_events(&mut state)? {
            append(&self.folder.join("record.jsonl"), &format!("{event}\n"))?;
        }
        let after = serde_json::to_string(&state)?;
        if after != before {
            replace(&self.folder.join("state.json"), &after)?;
        }
        Ok(outcome)
    }

    pub fn record(&self, event: &str, details: Value) -> io::Result<()> {
        self.update(|state, now| state.phone.record(event, details, now))
    }

    #[cfg(test)]
    pub fn recorded(&self) -> Vec<Value> {
        self.memory().map(|memory| memory.record.clone()).unwrap_or_default()
    }

    /// Takes faults out of the profile.
    pub fn cure(&self, faults: &[&str]) -> io::Result<()> {
        self.edit_profile(|fields| fields.retain(|field, _| !faults.contains(&field.as_str())))
    }

    pub fn edit_profile(&self, edit: impl FnOnce(&mut Map<String, Value>)) -> io::Result<()> {
        if let Some(mut memory) = self.memory() {
            edit(&mut memory.profile);
            memory.state.phone.profile = Arc::new(Profile::deserialize(&memory.profile)?);
            return Ok(());
        }
        let _lock = self.lock()?;
        let mut fields = self.read_profile()?;
        edit(&mut fields);
        replace(&self.folder.join("profile.json"), &serde_json::to_string(&fields)?)
    }

    pub fn has(&self, fault: fn(&Profile) -> bool) -> bool {
        self.profile().is_ok_and(|profile| fault(&profile))
    }

    /// A whole swipe, between upright spots. One of no duration scrolls nothing.
    pub async fn swipe(&self, from: Spot, to: Spot, duration_ms: u64) -> io::Result<()> {
        let moves = if duration_ms > 0 { 6 } else { 0 };
        for step in 0..=moves {
            let along = |from: f64, to: f64| from + (to - from) * step as f64 / moves.max(1) as f64;
            pause(if step > 0 { duration_ms / moves } else { 0 }).await;
            let at = (along(from.0, to.0), along(from.1, to.1));
            self.update(|state, now| state.phone.touch_down(at, now))?;
        }
        self.update(|state, now| state.phone.touch_up(now))
    }

    pub async fn hang_while(&self, fault: fn(&Profile) -> bool) {
        while self.has(fault) {
            tokio::time::sleep(POLL).await;
        }
    }

    fn memory(&self) -> Option<MutexGuard<'_, Memory>> {
        Some(self.memory.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn lock(&self) -> io::Result<File> {
        let file = File::create(self.folder.join("lock"))?;
        file.lock()?;
        Ok(file)
    }

    /// Whoever edits the profile takes no lock, so it can be caught half written.
    pub fn read_profile(&self) -> io::Result<Map<String, Value>> {
        let mut retries = 0..20;
        loop {
            match serde_json::from_slice(&fs::read(self.folder.join("profile.json"))?) {
                Err(error) if error.is_eof() && retries.next().is_some() => {
                    std::thread::sleep(Duration::from_millis(10))
                }
                profile => return Ok(profile?),
            }
        }
    }

    fn drain_events(&self, state: &mut DeviceState) -> io::Result<Vec<Value>> {
        let events = state.phone.drain_events();
        for crash in events.iter().filter(|event| event["event"] == "crash") {
            let is_first = !std::mem::replace(&mut state.has_crashed, true);
            let delay = if is_first { state.phone.profile.timing.first_report_ms } else { 0 };
            state.unreported.push((crash["at"].as_u64().unwrap_or(0) + delay, crash.clone()));
        }
        let mut due = state.unreported.extract_if(.., |(at, _)| *at <= now());
        due.try_for_each(|(_, crash)| self.report_crash(&crash))?;
        Ok(events)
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
