//! What one boot of a simulator keeps outside its actor, so that a restart loses none of it.
//!
//! The queue is here and not in the actor's mailbox, which is unbounded and dies with the actor.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ractor::ActorRef;
use tokio::sync::{oneshot, watch};
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use super::actor::Message;
use super::log;
use crate::device::{Health, Phase, Simctl, Simulator};
use crate::engine::Journal;
use crate::failure::{Failure, Result, bail};
use crate::wire::{Body, RuntimeDir, Settings, SimulatorStatus, State, Work};

const MAX_QUEUED: usize = 64;
const RELEASE_DEADLINE: Duration = Duration::from_secs(2);

pub struct Slot {
    pub simulator: Simulator,
    /// When it came up, unless that was before the supervisor did.
    pub booted: Option<Instant>,
    pub simctl: Simctl,
    pub dir: RuntimeDir,
    pub journal: Arc<Mutex<Journal>>,
    pub log: tracing::Dispatch,
    health: watch::Sender<Health>,
    inner: Mutex<Inner>,
}

pub struct Job {
    pub work: Work,
    pub settings: Settings,
    /// Fires when the caller goes away.
    pub cancel: CancellationToken,
    pub reply: oneshot::Sender<Result<Body>>,
}

pub enum Task {
    /// The token cuts the job short wherever it is.
    Run(Job, CancellationToken),
    Release(Vec<oneshot::Sender<()>>),
}

#[derive(Default)]
struct Inner {
    actor: Option<ActorRef<Message>>,
    queue: VecDeque<Job>,
    awaiting_release: Vec<oneshot::Sender<()>>,
    interrupt: CancellationToken,
    is_busy: bool,
    /// The settings of the last request, until the companion is released.
    in_use: Option<Settings>,
    last_used: Option<Instant>,
    restarts: u32,
    closed: Option<Failure>,
}

impl Slot {
    pub fn new(
        simulator: Simulator,
        booted: Option<Instant>,
        simctl: Simctl,
        dir: RuntimeDir,
    ) -> Slot {
        let prefix: String =
            simulator.udid.chars().filter(char::is_ascii_alphanumeric).take(8).collect();
        let log = log::to_file(dir.path().join(format!("{prefix}.log")));
        Slot {
            simulator,
            booted,
            simctl,
            dir,
            journal: Arc::default(),
            log,
            health: watch::Sender::default(),
            inner: Mutex::default(),
        }
    }

    /// Queues work and waits for its result. Dropping the future cancels the work.
    pub async fn submit(
        &self,
        work: Work,
        settings: Settings,
        progress: &watch::Sender<String>,
    ) -> Result<Body> {
        let cancel = CancellationToken::new();
        let _on_drop = cancel.clone().drop_guard();
        let mut health = self.health.subscribe();
        for _ in 0..if work.only_reads() { 2 } else { 1 } {
            let (reply, mut result) = oneshot::channel();
            self.enqueue(Job { work: work.clone(), settings, cancel: cancel.clone(), reply })?;
            loop {
                tokio::select! {
                    result = &mut result => match result {
                        Ok(result) => return result,
                        Err(_) => break,
                    },
                    Ok(()) = health.changed() => {
                        let health = health.borrow_and_update().clone();
                        progress.send_replace(health.note.filter(|_| health.phase != Phase::Ready).unwrap_or_default());
                    }
                }
            }
        }
        bail!(
            OutcomeUnknown,
            "the simulator's actor crashed during the request, so its outcome is unknown. No input was sent again: `see` shows the screen"
        )
    }

    fn enqueue(&self, job: Job) -> Result<()> {
        let mut inner = self.inner();
        inner.closed.clone().map_or(Ok(()), Err)?;
        inner.queue.retain(|queued| !queued.cancel.is_cancelled());
        if inner.queue.len() >= MAX_QUEUED {
            bail!(
                Limit,
                "this simulator already has the limit of {MAX_QUEUED} requests queued; wait for them, or use another"
            );
        }
        inner.queue.push_back(job);
        inner.wake();
        Ok(())
    }

    /// Cuts short whatever the actor is doing, and says whether it let its companion go in time.
    pub async fn release_companion(&self) -> bool {
        let (done, released) = oneshot::channel();
        {
            let mut inner = self.inner();
            inner.awaiting_release.push(done);
            std::mem::take(&mut inner.interrupt).cancel();
            inner.wake();
        }
        timeout(RELEASE_DEADLINE, released).await.is_ok()
    }

