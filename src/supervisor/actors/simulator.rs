//! One simulator's actor. It owns the engine, and so the back end and the cache, and the idle timer.

use ractor::{Actor, ActorProcessingErr, ActorRef};
use tokio::time::sleep_until;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use tracing::instrument::WithSubscriber;
use tracing::{Instrument, info_span};

use super::messages::{ActorEvent, Job, QueueMessage, SimulatorMessage};
use crate::common::heavy_work::Workload;
use crate::common::prelude::*;
use crate::device::Platform;
use crate::engine::{AgentId, Engine, RunningStep, SharedJournal};
use crate::supervisor::{Body, Settings, Work, failure_in};
use crate::verbs::{self, History};

pub struct SimulatorActor;

/// What every actor of one boot of a simulator is started with.
#[derive(Clone)]
pub struct ActorSetup {
    pub platform: Arc<dyn Platform>,
    pub udid: String,
    /// When it came up, unless that was before the supervisor did.
    pub booted: Option<Instant>,
    pub journal: SharedJournal,
    pub history: Arc<History>,
    pub log: tracing::Dispatch,
    /// In a debug build, a file here makes the actor panic after its next job.
    #[cfg_attr(not(debug_assertions), expect(dead_code))]
    pub panic_marker: PathBuf,
}

pub struct ActorStart {
    pub setup: ActorSetup,
    pub queue: ActorRef<QueueMessage>,
    pub life: u64,
    /// Set if the actor before this one crashed while the simulator was in use.
    pub in_use: Option<Use>,
}

/// The last job's claim on the back end, which keeps it warm until the idle time is up.
#[derive(Clone)]
pub struct Use {
    pub settings: Settings,
    pub ended: Instant,
    pub interrupt: CancellationToken,
}

/// A panic skips `post_stop`, so everything here cleans up by being dropped.
pub struct ActorState {
    start: ActorStart,
    engine: Engine,
    workload: Workload,
    jobs_run: u64,
    /// Sends `IdleTimeout` or `Heal`, whichever comes due first.
    timer: Option<AbortOnDropHandle<()>>,
}

impl Actor for SimulatorActor {
    type Msg = SimulatorMessage;
    type State = ActorState;
    type Arguments = ActorStart;

    async fn pre_start(
        &self,
        myself: ActorRef<SimulatorMessage>,
        start: ActorStart,
    ) -> Result<ActorState, ActorProcessingErr> {
        let (ActorSetup { platform, udid, booted, journal, .. }, life) = (&start.setup, start.life);
        let queue = start.queue.clone();
        let report = move |health| {
            _ = queue
                .cast(QueueMessage::FromActor { life, event: ActorEvent::HealthChanged(health) })
        };
        let mut engine =
            Engine::new(platform.open(udid, *booted, Box::new(report)), journal.clone());
        if let Some(Use { settings, .. }) = &start.in_use {
            engine
                .begin(
                    AgentId::default(),
                    settings.settle,
                    settings.fallback_only,
                    CancellationToken::new(),
                )
                .await;
            _ = myself.cast(SimulatorMessage::Heal);
        }
        Ok(ActorState { start, engine, workload: Workload::default(), jobs_run: 0, timer: None })
    }

    async fn handle(
        &self,
        myself: ActorRef<SimulatorMessage>,
        message: SimulatorMessage,
        state: &mut ActorState,
    ) -> Result<(), ActorProcessingErr> {
        let log = state.start.setup.log.clone();
        let handled = async {
            match message {
                SimulatorMessage::Run(job, interrupt) => {
                    let span =
                        info_span!("request", id = job.request, work = <&str>::from(&job.work));
                    state.run(job, interrupt).instrument(span).await;
                    state.heal().await;
                }
                SimulatorMessage::Release => state.release("stopped").await,
                SimulatorMessage::Heal => state.heal().await,
                SimulatorMessage::IdleTimeout(jobs_run) if jobs_run == state.jobs_run => {
                    state.release("idle").await
                }
                SimulatorMessage::IdleTimeout(_) => {}
            }
        };
        // It is large, and an idle actor need not hold room for it.
        Box::pin(handled.with_subscriber(log)).await;
        state.set_timer(myself);
        Ok(())
    }
}

