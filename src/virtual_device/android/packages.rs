//! The activity manager and the package manager.

use super::guest::Guest;
use super::helper;
use crate::common::prelude::*;
use crate::virtual_device::phone::Phone;
use crate::virtual_device::shared::clock::{now, pause};
use crate::virtual_device::shared::{Exit, ToolResult, no_output};

/// A virtual APK is any file that begins as a ZIP file does, and has `package="NAME"` in it.
pub const HELPER_APK: &str = "PK package=\"com.callstack.agentdevice.snapshothelper\"";
/// What every app but the system's asks for, and the service that the phone knows it as.
const PERMISSIONS: [(&str, &str); 5] = [
    ("android.permission.POST_NOTIFICATIONS", "notifications"),
    ("android.permission.CAMERA", "camera"),
    ("android.permission.READ_MEDIA_IMAGES", "photos"),
    ("android.permission.ACCESS_COARSE_LOCATION", "coarse-location"),
    ("android.permission.ACCESS_FINE_LOCATION", "location"),
];

pub async fn run(guest: &Guest, words: &[&str]) -> ToolResult {
    let (device, phone) = (&guest.device, guest.device.state()?.phone);
    let installed = &phone.scene.installed;
    let activities = |only: &str| -> String {
        let packages =
            installed.keys().filter(|it| only.starts_with("android.intent") || *it == only);
        packages.map(|it| format!("priority=0 preferredOrder=0 match=0x108000 isDefault=false\n{it}/.MainActivity\n")).collect()
    };
    match *words {
        ["am", "start", ref intent @ ..] => start(guest, intent).await,
        ["am", "force-stop", helper::PACKAGE] => {
            helper::end(guest);
            Ok(String::new())
        }
        ["am", "force-stop", package] => {
            no_output(device.with_phone(|phone, now| _ = phone.terminate(package, now)))
        }
        ["am", "broadcast", "-a", "android.intent.action.MEDIA_SCANNER_SCAN_FILE", "-d", url] => {
            let bytes =
                lock(&guest.files).remove(url.trim_start_matches("file://")).map(|it| it.len());
            device.record("media", json!({"bytes": bytes}))?;
            device.with_phone(|phone, now| {
                phone.animate(now, |it| it.system_mut().photos += bytes.iter().count())
            })?;
            Ok("Broadcast completed: result=0\n".into())
        }
        ["pm", "path", package] if package == "android" || installed.contains_key(package) => {
            Ok("package:/data/app/base.apk\n".into())
        }
        ["pm", "path", _] => Err(Exit(1, String::new())),
        ["pm", verb @ ("uninstall" | "clear"), package]
            if installed.contains_key(package) && !is_system(package) =>
        {
            guest.store(&format!("locale {package}"), None)?;
            device.with_phone(|phone, now| {
                phone.uninstall(package, now);
                (verb == "clear").then(|| phone.install(package, &installed[package], now));
            })?;
            Ok("Success\n".into())
        }
        ["pm", "uninstall" | "clear", _] => {
            Err(Exit(1, "Failure [DELETE_FAILED_INTERNAL_ERROR]\n".into()))
        }
        ["pm", verb, package, permission, ..] => {
            change_permission(guest, verb, package, permission)
        }
        ["dumpsys", "package", package] => {
            let state = |(name, service): &(&str, &str)| {
                format!(
                    "        {name}: granted={}, flags=[ ]\n",
                    phone.system().permission(package, service) == Some(true)
                )
            };
            let asked = PERMISSIONS.iter().filter(|_| !is_system(package));
            Ok(format!(
                "Packages:\n      runtime permissions:\n{}",
                asked.map(state).collect::<String>()
            ))
        }
        ["cmd", "package", "resolve-activity", .., package] if !installed.contains_key(package) => {
            Ok("No activity found\n".into())
        }
        ["cmd", "package", "resolve-activity" | "query-activities", .., last] => {
            Ok(activities(last))
        }
        ["cmd", "package", "list", "packages", ref flags @ ..] => list(guest, &phone, flags),
        _ => Err(Exit(255, format!("Unknown command: {}\n", words.join(" ")))),
    }
}

