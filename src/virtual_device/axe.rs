//! Plays AXe, whose coordinates are upright.

use std::io;
use std::path::PathBuf;
use std::str::FromStr;

use serde_json::Value;

use super::arguments::Arguments;
use super::clock::{now, pause};
use super::device::VirtualDevice;
use super::exit::{Exit, Printed};
use super::orientation::Spot;
use super::phone::Phone;
use super::tree::{Query, TreeReader};
use super::{keyboard, picture, reading};
use crate::platform::ios::idb::accessibility_info_request::Format;
use crate::platform::ios::idb::hid_event::HidButtonType;

/// AXe pauses after each event, which holds a key long enough.
const KEY_HOLD_MS: u64 = 25;
const MAX_KEYS: usize = 100;

pub async fn play(
    devices: &[VirtualDevice],
    arguments: Arguments,
    stdin: impl FnOnce() -> io::Result<String>,
) -> Printed {
    if arguments.has("--version") {
        return Ok("1.8.0".into());
    }
    let udid: String = required(&arguments, "--udid")?;
    let unknown = || failure(format!("No simulator with UDID {udid} was found."));
    let device = VirtualDevice::find(devices, &udid).ok_or_else(unknown)?;
    pause(device.profile()?.timing.axe_ms).await;
    if !device.state()?.is_booted() {
        return Err(failure(format!("Simulator with UDID {udid} is not booted.")));
    }
    match arguments.words()[0] {
        "describe-ui" => describe(device, &arguments).await,
        "screenshot" => {
            let path: PathBuf = required(&arguments, "--output")?;
            picture::save(&device.state()?.phone, now(), &path)?;
            Ok(path.to_string_lossy().into())
        }
        "batch" if arguments.has("--stdin") => {
            for (step, number) in stdin()?.lines().filter(|step| !step.is_empty()).zip(1..) {
                let done =
                    perform(device, &Arguments(step.split(' ').map(String::from).collect())).await;
                done.map_err(|Exit(_, why)| failure(format!("Step {number} failed: {why}")))?;
            }
            Ok(String::new())
        }
        "type" if arguments.has("--stdin") => {
            device.hang_while(|profile| profile.hang_hid).await;
            let text = stdin()?;
            type_text(device, text.strip_suffix('\n').unwrap_or(&text)).map(|()| String::new())
        }
        "tap" => perform(device, &arguments).await.map(|()| "✓ Tap completed successfully".into()),
        _ => perform(device, &arguments).await.map(|()| String::new()),
    }
}

async fn describe(device: &VirtualDevice, arguments: &Arguments) -> Printed {
    device.hang_while(|profile| profile.hang_reads).await;
    let at = match arguments.has("--point").then(|| numbers(arguments, "--point")).transpose()? {
        Some(at) => Some(<[f64; 2]>::try_from(at).map_err(|_| usage("--point"))?.into()),
        None => None,
    };
    let (state, query) = (device.state()?, Query::new(TreeReader::Axe, Format::Nested));
    let json = reading::read(&state, &query, at, now()).map_err(failure)?;
    match serde_json::from_str::<Value>(&json) {
        Ok(tree) if state.phone.profile.capture.is_none() => Ok(format!("{tree:#}")),
        _ => Ok(json),
    }
}

async fn perform(device: &VirtualDevice, step: &Arguments) -> Result<(), Exit> {
    device.hang_while(|profile| profile.hang_hid).await;
    let ms = |flag, default: f64| (step.value(flag).unwrap_or(default) * 1000.0) as u64;
    match step.words()[..] {
        ["tap", ..] => {
            let at = if step.has("-x") { spot(step, "-x", "-y") } else { select(device, step) }?;
            // AXe's tap has no hold of its own, and lands only when the host is slow enough.
            act(device, |phone, now| phone.touch_down(at, now))?;
            if step.value::<String>("--tap-style").is_some_and(|style| style == "physical") {
                pause(100).await;
            }
            act(device, Phone::touch_up)
        }
        ["touch", ..] => {
            let at = spot(step, "-x", "-y")?;
            if step.has("--down") {
                act(device, |phone, now| phone.touch_down(at, now))?;
                pause(if step.has("--up") { ms("--delay", 0.1) } else { 0 }).await;
            }
            if step.has("--up") { act(device, Phone::touch_up) } else { Ok(()) }
        }
        ["swipe", ..] => {
            let (from, to) =
                (spot(step, "--start-x", "--start-y")?, spot(step, "--end-x", "--end-y")?);
            if from == to {
                return Err(Exit(64, "Error: Start and end points must be different.".into()));
            }
            Ok(device.swipe(from, to, ms("--duration", 1.0)).await?)
        }
        ["type", text, ..] => type_text(device, text),
        ["key", ..] => strike(device, &[], required(step, "key")?),
        ["key-sequence", ..] => match numbers(step, "--keycodes")? {
            codes if codes.len() > MAX_KEYS => Err(usage("--keycodes")),
            codes => {
                for code in codes {
                    strike(device, &[], code)?;
                    pause(ms("--delay", 0.1)).await;
                }
                Ok(())
            }
        },
        ["key-combo", ..] => {
            strike(device, &numbers(step, "--modifiers")?, required(step, "--key")?)
        }
        ["button", name, ..] => {
            let name = name.to_uppercase().replace('-', "_");
            let button = HidButtonType::from_str_name(&name).ok_or(usage("<button-type>"))?;
            act(device, |phone, now| phone.button(button, now))
        }
        ["sleep", ..] => {
            pause(ms("sleep", 0.0)).await;
            Ok(())
        }
        _ => Err(usage("<subcommand>")),
    }
}

/// The centre of the one element that a tap names.
fn select(device: &VirtualDevice, step: &Arguments) -> Result<Spot, Exit> {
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

fn type_text(device: &VirtualDevice, text: &str) -> Result<(), Exit> {
    let keys: Option<Vec<_>> = text.chars().map(keyboard::position).collect();
    let keys = keys.ok_or(failure("Unsupported characters found in the text.".into()))?;
    keys.into_iter().try_for_each(|(code, shifted)| {
        strike(device, shifted.then_some(keyboard::SHIFT).as_slice(), code)
    })
}

fn strike(device: &VirtualDevice, modifiers: &[u64], code: u64) -> Result<(), Exit> {
    act(device, |phone, now| {
        modifiers.iter().chain([&code]).for_each(|key| phone.key_down(*key, now - KEY_HOLD_MS));
        [&code].into_iter().chain(modifiers).for_each(|key| phone.key_up(*key, now));
    })
}

fn act(device: &VirtualDevice, input: impl FnOnce(&mut Phone, u64)) -> Result<(), Exit> {
    Ok(device.update(|state, now| input(&mut state.phone, now))?)
}

fn spot(step: &Arguments, x: &str, y: &str) -> Result<Spot, Exit> {
    let coordinate = |flag| step.value(flag).filter(|it: &f64| *it >= 0.0).ok_or(usage(flag));
    Ok((coordinate(x)?, coordinate(y)?))
}

fn numbers<T: FromStr>(step: &Arguments, flag: &str) -> Result<Vec<T>, Exit> {
    let list: String = required(step, flag)?;
    list.split(',').map(|number| number.parse().map_err(|_| usage(flag))).collect()
}

fn required<T: FromStr>(step: &Arguments, flag: &str) -> Result<T, Exit> {
    step.value(flag).ok_or(usage(flag))
}

fn usage(argument: &str) -> Exit {
    Exit(64, format!("Error: Missing or invalid value for '{argument}'"))
}

fn failure(why: String) -> Exit {
    Exit(1, format!("Error: {why}"))
}
