//! What a client has to know about Android before it contacts a supervisor.

use std::fs::File;
use std::io::Read;

use crate::common::prelude::*;

/// adb gives such a serial only to an emulator on its own machine.
pub fn is_emulator(serial: &str) -> bool {
    serial.strip_prefix("emulator-").is_some_and(|port| port.parse::<u16>().is_ok())
}

pub fn is_meant_as_app(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    ["apk", "aab", "apks", "xapk"].iter().any(|it| ending == *it)
}

pub fn check_app(path: &Path) -> Result<()> {
    let mut start = [0; 2];
    let is_zip =
        File::open(path).and_then(|mut it| it.read_exact(&mut start)).is_ok() && start == *b"PK";
    if !is_zip || !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("apk")) {
        let fix = "give the file that Gradle's assembleDebug builds";
        bail!(File, "{} is not a single APK; {fix}", shown_path(path));
    }
    Ok(())
}
