//! How the rest of the supervisor talks to the actors of one boot of a simulator.

use std::sync::OnceLock;

use ractor::{Actor, ActorStatus};
use tokio::sync::{Notify, oneshot, watch};

use super::messages::{Job, QueueMessage, QueueRef};
use super::queue::{QueueActor, QueueStatus};
use super::simulator::ActorSetup;
use crate::common::prelude::*;
use crate::device::{Phase, Simulator};
use crate::engine::SharedJournal;
use crate::supervisor::{Body, OnDrop, ProgressSender, SimulatorState, SimulatorStatus};
use crate::verbs::History;

const RELEASE_DEADLINE: Duration = Duration::from_secs(2);

type PendingResult = oneshot::Receiver<Result<Body>>;

/// Dropping it stops the simulator's actors.
pub struct SimulatorHandle {
    pub simulator: Simulator,
    pub journal: SharedJournal,
    pub history: Arc<History>,
    pub holder_has_work: Notify,
    queue: QueueRef,
    status: watch::Receiver<QueueStatus>,
    closed: OnceLock<Failure>,
}

impl SimulatorHandle {
    pub async fn start(setup: ActorSetup) -> Result<SimulatorHandle> {
        let (publish, status) = watch::channel(QueueStatus::default());
        let ActorSetup { simulator, journal, history, .. } = setup.clone();
        let spawned = Actor::spawn(None, QueueActor { setup, publish }, ()).await;
        let (queue, _) = spawned.context(Code::Supervisor, "cannot start a simulator's actors")?;
        let (holder_has_work, closed) = Default::default();
        Ok(SimulatorHandle { simulator, journal, history, holder_has_work, queue, status, closed })
    }

    /// Queues a job and waits for its result. Dropping the future cancels the job.
    pub async fn submit(&self, job: Job, notes: &ProgressSender) -> Result<Body> {
        let (_cancel, (reply, result)) = (self.cancel_on_drop(&job), oneshot::channel());
        _ = self.queue.cast(QueueMessage::Submit(job, reply));
        self.await_result(result, notes).await
    }

    /// As [`SimulatorHandle::submit`], but it is `None` at once if the job would have to wait.
    pub async fn submit_if_idle(&self, job: Job, notes: &ProgressSender) -> Option<Result<Body>> {
        let _cancel = self.cancel_on_drop(&job);
        let ((reply, result), (tell, is_queued)) = (oneshot::channel(), oneshot::channel());
        _ = self.queue.cast(QueueMessage::SubmitIfIdle(job, reply, tell));
        match is_queued.await {
            Ok(false) => None,
            _ => Some(self.await_result(result, notes).await),
        }
    }

    fn cancel_on_drop(&self, job: &Job) -> impl Drop + use<'_> {
        let cancel = job.cancel.clone();
        OnDrop(move || {
            cancel.cancel();
            _ = self.queue.cast(QueueMessage::DropAbandoned);
        })
    }

    async fn await_result(&self, mut job: PendingResult, notes: &ProgressSender) -> Result<Body> {
        let mut status = self.status.clone();
        let result = loop {
            tokio::select! {
                result = &mut job => break result,
                Ok(()) = status.changed() => {
                    let health = status.borrow_and_update().health.clone();
                    let note = health.note.filter(|_| health.phase != Phase::Ready).unwrap_or_default();
                    notes.send_if_modified(|last| std::mem::replace(last, note) != *last);
                }
            }
        };
        let stopped = "the simulator's queue stopped, so the request's outcome is unknown";
        result.map_err(|_| self.why_closed().unwrap_or(Code::OutcomeUnknown.with(stopped)))?
    }

    /// Interrupts whatever the actor is doing, and says whether it released its back end in time.
    pub async fn release_backend(&self) -> bool {
        let (done, released) = oneshot::channel();
        _ = self.queue.cast(QueueMessage::Release(done));
        timeout(RELEASE_DEADLINE, released).await.is_ok()
    }

    /// Fails the work in flight, the work that is queued, and any that comes later.
    pub fn close(&self, why: Failure) {
        _ = self.queue.cast(QueueMessage::Close(self.closed.get_or_init(|| why).clone()));
    }

    pub fn why_closed(&self) -> Option<Failure> {
        self.closed.get().cloned()
    }

    pub fn has_stopped(&self) -> bool {
        self.queue.get_status() == ActorStatus::Stopped
    }

    pub fn name(&self) -> String {
        one_line(&self.simulator.name)
    }

    pub fn queue_status(&self) -> QueueStatus {
        self.status.borrow().clone()
    }

    pub fn status(&self, holder: Option<String>) -> SimulatorStatus {
        let QueueStatus { health, is_busy, queued, restarts, last_used, .. } = self.queue_status();
        SimulatorStatus {
            udid: self.simulator.udid.clone(),
            short_id: self.simulator.short_id.clone(),
            name: self.simulator.name.clone(),
            runtime: self.simulator.runtime.clone(),
            platform: self.simulator.platform.system,
            is_physical: self.simulator.is_physical,
            state: match health.phase {
                Phase::Cold | Phase::Ready if is_busy => SimulatorState::Busy,
                Phase::Cold => SimulatorState::Cold,
                Phase::Warming => SimulatorState::Warming,
                Phase::Ready => SimulatorState::Ready,
                Phase::Restarting => SimulatorState::Restarting,
                Phase::Failed => SimulatorState::Failed,
            },
            backend: health.backend.map(String::from),
            backend_pid: health.backend_pid,
            restarts,
            queued,
            idle: last_used.map(|at| if is_busy { Duration::ZERO } else { at.elapsed() }),
            holder,
            note: health.note,
            doing: self.journal.timeline.doing(),
            last_error: self.journal.timeline.last_error(),
        }
    }
}

impl Drop for SimulatorHandle {
    fn drop(&mut self) {
        self.queue.stop(None);
    }
}
