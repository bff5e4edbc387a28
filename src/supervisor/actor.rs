//! One simulator's actor. It owns the engine, and so the companion, the cache and the settle policy.

use std::sync::Arc;

use ractor::{Actor, ActorProcessingErr, ActorRef};
use tokio::time::{Instant, sleep_until};
use tokio_util::task::AbortOnDropHandle;
use tracing::instrument::WithSubscriber;
use tracing::{info, warn};

use super::slot::{Job, Slot, Task};
use crate::device::{Apps, Device, Link};
use crate::engine::Engine;
use crate::failure::{Code, Result};
use crate::wire::{Body, Work, failure_in};

pub struct SimulatorActor;

pub enum Message {
    /// Look at the queue, the idle timer and the companion. Each says for itself whether anything
    /// is due, so a stale wake-up does no harm.
    Wake,
}

/// A panic skips `post_stop`, so everything here cleans up by being dropped.
pub struct State {
    slot: Arc<Slot>,
    engine: Engine<Link>,
    alarm: Option<AbortOnDropHandle<()>>,
}

impl Actor for SimulatorActor {
    type Msg = Message;
    type State = State;
    type Arguments = Arc<Slot>;

    async fn pre_start(
        &self,
        _: ActorRef<Message>,
        slot: Arc<Slot>,
    ) -> Result<State, ActorProcessingErr> {
        let apps = Apps { simctl: slot.simctl.clone(), udid: slot.simulator.udid.clone() };
        let reported_to = slot.clone();
        let link = Link::new(apps, slot.booted, slot.dir.path().into(), move |health| {
            reported_to.report(health)
        });
        Ok(State { engine: Engine::new(link, slot.journal.clone()), slot, alarm: None })
    }

    async fn handle(
        &self,
        myself: ActorRef<Message>,
        Message::Wake: Message,
        state: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        let log = state.slot.log.clone();
        state.do_what_is_due().with_subscriber(log).await;
        state.set_alarm(myself);
        Ok(())
    }
}

impl State {
    async fn do_what_is_due(&mut self) {
        while let Some(task) = self.slot.next_task() {
            match task {
                Task::Release(waiting) => {
                    self.release("stopped").await;
                    waiting.into_iter().for_each(|done| _ = done.send(()));
                }
                Task::Run(job, interrupt) => {
                    let result = interrupt.run_until_cancelled(self.run(&job)).await;
                    self.slot.finish_job();
                    _ = job.reply.send(result.unwrap_or_else(|| self.interrupted(&job.work)));
                }
            }
        }
        match (self.slot.in_use(), self.idle_deadline()) {
            (_, Some(deadline)) if deadline <= Instant::now() => self.release("idle").await,
            // A companion starts only for a simulator that somebody is using.
            (Some(settings), _) if !settings.axe_only && self.slot.why_closed().is_none() => {
                if let Some(interrupt) = self.slot.interrupt() {
                    interrupt.run_until_cancelled(self.engine.device.heal()).await;
                }
            }
            _ => {}
        }
    }

    async fn run(&mut self, job: &Job) -> Result<Body> {
        let (engine, began) = (&mut self.engine, Instant::now());
        engine.device.use_axe_only(job.settings.axe_only);
        if !job.settings.axe_only {
            engine.device.retry_behind_axe().await;
        }
        engine.begin(job.settings.pace, job.cancel.clone());
        let result = async {
            Ok(match &job.work {
                Work::Warm => engine.warm().await.map(|()| Body::Message("warm".into()))?,
                Work::See => Body::Report(Box::new(engine.see().await?)),
                Work::Raw => Body::Raw(engine.raw().await?),
                Work::Steps(steps) => Body::Report(Box::new(engine.run(steps).await)),
                Work::Shot(options) => Body::Shot(Box::new(engine.shot(*options).await?)),
                Work::Apps => Body::Apps(engine.device.apps().list().await?),
                Work::Logs { period, lines } => {
                    let lines = engine.logs(*period, *lines).await?;
                    Body::Lines { crash: engine.check_for_crash().await, lines }
                }
            })
        };
        let result: Result<Body> = result.await;
        #[cfg(debug_assertions)]
        self.panic_if_asked();
        // Messages can quote a field's text, so only codes are logged.
        let (work, ms) = (<&str>::from(&job.work), began.elapsed().as_millis());
        match failure_in(&result) {
            Some(failure) => warn!(work, ms, code = ?failure.code, "failed"),
            None => info!(work, ms, "done"),
        }
        result
    }

    fn interrupted(&self, work: &Work) -> Result<Body> {
        let why = self
            .slot
            .why_closed()
            .unwrap_or(Code::Cancelled.with("`simfast stop` cancelled the request"));
        Err(match work.only_reads() {
            true => why,
            false => Code::OutcomeUnknown
                .with(format!("{why} part-way, so the outcome is unknown; `see` shows the screen")),
        })
    }

    async fn release(&mut self, why: &str) {
        self.engine.device.release().await;
        self.engine.forget_screen();
        self.slot.note_released();
        info!(why, "released");
    }

    fn idle_deadline(&self) -> Option<Instant> {
        self.slot.last_used()?.checked_add(self.slot.in_use()?.idle)
    }

    /// Wakes the actor when the idle time is up, or its companion dies or is due another try.
    fn set_alarm(&mut self, myself: ActorRef<Message>) {
        let heals = self.slot.in_use().is_some_and(|settings| !settings.axe_only);
        let trouble = self.engine.device.needs_healing();
        self.alarm = self.idle_deadline().map(|deadline| {
            AbortOnDropHandle::new(tokio::spawn(async move {
                tokio::select! {
                    () = sleep_until(deadline) => {}
                    () = trouble, if heals => {}
                }
                _ = myself.cast(Message::Wake);
            }))
        });
    }

    /// Lets the tests and the soak crash an actor inside a real supervisor.
    #[cfg(debug_assertions)]
    fn panic_if_asked(&self) {
        let marker = self.slot.dir.path().join(format!("{}.panic", self.slot.simulator.udid));
        assert!(std::fs::remove_file(marker).is_err(), "a panic was asked for");
    }
}
