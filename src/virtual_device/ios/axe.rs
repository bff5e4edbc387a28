//! Plays AXe, which takes upright coordinates.

use std::fs;
use std::str::FromStr;

use super::accessibility::{self, Query, Reader};
use crate::common::prelude::*;
use crate::platform::ios::idb::accessibility_info_request::Format;
use crate::virtual_device::apps::Point;
use crate::virtual_device::phone::Phone;
use crate::virtual_device::shared::clock::{now, pause};
use crate::virtual_device::shared::{Command, Device, Exit, ToolResult, no_output};
use crate::virtual_device::views::keyboard;

/// AXe pauses after each event, so a key is held for this long.
const KEY_HOLD_MS: u64 = 25;
const MAX_KEYS: usize = 100;

pub async fn run(devices: &[Device], command: &Command) -> ToolResult {
    if command.has("--version") {
        return Ok("1.8.0".into());
    }
    let udid: String = required(command, "--udid")?;
    let unknown = failure(format!("No simulator with UDID {udid} was found."));
    let device = Device::find(devices, &udid).ok_or(unknown)?;
    pause(device.profile()?.timing.axe_ms).await;
    if !device.state()?.is_booted() {
        return Err(failure(format!("Simulator with UDID {udid} is not booted.")));
    }
    match command.words()[0] {
        "describe-ui" => describe(device, command).await,
        "screenshot" => {
            let path: String = required(command, "--output")?;
            fs::write(&path, device.state()?.phone.screenshot(None, now())?)?;
            Ok(path)
        }
        "batch" if command.has("--stdin") => {
            for (line, number) in command.read_stdin()?.lines().filter(|it| !it.is_empty()).zip(1..)
            {
                let args = line.split(' ').map(String::from).collect();
                let done = perform(device, &Command { args, ..Command::default() }).await;
                done.map_err(|Exit(_, why)| failure(format!("Step {number} failed: {why}")))?;
            }
            Ok(String::new())
        }
        "type" if command.has("--stdin") => {
            device.hang_while(|profile| profile.hang_hid).await;
            let text = command.read_stdin()?;
            no_output(type_text(device, text.strip_suffix('\n').unwrap_or(&text)))
        }
        "tap" => perform(device, command).await.map(|()| "✓ Tap completed successfully".into()),
        _ => no_output(perform(device, command).await),
    }
}

async fn describe(device: &Device, command: &Command) -> ToolResult {
    device.hang_while(|profile| profile.hang_reads).await;
    let at = match command.has("--point").then(|| numbers(command, "--point")).transpose()? {
        Some(at) => Some(<[f64; 2]>::try_from(at).map_err(|_| usage("--point"))?.into()),
        None => None,
    };
    let (state, query) = (device.state()?, Query::new(Reader::Axe, Format::Nested));
    let json = accessibility::read(&state, &query, at, now()).map_err(failure)?;
    match serde_json::from_str::<Value>(&json) {
        Ok(tree) if state.phone.profile.capture.is_none() => Ok(format!("{tree:#}")),
        _ => Ok(json),
    }
}

