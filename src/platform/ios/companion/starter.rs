//! Starts a companion, for a request that waits or in the background.

use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use tracing::instrument::WithSubscriber;

use super::client::Companion;
use crate::common::prelude::*;
use crate::platform::ios::machine::{Machine, StartFailure, StartProgress};
use crate::platform::ios::redactor::Redactor;

#[derive(Clone)]
pub struct CompanionStarter {
    pub machine: Arc<dyn Machine>,
    pub udid: String,
    pub redactor: Redactor,
}

/// A start that nobody waits for. Dropping it ends the companion.
pub struct BackgroundStart {
    task: AbortOnDropHandle<Result<Companion, StartFailure>>,
    pub ended: CancellationToken,
}

impl CompanionStarter {
    pub async fn start(&self, progress: StartProgress<'_>) -> Result<Companion, StartFailure> {
        let redactor = self.redactor.clone();
        let process = self.machine.start_companion(&self.udid, redactor.clone(), progress).await?;
        Ok(Companion::connect(process, redactor).await?)
    }

    pub fn start_in_background(self) -> BackgroundStart {
        let ended = CancellationToken::new();
        let on_drop = ended.clone().drop_guard();
        let start = async move {
            let _on_drop = on_drop;
            self.start(&|_| {}).await
        };
        let task = AbortOnDropHandle::new(tokio::spawn(start.with_current_subscriber()));
        BackgroundStart { task, ended }
    }
}

impl BackgroundStart {
    pub async fn outcome(self) -> Result<Companion, StartFailure> {
        let crashed = |error| Code::Supervisor.with(format!("starting the companion: {error}"));
        self.task.await.map_err(crashed)?
    }
}
