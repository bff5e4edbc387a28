//! The request in hand, as far as its jobs need it.

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::agent::Agent;
use super::handle::SimulatorHandle;
use super::messages::Job;
use crate::failure::Result;
use crate::wire::{Body, Settings, Work};

pub struct Asker<'a> {
    pub request: u64,
    pub agent: Agent,
    pub settings: Settings,
    pub progress: &'a watch::Sender<String>,
}

impl Asker<'_> {
    pub fn tell(&self, note: impl Into<String>) {
        self.progress.send_replace(note.into());
    }

    pub async fn submit(&self, handle: &SimulatorHandle, work: Work) -> Result<Body> {
        handle.submit(self.job(work), self.progress).await
    }

    pub fn job(&self, work: Work) -> Job {
        Job {
            request: self.request,
            agent: self.agent.id(),
            agent_label: self.agent.label(),
            work,
            settings: self.settings,
            cancel: CancellationToken::new(),
        }
    }
}
