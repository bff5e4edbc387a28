//! Plays the subcommands of simctl and devicectl that change a booted device's own state.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::device::VirtualDevice;
use super::exit::{Exit, Printed, error};
use super::phone::Phone;
use super::system::TEXT_SIZES;

const ENROLMENT: &str = "com.apple.BiometricKit.enrollmentChanged";

pub fn play(device: &VirtualDevice, subcommand: &str, operands: &[&str], stdin: &str) -> Printed {
    let phone = device.state()?.phone;
    let (system, profile) = (phone.system(), &phone.profile);
    let change = |change: &dyn Fn(&mut Phone, u64)| {
        device.record(subcommand, json!({"operands": operands}))?;
        Ok(device.update(|state, now| change(&mut state.phone, now)).map(|()| String::new())?)
    };
    match (subcommand, operands) {
        ("ui", [_]) if profile.hides_settings => Ok("unknown".into()),
        ("ui", [_, _]) if profile.ignores_settings => Ok(String::new()),
        ("ui", ["appearance"]) => Ok(if system.is_dark { "dark" } else { "light" }.into()),
        ("ui", ["appearance", style @ ("light" | "dark")]) => {
            change(&|phone, now| phone.change_system(now, |it| it.is_dark = *style == "dark"))
        }
        ("ui", ["content_size"]) => Ok(system.text_size.clone().unwrap_or("large".into())),
        ("ui", ["content_size", size]) if TEXT_SIZES.iter().any(|it| it.0 == *size) => {
            change(&|phone, now| phone.change_system(now, |it| it.text_size = Some((*size).into())))
        }
        ("status_bar", ["list"]) => {
            let overrides = if system.has_clean_status_bar {
                "\nTime: 9:41\nBattery State: 2, Battery Level: 100"
            } else {
                ""
            };
            Ok(format!("Current Status Bar Overrides:\n============================={overrides}"))
        }
        ("status_bar", [verb @ ("override" | "clear"), ..]) => {
            change(&|phone, _| phone.system_mut().has_clean_status_bar = *verb == "override")
        }
        ("location", ["clear"]) => {
            change(&|phone, now| phone.change_system(now, |it| it.location = None))
        }
        ("location", ["set", place]) => {
            change(&|phone, now| phone.change_system(now, |it| it.location = Some((*place).into())))
        }
        ("pbcopy", []) if profile.is_xcode_27 || profile.loses_clipboard => Ok(String::new()),
        ("pbcopy" | "pasteboard copy", []) => {
            change(&|phone, _| phone.system_mut().clipboard = stdin.into())
        }
        ("pbpaste" | "pasteboard paste", []) => Ok(system.clipboard.clone()),
        ("addmedia", files) if files.iter().all(|file| Path::new(file).is_file()) => {
            change(&|phone, now| phone.change_system(now, |it| it.photos += files.len()))
        }
        ("keychain", ["reset"]) => change(&|phone, _| phone.system_mut().keychain.clear()),
        ("push", [bundle, file]) => {
            let payload: Value =
                serde_json::from_slice(&fs::read(file)?).map_err(std::io::Error::other)?;
            let refusal = error(
                211,
                "UNErrorDomain",
                2003,
                "Repository could not save notification. Source is not authorized.",
            );
            let is_delivered =
                device.update(|state, now| state.phone.push(bundle, &payload, now))?;
            is_delivered.then(|| format!("Notification sent to '{bundle}'")).ok_or(refusal)
        }
        ("notifyutil", ["-g", ENROLMENT]) => {
            Ok(format!("{ENROLMENT} {}", u8::from(system.is_enrolled)))
        }
        ("notifyutil", ["-s", ENROLMENT, state]) => {
            change(&|phone, _| phone.system_mut().is_enrolled = *state == "1")
        }
        ("notifyutil", ["-p", name]) => change(&|phone, now| match *name {
            "com.apple.UIKit.SimulatorShake" => phone.shake(now),
            "com.apple.BiometricKit_Sim.pearl.match" => phone.offer_face(true, now),
            "com.apple.BiometricKit_Sim.pearl.nomatch" => phone.offer_face(false, now),
            _ => {}
        }),
        _ => Err(Exit(1, format!("Unrecognized subcommand or operands: {subcommand}"))),
    }
}
