//! The commands that tell of the system, or change its settings.

use super::guest::{DENSITY, Guest, LAUNCHER, in_pixels};
use super::hierarchy::{bounds, system_bars};
use crate::common::prelude::*;
use crate::virtual_device::apps::{HOME_SCREEN_PID, Orientation, PORTRAIT, ViewKind};
use crate::virtual_device::phone::Phone;
use crate::virtual_device::shared::clock::{formatted, now};
use crate::virtual_device::shared::{DeviceState, Exit, ToolResult, no_output};

const ORIENTATIONS: [Orientation; 4] = [
    Orientation::Portrait,
    Orientation::LandscapeRight,
    Orientation::UpsideDown,
    Orientation::LandscapeLeft,
];

pub fn run(guest: &Guest, words: &[&str]) -> ToolResult {
    // Timers that are due can end an app.
    guest.device.with_phone(Phone::advance)?;
    let state = guest.device.state()?;
    let phone = &state.phone;
    let processes = || phone.running().chain([(LAUNCHER, HOME_SCREEN_PID)]);
    Ok(match *words {
        ["getprop"] => {
            properties(guest, &state).map(|(name, value)| format!("[{name}]: [{value}]\n")).concat()
        }
        ["getprop", name] => {
            properties(guest, &state).into_iter().find(|it| it.0 == name).unwrap_or_default().1
                + "\n"
        }
        ["date", "+%s"] => {
            format!("{}\n", SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs())
        }
        ["wm", "size"] => format!(
            "Physical size: 1440x3120\nOverride size: {}x{}\n",
            in_pixels(PORTRAIT.width),
            in_pixels(PORTRAIT.height)
        ),
        ["wm", "density"] => {
            format!("Physical density: 560\nOverride density: {}\n", DENSITY * 160.0)
        }
        ["pidof", package] => processes()
            .find(|it| it.0 == package)
            .map(|it| format!("{}\n", it.1))
            .ok_or(Exit(1, String::new()))?,
        ["ps", "-A", "-o", "PID,NAME"] => {
            format!(
                "  PID NAME\n    1 init\n    2 [kthreadd]\n{}",
                processes().map(|(name, pid)| format!("{pid:5} {name}\n")).join("")
            )
        }
        ["dumpsys", "window"] => windows(phone),
        ["logcat", "-b", "crash", ..] => state.crashes.iter().map(crash_lines).collect(),
        ["logcat", "-d", "-v", "epoch", "--pid", pid, "-t", since] => {
            let since = (since.parse::<f64>().unwrap_or_default() * 1e3) as u64;
            let lines = phone.log.iter().filter(|it| it.pid.to_string() == pid && it.at >= since);
            let level = |name: &str| if name == "Fault" { 'F' } else { 'I' };
            lines
                .map(|it| {
                    format!(
                        "{:20.3} {pid} {pid} {} Demo    : {}\n",
                        it.at as f64 / 1e3,
                        level(&it.level),
                        it.message
                    )
                })
                .join("")
        }
        ["settings", "get", table, key] => {
            let usual = if key == "accelerometer_rotation" { "1" } else { "null" };
            guest.stored(&format!("{table} {key}"))?.unwrap_or(usual.into()) + "\n"
        }
        ["settings", "put", table, key, value] => {
            set(guest, &format!("{table} {key}"), Some(value))?
        }
        ["settings", "delete", table, key] => set(guest, &format!("{table} {key}"), None)?,
        ["cmd", "connectivity", "airplane-mode", change @ ("enable" | "disable")] => {
            set(guest, "global airplane_mode_on", Some(if change == "enable" { "1" } else { "0" }))?
        }
        ["cmd", "uimode", "night"] => {
            format!("Night mode: {}\n", if phone.system().is_dark { "yes" } else { "no" })
        }
        ["cmd", "uimode", "night", _] if phone.profile.ignores_settings => String::new(),
        ["cmd", "uimode", "night", mode] => no_output(guest.device.with_phone(|phone, now| {
            phone.animate(now, |it| it.system_mut().is_dark = mode == "yes")
        }))?,
        ["cmd", "locale", "get-app-locales", package] => {
            format!(
                "Locales for {package} for user 0 are [{}]\n",
                guest.stored(&format!("locale {package}"))?.unwrap_or_default()
            )
        }
        ["cmd", "locale", "set-app-locales", package, ref rest @ ..] => {
            set(guest, &format!("locale {package}"), rest.last().copied())?
        }
        _ => {
            return Err(Exit(
                127,
                format!("/system/bin/sh: {}: inaccessible or not found\n", words.join(" ")),
            ));
        }
    })
}

