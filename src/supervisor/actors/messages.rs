//! The typed messages of a simulator's two actors.

use ractor::{ActorProcessingErr, ActorRef};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use crate::common::prelude::*;
use crate::device::Health;
use crate::supervisor::agent::Agent;
use crate::supervisor::{Body, Settings, Work};

pub type QueueRef = ActorRef<QueueMessage>;
pub type SimulatorRef = ActorRef<SimulatorMessage>;
pub type ActorResult<T = ()> = Result<T, ActorProcessingErr>;

pub enum QueueMessage {
    Submit(Job, oneshot::Sender<Result<Body>>),
    /// As `Submit`, but only if no agent has work here. The last sender tells whether it was queued.
    SubmitIfIdle(Job, oneshot::Sender<Result<Body>>, oneshot::Sender<bool>),
    /// A caller has gone away, and its job may still be queued.
    DropAbandoned,
    /// Interrupt the simulator's actor, and answer once it has released its back end.
    Release(oneshot::Sender<()>),
    /// Fail all work, present and future, for this reason.
    Close(Failure),
    StartActor,
    /// The number is the sender's generation, as an actor's last events can arrive after its crash.
    FromActor(u64, ActorEvent),
}

pub enum SimulatorMessage {
    /// The token interrupts the job, and the healing after it, at any point.
    Run(Job, CancellationToken),
    Release,
    /// The back end has died, or is due another try.
    Heal,
    /// Holds the number of jobs run when the timer was set. It is ignored if more have run since.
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
    /// `None` for a watcher.
    pub agent: Option<Box<Agent>>,
    pub work: Work,
    pub settings: Settings,
    /// Fires when the caller goes away.
    pub cancel: CancellationToken,
}

impl Job {
    /// Such a job is not on the timeline, and does not keep a back end from being released.
    pub fn is_from_watcher(&self) -> bool {
        self.agent.is_none()
    }
}
