//! Plays `xcrun simctl`.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::{fs, io};

use serde_json::{Value, json};

use super::arguments::Arguments;
use super::clock::{now, pause};
use super::creation::{self, MODEL_PREFIX, RUNTIME_PREFIX};
use super::device::{DeviceState, VirtualDevice};
use super::exit::{Exit, Printed, error, wrong_state};
use super::phone::Phone;
use super::profile::Latencies;
use super::{device_state, picture, recorder};

const SANDBOXED: &str = "CoreSimulatorService connection became invalid.  Simulator services will no longer be available.";
const SERVICES: &str = "all calendar contacts contacts-limited location location-always photos photos-add media-library microphone motion reminders siri";
const HIDDEN_APP: &str = r#"
    "com.apple.PreviewShell" =     {
        ApplicationType = System;
        CFBundleIdentifier = "com.apple.PreviewShell";
        SBAppTags =         (
            hidden
        );
    };"#;
/// For a device that has been booted from the start.
const FIRST_BOOT: u64 = 1_767_225_600_000;

pub async fn play(
    root: &Path,
    devices: &[VirtualDevice],
    arguments: Arguments,
    env: &[(String, String)],
    stdin: impl FnOnce() -> io::Result<String>,
) -> Printed {
    let mut words = arguments.words();
    words.retain(|word| *word != "--terminate-running-process");
    if devices.iter().any(|device| device.has(|profile| profile.sandboxed)) {
        return Err(Exit(1, SANDBOXED.into()));
    }
    match words[..] {
        ["simctl", "--version"] => Ok("@(#)PROGRAM:simctl  PROJECT:virtual".into()),
        ["simctl", "list", "runtimes", ..] => creation::runtimes(),
        ["simctl", "list", ..] => list(devices).await,
        ["simctl", "create", name, model, runtime] => {
            creation::create(root, devices, [name, model, runtime]).await
        }
        ["simctl", how @ ("erase" | "delete"), which] => creation::destroy(devices, how, which),
        ["simctl", subcommand, udid, ref operands @ ..] => {
            let noun = if subcommand == "boot" { "device or device pair" } else { "device" };
            let device = VirtualDevice::find(devices, udid)
                .ok_or(Exit(148, format!("Invalid {noun}: {udid}")))?;
            device.hang_while(|profile| profile.hang_simctl).await;
            pause(device.profile()?.timing.simctl_ms).await;
            let stdin = if subcommand == "pbcopy" { stdin()? } else { String::new() };
            run(device, subcommand, operands, &arguments, env, &stdin).await
        }
        ["devicectl", "device", "pasteboard", action, "--device", udid, ..] => {
            match VirtualDevice::find(devices, udid)
                .filter(|it| it.has(|it| it.is_xcode_27 && !it.loses_clipboard))
            {
                Some(device) => {
                    device_state::play(device, &format!("pasteboard {action}"), &[], &stdin()?)
                }
                None => Err(Exit(64, "Error: Unexpected argument 'pasteboard'".into())),
            }
        }
        ["simctl", ..] => Err(Exit(1, "usage: simctl <subcommand> ...".into())),
        _ => {
            let tool = words.first().unwrap_or(&"");
            Err(Exit(
                72,
                format!(
                    "xcrun: error: unable to find utility \"{tool}\", not a developer tool or in PATH"
                ),
            ))
        }
    }
}