    /// Fails the work that is queued, and any that comes later.
    pub fn turn_away(&self, why: Failure) {
        let mut inner = self.inner();
        inner.queue.drain(..).for_each(|job| _ = job.reply.send(Err(why.clone())));
        inner.closed = Some(why);
    }

    pub fn close(&self, why: Failure) {
        self.turn_away(why);
        let inner = self.inner();
        inner.interrupt.cancel();
        inner.actor.iter().for_each(|actor| actor.stop(None));
    }

    pub fn why_closed(&self) -> Option<Failure> {
        self.inner().closed.clone()
    }

    pub fn attach(&self, actor: ActorRef<Message>) {
        let mut inner = self.inner();
        if inner.closed.is_some() {
            actor.stop(None);
        }
        inner.actor = Some(actor);
        inner.wake();
    }

    pub fn note_actor_crash(&self) {
        let mut inner = self.inner();
        (inner.actor, inner.is_busy) = (None, false);
        let is_in_use = inner.in_use.is_some();
        drop(inner);
        let note = Some("its actor crashed".into());
        self.report(if is_in_use {
            Health { phase: Phase::Restarting, note, ..Health::default() }
        } else {
            Health::default()
        });
    }

    pub fn next_task(&self) -> Option<Task> {
        let mut inner = self.inner();
        if !inner.awaiting_release.is_empty() {
            return Some(Task::Release(std::mem::take(&mut inner.awaiting_release)));
        }
        let job = std::iter::from_fn(|| inner.queue.pop_front())
            .find(|job| !job.cancel.is_cancelled())?;
        (inner.is_busy, inner.in_use, inner.last_used) =
            (true, Some(job.settings), Some(Instant::now()));
        Some(Task::Run(job, inner.interrupt.clone()))
    }

    pub fn finish_job(&self) {
        let mut inner = self.inner();
        (inner.is_busy, inner.last_used) = (false, Some(Instant::now()));
    }

    pub fn note_released(&self) {
        self.inner().in_use = None;
    }

    /// The settings under which to keep the simulator warm, if it is to be.
    pub fn in_use(&self) -> Option<Settings> {
        self.inner().in_use
    }

    /// What cuts short the actor's own errands. `None` if a release is waiting for it already.
    pub fn interrupt(&self) -> Option<CancellationToken> {
        let inner = self.inner();
        inner.awaiting_release.is_empty().then(|| inner.interrupt.clone())
    }

    pub fn last_used(&self) -> Option<Instant> {
        self.inner().last_used
    }

    pub fn has_failed(&self) -> bool {
        self.health.borrow().phase == Phase::Failed
    }

    pub fn report(&self, health: Health) {
        let is_restart = health.phase == Phase::Restarting;
        if self.health.send_replace(health).phase != Phase::Restarting && is_restart {
            self.inner().restarts += 1;
        }
    }

    pub fn history(&self) -> Vec<String> {
        self.journal.lock().unwrap_or_else(PoisonError::into_inner).history()
    }

    pub fn status(&self, holder: Option<String>) -> SimulatorStatus {
        let (health, inner) = (self.health.borrow().clone(), self.inner());
        SimulatorStatus {
            udid: self.simulator.udid.clone(),
            name: self.simulator.name.clone(),
            runtime: self.simulator.runtime.clone(),
            state: match health.phase {
                Phase::Cold | Phase::Ready if inner.is_busy => State::Busy,
                Phase::Cold => State::Cold,
                Phase::Warming => State::Warming,
                Phase::Ready => State::Ready,
                Phase::Restarting => State::Restarting,
                Phase::Failed => State::Failed,
            },
            backend: health.backend.map(String::from),
            companion_pid: health.companion_pid,
            restarts: inner.restarts,
            queued: inner.queue.iter().filter(|job| !job.cancel.is_cancelled()).count(),
            idle: inner
                .last_used
                .map(|at| if inner.is_busy { Duration::ZERO } else { at.elapsed() }),
            holder,
            note: health.note,
        }
    }

    fn inner(&self) -> MutexGuard<'_, Inner> {
        self.inner.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Inner {
    /// If the actor is between lives, its successor is woken when it attaches.
    fn wake(&self) {
        self.actor.iter().for_each(|actor| _ = actor.cast(Message::Wake));
    }
}
