//! The [`Machine`] that runs the tools as processes.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::FileTypeExt;

use super::command;
use super::process::{GuardedCompanion, is_companion_socket};
use super::recorder::GuardedRecorder;
use super::tools::Tools;
use crate::common::prelude::*;
use crate::device::{Recorder, ToolPaths};
use crate::platform::ios::conventions::COMPANION_INSTALL;
use crate::platform::ios::machine::{
    CompanionProcess, Machine, StartFailure, StartProgress, Tool, ToolCall, ToolOutput,
};
use crate::platform::ios::redactor::Redactor;

const DOWNLOAD_BACKOFF: Duration = Duration::from_secs(300);

pub struct Mac {
    pub tools: Tools,
    pub runtime_folder: PathBuf,
}

#[async_trait]
impl Machine for Mac {
    async fn run(&self, call: ToolCall) -> Result<ToolOutput> {
        let program = match call.tool {
            Tool::Xcrun => self.tools.xcrun()?,
            Tool::Axe => self.tools.axe().ok_or(Code::ToolMissing.with("axe is not installed"))?,
            Tool::Companion => self
                .tools
                .companion()?
                .ok_or(Code::ToolMissing.with("idb_companion is not installed"))?,
            Tool::Ps => self.tools.find("ps").ok_or(Code::ToolMissing.with("ps is not on PATH"))?,
        };
        let mut tool = command::new(program);
        tool.args(call.args).envs(call.env);
        command::run(tool, &call.stdin).await
    }

    async fn start_companion(
        &self,
        udid: &str,
        redactor: Redactor,
        progress: StartProgress<'_>,
    ) -> Result<Arc<dyn CompanionProcess>, StartFailure> {
        let tools = &self.tools;
        let program = match (tools.companion()?, &tools.release) {
            (Some(program), _) => program,
            (None, Some(release)) if tools.may_download => {
                let installed = release.install(tools.cache(), progress).await;
                installed
                    .map_err(|failure| StartFailure { failure, backoff: Some(DOWNLOAD_BACKOFF) })?
            }
            (None, _) => {
                let missing =
                    message!["idb_companion is not installed; run ", shell(COMPANION_INSTALL)];
                return Err(Code::ToolMissing.with(missing).into());
            }
        };
        let started =
            GuardedCompanion::start(tools, &program, udid, &self.runtime_folder, redactor);
        Ok(Arc::new(started.await?))
    }

    async fn start_recorder(
        &self,
        args: Vec<OsString>,
        longest: Duration,
    ) -> Result<Box<dyn Recorder>> {
        Ok(Box::new(GuardedRecorder::start(&self.tools, args, longest).await?))
    }

    fn runtime_folder(&self) -> &Path {
        &self.runtime_folder
    }

    fn has_axe(&self) -> bool {
        self.tools.axe().is_some()
    }

    fn tool_paths(&self) -> ToolPaths {
        ToolPaths {
            manager: self.tools.xcrun(),
            fast_backend: self.tools.companion(),
            will_download: self.tools.will_download(),
            fallback_backend: self.tools.axe(),
        }
    }

    fn home(&self) -> &Path {
        &self.tools.home
    }

    fn remove_stale_sockets(&self) {
        for entry in fs::read_dir(&self.runtime_folder).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_socket())
                && is_companion_socket(&entry.file_name().to_string_lossy())
            {
                _ = fs::remove_file(entry.path());
            }
        }
    }
}