async fn list(devices: &[VirtualDevice]) -> Printed {
    for device in devices {
        device.hang_while(|profile| profile.hang_simctl).await;
    }
    let timings = devices.iter().filter_map(|device| device.profile().ok()).map(|it| it.timing);
    pause(timings.map(|timing| timing.simctl_ms).max().unwrap_or(Latencies::default().simctl_ms))
        .await;
    let mut runtimes = BTreeMap::<String, Vec<Value>>::new();
    for device in devices {
        // Crash reports get written with nobody asking.
        let state = match device.update(|_, _| ()).and_then(|()| device.state()) {
            Err(_) if !device.folder.join("profile.json").exists() => continue,
            state => state?,
        };
        let model = state.phone.profile.model.as_deref().unwrap_or("iPhone-17-Pro");
        let mut entry = json!({
            "udid": device.udid,
            "name": state.phone.profile.name(),
            "state": if state.is_booted() { "Booted" } else { "Shutdown" },
            "isAvailable": true,
            "deviceTypeIdentifier": format!("{MODEL_PREFIX}{model}"),
            "dataPath": device.folder.to_string_lossy(),
        });
        if let Some(at) = state.booted_at.or(state.is_booted().then_some(FIRST_BOOT)) {
            entry[if state.phone.profile.is_xcode_27 { "lastUsedAt" } else { "lastBootedAt" }] =
                format!("{}Z", &timestamp(at).replace(' ', "T")[..19]).into();
        }
        let runtime = state.phone.profile.runtime.as_deref().unwrap_or("iOS-26-0");
        runtimes.entry(format!("{RUNTIME_PREFIX}{runtime}")).or_default().push(entry);
    }
    Ok(format!("{:#}", json!({"devices": runtimes})))
}

async fn run(
    device: &VirtualDevice,
    subcommand: &str,
    operands: &[&str],
    arguments: &Arguments,
    env: &[(String, String)],
    stdin: &str,
) -> Printed {
    device.update(|state, now| state.phone.advance(now))?;
    let state = device.state()?;
    match (subcommand, operands) {
        ("boot", _) if state.is_booted() => Err(wrong_state("boot device", "Booted")),
        ("bootstatus", _) if state.is_booted() => {
            Ok("Device already booted, nothing to do.".into())
        }
        ("boot", _) | ("bootstatus", ["-b"]) => {
            pause(state.phone.profile.timing.boot_ms).await;
            silent(
                device.update(|state, now| {
                    (state.powered, state.booted_at) = (Some(true), Some(now))
                }),
            )
        }
        ("shutdown", _) if !state.is_booted() => Err(wrong_state("shutdown device", "Shutdown")),
        _ if !state.is_booted() => Err(wrong_state("lookup", "Shutdown")),
        ("shutdown", _) => silent(device.update(|state, _| {
            (state.powered, state.is_recording) = (Some(false), false);
            state.phone.power_off();
        })),
        ("launch", [bundle, args @ ..]) => {
            let for_the_app = |(name, value): &(String, String)| {
                Some((name.strip_prefix("SIMCTL_CHILD_")?.to_owned(), value.clone()))
            };
            let env: BTreeMap<_, _> = env.iter().filter_map(for_the_app).collect();
            device.record("launch_options", json!({"env": env, "args": args}))?;
            let restart = arguments.has("--terminate-running-process");
            let languages: Option<String> = arguments.value("-AppleLanguages");
            let reads_uikit_defaults = env
                .get("FEATUREFLAGS_ENABLED")
                .is_some_and(|it| it.contains("UIKit/UIPreferences"));
            let factor: Option<f64> =
                arguments.value("-UIAnimationDragCoefficient").filter(|_| reads_uikit_defaults);
            let launch = |state: &mut DeviceState, now| {
                let was_running = state.phone.running().any(|(it, _)| it == *bundle) && !restart;
                let pid = state.phone.launch(bundle, restart, now);
                factor
                    .filter(|_| !was_running)
                    .inspect(|it| state.phone.scale_animations(bundle, *it));
                let language = languages
                    .iter()
                    .filter_map(|it| it.trim_start_matches('(').split(['-', ')']).next());
                language.for_each(|language| state.phone.set_language(bundle, language));
                pid
            };
            match device.update(launch)? {
                Some(pid) => Ok(format!("{bundle}: {pid}")),
                None => {
                    let why = format!("Simulator device failed to launch {bundle}.");
                    Err(error(4, "FBSOpenApplicationServiceErrorDomain", 4, &why))
                }
            }
        }
        ("terminate", [bundle]) => {
            let why = format!(
                "Simulator device failed to terminate {bundle}.\nfound nothing to terminate"
            );
            let was_running = device.update(|state, now| state.phone.terminate(bundle, now))?;
            was_running.then(String::new).ok_or(error(3, "NSPOSIXErrorDomain", 3, &why))
        }
        ("openurl", [url]) => {
            let why = format!("Simulator device failed to open {url}.");
            let is_handled = device.update(|state, now| state.phone.open_url(url, now))?;
            is_handled.then(String::new).ok_or(error(
                115,
                "LSApplicationWorkspaceErrorDomain",
                115,
                &why,
            ))
        }
        ("install", [path]) => install(device, Path::new(path)),
        ("uninstall", [bundle]) => {
            _ = fs::remove_dir_all(device.folder.join("apps").join(bundle));
            silent(device.update(|state, now| state.phone.uninstall(bundle, now)))
        }
        ("io", ["screenshot", path]) => silent(picture::save(&state.phone, now(), Path::new(path))),
        ("io", ["recordVideo", .., file]) => recorder::play(device, file).await,
        ("get_app_container", [bundle, "app"]) => container(device, &state.phone, bundle),
        ("listapps", []) => Ok(apps(&state.phone)),
        ("privacy", [change @ ("grant" | "revoke" | "reset"), service, bundle @ ..]) => {
            if !SERVICES.split(' ').any(|known| known == *service) {
                return Err(error(
                    1,
                    "NSPOSIXErrorDomain",
                    1,
                    "Failed to set access\nOperation not permitted",
                ));
            }
            let details = json!({"change": change, "service": service, "bundle": bundle.first()});
            silent(device.record("privacy", details))
        }
        ("spawn", ["notifyutil", words @ ..]) => {
            device_state::play(device, "notifyutil", words, stdin)
        }
        ("spawn", _) => spawn(device, &state, operands, arguments),
        _ => device_state::play(device, subcommand, operands, stdin),
    }
}

