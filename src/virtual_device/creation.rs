//! Plays the simctl subcommands that make and destroy devices.

use std::fs;
use std::path::Path;

use serde_json::{Map, Value, json};

use super::clock::pause;
use super::device::{DeviceState, VirtualDevice};
use super::exit::{Exit, Printed, wrong_state};
use super::files::replace;

pub const MODEL_PREFIX: &str = "com.apple.CoreSimulator.SimDeviceType.";
pub const RUNTIME_PREFIX: &str = "com.apple.CoreSimulator.SimRuntime.";
const MODELS: [(&str, &str); 4] = [
    ("iPhone SE (3rd generation)", "iPhone-SE-3rd-generation"),
    ("iPhone 17 Pro", "iPhone-17-Pro"),
    ("iPhone 17", "iPhone-17"),
    ("iPad Pro 13-inch (M5)", "iPad-Pro-13-inch-M5-12GB"),
];

pub fn runtimes() -> Printed {
    let models =
        MODELS.map(|(name, id)| json!({"name": name, "identifier": format!("{MODEL_PREFIX}{id}")}));
    let runtime = |(id, is_available)| json!({"identifier": format!("{RUNTIME_PREFIX}{id}"), "isAvailable": is_available, "supportedDeviceTypes": models});
    let runtimes =
        [("iOS-18-5", true), ("iOS-26-0", true), ("iOS-27-0", false), ("watchOS-26-0", true)];
    Ok(json!({"runtimes": runtimes.map(runtime)}).to_string())
}

/// The new device has the timings and screens of the first. It exists before its UDID is printed.
pub async fn create(
    root: &Path,
    devices: &[VirtualDevice],
    [name, model, runtime]: [&str; 3],
) -> Printed {
    let (Some(model), Some(runtime)) =
        (model.strip_prefix(MODEL_PREFIX), runtime.strip_prefix(RUNTIME_PREFIX))
    else {
        return Err(Exit(161, format!("Invalid device type: {model}")));
    };
    let mut profile = devices.first().map_or(Ok(Map::new()), VirtualDevice::read_profile)?;
    profile.retain(|field, _| field.ends_with("_ms") || field == "screens");
    let create_ms = profile.get("create_ms").and_then(Value::as_u64).unwrap_or(300);
    let mut profile = Value::Object(profile);
    (profile["name"], profile["booted"]) = (name.into(), false.into());
    (profile["model"], profile["runtime"]) = (model.into(), runtime.into());
    let udid = format!(
        "F{:07X}-5117-4FA5-8000-{:012X}",
        fastrand::u32(..1 << 28),
        fastrand::u64(..1 << 48)
    );
    let folder = root.join("devices").join(&udid);
    fs::create_dir_all(&folder)?;
    replace(&folder.join("profile.json"), &profile.to_string())?;
    pause(create_ms).await;
    Ok(udid)
}

/// As the real one does, it takes a name or `all` too.
pub fn destroy(devices: &[VirtualDevice], how: &str, which: &str) -> Printed {
    let is_meant = |device: &&VirtualDevice| {
        which == "all"
            || which == device.udid
            || device.profile().is_ok_and(|it| it.name() == which)
    };
    let meant: Vec<_> = devices.iter().filter(is_meant).collect();
    if meant.is_empty() {
        return Err(Exit(148, format!("Invalid device: {which}")));
    }
    for device in meant {
        match how {
            "delete" => fs::remove_dir_all(&device.folder)?,
            _ if device.state()?.is_booted() => {
                return Err(wrong_state("erase contents and settings", "Booted"));
            }
            _ => {
                device.update(|state, _| *state = DeviceState::erased())?;
                device.record("erase", json!({}))?;
            }
        }
    }
    Ok(String::new())
}
