//! The actor that supervises a simulator's actor. It holds the queue, passes on one job at a time,
//! and restarts that actor if it panics. It never waits for a device.
//!
//! The jobs are kept here because a mailbox is unbounded, and is lost when its actor crashes.

use ractor::{Actor, SupervisionEvent};
use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;
use tracing::error;

use super::messages::*;
use super::simulator::{ActorSetup, LastJob, SimulatorActor};
use crate::common::prelude::*;
use crate::device::{Health, Phase};
use crate::supervisor::{Body, Settings};

const MAX_QUEUED: usize = 64;
/// The least time between two starts of the simulator's actor.
const RESTART_INTERVAL: Duration = Duration::from_millis(400);

pub struct QueueActor {
    pub setup: ActorSetup,
    pub publish: watch::Sender<QueueStatus>,
}

/// Published after each message, so that `ps` waits for no actor.
#[derive(Clone, Default)]
pub struct QueueStatus {
    pub health: Health,
    pub is_busy: bool,
    pub queued: usize,
    pub restarts: u32,
    /// The settings of the last job, until the back end is released.
    pub in_use: Option<Settings>,
    pub last_used: Option<Instant>,
}

#[derive(Default)]
pub struct Queue {
    /// The simulator's actor and when it started. `None` while it waits for a restart.
    actor: Option<(SimulatorRef, Instant)>,
    /// How often that actor has crashed.
    generation: u64,
    waiting: VecDeque<QueuedJob>,
    running: Option<QueuedJob>,
    /// Interrupts whatever the simulator's actor is doing.
    interrupt: CancellationToken,
    awaiting_release: Vec<oneshot::Sender<()>>,
    closed: Option<Failure>,
    status: QueueStatus,
}

struct QueuedJob {
    job: Job,
    reply: oneshot::Sender<Result<Body>>,
    is_retry: bool,
}

impl Actor for QueueActor {
    type Msg = QueueMessage;
    type State = Queue;
    type Arguments = ();

    async fn pre_start(&self, me: QueueRef, (): ()) -> ActorResult<Queue> {
        me.cast(QueueMessage::StartActor)?;
        Ok(Queue::default())
    }

    async fn handle(&self, me: QueueRef, message: QueueMessage, queue: &mut Queue) -> ActorResult {
        queue.waiting.retain(|queued| !queued.job.cancel.is_cancelled());
        match message {
            QueueMessage::Submit(job, reply) => queue.admit(job, reply),
            QueueMessage::SubmitIfIdle(job, reply, tell) => {
                // A watcher's job is short, so it is worth waiting for.
                let mut jobs = queue.running.iter().chain(&queue.waiting);
                let is_idle = jobs.all(|it| it.job.is_from_watcher());
                if tell.send(is_idle).is_ok() && is_idle {
                    queue.admit(job, reply)
                }
            }
            QueueMessage::Release(done) => {
                queue.awaiting_release.push(done);
                self.release(queue);
            }
            QueueMessage::Close(why) => {
                queue.waiting.drain(..).for_each(|queued| _ = queued.reply.send(Err(why.clone())));
                queue.closed = Some(why);
                self.release(queue);
            }
            QueueMessage::StartActor => self.start_actor(queue, me).await,
            QueueMessage::FromActor(of, event) if of == queue.generation => self.note(queue, event),
            QueueMessage::FromActor(..) | QueueMessage::DropAbandoned => {}
        }
        self.advance(queue);
        Ok(())
    }

    // The default would stop this actor too.
    async fn handle_supervisor_evt(
        &self,
        me: QueueRef,
        event: SupervisionEvent,
        queue: &mut Queue,
    ) -> ActorResult {
        if let SupervisionEvent::ActorFailed(..) | SupervisionEvent::ActorTerminated(..) = event
            && let Some((_, started)) = queue.actor.take()
        {
            error!(udid = self.setup.simulator.udid, "the actor crashed, and is being restarted");
            self.note_crash(queue);
            let delay = RESTART_INTERVAL.saturating_sub(started.elapsed());
            me.send_after(delay, || QueueMessage::StartActor);
        }
        Ok(())
    }
}

impl Queue {
    fn admit(&mut self, job: Job, reply: oneshot::Sender<Result<Body>>) {
        if let Some(why) = &self.closed {
            _ = reply.send(Err(why.clone()));
        } else if self.waiting.len() >= MAX_QUEUED {
            let limit = format!("the limit of {MAX_QUEUED} requests queued");
            let why = format!("this simulator already has {limit}; wait for them, or use another");
            _ = reply.send(Err(Code::Limit.with(why)));
        } else {
            // An agent's job goes ahead of the watchers' jobs at the end of the queue.
            let stays_ahead = |it: &QueuedJob| job.is_from_watcher() || !it.job.is_from_watcher();
            let place = self.waiting.iter().rposition(stays_ahead).map_or(0, |at| at + 1);
            self.waiting.insert(place, QueuedJob { job, reply, is_retry: false })
        }
    }
}

