//! The subcommands that read or change a booted device's settings and data.

use std::{fs, io};

use super::errors::{error, posix_error};
use crate::common::prelude::*;
use crate::virtual_device::apps::{SystemState, TEXT_SIZES};
use crate::virtual_device::phone::Phone;
use crate::virtual_device::shared::{Device, Exit, ToolResult, no_output};

const ENROLMENT: &str = "com.apple.BiometricKit.enrollmentChanged";
const STATUS_BAR: &str = "Current Status Bar Overrides:\n=============================";
const PRIVACY_SERVICES: &str = "all calendar camera contacts contacts-limited location location-always photos photos-add media-library microphone motion reminders siri";

pub fn run(device: &Device, verb: &str, operands: &[&str], stdin: &str) -> ToolResult {
    let phone = device.state()?.phone;
    let (system, profile) = (phone.system(), &phone.profile);
    let act = |act: &dyn Fn(&mut Phone, u64)| {
        device.record(verb, json!({"operands": operands}))?;
        no_output(device.with_phone(act))
    };
    // `set` takes effect at once, and `animate` starts a transition.
    let set = |change: &dyn Fn(&mut SystemState)| act(&|phone, _| change(phone.scene.system_mut()));
    let animate = |change: &dyn Fn(&mut SystemState)| {
        act(&|phone, now| phone.animate(now, |scene| change(scene.system_mut())))
    };
    match (verb, operands) {
        ("ui", [_]) if profile.hides_settings => Ok("unknown".into()),
        ("ui", [_, _]) if profile.ignores_settings => Ok(String::new()),
        ("ui", ["appearance"]) => Ok(if system.is_dark { "dark" } else { "light" }.into()),
        ("ui", ["appearance", "light"]) => animate(&|it| it.is_dark = false),
        ("ui", ["appearance", "dark"]) => animate(&|it| it.is_dark = true),
        ("ui", ["content_size"]) => Ok(system.text_size.clone().unwrap_or("large".into())),
        ("ui", ["content_size", size]) if TEXT_SIZES.iter().any(|it| it.0 == *size) => {
            animate(&|it| it.text_size = Some((*size).into()))
        }
        ("status_bar", ["list"]) if system.has_clean_status_bar => {
            Ok(format!("{STATUS_BAR}\nTime: 9:41\nBattery State: 2, Battery Level: 100"))
        }
        ("status_bar", ["list"]) => Ok(STATUS_BAR.into()),
        ("status_bar", ["override", ..]) => set(&|it| it.has_clean_status_bar = true),
        ("status_bar", ["clear", ..]) => set(&|it| it.has_clean_status_bar = false),
        ("location", ["clear"]) => animate(&|it| it.location = None),
        ("location", ["set", place]) => animate(&|it| it.location = Some((*place).into())),
        ("pbcopy", []) if profile.is_xcode_27 || profile.loses_clipboard => Ok(String::new()),
        ("pbcopy" | "pasteboard copy", []) => set(&|it| it.clipboard = stdin.into()),
        ("pbpaste" | "pasteboard paste", []) => Ok(system.clipboard.clone()),
        ("addmedia", files) if files.iter().all(|file| Path::new(file).is_file()) => {
            animate(&|it| it.photos += files.len())
        }
        ("keychain", ["reset"]) => set(&|it| it.keychain.clear()),
        ("privacy", [change @ ("grant" | "revoke" | "reset"), service, bundle]) => {
            if !PRIVACY_SERVICES.split(' ').any(|known| known == *service) {
                return Err(posix_error(1, "Failed to set access\nOperation not permitted"));
            }
            no_output(device.with_phone(|phone, now| phone.permit(change, service, bundle, now)))
        }
        ("push", [bundle, file]) => {
            let payload: Value =
                serde_json::from_slice(&fs::read(file)?).map_err(io::Error::other)?;
            if !device.with_phone(|phone, now| phone.push(bundle, &payload, now))? {
                let why = "Repository could not save notification. Source is not authorized.";
                return Err(error(211, "UNErrorDomain", 2003, why));
            }
            Ok(format!("Notification sent to '{bundle}'"))
        }
        ("notifyutil", ["-g", ENROLMENT]) => {
            Ok(format!("{ENROLMENT} {}", u8::from(system.is_enrolled)))
        }
        ("notifyutil", ["-s", ENROLMENT, state]) => set(&|it| it.is_enrolled = *state == "1"),
        ("notifyutil", ["-p", name]) => act(&|phone, now| match *name {
            "com.apple.UIKit.SimulatorShake" => phone.shake(now),
            "com.apple.BiometricKit_Sim.pearl.match" => phone.scan_face(true, now),
            "com.apple.BiometricKit_Sim.pearl.nomatch" => phone.scan_face(false, now),
            _ => {}
        }),
        _ => Err(Exit(1, format!("Unrecognized subcommand or operands: {verb}"))),
    }
}
