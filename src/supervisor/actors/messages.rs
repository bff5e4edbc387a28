//! The typed messages of a simulator's two actors.

use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use crate::common::prelude::*;
use crate::device::Health;
use crate::engine::AgentId;
use crate::supervisor::{Body, Settings, Work};

pub enum QueueMessage {
    Submit(Job, oneshot::Sender<Result<Body>>),
    /// As `Submit`, but only if nothing else is to be done. The last part hears whether it was taken.
    SubmitIfIdle(Job, oneshot::Sender<Result<Body>>, oneshot::Sender<bool>),
    /// A caller has gone away, and its job may still be queued.
    DropAbandoned,
    /// Cut short what the simulator's actor is doing, and answer once it has let its back end go.
    Release(oneshot::Sender<()>),
    /// Fail all work, present and future, for this reason.
    Close(Failure),
    StartActor,
    /// `life` numbers the actors, as a crash can overtake the last events of the one that crashed.
    FromActor {
        life: u64,
        event: ActorEvent,
    },
}

pub enum SimulatorMessage {
    /// The token cuts short the job, and the healing after it, wherever they are.
    Run(Job, CancellationToken),
    Release,
    /// The back end has died, or is due another try.
    Heal,
    /// The number of jobs run when the timer was set, so that an old timer ends no newer use.
    IdleTimeout(u64),
}

pub enum ActorEvent {
    Finished(Result<Body>),
    Interrupted,
    Released,
    HealthChanged(Health),
}

#[derive(Clone)]
pub struct Job {
    /// The request's number, which the supervisor's log gives too.
    pub request: u64,
    pub agent: AgentId,
    pub agent_label: Option<String>,
    pub work: Work,
    pub settings: Settings,
    /// Fires when the caller goes away.
    pub cancel: CancellationToken,
}

impl Job {
    /// Such a job is not on the timeline, and does not keep a back end from being released.
    pub fn is_from_watcher(&self) -> bool {
        self.agent == AgentId::WATCHER
    }
}
