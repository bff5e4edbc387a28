//! What the rest of the supervisor holds of one boot of a simulator.

use std::sync::OnceLock;

use ractor::{Actor, ActorRef, ActorStatus};
use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;

use super::messages::{Job, QueueMessage};
use super::queue::{QueueActor, QueueStatus};
use super::simulator::ActorSetup;
use crate::common::prelude::*;
use crate::device::{Phase, Simulator};
use crate::engine::SharedJournal;
use crate::supervisor::{Body, SimulatorState, SimulatorStatus};
use crate::verbs::History;

const RELEASE_DEADLINE: Duration = Duration::from_secs(2);

/// Dropping it stops the simulator's actors.
pub struct SimulatorHandle {
    pub simulator: Simulator,
    pub journal: SharedJournal,
    pub history: Arc<History>,
    queue: ActorRef<QueueMessage>,
    status: watch::Receiver<QueueStatus>,
    closed: OnceLock<Failure>,
}

/// Takes a job back when its caller goes away.
struct CancelOnDrop<'a>(&'a SimulatorHandle, CancellationToken);

impl SimulatorHandle {
    pub async fn start(simulator: Simulator, setup: ActorSetup) -> Result<SimulatorHandle> {
        let (publish, status) = watch::channel(QueueStatus::default());
        let (journal, history) = (setup.journal.clone(), setup.history.clone());
        let spawned = Actor::spawn(None, QueueActor, (setup, publish)).await;
        let (queue, _) = spawned.context(Code::Supervisor, "cannot start a simulator's actors")?;
        Ok(SimulatorHandle { simulator, journal, history, queue, status, closed: OnceLock::new() })
    }

    /// Queues a job and waits for its result. Dropping the future cancels the job.
    pub async fn submit(&self, job: Job, progress: &watch::Sender<String>) -> Result<Body> {
        let _on_drop = CancelOnDrop(self, job.cancel.clone());
        let (reply, result) = oneshot::channel();
        _ = self.queue.cast(QueueMessage::Submit(job, reply));
        self.await_result(result, progress).await
    }

    /// As [`SimulatorHandle::submit`], but it is `None` at once if the job would have to wait.
    pub async fn submit_if_idle(
        &self,
        job: Job,
        progress: &watch::Sender<String>,
    ) -> Option<Result<Body>> {
        let _on_drop = CancelOnDrop(self, job.cancel.clone());
        let ((reply, result), (tell, is_taken)) = (oneshot::channel(), oneshot::channel());
        _ = self.queue.cast(QueueMessage::SubmitIfIdle(job, reply, tell));
        match is_taken.await {
            Ok(false) => None,
            _ => Some(self.await_result(result, progress).await),
        }
    }

    async fn await_result(
        &self,
        mut result: oneshot::Receiver<Result<Body>>,
        progress: &watch::Sender<String>,
    ) -> Result<Body> {
        let mut status = self.status.clone();
        loop {
            tokio::select! {
                result = &mut result => return result.unwrap_or_else(|_| Err(self.why_closed().unwrap_or(
                    Code::OutcomeUnknown.with("the simulator's queue stopped, so the request's outcome is unknown"),
                ))),
                Ok(()) = status.changed() => {
                    let health = status.borrow_and_update().health.clone();
                    let note = health.note.filter(|_| health.phase != Phase::Ready).unwrap_or_default();
                    progress.send_if_modified(|last| std::mem::replace(last, note) != *last);
                }
            }
        }
    }

    /// Cuts short whatever the actor is doing, and says whether it let its back end go in time.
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

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        self.1.cancel();
        _ = self.0.queue.cast(QueueMessage::DropAbandoned);
    }
}
