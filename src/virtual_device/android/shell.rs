//! The device's shell. It runs one simple command, or the script that holds a tap.

use std::io;

use tokio_util::sync::CancellationToken;

use super::console::{Console, STDERR, STDOUT};
use super::guest::{DENSITY, Guest};
use super::hierarchy::{Reader, dump};
use super::{helper, input, packages, system};
use crate::common::prelude::*;
use crate::virtual_device::shared::clock::{now, pause};
use crate::virtual_device::shared::video;
use crate::virtual_device::shared::{Exit, ToolResult};
use crate::virtual_device::views::screenshot;

const LARGEST_INPUT: usize = 1 << 30;
/// `uiautomator dump` waits this long for a screen that keeps changing.
const IDLE_WAIT_MS: u64 = 10_000;

pub async fn run(guest: &Guest, script: &str, mut console: Console) -> io::Result<()> {
    guest.wait(|it| it.timing.shell_ms).await?;
    let mut script = script.to_owned();
    if script == "sh" {
        script = String::from_utf8_lossy(&console.read_up_to(LARGEST_INPUT).await?).into();
    }
    let words = shlex::split(script.trim_start_matches("exec ")).unwrap_or_default();
    let outcome = match input::held_tap(&script) {
        Some(tap) => input::hold(guest, tap, &mut console).await.map(String::into_bytes),
        None => program(guest, &words.iter().map(String::as_str).collect_vec(), &mut console).await,
    };
    let (stream, bytes, status) = match outcome {
        Ok(printed) => (STDOUT, printed, 0),
        Err(Exit(status, said)) => (STDERR, said.into_bytes(), status),
    };
    console.write(stream, &bytes).await?;
    console.exit(status).await
}

async fn program(guest: &Guest, words: &[&str], console: &mut Console) -> ToolResult<Vec<u8>> {
    let file = |path: &str| {
        lock(&guest.files)
            .get(path)
            .cloned()
            .ok_or(Exit(1, format!("{path}: No such file or directory\n")))
    };
    let printed = match *words {
        ["screencap", "-p"] => {
            let (scene, root) = guest.device.state()?.phone.shown(now());
            return Ok(screenshot::upright(&scene, root.as_ref(), DENSITY)?);
        }
        ["cat", "/proc/sys/kernel/random/boot_id"] => {
            format!("boot-{}\n", guest.booted_at.unwrap_or(0))
        }
        ["cat", path] => return file(path),
        ["ls", path] => file(path).map(|_| format!("{path}\n"))?,
        ["rm", "-f", path] => {
            lock(&guest.files).remove(path).map(|_| String::new()).unwrap_or_default()
        }
        ["dd", output] => {
            let bytes = console.read_up_to(LARGEST_INPUT).await?;
            lock(&guest.files).insert(output.trim_start_matches("of=").into(), bytes);
            String::new()
        }
        ["echo", ref rest @ ..] => rest.join(" ") + "\n",
        ["uiautomator", "dump", path] => uiautomator(guest, path).await?,
        ["screenrecord", "--time-limit", seconds, path] => {
            record(guest, seconds, path, console).await?
        }
        ["pkill", "-INT", "-f", _] => {
            lock(&guest.recorder).cancel();
            String::new()
        }
        ["input", ref operands @ ..] => input::command(guest, operands).await?,
        ["am", "instrument", ref options @ ..] => {
            helper::instrument(guest, options, console).await?
        }
        ["cmd", "package", "install", .., "-S", bytes] => {
            packages::install(guest, &console.read_up_to(bytes.parse().unwrap_or(0)).await?)?
        }
        ["am" | "pm", ..] | ["cmd", "package", ..] | ["dumpsys", "package", _] => {
            guest.device.hang_while(|it| it.hang_simctl).await;
            packages::run(guest, words).await?
        }
        _ => system::run(guest, words)?,
    };
    Ok(printed.into_bytes())
}

/// It fails with a status of 0, unless another tool has UiAutomation.
async fn uiautomator(guest: &Guest, path: &str) -> ToolResult {
    if guest.is_automated() {
        return Err(Exit(137, "Killed\n".into()));
    }
    guest.wait(|it| it.timing.dump_ms).await?;
    let phone = guest.device.state()?.phone;
    if phone.profile.restless {
        pause(IDLE_WAIT_MS).await;
        return Ok("ERROR: could not get idle state.\n".into());
    }
    guest.device.record("read", json!({"reader": "uiautomator"}))?;
    let Some(xml) = dump(&phone, Reader::Stock, now()).xml else {
        return Ok("ERROR: null root node returned by UiTestAutomationBridge.\n".into());
    };
    lock(&guest.files).insert(path.into(), xml.into_bytes());
    Ok(format!("UI hierchary dumped to: {path}\n"))
}

async fn record(guest: &Guest, seconds: &str, path: &str, console: &mut Console) -> ToolResult {
    let Some(seconds) =
        seconds.parse::<u64>().ok().filter(|it| *it <= 180 || guest.api_level() >= 34)
    else {
        return Err(Exit(2, format!("Time limit {seconds}s outside acceptable range [1,180]\n")));
    };
    let interrupt = CancellationToken::new();
    *lock(&guest.recorder) = interrupt.clone();
    lock(&guest.files).insert(path.into(), Vec::new());
    guest.device.record("recording_started", json!({}))?;
    let end =
        timeout(Duration::from_secs(seconds), interrupt.run_until_cancelled(console.hang_up()));
    let video = video::record(&guest.device, end).await?;
    lock(&guest.files).insert(path.into(), video);
    guest.device.record("recording_ended", json!({}))?;
    Ok(String::new())
}
