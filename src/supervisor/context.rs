//! The request in hand, as far as its jobs need it.

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::actors::handle::SimulatorHandle;
use super::actors::messages::Job;
use super::agent::Agent;
use super::{Body, Settings, Work};
use crate::common::prelude::*;

pub struct RequestContext<'a> {
    pub request: u64,
    pub agent: Agent,
    pub settings: Settings,
    pub progress: &'a watch::Sender<String>,
}

impl RequestContext<'_> {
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