pub fn install(guest: &Guest, apk: &[u8]) -> ToolResult {
    let text = String::from_utf8_lossy(apk);
    let Some(package) = text.split("package=\"").nth(1).and_then(|it| it.split('"').next()) else {
        return Err(Exit(
            1,
            "Failure [INSTALL_PARSE_FAILED_NOT_APK: a virtual APK has package=\"NAME\" in it]\n"
                .into(),
        ));
    };
    guest.device.record("install", json!({"bundle": package, "bytes": apk.len()}))?;
    let earlier = guest.stored(package)?.and_then(|it| it.parse::<u64>().ok());
    guest.store(package, Some(&earlier.map_or(1, |it| it + 1).to_string()))?;
    if package != helper::PACKAGE {
        let name =
            guest.device.state()?.phone.scene.installed.remove(package).unwrap_or(package.into());
        guest.device.with_phone(|phone, now| phone.install(package, &name, now))?;
    }
    Ok("Success\n".into())
}

fn list(guest: &Guest, phone: &Phone, flags: &[&str]) -> ToolResult {
    let (mut lines, helper) =
        (String::new(), helper::version(guest)?.map(|it| (helper::PACKAGE, it)));
    for (package, version) in phone.scene.installed.keys().map(|it| (it.as_str(), 1)).chain(helper)
    {
        lines += &match flags {
            ["-3"] if is_system(package) => continue,
            ["-f"] => format!(
                "package:/data/app/~~{}==/{package}/base.apk={package}\n",
                guest.stored(package)?.unwrap_or_default()
            ),
            ["--show-versioncode", part] if !package.contains(part) => continue,
            ["--show-versioncode", _] => format!("package:{package} versionCode:{version}\n"),
            _ => format!("package:{package}\n"),
        };
    }
    Ok(lines)
}

/// A failure shows only in its text.
async fn start(guest: &Guest, intent: &[&str]) -> ToolResult {
    let (device, value) =
        (&guest.device, |flag| intent.iter().skip_while(move |it| **it != flag).nth(1).copied());
    let said = format!("Starting: Intent {{ {} }}\n", intent.join(" "));
    let is_started = match value("-n").and_then(|it| it.split('/').next()) {
        Some(package) => {
            let extras = intent.iter().tuple_windows().filter(|(flag, _, _)| **flag == "--es");
            let extras: BTreeMap<_, _> = extras.map(|(_, name, value)| (name, value)).collect();
            let typed = intent.iter().skip_while(|it| !it.starts_with("--e")).collect_vec();
            device.record("launch_options", json!({"env": extras, "extras": typed}))?;
            let locale = guest.stored(&format!("locale {package}"))?.unwrap_or_default();
            let is_fast = guest.stored("global animator_duration_scale")?.as_deref() == Some("0");
            let launch = |phone: &mut Phone, now| {
                phone.launch(package, false, now)?;
                let app = phone.scene.running.get_mut(package)?;
                app.words = phone.profile.screens.translation(locale.split('-').next()?);
                app.animation_percent = (is_fast && !phone.profile.ignores_fast).then_some(0);
                Some(())
            };
            device.with_phone(launch)?.is_some()
        }
        None => {
            device.with_phone(|phone, now| phone.open_url(value("-d").unwrap_or_default(), now))?
        }
    };
    if !is_started {
        return Ok(said + "Error: Activity not started, unable to resolve Intent { }\n");
    }
    // With -W it waits for the first frame, which is the splash screen's.
    if intent.contains(&"-W") {
        let end = device.state()?.phone.animation_end(now() + device.profile()?.timing.react_ms);
        pause(end.map_or(0, |it| it.saturating_sub(now()) / 3)).await;
    }
    Ok(said + "Status: ok\nComplete\n")
}

fn change_permission(guest: &Guest, verb: &str, package: &str, permission: &str) -> ToolResult {
    let Some((_, service)) = PERMISSIONS.iter().find(|it| it.0 == permission) else {
        return Err(Exit(
            255,
            format!("java.lang.SecurityException: {package} has not requested {permission}\n"),
        ));
    };
    no_output(guest.device.with_phone(|phone, now| {
        let is_granted = phone.system().permission(package, service) == Some(true);
        let change = match verb {
            "grant" => "grant",
            "set-permission-flags" => "revoke",
            "clear-permission-flags" if is_granted => return,
            _ => "reset",
        };
        phone.permit(change, service, package, now);
        // Losing a permission ends the app.
        (is_granted && verb == "revoke").then(|| phone.terminate(package, now));
    }))
}

fn is_system(package: &str) -> bool {
    package.starts_with("com.android.")
}