/// The folder is made when it is asked for, and goes with the app.
fn container(device: &VirtualDevice, phone: &Phone, bundle: &str) -> Printed {
    let name = phone.installed().get(bundle).ok_or(error(
        2,
        "NSPOSIXErrorDomain",
        2,
        "No such file or directory",
    ))?;
    let app = device.folder.join("apps").join(bundle).join("App.app");
    fs::create_dir_all(&app)?;
    let info = json!({"CFBundleIdentifier": bundle, "CFBundleName": name});
    plist::to_file_xml(app.join("Info.plist"), &info).map_err(io::Error::other)?;
    Ok(app.to_string_lossy().into())
}

fn install(device: &VirtualDevice, app: &Path) -> Printed {
    let info: Value = plist::from_file(app.join("Info.plist")).unwrap_or_default();
    let missing = || error(22, "IXErrorDomain", 13, "Missing bundle ID.");
    let bundle = info["CFBundleIdentifier"].as_str().ok_or_else(missing)?;
    let name = info["CFBundleDisplayName"].as_str().or(info["CFBundleName"].as_str());
    device.record("install", json!({"bundle": bundle, "from": app, "files": contents(app)?}))?;
    silent(device.update(|state, now| state.phone.install(bundle, name.unwrap_or(bundle), now)))
}

/// Each file's mode and size, and each link's target.
fn contents(folder: &Path) -> io::Result<Value> {
    let mut files = json!({});
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, found) = (entry.path(), entry.metadata()?);
        files[entry.file_name().to_string_lossy().as_ref()] = match found.file_type() {
            kind if kind.is_dir() => contents(&path)?,
            kind if kind.is_symlink() => json!(fs::read_link(path)?),
            _ => json!(format!("{:o} {}", found.mode() & 0o777, found.len())),
        };
    }
    Ok(files)
}

/// An old-style property list.
fn apps(phone: &Phone) -> String {
    let quoted = |text: &str| -> String {
        let escape = |unit: u16| match char::from_u32(unit.into()) {
            Some(plain @ ' '..='~') if !matches!(plain, '"' | '\\') => plain.to_string(),
            _ => format!("\\U{unit:04x}"),
        };
        format!("\"{}\"", text.encode_utf16().map(escape).collect::<String>())
    };
    let mut lines = vec!["{".to_owned()];
    for (bundle, name) in phone.installed() {
        let origin = if bundle.starts_with("com.apple.") { "System" } else { "User" };
        let (bundle, name) = (quoted(bundle), quoted(name));
        lines.extend([
            format!("    {bundle} =     {{"),
            format!("        ApplicationType = {origin};"),
            format!("        CFBundleDisplayName = {name};"),
            format!("        CFBundleIdentifier = {bundle};"),
            format!("        CFBundleName = {name};"),
            "    };".into(),
        ]);
    }
    lines.join("\n") + HIDDEN_APP + "\n}"
}

