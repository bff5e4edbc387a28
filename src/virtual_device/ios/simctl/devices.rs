//! The subcommands that list, create, erase and delete devices.

use std::fs;

use serde_json::Map;

use super::errors::wrong_state;
use crate::common::prelude::*;
use crate::virtual_device::phone::Timings;
use crate::virtual_device::shared::clock::{formatted, pause};
use crate::virtual_device::shared::{Device, DeviceState, Exit, ToolResult};

/// The boot time that is reported for a device that has been booted from the start.
pub const FIRST_BOOT: u64 = 1_767_225_600_000;
const MODEL_PREFIX: &str = "com.apple.CoreSimulator.SimDeviceType.";
const RUNTIME_PREFIX: &str = "com.apple.CoreSimulator.SimRuntime.";
const MODELS: [(&str, &str); 4] = [
    ("iPhone SE (3rd generation)", "iPhone-SE-3rd-generation"),
    ("iPhone 17 Pro", "iPhone-17-Pro"),
    ("iPhone 17", "iPhone-17"),
    ("iPad Pro 13-inch (M5)", "iPad-Pro-13-inch-M5-12GB"),
];
/// Each runtime, and whether it is available.
const RUNTIMES: [(&str, bool); 4] =
    [("iOS-18-5", true), ("iOS-26-0", true), ("iOS-27-0", false), ("watchOS-26-0", true)];

pub fn list_runtimes() -> String {
    let model = |(name, id)| json!({"name": name, "identifier": format!("{MODEL_PREFIX}{id}")});
    let runtimes = RUNTIMES.map(|(id, is_available)| {
        let (id, models) = (format!("{RUNTIME_PREFIX}{id}"), MODELS.map(model));
        json!({"identifier": id, "isAvailable": is_available, "supportedDeviceTypes": models})
    });
    json!({"runtimes": runtimes}).to_string()
}

pub async fn list(devices: &[Device]) -> ToolResult {
    for device in devices {
        device.hang_while(|profile| profile.hang_simctl).await;
    }
    let latencies = devices.iter().filter_map(|it| Some(it.profile().ok()?.timing.simctl_ms));
    pause(latencies.max().unwrap_or(Timings::default().simctl_ms)).await;
    let mut runtimes = BTreeMap::<String, Vec<Value>>::new();
    for device in devices {
        // An update writes the crash reports that are due, which no background process does here.
        let state = match device.update(|_, _| ()).and_then(|()| device.state()) {
            Err(_) if !device.exists() => continue,
            state => state?,
        };
        let profile = &state.phone.profile;
        let model = profile.model.as_deref().unwrap_or("iPhone-17-Pro");
        let mut entry = json!({
            "udid": device.udid,
            "name": profile.name(),
            "state": state.power_state(),
            "isAvailable": true,
            "deviceTypeIdentifier": format!("{MODEL_PREFIX}{model}"),
            "dataPath": device.folder.to_string_lossy(),
        });
        if let Some(at) = state.booted_at.or(state.is_booted().then_some(FIRST_BOOT)) {
            let key = if profile.is_xcode_27 { "lastUsedAt" } else { "lastBootedAt" };
            entry[key] = formatted(at, "%Y-%m-%dT%H:%M:%SZ").into();
        }
        let runtime = profile.runtime.as_deref().unwrap_or("iOS-26-0");
        runtimes.entry(format!("{RUNTIME_PREFIX}{runtime}")).or_default().push(entry);
    }
    Ok(format!("{:#}", json!({"devices": runtimes})))
}

/// The new device copies the first device's timings and screens. It exists some time before its
/// UDID is printed.
pub async fn create(root: &Path, all: &[Device], [name, model, runtime]: [&str; 3]) -> ToolResult {
    let ids = model.strip_prefix(MODEL_PREFIX).zip(runtime.strip_prefix(RUNTIME_PREFIX));
    let (model, runtime) = ids.ok_or(Exit(161, format!("Invalid device type: {model}")))?;
    let mut profile = all.first().map_or(Ok(Map::new()), Device::read_profile)?;
    profile.retain(|field, _| field.ends_with("_ms") || field == "screens");
    let mut profile = Value::Object(profile);
    (profile["name"], profile["booted"]) = (name.into(), false.into());
    (profile["model"], profile["runtime"]) = (model.into(), runtime.into());
    let (start, end) = (fastrand::u32(..1 << 28), fastrand::u64(..1 << 48));
    let udid = format!("F{start:07X}-5117-4FA5-8000-{end:012X}");
    Device::create(root, &udid, &profile.to_string())?;
    pause(profile["create_ms"].as_u64().unwrap_or(300)).await;
    Ok(udid)
}

/// Erases or deletes devices. As in the real simctl, `which` is a UDID, a name or `all`.
pub fn destroy(all: &[Device], verb: &str, which: &str) -> ToolResult {
    let has_name = |device: &Device| device.profile().is_ok_and(|it| it.name() == which);
    let is_meant = |device: &&Device| which == "all" || which == device.udid || has_name(device);
    let meant: Vec<_> = all.iter().filter(is_meant).collect();
    if meant.is_empty() {
        return Err(Exit(148, format!("Invalid device: {which}")));
    }
    for device in meant {
        if verb == "delete" {
            fs::remove_dir_all(&device.folder)?;
        } else if device.state()?.is_booted() {
            return Err(wrong_state("erase contents and settings", "Booted"));
        } else {
            let erased = DeviceState { powered: Some(false), ..DeviceState::default() };
            device.update(|state, _| *state = erased)?;
            device.record("erase", json!({}))?;
        }
    }
    Ok(String::new())
}
