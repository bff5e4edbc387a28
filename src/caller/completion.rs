//! What only the caller can add to a step: its secrets, its variables and where its files are.

use std::ffi::OsString;

use crate::failure::{Code, Context, Result, bail};
use crate::step::{Action, Bundle, MAX_STEP_BYTES, Step};

/// Done for all the steps before any runs.
pub fn complete(step: &mut Step) -> Result<()> {
    if let Action::Install(Bundle { path, .. }) = &mut step.action {
        *path = path
            .canonicalize()
            .context(Code::File, format_args!("cannot find {}", path.display()))?;
        // Or a slip of the hand could send a whole home folder to another machine.
        if !path.join("Info.plist").is_file() {
            bail!(
                File,
                "{} has no Info.plist; give the .app folder that was built for the simulator",
                path.display()
            );
        }
    }
    if let Action::Launch(launch) = &mut step.action {
        let for_the_app = |(name, value): (OsString, OsString)| {
            let name = name.to_str()?.strip_prefix("SIMCTL_CHILD_")?;
            Some((name.to_owned(), value.to_string_lossy().into_owned()))
        };
        launch.inherited_env = std::env::vars_os().filter_map(for_the_app).collect();
    }
    let Some(text) = step.action.text_mut() else { return Ok(()) };
    let Some(name) = &text.variable else { return Ok(()) };
    // The library's error would repeat a value that is not UTF-8.
    match std::env::var(name) {
        Ok(secret) if secret.len() > MAX_STEP_BYTES => {
            bail!(Limit, "{name} is over the limit of 64 KiB for one step's text")
        }
        Ok(secret) if !secret.is_empty() => text.content = secret,
        _ => bail!(
            Usage,
            "--from-env {name}: the variable is unset, empty or not UTF-8; export it first"
        ),
    }
    Ok(())
}