impl QueueActor {
    /// Passes on the next job if the simulator's actor is free, and publishes the status.
    fn advance(&self, queue: &mut Queue) {
        let Queue { actor, running, waiting, interrupt, status, .. } = queue;
        if let (Some((actor, _)), None) = (actor, &running)
            && let Some(next) = waiting.pop_front()
        {
            _ = actor.cast(SimulatorMessage::Run(next.job.clone(), interrupt.clone()));
            if !next.job.is_from_watcher() || status.in_use.is_none() {
                (status.in_use, status.last_used) = (Some(next.job.settings), Some(Instant::now()));
            }
            *running = Some(next);
        }
        status.is_busy = running.as_ref().is_some_and(|it| !it.job.is_from_watcher());
        status.queued = waiting.len();
        self.publish.send_replace(status.clone());
        self.setup.journal.timeline.wake_watchers();
    }

    fn release(&self, queue: &mut Queue) {
        std::mem::take(&mut queue.interrupt).cancel();
        if let Some((actor, _)) = &queue.actor {
            _ = actor.cast(SimulatorMessage::Release);
        } else {
            self.note_health(queue, Health::default());
            self.note(queue, ActorEvent::Released);
        }
    }

    async fn start_actor(&self, queue: &mut Queue, me: QueueRef) {
        let (setup, generation) = (self.setup.clone(), queue.generation);
        let actor = SimulatorActor { setup, queue: me.clone(), generation };
        let in_use = queue.status.in_use.zip(queue.status.last_used);
        let interrupt = queue.interrupt.clone();
        let last_job = in_use.map(|(settings, ended)| LastJob { settings, ended, interrupt });
        match Actor::spawn_linked(None, actor, last_job, me.get_cell()).await {
            Ok((actor, _)) => queue.actor = Some((actor, Instant::now())),
            Err(error) => {
                error!(udid = self.setup.simulator.udid, "cannot start the actor: {error}");
                me.send_after(RESTART_INTERVAL, || QueueMessage::StartActor);
            }
        }
    }

    fn note(&self, queue: &mut Queue, event: ActorEvent) {
        match event {
            ActorEvent::Finished(result) => self.finish(queue, result),
            ActorEvent::Interrupted => {
                let stopped = message![Advice::Stop, " or a shutdown cancelled the request"];
                let mut why = queue.closed.clone().unwrap_or(Code::Cancelled.with(stopped));
                if queue.running.as_ref().is_some_and(|it| !it.job.work.may_retry()) {
                    let part_way = why.message.and(" part-way, so the outcome is unknown; ");
                    why = outcome_unknown(part_way);
                }
                self.finish(queue, Err(why));
            }
            ActorEvent::Released => {
                // If a job was passed on meanwhile, the simulator is in use again.
                queue.status.in_use = queue.running.as_ref().map(|running| running.job.settings);
                self.advance(queue);
                queue.awaiting_release.drain(..).for_each(|done| _ = done.send(()));
            }
            ActorEvent::HealthChanged(health) => self.note_health(queue, health),
        }
    }

    /// The status goes out first, so that a caller who has its answer finds the simulator free.
    fn finish(&self, queue: &mut Queue, result: Result<Body>) {
        let Some(QueuedJob { job, reply, .. }) = queue.running.take() else { return };
        if !job.is_from_watcher() {
            queue.status.last_used = Some(Instant::now());
        }
        self.advance(queue);
        _ = reply.send(result);
    }

    fn note_health(&self, Queue { status, .. }: &mut Queue, health: Health) {
        let is_new_restart =
            health.phase == Phase::Restarting && status.health.phase != Phase::Restarting;
        status.restarts += u32::from(is_new_restart);
        let is_new_failure = health.phase == Phase::Failed && status.health.note != health.note;
        if let Some(why) = health.note.clone().filter(|_| is_new_restart || is_new_failure) {
            self.setup.journal.timeline.note_fault(Code::Device.with(why));
        }
        status.health = health;
    }

    fn note_crash(&self, queue: &mut Queue) {
        queue.generation += 1;
        let note = Some("its actor crashed".into());
        let restarting = Health { phase: Phase::Restarting, note, ..Health::default() };
        self.note_health(queue, queue.status.in_use.map_or(Health::default(), |_| restarting));
        let may_retry = |it: &mut QueuedJob| it.job.work.may_retry() && !it.is_retry;
        if let Some(again) = queue.running.take_if(may_retry).filter(|_| queue.closed.is_none()) {
            queue.waiting.push_front(QueuedJob { is_retry: true, ..again });
        }
        let why = "the simulator's actor crashed during the request, so its outcome is unknown";
        self.finish(queue, Err(outcome_unknown(message!["{why}. No input was sent again: "])));
        if !queue.awaiting_release.is_empty() {
            self.release(queue);
        }
        self.advance(queue);
    }
}

fn outcome_unknown(why: Message) -> Failure {
    Code::OutcomeUnknown.with(message![why, Advice::See, " shows the screen"])
}
