//! Where the supervisor's tools are. They are looked up on each use, so installing one is enough.

use std::env;
use std::ffi::OsString;

use super::download::Release;
use crate::common::prelude::*;
use crate::common::variables;

/// A supervisor started by launchd or by a desktop app has neither on its PATH.
const HOMEBREW_FOLDERS: &str = "/opt/homebrew/bin:/usr/local/bin";

#[derive(Clone, Debug)]
pub struct Tools {
    search_path: OsString,
    fallback_path: OsString,
    chosen_companion: Option<PathBuf>,
    pub(super) home: PathBuf,
    cache: PathBuf,
    pub(super) release: Option<Release>,
    pub(super) may_download: bool,
    /// Noted at the start, because an upgrade can unlink the running file.
    pub(super) own_program: PathBuf,
}

impl Tools {
    pub fn from_env() -> Result<Tools> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let home = env::home_dir().unwrap_or_default();
        let cache = variable("XDG_CACHE_HOME").map_or(home.join("Library/Caches"), PathBuf::from);
        Ok(Tools {
            search_path: variable("PATH").unwrap_or_default(),
            fallback_path: variable("HOMEBREW_PREFIX")
                .map_or(HOMEBREW_FOLDERS.into(), |prefix| Path::new(&prefix).join("bin").into()),
            chosen_companion: variable("SIMFAST_COMPANION").map(anchored),
            cache: cache.join("simfast/companion"),
            home,
            release: Release::from_env()?,
            may_download: !variables::switch("SIMFAST_NO_DOWNLOAD")?,
            own_program: env::current_exe()
                .context(Code::Supervisor, "cannot find our own program")?,
        })
    }

    /// Only the tools in `root/bin`, with `root` as the home folder.
    pub fn confined_to(self, root: &Path) -> Tools {
        let search_path = root.join("bin").into();
        Tools {
            search_path,
            fallback_path: OsString::new(),
            chosen_companion: None,
            home: root.into(),
            release: None,
            ..self
        }
    }

    pub fn xcrun(&self) -> Result<PathBuf> {
        self.find("xcrun").ok_or_else(|| {
            Code::ToolMissing.with(
                "xcrun is not on PATH: simulators need a Mac with Xcode. Reach one with --host, or try simfast without one by adding --virtual",
            )
        })
    }

    pub fn axe(&self) -> Option<PathBuf> {
        self.find("axe")
    }

    /// `None` if none is installed.
    pub fn companion(&self) -> Result<Option<PathBuf>> {
        let Some(chosen) = &self.chosen_companion else {
            let downloaded =
                || Some(self.release.as_ref()?.program(&self.cache)).filter(|path| path.is_file());
            return Ok(self.find("idb_companion").or_else(downloaded));
        };
        match self.find(chosen) {
            None => bail!(
                ToolMissing,
                [
                    format!(
                        "SIMFAST_COMPANION names {}, which is no program; correct or unset it, then run ",
                        chosen.display()
                    ),
                    shell("simfast stop --all")
                ]
            ),
            found => Ok(found),
        }
    }

    pub fn will_download(&self) -> bool {
        self.may_download && self.release.is_some()
    }

    pub(super) fn cache(&self) -> &Path {
        &self.cache
    }

    pub(super) fn find(&self, name: impl AsRef<Path>) -> Option<PathBuf> {
        let within =
            |folders: &std::ffi::OsStr| which::which_in(name.as_ref(), Some(folders), "/").ok();
        within(&self.search_path).or_else(|| within(self.fallback_path.as_ref()))
    }
}

/// A bare name is looked up on PATH. A relative path is the starting folder's, which we leave.
fn anchored(program: OsString) -> PathBuf {
    let path = PathBuf::from(program);
    if path.components().count() > 1 { std::path::absolute(&path).unwrap_or(path) } else { path }
}
