//! The programs that `simctl spawn` runs on a device: `launchctl`, `defaults` and `log`.

use super::devices::FIRST_BOOT;
use super::errors::posix_error;
use crate::common::prelude::*;
use crate::virtual_device::phone::Phone;
use crate::virtual_device::shared::clock::formatted;
use crate::virtual_device::shared::{Command, Device, DeviceState, Exit, ToolResult, no_output};
use crate::virtual_device::views::keyboard::KeyLayout;

const BACKBOARD: &str = "user/foreground/com.apple.backboardd";

pub fn run(device: &Device, state: &DeviceState, words: &[&str], command: &Command) -> ToolResult {
    match words {
        ["launchctl", "list"] => {
            let job =
                |(id, pid)| format!("\n{pid}\t0\tUIKitApplication:{id}[{pid:04x}][rb-legacy]");
            let jobs: String = state.phone.running().map(job).collect();
            Ok(format!("PID\tStatus\tLabel\n4242\t0\tcom.apple.SpringBoard{jobs}"))
        }
        ["launchctl", "managerpid"] => Ok(launchd_pid(state).to_string()),
        ["launchctl", "stop", "com.apple.CoreSimulator.bridge"] => {
            if !state.phone.profile.incurable {
                device.clear_faults(&["wedged", "zero_root"])?;
            }
            no_output(device.record("bridge_stopped", json!({})))
        }
        ["launchctl", "print", BACKBOARD] => Ok(format!("{BACKBOARD} = {{\n\tstate = running\n}}")),
        ["launchctl", "kickstart", "-k", BACKBOARD] => {
            device.clear_faults(&["backboard_wedged"])?;
            device.with_phone(|phone, _| phone.power_off())?;
            no_output(device.record("backboard_restarted", json!({})))
        }
        ["defaults", "write", domain, key, "-bool", value] => {
            if (*key, *value) == ("ApplicationAccessibilityEnabled", "true") {
                device.clear_faults(&["needs_accessibility"])?;
            }
            let (name, value) = (format!("{domain} {key}"), u8::from(*value == "true").to_string());
            no_output(device.update(|state, _| _ = state.defaults.insert(name, value)))
        }
        ["defaults", "read", _, "KeyboardsCurrentAndNext"] if !state.phone.profile.hides_layout => {
            let mode = match state.phone.profile.layout {
                KeyLayout::Us => "en_US@sw=QWERTY;hw=Automatic",
                KeyLayout::De => "de_DE@sw=QWERTZ-German;hw=Automatic",
            };
            Ok(format!("(\n    \"{mode}\",\n    \"emoji@sw=Emoji\"\n)"))
        }
        ["defaults", "read", domain, key] => {
            let why = format!("The domain/default pair of ({domain}, {key}) does not exist");
            state.defaults.get(&format!("{domain} {key}")).cloned().ok_or(Exit(1, why))
        }
        ["log", "show", ..] => Ok(show_log(&state.phone, command)),
        _ => Err(posix_error(2, "No such file or directory")),
    }
}

/// The line that `ps` prints for a booted simulator.
#[cfg(test)]
pub fn ps_line(device: &Device) -> Option<String> {
    let pid = launchd_pid(&device.state().ok().filter(DeviceState::is_booted)?);
    let udid = &device.udid;
    Some(format!("{pid:>6} launchd_sim /Devices/{udid}/data/var/run/launchd_bootstrap.plist\n"))
}

fn launchd_pid(state: &DeviceState) -> u64 {
    1000 + state.booted_at.unwrap_or(FIRST_BOOT) % 90_000
}

fn show_log(phone: &Phone, command: &Command) -> String {
    let predicate: String = command.value("--predicate").unwrap_or_default();
    let pid = predicate.strip_prefix("processIdentifier == ").and_then(|it| it.parse::<u32>().ok());
    let start: String = command.value("--start").unwrap_or_default();
    let start: u64 = start.trim_start_matches('@').parse().unwrap_or(0);
    let mut lines = vec![format!("Filtering the log data using \"{predicate}\"")];
    for line in phone.log.iter() {
        if line.at / 1000 >= start && pid.is_none_or(|pid| pid == line.pid) {
            let entry = json!({
                "timestamp": formatted(line.at, "%Y-%m-%d %H:%M:%S%.6f+0000"),
                "messageType": line.level,
                "processID": line.pid,
                "eventMessage": line.message,
            });
            let activity = json!({"timestamp": entry["timestamp"], "eventType": "activityCreateEvent", "eventMessage": "Loading Preferences"});
            lines.extend([activity.to_string(), entry.to_string()]);
        }
    }
    lines.push(json!({"count": lines.len() - 1, "finished": 1}).to_string());
    lines.join("\n")
}
