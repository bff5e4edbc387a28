//! The actor above a simulator's own. It holds the queue, hands down one job at a time, and
//! restarts the actor below if that panics. It never waits for a device.
//!
//! The jobs are here and not in the mailbox below, which is unbounded and dies with its actor.

use ractor::{Actor, ActorProcessingErr, ActorRef, SupervisionEvent};
use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;
use tracing::error;

use super::messages::{ActorEvent, Job, QueueMessage, SimulatorMessage};
use super::simulator::{ActorSetup, ActorStart, SimulatorActor, Use};
use crate::common::prelude::*;
use crate::device::{Health, Phase};
use crate::supervisor::{Body, Settings};

const MAX_QUEUED: usize = 64;
/// An actor that crashes younger than this waits out the rest before its restart.
const SHORTEST_LIFE: Duration = Duration::from_millis(400);

pub struct QueueActor;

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

pub struct QueueState {
    setup: ActorSetup,
    /// The actor below and when it started, unless it is between lives.
    actor: Option<(ActorRef<SimulatorMessage>, Instant)>,
    life: u64,
    waiting: VecDeque<QueuedJob>,
    running: Option<QueuedJob>,
    /// Cuts short whatever the actor below is doing.
    interrupt: CancellationToken,
    awaiting_release: Vec<oneshot::Sender<()>>,
    closed: Option<Failure>,
    status: QueueStatus,
    publish: watch::Sender<QueueStatus>,
}

struct QueuedJob {
    job: Job,
    reply: oneshot::Sender<Result<Body>>,
    is_retry: bool,
}

impl Actor for QueueActor {
    type Msg = QueueMessage;
    type State = QueueState;
    type Arguments = (ActorSetup, watch::Sender<QueueStatus>);

    async fn pre_start(
        &self,
        myself: ActorRef<QueueMessage>,
        (setup, publish): Self::Arguments,
    ) -> Result<QueueState, ActorProcessingErr> {
        myself.cast(QueueMessage::StartActor)?;
        Ok(QueueState {
            setup,
            actor: None,
            life: 0,
            waiting: VecDeque::new(),
            running: None,
            interrupt: CancellationToken::new(),
            awaiting_release: Vec::new(),
            closed: None,
            status: QueueStatus::default(),
            publish,
        })
    }

    async fn handle(
        &self,
        myself: ActorRef<QueueMessage>,
        message: QueueMessage,
        state: &mut QueueState,
    ) -> Result<(), ActorProcessingErr> {
        state.waiting.retain(|queued| !queued.job.cancel.is_cancelled());
        match message {
            QueueMessage::Submit(job, reply) => {
                state.admit(QueuedJob { job, reply, is_retry: false })
            }
            QueueMessage::SubmitIfIdle(job, reply, tell) => {
                // Another watcher's job is soon over.
                let is_idle =
                    state.running.iter().chain(&state.waiting).all(|it| it.job.is_from_watcher());
                if tell.send(is_idle).is_ok() && is_idle {
                    state.admit(QueuedJob { job, reply, is_retry: false })
                }
            }
            QueueMessage::DropAbandoned => {}
            QueueMessage::Release(done) => {
                state.awaiting_release.push(done);
                state.release();
            }
            QueueMessage::Close(why) => {
                state.waiting.drain(..).for_each(|queued| _ = queued.reply.send(Err(why.clone())));
                state.closed = Some(why);
                state.release();
            }
            QueueMessage::StartActor => state.start_actor(myself).await,
            QueueMessage::FromActor { life, event } if life == state.life => state.note(event),
            QueueMessage::FromActor { .. } => {}
        }
        state.advance();
        Ok(())
    }

    // The default would stop this actor too.
    async fn handle_supervisor_evt(
        &self,
        myself: ActorRef<QueueMessage>,
        event: SupervisionEvent,
        state: &mut QueueState,
    ) -> Result<(), ActorProcessingErr> {
        if let SupervisionEvent::ActorFailed(..) | SupervisionEvent::ActorTerminated(..) = event
            && let Some((_, started)) = state.actor.take()
        {
            error!(udid = state.setup.udid, "the actor crashed, and is being restarted");
            state.note_crash();
            myself.send_after(SHORTEST_LIFE.saturating_sub(started.elapsed()), || {
                QueueMessage::StartActor
            });
        }
        Ok(())
    }
}

impl QueueState {
    fn admit(&mut self, queued: QueuedJob) {
        let is_full = self.waiting.len() >= MAX_QUEUED;
        let full = || {
            Code::Limit.with(format!(
            "this simulator already has the limit of {MAX_QUEUED} requests queued; wait for them, or use another"
        ))
        };
        match self.closed.clone().or(is_full.then(full)) {
            Some(refusal) => _ = queued.reply.send(Err(refusal)),
            None => {
                // Watchers give way.
                let ahead = self
                    .waiting
                    .iter()
                    .rposition(|it| queued.job.is_from_watcher() || !it.job.is_from_watcher());
                self.waiting.insert(ahead.map_or(0, |at| at + 1), queued)
            }
        }
    }

