//! Picks the subcommand, and handles booting, shutting down, screenshots and videos itself.

use std::io::{self, Write};
use std::mem::replace;
use std::{fs, process};

use tokio::signal::unix::{SignalKind, signal};

use super::errors::{posix_error, wrong_state};
use super::{apps, devices, settings, spawn};
use crate::common::prelude::*;
use crate::virtual_device::phone::Phone;
use crate::virtual_device::shared::clock::{now, pause};
use crate::virtual_device::shared::video;
use crate::virtual_device::shared::{Command, Device, Exit, ToolResult, no_output};

const SANDBOXED: &str = "CoreSimulatorService connection became invalid.  Simulator services will no longer be available.";
/// How long a video takes to start. Others have measured 0.14 to 0.23 s.
const VIDEO_START_MS: u64 = 150;

pub async fn run(root: &Path, all: &[Device], command: &Command) -> ToolResult {
    let mut words = command.words();
    words.retain(|word| *word != "--terminate-running-process");
    if all.iter().any(|device| device.has(|profile| profile.sandboxed)) {
        return Err(Exit(1, SANDBOXED.into()));
    }
    match words[..] {
        ["simctl", "--version"] => Ok("@(#)PROGRAM:simctl  PROJECT:virtual".into()),
        ["simctl", "list", "runtimes", ..] => Ok(devices::list_runtimes()),
        ["simctl", "list", ..] => devices::list(all).await,
        ["simctl", "create", name, model, runtime] => {
            devices::create(root, all, [name, model, runtime]).await
        }
        ["simctl", verb @ ("erase" | "delete"), which] => devices::destroy(all, verb, which),
        ["simctl", verb, udid, ref operands @ ..] => {
            let noun = if verb == "boot" { "device or device pair" } else { "device" };
            let device =
                Device::find(all, udid).ok_or(Exit(148, format!("Invalid {noun}: {udid}")))?;
            run_on(device, verb, operands, command).await
        }
        ["devicectl", "device", "pasteboard", action, "--device", udid, ..] => {
            let device = Device::find(all, udid)
                .filter(|device| device.has(|it| it.is_xcode_27 && !it.loses_clipboard))
                .ok_or(Exit(64, "Error: Unexpected argument 'pasteboard'".into()))?;
            settings::run(device, &format!("pasteboard {action}"), &[], &command.read_stdin()?)
        }
        ["simctl", ..] => Err(Exit(1, "usage: simctl <subcommand> ...".into())),
        _ => {
            let (tool, why) = (words.first().unwrap_or(&""), "not a developer tool or in PATH");
            Err(Exit(72, format!("xcrun: error: unable to find utility \"{tool}\", {why}")))
        }
    }
}

async fn run_on(device: &Device, verb: &str, operands: &[&str], command: &Command) -> ToolResult {
    device.hang_while(|profile| profile.hang_simctl).await;
    pause(device.profile()?.timing.simctl_ms).await;
    if verb == "push"
        && !device.with_phone(|it, _| replace(&mut it.scene.system_mut().has_had_push, true))?
    {
        pause(device.profile()?.timing.first_push_ms).await;
    }
    let stdin = if verb == "pbcopy" { command.read_stdin()? } else { String::new() };
    device.with_phone(Phone::advance)?;
    let state = device.state()?;
    let is_booted = state.is_booted();
    match (verb, operands) {
        ("boot", _) if is_booted => Err(wrong_state("boot device", "Booted")),
        ("bootstatus", _) if is_booted => Ok("Device already booted, nothing to do.".into()),
        ("boot", _) | ("bootstatus", ["-b"]) => {
            pause(state.phone.profile.timing.boot_ms).await;
            no_output(device.update(|it, now| (it.powered, it.booted_at) = (Some(true), Some(now))))
        }
        ("shutdown", _) if !is_booted => Err(wrong_state("shutdown device", "Shutdown")),
        _ if !is_booted => Err(wrong_state("lookup", "Shutdown")),
        ("shutdown", _) => no_output(device.update(|state, _| {
            (state.powered, state.is_recording) = (Some(false), false);
            state.phone.power_off();
        })),
        ("launch", [bundle, args @ ..]) => apps::launch(device, bundle, args, command),
        ("terminate", [bundle]) => apps::terminate(device, bundle),
        ("openurl", [url]) => apps::open_url(device, url),
        ("install", [path]) => apps::install(device, Path::new(path)),
        ("uninstall", [bundle]) => {
            _ = fs::remove_dir_all(device.folder.join("apps").join(bundle));
            no_output(device.with_phone(|phone, now| phone.uninstall(bundle, now)))
        }
        ("get_app_container", [bundle, "app"]) => apps::container(device, &state.phone, bundle),
        ("listapps", []) => Ok(apps::list(&state.phone)),
        ("io", ["screenshot", path]) => {
            no_output(fs::write(path, state.phone.screenshot(None, now())?))
        }
        ("io", ["recordVideo", .., file]) => record_video(device, file).await,
        ("spawn", ["notifyutil", words @ ..]) => settings::run(device, "notifyutil", words, ""),
        ("spawn", _) => spawn::run(device, &state, operands, command),
        _ => settings::run(device, verb, operands, &stdin),
    }
}

/// If the process is ended by anything but SIGINT, the
/// device cannot record again until it reboots.
async fn record_video(device: &Device, file: &str) -> ToolResult {
    let mut interrupt = signal(SignalKind::interrupt())?;
    if device.update(|state, _| replace(&mut state.is_recording, true))? {
        return Err(posix_error(16, "Resource busy. Host recording is already in progress"));
    }
    writeln!(io::stderr(), "Note: No display specified. Defaulting to display: 0")?;
    pause(VIDEO_START_MS).await;
    device.record("recording_started", json!({"pid": process::id()}))?;
    writeln!(io::stderr(), "Recording started")?;
    let video = video::record(device, interrupt.recv()).await?;
    // If nothing reads stderr any more, this fails and no file is written, as with a real SIGPIPE.
    writeln!(io::stderr(), "Recording completed. Writing to disk.")?;
    fs::write(file, video)?;
    device.update(|state, _| state.is_recording = false)?;
    no_output(device.record("recording_ended", json!({})))
}
