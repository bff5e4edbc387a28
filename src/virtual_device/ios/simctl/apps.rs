//! The subcommands that install, list, launch and quit apps.

use std::os::unix::fs::MetadataExt;
use std::{fs, io};

use super::errors::{error, posix_error};
use crate::common::prelude::*;
use crate::virtual_device::phone::Phone;
use crate::virtual_device::shared::{Command, Device, ToolResult, no_output};

const HIDDEN_APP: &str = r#"
    "com.apple.PreviewShell" =     {
        ApplicationType = System;
        CFBundleIdentifier = "com.apple.PreviewShell";
        SBAppTags =         (
            hidden
        );
    };"#;

pub fn launch(device: &Device, bundle: &str, args: &[&str], command: &Command) -> ToolResult {
    let env: BTreeMap<_, _> = (command.env.iter())
        .filter_map(|(name, value)| Some((name.strip_prefix("SIMCTL_CHILD_")?, value)))
        .collect();
    device.record("launch_options", json!({"env": env, "args": args}))?;
    let restart = command.has("--terminate-running-process");
    let languages: Option<String> = command.value("-AppleLanguages");
    let language =
        languages.as_ref().and_then(|it| it.trim_start_matches('(').split(['-', ')']).next());
    // UIKit reads the coefficient only with this feature flag, and only when the app starts.
    let has_flag =
        env.get("FEATUREFLAGS_ENABLED").is_some_and(|it| it.contains("UIKit/UIPreferences"));
    let coefficient = command.value::<f64>("-UIAnimationDragCoefficient").filter(|_| has_flag);
    let pid = device.with_phone(|phone, now| {
        let is_starting = restart || !phone.scene.running.contains_key(bundle);
        phone.launch(bundle, restart, now)?;
        let app = phone.scene.running.get_mut(bundle)?;
        if let Some(factor) = coefficient.filter(|_| is_starting && !phone.profile.ignores_fast) {
            app.animation_percent = Some((factor * 100.0) as u64);
        }
        if let Some(language) = language {
            app.words = phone.profile.screens.translation(language);
        }
        Some(app.pid)
    })?;
    let why = format!("Simulator device failed to launch {bundle}.");
    let pid = pid.ok_or(error(4, "FBSOpenApplicationServiceErrorDomain", 4, &why))?;
    Ok(format!("{bundle}: {pid}"))
}

pub fn terminate(device: &Device, bundle: &str) -> ToolResult {
    let was_running = device.with_phone(|phone, now| phone.terminate(bundle, now))?;
    let why = format!("Simulator device failed to terminate {bundle}.\nfound nothing to terminate");
    was_running.then(String::new).ok_or(posix_error(3, &why))
}

pub fn open_url(device: &Device, url: &str) -> ToolResult {
    let is_handled = device.with_phone(|phone, now| phone.open_url(url, now))?;
    let why = format!("Simulator device failed to open {url}.");
    is_handled.then(String::new).ok_or(error(115, "LSApplicationWorkspaceErrorDomain", 115, &why))
}

/// The app's folder is created when it is first asked for. Uninstalling the app removes it.
pub fn container(device: &Device, phone: &Phone, bundle: &str) -> ToolResult {
    let name =
        phone.scene.installed.get(bundle).ok_or(posix_error(2, "No such file or directory"))?;
    let app = device.folder.join("apps").join(bundle).join("App.app");
    fs::create_dir_all(&app)?;
    let info = json!({"CFBundleIdentifier": bundle, "CFBundleName": name});
    plist::to_file_xml(app.join("Info.plist"), &info).map_err(io::Error::other)?;
    Ok(app.to_string_lossy().into())
}

pub fn install(device: &Device, app: &Path) -> ToolResult {
    let info: Value = plist::from_file(app.join("Info.plist")).unwrap_or_default();
    let missing = error(22, "IXErrorDomain", 13, "Missing bundle ID.");
    let bundle = info["CFBundleIdentifier"].as_str().ok_or(missing)?;
    let name = info["CFBundleDisplayName"].as_str().or(info["CFBundleName"].as_str());
    device.record("install", json!({"bundle": bundle, "from": app, "files": contents(app)?}))?;
    no_output(device.with_phone(|phone, now| phone.install(bundle, name.unwrap_or(bundle), now)))
}

/// Lists the apps as an old-style property list.
pub fn list(phone: &Phone) -> String {
    let escape = |unit: u16| match char::from_u32(unit.into()) {
        Some(plain @ ' '..='~') if !matches!(plain, '"' | '\\') => plain.to_string(),
        _ => format!("\\U{unit:04x}"),
    };
    let entry = |(bundle, name): (&String, &String)| {
        let origin = if bundle.starts_with("com.apple.") { "System" } else { "User" };
        let [bundle, name] =
            [bundle, name].map(|it| it.encode_utf16().map(escape).collect::<String>());
        format!(
            r#"
    "{bundle}" =     {{
        ApplicationType = {origin};
        CFBundleDisplayName = "{name}";
        CFBundleIdentifier = "{bundle}";
        CFBundleName = "{name}";
    }};"#
        )
    };
    format!("{{{}{HIDDEN_APP}\n}}", phone.scene.installed.iter().map(entry).collect::<String>())
}

/// Describes a folder for the record: each file's mode and size, and each link's target.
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
