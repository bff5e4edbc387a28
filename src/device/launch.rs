//! Gets a companion running: finds or downloads the program, and starts it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use tracing::instrument::WithSubscriber;

use super::companion::Companion;
use super::{COMPANION_INSTALL, Tools};
use crate::failure::{Code, Failure};

const DOWNLOAD_BACKOFF: Duration = Duration::from_secs(300);

pub struct Launch {
    pub tools: Arc<Tools>,
    pub udid: String,
    pub socket_folder: PathBuf,
}

pub struct Failed {
    pub failure: Failure,
    /// Set if the usual back-off is too short.
    pub backoff: Option<Duration>,
}

/// A launch that nobody waits for. Dropping it ends the companion.
pub struct Background {
    task: AbortOnDropHandle<Result<Companion, Failed>>,
    pub ended: CancellationToken,
}

impl Launch {
    pub async fn run(self, progress: impl Fn(String)) -> Result<Companion, Failed> {
        let tools = &self.tools;
        let program = match (tools.companion()?, &tools.release) {
            (Some(program), _) => program,
            (None, Some(release)) if tools.may_download => {
                let installed = release.install(tools.cache(), progress).await;
                installed.map_err(|failure| Failed { failure, backoff: Some(DOWNLOAD_BACKOFF) })?
            }
            (None, _) => {
                let missing = format!("idb_companion is not installed; run `{COMPANION_INSTALL}`");
                return Err(Code::ToolMissing.with(missing).into());
            }
        };
        Ok(Companion::start(tools, &program, &self.udid, &self.socket_folder).await?)
    }

    pub fn in_background(self) -> Background {
        let ended = CancellationToken::new();
        let on_drop = ended.clone().drop_guard();
        let launch = async move {
            let _on_drop = on_drop;
            self.run(|_| {}).await
        };
        Background {
            task: AbortOnDropHandle::new(tokio::spawn(launch.with_current_subscriber())),
            ended,
        }
    }
}

impl Background {
    pub async fn outcome(self) -> Result<Companion, Failed> {
        let crashed = |error| Code::Supervisor.with(format!("starting the companion: {error}"));
        self.task.await.map_err(crashed)?
    }
}

impl From<Failure> for Failed {
    fn from(failure: Failure) -> Failed {
        Failed { failure, backoff: None }
    }
}