fn spawn(
    device: &VirtualDevice,
    state: &DeviceState,
    command: &[&str],
    arguments: &Arguments,
) -> Printed {
    match command {
        ["launchctl", "list"] => {
            let job = |(bundle, pid)| {
                format!("\n{pid}\t0\tUIKitApplication:{bundle}[{pid:04x}][rb-legacy]")
            };
            let jobs: String = state.phone.running().map(job).collect();
            Ok(format!("PID\tStatus\tLabel\n4242\t0\tcom.apple.SpringBoard{jobs}"))
        }
        ["launchctl", "managerpid"] => Ok(launchd_pid(state).to_string()),
        ["launchctl", "stop", "com.apple.CoreSimulator.bridge"] => {
            if !state.phone.profile.incurable {
                device.cure(&["wedged", "zero_root"])?;
            }
            silent(device.record("bridge_stopped", json!({})))
        }
        ["defaults", "write", domain, key, "-bool", value] => {
            let (name, value) = (format!("{domain} {key}"), u8::from(*value == "true").to_string());
            silent(device.update(|state, _| _ = state.defaults.insert(name, value)))
        }
        ["defaults", "read", domain, key] => (state
            .defaults
            .get(&format!("{domain} {key}"))
            .cloned())
        .ok_or(Exit(1, format!("The domain/default pair of ({domain}, {key}) does not exist"))),
        ["log", "show", ..] => show_log(&state.phone, arguments),
        _ => Err(error(2, "NSPOSIXErrorDomain", 2, "No such file or directory")),
    }
}

fn launchd_pid(state: &DeviceState) -> u64 {
    1000 + state.booted_at.unwrap_or(FIRST_BOOT) % 90_000
}

/// What `ps` prints of the simulators.
#[cfg(test)]
pub fn processes(devices: &[VirtualDevice]) -> Printed {
    let line = |device: &VirtualDevice| {
        let pid = launchd_pid(&device.state().ok().filter(DeviceState::is_booted)?);
        Some(format!(
            "{pid:>6} launchd_sim /Devices/{}/data/var/run/launchd_bootstrap.plist\n",
            device.udid
        ))
    };
    Ok(devices.iter().filter_map(line).collect())
}

fn show_log(phone: &Phone, arguments: &Arguments) -> Printed {
    let predicate: String = arguments.value("--predicate").unwrap_or_default();
    let pid =
        predicate.strip_prefix("processIdentifier == ").and_then(|pid| pid.parse::<u32>().ok());
    let start: String = arguments.value("--start").unwrap_or_default();
    let start: u64 = start.trim_start_matches('@').parse().unwrap_or(0);
    let mut lines = vec![format!("Filtering the log data using \"{predicate}\"")];
    for line in phone.log() {
        if line.at / 1000 >= start && pid.is_none_or(|pid| pid == line.pid) {
            let entry = json!({
                "timestamp": format!("{}000+0000", timestamp(line.at)),
                "messageType": line.level,
                "processID": line.pid,
                "eventMessage": line.message,
            });
            let activity = json!({"timestamp": entry["timestamp"], "eventType": "activityCreateEvent", "eventMessage": "Loading Preferences"});
            lines.extend([activity.to_string(), entry.to_string()]);
        }
    }
    lines.push(json!({"count": lines.len() - 1, "finished": 1}).to_string());
    Ok(lines.join("\n"))
}

/// As in `2026-01-01 00:00:00.000`.
fn timestamp(ms: u64) -> String {
    let date = plist::Date::from(std::time::UNIX_EPOCH + std::time::Duration::from_secs(ms / 1000));
    format!("{}.{:03}", date.to_xml_format().replace('T', " ").trim_end_matches('Z'), ms % 1000)
}

fn silent(done: io::Result<()>) -> Printed {
    Ok(done.map(|()| String::new())?)
}
