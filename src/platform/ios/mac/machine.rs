//! The [`Machine`] that finds the tools on this Mac and runs them as processes.

use std::ffi::OsString;
use std::os::unix::fs::FileTypeExt;
use std::process::Stdio;
use std::{env, fs};

use tokio::process::Command;

use super::companion::{GuardedCompanion, is_companion_socket};
use super::recorder::GuardedRecorder;
use super::release::COMPANION;
use crate::common::prelude::*;
use crate::common::variables;
use crate::device::{Recorder, ToolPaths};
use crate::platform::ios::conventions::COMPANION_INSTALL;
use crate::platform::ios::machine::{
    CompanionProcess, Machine, StartFailure, StartProgress, Tool, ToolCall, ToolOutput,
};
use crate::platform::ios::redactor::Redactor;
use crate::platform::tools::command;
use crate::platform::tools::download::{BACKOFF, Release};

/// A supervisor started by launchd or by a desktop app has neither on its PATH.
const HOMEBREW_FOLDERS: &str = "/opt/homebrew/bin:/usr/local/bin";

pub struct Mac {
    pub tools: Tools,
    pub runtime_folder: PathBuf,
}

/// Where the tools are. They are looked up on each use, so a new one is found without a restart.
pub struct Tools {
    /// PATH, and then Homebrew's folders in the same form.
    search_paths: [OsString; 2],
    chosen_companion: Option<PathBuf>,
    home: PathBuf,
    release: Option<Release>,
    may_download: bool,
    /// Noted at the start, because an upgrade can unlink the running file.
    own_program: PathBuf,
}

#[async_trait]
impl Machine for Mac {
    async fn run(&self, call: ToolCall) -> Result<ToolOutput> {
        let (tools, missing) = (&self.tools, |why| Code::ToolMissing.with(why));
        let mut tool = command::new(match call.tool {
            Tool::Xcrun => tools.xcrun()?,
            Tool::Axe => tools.find("axe").ok_or(missing("axe is not installed"))?,
            Tool::Companion => {
                tools.companion()?.ok_or(missing("idb_companion is not installed"))?
            }
            Tool::Ps => tools.find("ps").ok_or(missing("ps is not on PATH"))?,
        });
        tool.args(call.args).envs(call.env);
        command::run(tool, &call.stdin).await
    }

    async fn start_companion(
        &self,
        udid: &str,
        redactor: Redactor,
        progress: StartProgress<'_>,
    ) -> Result<Arc<dyn CompanionProcess>, StartFailure> {
        let program = match (self.tools.companion()?, self.tools.downloadable()) {
            (Some(program), _) => program,
            (None, Some(release)) => release.install(progress).await.map_err(|why| {
                let failure =
                    why.followed_by(message![". Install it with ", shell(COMPANION_INSTALL)]);
                StartFailure { failure, backoff: Some(BACKOFF) }
            })?,
            (None, None) => {
                let missing = Code::ToolMissing.with("idb_companion is not installed; run ");
                return Err(missing.followed_by(shell(COMPANION_INSTALL)).into());
            }
        };
        let command = self.tools.guarded(&[], program);
        Ok(Arc::new(GuardedCompanion::start(command, udid, &self.runtime_folder, redactor).await?))
    }

    async fn start_recorder(
        &self,
        args: Vec<OsString>,
        longest: Duration,
    ) -> Result<Box<dyn Recorder>> {
        let options = ["--interrupt-after", &longest.as_secs().to_string()];
        let mut command = self.tools.guarded(&options, self.tools.xcrun()?);
        Ok(Box::new(GuardedRecorder::start(command.args(args)).await?))
    }

    fn runtime_folder(&self) -> &Path {
        &self.runtime_folder
    }

    fn has_axe(&self) -> bool {
        self.tools.find("axe").is_some()
    }

    fn tool_paths(&self) -> ToolPaths {
        ToolPaths {
            manager: self.tools.xcrun(),
            fast_backend: self.tools.companion(),
            will_download: self.tools.downloadable().is_some(),
            fallback_backend: self.tools.find("axe"),
        }
    }

    fn home(&self) -> &Path {
        &self.tools.home
    }

    fn remove_stale_sockets(&self) {
        for entry in fs::read_dir(&self.runtime_folder).into_iter().flatten().flatten() {
            let is_socket = entry.file_type().is_ok_and(|kind| kind.is_socket());
            if is_socket && is_companion_socket(&entry.file_name().to_string_lossy()) {
                _ = fs::remove_file(entry.path());
            }
        }
    }
}

impl Tools {
    pub fn from_env() -> Result<Tools> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let home = env::home_dir().unwrap_or_default();
        let homebrew = variable("HOMEBREW_PREFIX").map(|it| Path::new(&it).join("bin").into());
        let homebrew = homebrew.unwrap_or(HOMEBREW_FOLDERS.into());
        Ok(Tools {
            search_paths: [variable("PATH").unwrap_or_default(), homebrew],
            chosen_companion: variable("SIMFAST_COMPANION").map(absolute_unless_bare),
            home,
            release: Release::from_env(&COMPANION)?,
            may_download: !variables::switch("SIMFAST_NO_DOWNLOAD")?,
            own_program: env::current_exe()
                .context(Code::Supervisor, "cannot find our own program")?,
        })
    }

    /// Only the tools in `root/bin`, with `root` as the home folder.
    pub fn confined_to(self, root: &Path) -> Tools {
        let search_paths = [root.join("bin").into(), OsString::new()];
        Tools { search_paths, chosen_companion: None, home: root.into(), release: None, ..self }
    }

    fn xcrun(&self) -> Result<PathBuf> {
        let why = "xcrun is not on PATH: simulators need a Mac with Xcode. Reach one with --host, or try simfast without one by adding --virtual";
        self.find("xcrun").ok_or_else(|| Code::ToolMissing.with(why))
    }

    /// `None` if none is installed.
    fn companion(&self) -> Result<Option<PathBuf>> {
        let Some(chosen) = &self.chosen_companion else {
            let downloaded = || self.release.as_ref().map(Release::file).filter(|it| it.is_file());
            return Ok(self.find("idb_companion").or_else(downloaded));
        };
        let Some(program) = self.find(chosen) else {
            let why = format!("SIMFAST_COMPANION names {}, which is no program", chosen.display());
            let stop = shell("simfast stop --all");
            bail!(ToolMissing, ["{why}; correct or unset it, then run ", stop]);
        };
        Ok(Some(program))
    }

    fn downloadable(&self) -> Option<&Release> {
        self.release.as_ref().filter(|_| self.may_download)
    }

    fn find(&self, name: impl AsRef<Path>) -> Option<PathBuf> {
        self.search_paths.iter().find_map(|it| which::which_in(name.as_ref(), Some(it), "/").ok())
    }

    /// Runs `program` under `simfast guard`, which ends it when the guard's standard input closes.
    fn guarded(&self, options: &[&str], program: PathBuf) -> Command {
        let mut guard = command::new(&self.own_program);
        guard.arg("guard").args(options).arg("--").arg(program);
        guard.stdin(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
        guard
    }
}

/// A bare name is looked up on PATH. A relative path must be resolved before the supervisor
/// changes its working folder.
fn absolute_unless_bare(program: OsString) -> PathBuf {
    let path = PathBuf::from(program);
    if path.components().count() > 1 { std::path::absolute(&path).unwrap_or(path) } else { path }
}
