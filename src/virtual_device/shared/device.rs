//! One device's state, which separate processes share through the files in its folder.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::sync::{MutexGuard, PoisonError};

use serde_json::Map;

use super::clock::{POLL_MS, now, pause};
use super::files::{append, replace};
use crate::common::prelude::*;
use crate::virtual_device::apps::{ANDROID, Point};
use crate::virtual_device::phone::{Phone, Profile};

const SIMULATORS: &str = "devices";
const ANDROID_DEVICES: &str = "android";

#[derive(Clone)]
pub struct Device {
    pub udid: String,
    pub folder: PathBuf,
    pub is_android: bool,
    /// The home folder, under which crash reports are written.
    root: PathBuf,
    /// Replaces the folder's files when all the tools run in one process.
    memory: Option<Arc<Mutex<Memory>>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DeviceState {
    /// `None` until the first boot or shutdown, and until then the profile's `booted` applies.
    pub powered: Option<bool>,
    pub booted_at: Option<u64>,
    pub phone: Phone,
    pub has_crashed: bool,
    pub is_recording: bool,
    /// What `defaults write` has stored, by domain and key.
    pub defaults: BTreeMap<String, String>,
    /// The crashes whose reports have not been written yet, each with the time when it is due.
    pub unreported: Vec<(u64, Value)>,
    /// On Android: the crash log, and when the boot is complete.
    pub crashes: Vec<Value>,
    pub ready_at: u64,
}

#[derive(Default)]
struct Memory {
    profile: Map<String, Value>,
    state: DeviceState,
    record: Vec<Value>,
}

impl DeviceState {
    pub fn is_booted(&self) -> bool {
        self.powered.or(self.phone.profile.booted).unwrap_or(true)
    }

    pub fn power_state(&self) -> &'static str {
        if self.is_booted() { "Booted" } else { "Shutdown" }
    }
}

impl Device {
    pub fn all(root: &Path) -> Vec<Device> {
        Device::all_in(root, SIMULATORS)
    }

    /// Each is named by its serial, and is an emulator if that says so.
    pub fn all_of_android(root: &Path) -> Vec<Device> {
        Device::all_in(root, ANDROID_DEVICES)
    }

    fn all_in(root: &Path, folder: &str) -> Vec<Device> {
        let is_android = folder == ANDROID_DEVICES;
        let entries = fs::read_dir(root.join(folder)).into_iter().flatten().flatten();
        let device = |entry: fs::DirEntry| {
            let udid = entry.file_name().to_string_lossy().into_owned();
            Device { udid, folder: entry.path(), is_android, root: root.into(), memory: None }
        };
        let mut devices: Vec<Device> = entries.map(device).filter(Device::exists).collect();
        devices.sort_by(|a, b| a.udid.cmp(&b.udid));
        devices
    }

    /// A device that exists already keeps its profile.
    pub fn create(root: &Path, udid: &str, profile: &str) -> io::Result<()> {
        let folder = root
            .join(if udid.starts_with("emulator-") { ANDROID_DEVICES } else { SIMULATORS })
            .join(udid);
        fs::create_dir_all(&folder)?;
        let path = folder.join("profile.json");
        if path.exists() { Ok(()) } else { replace(&path, profile) }
    }

    #[cfg(test)]
    pub fn in_memory(root: &Path, udid: String, is_android: bool) -> Device {
        let device =
            Device { udid, folder: root.into(), is_android, root: root.into(), memory: None };
        let memory = Memory { state: device.first_state(), ..Memory::default() };
        Device { memory: Some(Arc::new(memory.into())), ..device }
    }