    /// Hands down the next job if the actor below is free, and publishes the status.
    fn advance(&mut self) {
        if let (Some((actor, _)), None) = (&self.actor, &self.running)
            && let Some(next) = self.waiting.pop_front()
        {
            _ = actor.cast(SimulatorMessage::Run(next.job.clone(), self.interrupt.clone()));
            if !next.job.is_from_watcher() || self.status.in_use.is_none() {
                (self.status.in_use, self.status.last_used) =
                    (Some(next.job.settings), Some(Instant::now()));
            }
            self.running = Some(next);
        }
        self.status.is_busy = self.running.as_ref().is_some_and(|it| !it.job.is_from_watcher());
        self.status.queued = self.waiting.len();
        self.publish.send_replace(self.status.clone());
        self.setup.journal.timeline.wake_watchers();
    }

    fn release(&mut self) {
        std::mem::take(&mut self.interrupt).cancel();
        match &self.actor {
            Some((actor, _)) => _ = actor.cast(SimulatorMessage::Release),
            None => {
                self.note_health(Health::default());
                self.note(ActorEvent::Released);
            }
        }
    }

    async fn start_actor(&mut self, myself: ActorRef<QueueMessage>) {
        let in_use = self.status.in_use.zip(self.status.last_used);
        let start = ActorStart {
            setup: self.setup.clone(),
            queue: myself.clone(),
            life: self.life,
            in_use: in_use.map(|(settings, ended)| Use {
                settings,
                ended,
                interrupt: self.interrupt.clone(),
            }),
        };
        match Actor::spawn_linked(None, SimulatorActor, start, myself.get_cell()).await {
            Ok((actor, _)) => self.actor = Some((actor, Instant::now())),
            Err(error) => {
                error!(udid = self.setup.udid, "cannot start the actor: {error}");
                myself.send_after(SHORTEST_LIFE, || QueueMessage::StartActor);
            }
        }
    }

    fn note(&mut self, event: ActorEvent) {
        match event {
            ActorEvent::Finished(result) => self.finish(|_| result),
            ActorEvent::Interrupted => {
                let why = self.closed.clone().unwrap_or(
                    Code::Cancelled.with(message![Advice::Stop, " cancelled the request"]),
                );
                self.finish(|job| match job.work.may_retry() {
                    true => Err(why),
                    false => bail!(
                        OutcomeUnknown,
                        [
                            why.message,
                            " part-way, so the outcome is unknown; ",
                            Advice::See,
                            " shows the screen"
                        ]
                    ),
                });
            }
            ActorEvent::Released => {
                // A job that was handed down meanwhile has the simulator in use again.
                self.status.in_use = self.running.as_ref().map(|running| running.job.settings);
                self.advance();
                self.awaiting_release.drain(..).for_each(|done| _ = done.send(()));
            }
            ActorEvent::HealthChanged(health) => self.note_health(health),
        }
    }

    /// The status goes out first, so that a caller who has its answer finds the simulator free.
    fn finish(&mut self, result: impl FnOnce(&Job) -> Result<Body>) {
        let Some(QueuedJob { job, reply, .. }) = self.running.take() else { return };
        if !job.is_from_watcher() {
            self.status.last_used = Some(Instant::now());
        }
        self.advance();
        _ = reply.send(result(&job));
    }

    fn note_health(&mut self, health: Health) {
        let is_new_restart =
            health.phase == Phase::Restarting && self.status.health.phase != Phase::Restarting;
        self.status.restarts += u32::from(is_new_restart);
        let is_new_failure =
            health.phase == Phase::Failed && self.status.health.note != health.note;
        if let Some(why) = health.note.clone().filter(|_| is_new_restart || is_new_failure) {
            self.setup.journal.timeline.note_fault(Code::Device.with(why));
        }
        self.status.health = health;
    }

    fn note_crash(&mut self) {
        self.life += 1;
        let note = Some("its actor crashed".into());
        self.note_health(match self.status.in_use {
            Some(_) => Health { phase: Phase::Restarting, note, ..Health::default() },
            None => Health::default(),
        });
        let may_retry = |it: &mut QueuedJob| it.job.work.may_retry() && !it.is_retry;
        if let Some(again) = self.running.take_if(may_retry).filter(|_| self.closed.is_none()) {
            self.waiting.push_front(QueuedJob { is_retry: true, ..again });
        }
        let why = "the simulator's actor crashed during the request, so its outcome is unknown";
        self.finish(|_| {
            bail!(
                OutcomeUnknown,
                ["{why}. No input was sent again: ", Advice::See, " shows the screen"]
            )
        });
        if !self.awaiting_release.is_empty() {
            self.release();
        }
        self.advance();
    }
}
