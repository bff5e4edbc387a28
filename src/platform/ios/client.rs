//! What a client has to know about iOS before it contacts a supervisor.

use std::ffi::OsString;

use crate::common::prelude::*;

/// simctl passes a variable with this prefix on to the app that it launches, without the prefix.
pub const APP_VARIABLE_PREFIX: &str = "SIMCTL_CHILD_";
/// Fewer digits than this could well be a part of a name.
const SHORTEST_PREFIX: usize = 4;

pub fn is_udid_or_prefix(word: &str) -> bool {
    word.len() >= SHORTEST_PREFIX && word.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
}

pub fn app_variables() -> Vec<(String, String)> {
    let for_the_app = |(name, value): (OsString, OsString)| {
        let name = name.to_str()?.strip_prefix(APP_VARIABLE_PREFIX)?;
        Some((name.into(), value.to_string_lossy().into()))
    };
    std::env::vars_os().filter_map(for_the_app).collect()
}

/// Without this check, a mistyped path could send a whole home folder to another machine.
pub fn check_app(path: &Path) -> Result<()> {
    if !path.join("Info.plist").is_file() {
        let fix = "give the .app folder that was built for the simulator, or an .apk for Android";
        bail!(File, "{} has no Info.plist; {fix}", shown_path(path));
    }
    Ok(())
}