    pub fn find<'a>(devices: &'a [Device], udid: &str) -> Option<&'a Device> {
        devices.iter().find(|device| device.udid.eq_ignore_ascii_case(udid))
    }

    pub fn exists(&self) -> bool {
        self.folder.join("profile.json").exists()
    }

    pub fn profile(&self) -> io::Result<Arc<Profile>> {
        match self.memory() {
            Some(memory) => Ok(memory.state.phone.profile.clone()),
            None => self.parsed(&self.read_profile()?),
        }
    }

    pub fn state(&self) -> io::Result<DeviceState> {
        if let Some(memory) = self.memory() {
            return Ok(memory.state.clone());
        }
        let mut state: DeviceState = match fs::read(self.folder.join("state.json")) {
            Err(error) if error.kind() == ErrorKind::NotFound => self.first_state(),
            json => serde_json::from_slice(&json?)?,
        };
        state.phone.profile = self.profile()?;
        Ok(state)
    }

    /// Calls `change` with the state and the time, while holding the device's lock.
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
        // The record is written first, so that a test that sees an effect can find its cause.
        for event in self.drain_events(&mut state)? {
            append(&self.folder.join("record.jsonl"), &format!("{event}\n"))?;
        }
        let after = serde_json::to_string(&state)?;
        if after != before {
            replace(&self.folder.join("state.json"), &after)?;
        }
        Ok(outcome)
    }

    pub fn with_phone<T>(&self, act: impl FnOnce(&mut Phone, u64) -> T) -> io::Result<T> {
        self.update(|state, now| act(&mut state.phone, now))
    }

    pub fn record(&self, event: &str, details: Value) -> io::Result<()> {
        self.with_phone(|phone, now| phone.record(event, details, now))
    }

    #[cfg(test)]
    pub fn recorded(&self) -> Vec<Value> {
        self.memory().map(|memory| memory.record.clone()).unwrap_or_default()
    }

    pub fn clear_faults(&self, faults: &[&str]) -> io::Result<()> {
        self.edit_profile(|fields| fields.retain(|field, _| !faults.contains(&field.as_str())))
    }

    pub fn edit_profile(&self, edit: impl FnOnce(&mut Map<String, Value>)) -> io::Result<()> {
        if let Some(mut memory) = self.memory() {
            edit(&mut memory.profile);
            memory.state.phone.profile = self.parsed(&memory.profile)?;
            return Ok(());
        }
        let _lock = self.lock()?;
        let mut fields = self.read_profile()?;
        edit(&mut fields);
        replace(&self.folder.join("profile.json"), &serde_json::to_string(&fields)?)
    }

    /// People and tests edit the profile without the lock, so a half-written file is read again.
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

    pub fn has(&self, fault: fn(&Profile) -> bool) -> bool {
        self.profile().is_ok_and(|profile| fault(&profile))
    }

    pub async fn hang_while(&self, fault: fn(&Profile) -> bool) {
        while self.has(fault) {
            pause(POLL_MS).await;
        }
    }

    /// Swipes between upright points. With no duration the finger does not move, so nothing scrolls.
    pub async fn swipe(&self, from: Point, to: Point, duration_ms: u64) -> io::Result<()> {
        let moves = if duration_ms > 0 { 6 } else { 0 };
        self.with_phone(|phone, now| phone.touch_down(from, now))?;
        for step in 1..=moves {
            let along = |from: f64, to: f64| from + (to - from) * step as f64 / moves as f64;
            pause(duration_ms / moves).await;
            let at = (along(from.0, to.0), along(from.1, to.1));
            self.with_phone(|phone, now| phone.touch_down(at, now))?;
        }
        self.with_phone(Phone::touch_up)
    }

    fn first_state(&self) -> DeviceState {
        let mut state = DeviceState::default();
        if self.is_android {
            state.phone.scene.installed = ANDROID.apps.clone();
        }
        state
    }

    fn parsed(&self, fields: &Map<String, Value>) -> io::Result<Arc<Profile>> {
        let mut profile = Profile::deserialize(fields)?;
        profile.screens.is_android = self.is_android;
        Ok(profile.into())
    }

    fn memory(&self) -> Option<MutexGuard<'_, Memory>> {
        Some(self.memory.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn lock(&self) -> io::Result<File> {
        let file = File::create(self.folder.join("lock"))?;
        file.lock()?;
        Ok(file)
    }

    /// Takes the phone's new events, and writes the crash reports that are due.
    fn drain_events(&self, state: &mut DeviceState) -> io::Result<Vec<Value>> {
        let events = std::mem::take(&mut state.phone.events);
        for crash in events.iter().filter(|event| event["event"] == "crash") {
            if self.is_android {
                state.crashes.push(crash.clone());
                continue;
            }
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