fn properties(guest: &Guest, state: &DeviceState) -> [(&'static str, String); 3] {
    [
        ("ro.boot.qemu.avd_name", state.phone.profile.name().into()),
        ("ro.build.version.sdk", guest.api_level().to_string()),
        ("sys.boot_completed", if now() < state.ready_at { "" } else { "1" }.into()),
    ]
}

fn set(guest: &Guest, key: &str, value: Option<&str>) -> ToolResult {
    guest.store(key, value)?;
    no_output(guest.device.update(|DeviceState { phone, defaults, .. }, now| {
        let number = |key: &str| defaults.get(key).and_then(|it| it.parse::<usize>().ok());
        match key {
            "system font_scale" => {
                phone.animate(now, |it| it.system_mut().text_size = value.map(String::from))
            }
            "global animator_duration_scale" => phone
                .scene
                .running
                .values_mut()
                .for_each(|it| it.animation_percent = (value == Some("0")).then_some(0)),
            "system accelerometer_rotation" | "system user_rotation" => {
                let turns = number("system user_rotation")
                    .filter(|_| number("system accelerometer_rotation") == Some(0));
                let to = ORIENTATIONS[turns.unwrap_or(0) % 4];
                (to != phone.scene.orientation).then(|| phone.rotate(to, now));
            }
            _ => {}
        }
    }))
}

fn windows(phone: &Phone) -> String {
    // A saved dump has a display of its own.
    if phone.profile.capture.is_some() {
        return String::new();
    }
    let (scene, root) = phone.shown(now());
    let (screen, keyboard) =
        (scene.orientation.screen(), root.as_ref().and_then(|it| it.find(ViewKind::Keyboard)));
    let turns = ORIENTATIONS.iter().position(|it| *it == scene.orientation).unwrap_or(0);
    let mut lines = format!(
        "  cur={}x{} app=0x0\n  mRotation={turns}\n",
        in_pixels(screen.width),
        in_pixels(screen.height)
    );
    let [status, navigation] = system_bars(screen);
    for (kind, frame) in [
        ("statusBars", status),
        ("navigationBars", navigation),
        ("ime", keyboard.map(|it| it.frame)),
    ] {
        let (edges, is_visible) = (bounds(frame.unwrap_or_default()), frame.is_some());
        lines += &format!(
            "    InsetsSource id=3 type={kind} frame={edges} visible={is_visible} flags=\n"
        );
    }
    let hanging = scene.front.iter().filter(|_| phone.profile.app_hangs);
    lines
        + &hanging
            .map(|it| format!("  Window #5 Window{{1f2e u0 Application Not Responding: {it}}}:\n"))
            .join("")
}

fn crash_lines(crash: &Value) -> String {
    let (pid, time) = (&crash["pid"], formatted(crash["at"].as_u64().unwrap_or(0), "%F %T%.3f"));
    let process = format!("Process: {}, PID: {pid}", crash["bundle"].as_str().unwrap_or_default());
    let messages = [
        "FATAL EXCEPTION: main",
        &process,
        "java.lang.IllegalStateException: the Crash button was pressed",
    ];
    messages.map(|it| format!("{time} {pid} {pid} E AndroidRuntime: {it}\n")).concat()
}