async fn perform(device: &Device, step: &Command) -> ToolResult<()> {
    device.hang_while(|profile| profile.hang_hid).await;
    let ms = |flag, default: f64| (step.value(flag).unwrap_or(default) * 1000.0) as u64;
    match step.words()[..] {
        ["tap", ..] => {
            let at = if step.has("-x") { point(step, "-x", "-y") } else { select(device, step) }?;
            // By default AXe does not hold a tap, so it lands only when the host is slow enough.
            let is_held = step.value::<String>("--tap-style").is_some_and(|it| it == "physical");
            device.with_phone(|phone, now| phone.touch_down(at, now))?;
            pause(if is_held { 100 } else { 0 }).await;
            device.with_phone(Phone::touch_up)?;
        }
        ["touch", ..] => {
            let at = point(step, "-x", "-y")?;
            if step.has("--down") {
                device.with_phone(|phone, now| phone.touch_down(at, now))?;
            }
            if step.has("--up") {
                pause(if step.has("--down") { ms("--delay", 0.1) } else { 0 }).await;
                device.with_phone(Phone::touch_up)?;
            }
        }
        ["swipe", ..] => {
            let from = point(step, "--start-x", "--start-y")?;
            let to = point(step, "--end-x", "--end-y")?;
            if from == to {
                return Err(Exit(64, "Error: Start and end points must be different.".into()));
            }
            device.swipe(from, to, ms("--duration", 1.0)).await?;
        }
        ["type", text, ..] => type_text(device, text)?,
        ["key", ..] => press_key(device, &[], required(step, "key")?)?,
        ["key-sequence", ..] => {
            let codes = Some(numbers(step, "--keycodes")?).filter(|it| it.len() <= MAX_KEYS);
            for code in codes.ok_or(usage("--keycodes"))? {
                press_key(device, &[], code)?;
                pause(ms("--delay", 0.1)).await;
            }
        }
        ["key-combo", ..] => {
            press_key(device, &numbers(step, "--modifiers")?, required(step, "--key")?)?
        }
        ["button", name, ..] => {
            let name = name.to_uppercase().replace('-', "_");
            let button = name.parse().map_err(|_| usage("<button-type>"))?;
            device.with_phone(|phone, now| phone.press_button(button, now))?;
        }
        ["sleep", ..] => pause(ms("sleep", 0.0)).await,
        _ => return Err(usage("<subcommand>")),
    }
    Ok(())
}

/// The centre of the one element that a tap selects by identifier or label.
fn select(device: &Device, step: &Command) -> ToolResult<Point> {
    let [id, label, kind] = ["--id", "--label", "--element-type"].map(|flag| step.value(flag));
    let root = device.state()?.phone.shown(now()).1.unwrap_or_default();
    let mut matches = root.elements();
    matches.retain(|view| {
        (id.is_some() && view.id == id || label.is_some() && view.label == label)
            && kind.as_ref().is_none_or(|kind| view.kind.to_string() == *kind)
    });
    match matches[..] {
        [only] => Ok((only.frame.center().x.into(), only.frame.center().y.into())),
        [] => Err(failure("No accessibility element matched.".into())),
        _ => Err(failure(format!("Multiple ({}) accessibility elements matched.", matches.len()))),
    }
}

fn type_text(device: &Device, text: &str) -> ToolResult<()> {
    let keys: Option<Vec<_>> = text.chars().map(keyboard::key_for).collect();
    let keys = keys.ok_or(failure("Unsupported characters found in the text.".into()))?;
    keys.into_iter().try_for_each(|(code, shifted)| {
        press_key(device, shifted.then_some(keyboard::SHIFT).as_slice(), code)
    })
}

fn press_key(device: &Device, modifiers: &[u64], code: u64) -> ToolResult<()> {
    Ok(device.with_phone(|phone, now| {
        modifiers.iter().chain([&code]).for_each(|key| phone.key_down(*key, now - KEY_HOLD_MS));
        [&code].into_iter().chain(modifiers).for_each(|key| phone.key_up(*key, now));
    })?)
}

fn point(step: &Command, x: &str, y: &str) -> ToolResult<Point> {
    let coordinate = |flag| step.value(flag).filter(|it: &f64| *it >= 0.0).ok_or(usage(flag));
    Ok((coordinate(x)?, coordinate(y)?))
}

fn numbers<T: FromStr>(step: &Command, flag: &str) -> ToolResult<Vec<T>> {
    let list: String = required(step, flag)?;
    list.split(',').map(|number| number.parse().map_err(|_| usage(flag))).collect()
}

fn required<T: FromStr>(step: &Command, flag: &str) -> ToolResult<T> {
    step.value(flag).ok_or(usage(flag))
}

fn usage(argument: &str) -> Exit {
    Exit(64, format!("Error: Missing or invalid value for '{argument}'"))
}

fn failure(why: String) -> Exit {
    Exit(1, format!("Error: {why}"))
}
