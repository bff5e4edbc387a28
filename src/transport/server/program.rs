//! The file that a supervisor in the foreground was started from, which an upgrade replaces.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{env, fs};

use crate::common::prelude::*;
use crate::transport::OnUpgrade;

#[derive(Clone)]
pub struct OwnProgram {
    /// With its links unresolved, as Homebrew upgrades by changing one.
    path: PathBuf,
    first_version: Option<(u64, i64, i64)>,
    /// Variables can hold paths that are relative to this.
    working_folder: PathBuf,
}

impl OwnProgram {
    pub fn find() -> Result<OwnProgram> {
        let as_started = env::args_os().next().and_then(|name| which::which(name).ok());
        let path = (as_started.map_or_else(env::current_exe, std::path::absolute))
            .context(Code::Supervisor, "cannot find our own program")?;
        let working_folder = env::current_dir().unwrap_or_default();
        Ok(OwnProgram { first_version: version(&path), path, working_folder })
    }

    pub fn on_upgrade(&self) -> OnUpgrade {
        match version(&self.path) {
            now @ Some(_) if now != self.first_version => OnUpgrade::Restarts,
            _ => OnUpgrade::Stays,
        }
    }

    /// Becomes the upgraded program, so that launchd keeps its job. It returns only on failure.
    pub fn restart(&self) -> Failure {
        _ = env::set_current_dir(&self.working_folder);
        let error = Command::new(&self.path).args(env::args_os().skip(1)).exec();
        Code::Supervisor.with(format!("cannot run {}: {error}", self.path.display()))
    }
}

fn version(path: &Path) -> Option<(u64, i64, i64)> {
    fs::metadata(path).ok().map(|file| (file.ino(), file.mtime(), file.mtime_nsec()))
}