impl ActorState {
    async fn run(&mut self, job: Job, interrupt: CancellationToken) {
        let began = Instant::now();
        self.start.setup.journal.timeline.serve(job.agent_label.clone());
        let work = self.workload.run(perform(&mut self.engine, &self.start.setup.history, &job));
        let result = interrupt.run_until_cancelled(work).await;
        #[cfg(debug_assertions)]
        assert!(
            std::fs::remove_file(&self.start.setup.panic_marker).is_err(),
            "a panic was asked for"
        );
        // Messages can quote a field's text, so only codes are logged.
        let ms = began.elapsed().as_millis();
        match result.as_ref().map(failure_in) {
            None => warn!(ms, "interrupted"),
            Some(Some(failure)) => warn!(ms, code = ?failure.code, "failed"),
            Some(None) if job.is_from_watcher() => debug!(ms, "done"),
            Some(None) => info!(ms, "done"),
        }
        self.jobs_run += 1;
        if !job.is_from_watcher() || self.start.in_use.is_none() {
            self.start.in_use =
                Some(Use { settings: job.settings, ended: Instant::now(), interrupt });
        }
        self.tell_queue(result.map_or(ActorEvent::Interrupted, ActorEvent::Finished));
    }

    /// A back end starts only for a simulator that somebody is using.
    async fn heal(&mut self) {
        if let Some(Use { interrupt, .. }) = &self.start.in_use {
            interrupt.run_until_cancelled(self.engine.device().heal()).await;
        }
    }

    async fn release(&mut self, why: &str) {
        self.engine.release().await;
        if self.start.in_use.take().is_some() {
            info!(why, "released");
        }
        self.tell_queue(ActorEvent::Released);
    }

    fn set_timer(&mut self, myself: ActorRef<SimulatorMessage>) {
        let (trouble, jobs_run) = (self.engine.device().needs_healing(), self.jobs_run);
        let in_use = self.start.in_use.as_ref().filter(|it| !it.interrupt.is_cancelled());
        let idle_at = in_use.and_then(|it| it.ended.checked_add(it.settings.idle));
        self.timer = idle_at.map(|idle_at| {
            AbortOnDropHandle::new(tokio::spawn(async move {
                _ = myself.cast(tokio::select! {
                    biased;
                    () = sleep_until(idle_at) => SimulatorMessage::IdleTimeout(jobs_run),
                    () = trouble => SimulatorMessage::Heal,
                });
            }))
        });
    }

    fn tell_queue(&self, event: ActorEvent) {
        _ = self.start.queue.cast(QueueMessage::FromActor { life: self.start.life, event });
    }
}

async fn perform(engine: &mut Engine, history: &History, job: &Job) -> Result<Body> {
    engine
        .begin(job.agent, job.settings.settle, job.settings.fallback_only, job.cancel.clone())
        .await;
    let has_own_events = matches!(job.work, Work::Steps(_));
    let running = (!has_own_events && !job.is_from_watcher())
        .then(|| RunningStep::begin(&engine.driver, <&str>::from(&job.work).into(), false));
    let result = answer(engine, history, &job.work).await;
    if let Some(running) = running {
        running.end_request(&engine.driver, failure_in(&result).cloned());
    }
    result
}

async fn answer(engine: &mut Engine, history: &History, work: &Work) -> Result<Body> {
    Ok(match work {
        Work::Refresh => {
            engine.read_for_watcher().await;
            Body::Message("read".into())
        }
        Work::Warm => engine.warm().await.map(|()| Body::Message("warm".into()))?,
        Work::See => Body::Report(Box::new(engine.see().await?)),
        Work::RehearseCancelling(target) => {
            engine.rehearse_cancelling(target).await.map(|()| Body::Message("cancelled".into()))?
        }
        Work::Raw => Body::Raw(engine.raw().await?),
        Work::Steps(steps) => Body::Report(Box::new(verbs::run(engine, history, steps).await)),
        Work::Shot(options) => Body::Shot(Box::new(engine.shot(*options).await?)),
        Work::Evidence(request) => Body::Evidence(Box::new(engine.evidence(request).await)),
        Work::Apps => Body::Apps(engine.driver.apps().list().await?),
        Work::Logs { period, filter } => {
            let (lines, cursor, crash) = engine.logs(*period, filter).await?;
            Body::Lines { crash, lines, cursor: Some(cursor) }
        }
    })
}
