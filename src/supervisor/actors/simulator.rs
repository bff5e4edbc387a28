//! One simulator's actor. It owns the engine, and so the back end and the cache, and the idle timer.

use ractor::Actor;
use tokio::time::sleep_until;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use tracing::instrument::WithSubscriber;
use tracing::{Instrument, info_span};

use super::messages::*;
use crate::common::heavy_work::Workload;
use crate::common::prelude::*;
use crate::device::{Platform, Simulator};
use crate::engine::{AgentId, Engine, RunningStep, SharedJournal};
use crate::supervisor::agent::Agent;
use crate::supervisor::{Body, Settings, Work, failure_in};
use crate::verbs::{self, History};

pub struct SimulatorActor {
    pub setup: ActorSetup,
    pub queue: QueueRef,
    pub generation: u64,
}

/// What the actors of one boot of a simulator share. It outlasts their crashes.
#[derive(Clone)]
pub struct ActorSetup {
    pub platform: Arc<dyn Platform>,
    pub simulator: Simulator,
    /// When it came up, unless that was before the supervisor did.
    pub booted: Option<Instant>,
    pub journal: SharedJournal,
    pub history: Arc<History>,
    pub log: tracing::Dispatch,
    /// In a debug build, a file here makes the actor panic after its next job.
    #[cfg_attr(not(debug_assertions), expect(dead_code))]
    pub panic_marker: PathBuf,
}

/// The back end is kept warm until this job's idle time has passed.
pub struct LastJob {
    pub settings: Settings,
    pub ended: Instant,
    pub interrupt: CancellationToken,
}

/// A panic skips `post_stop`, so everything here cleans up by being dropped.
pub struct State {
    engine: Engine,
    /// `None` once the back end is released.
    last_job: Option<LastJob>,
    workload: Workload,
    jobs_run: u64,
    /// Sends `IdleTimeout` or `Heal`, whichever comes due first.
    timer: Option<AbortOnDropHandle<()>>,
}

impl Actor for SimulatorActor {
    type Msg = SimulatorMessage;
    type State = State;
    /// Set if the actor before this one crashed while the simulator was in use.
    type Arguments = Option<LastJob>;

    async fn pre_start(&self, me: SimulatorRef, last_job: Option<LastJob>) -> ActorResult<State> {
        let ActorSetup { platform, simulator, booted, journal, .. } = &self.setup;
        let (queue, generation) = (self.queue.clone(), self.generation);
        let report = Box::new(move |health| {
            _ = queue.cast(QueueMessage::FromActor(generation, ActorEvent::HealthChanged(health)))
        });
        let device = platform.open(&simulator.udid, *booted, report);
        let mut engine = Engine::new(device, journal.clone());
        if let Some(job) = &last_job {
            let Settings { settle, fallback_only, .. } = job.settings;
            engine.begin(AgentId::default(), settle, fallback_only, CancellationToken::new()).await;
            _ = me.cast(SimulatorMessage::Heal);
        }
        Ok(State { engine, last_job, workload: Workload::default(), jobs_run: 0, timer: None })
    }

    async fn handle(&self, me: SimulatorRef, message: Self::Msg, state: &mut State) -> ActorResult {
        let handled = async {
            match message {
                SimulatorMessage::Run(job, interrupt) => {
                    let work = <&str>::from(&job.work);
                    let span = info_span!("request", id = job.request, work);
                    self.run(state, job, interrupt).instrument(span).await;
                    state.heal().await;
                }
                SimulatorMessage::Release => self.release(state, "stopped").await,
                SimulatorMessage::Heal => state.heal().await,
                SimulatorMessage::IdleTimeout(jobs_run) if jobs_run != state.jobs_run => {}
                SimulatorMessage::IdleTimeout(_) => self.release(state, "idle").await,
            }
        };
        // The future is large. Boxing it keeps an idle actor small.
        Box::pin(handled.with_subscriber(self.setup.log.clone())).await;
        state.set_timer(me);
        Ok(())
    }
}

impl SimulatorActor {
    async fn run(&self, state: &mut State, job: Job, interrupt: CancellationToken) {
        let began = Instant::now();
        self.setup.journal.timeline.serve(job.agent.as_deref().and_then(Agent::label));
        let work = state.workload.run(perform(&mut state.engine, &self.setup.history, &job));
        let result = interrupt.run_until_cancelled(work).await;
        #[cfg(debug_assertions)]
        assert!(std::fs::remove_file(&self.setup.panic_marker).is_err(), "a panic was asked for");
        // Messages can quote a field's text, so only codes are logged.
        let ms = began.elapsed().as_millis();
        match result.as_ref().map(failure_in) {
            None => warn!(ms, "interrupted"),
            Some(Some(failure)) => warn!(ms, code = ?failure.code, "failed"),
            Some(None) if job.is_from_watcher() => debug!(ms, "done"),
            Some(None) => info!(ms, "done"),
        }
        state.jobs_run += 1;
        if !job.is_from_watcher() || state.last_job.is_none() {
            let (settings, ended) = (job.settings, Instant::now());
            state.last_job = Some(LastJob { settings, ended, interrupt });
        }
        let event = result.map_or(ActorEvent::Interrupted, ActorEvent::Finished);
        _ = self.queue.cast(QueueMessage::FromActor(self.generation, event));
    }

    async fn release(&self, state: &mut State, why: &str) {
        state.engine.release().await;
        if state.last_job.take().is_some() {
            info!(why, "released");
        }
        _ = self.queue.cast(QueueMessage::FromActor(self.generation, ActorEvent::Released));
    }
}

impl State {
    /// A back end starts only for a simulator that somebody is using.
    async fn heal(&mut self) {
        if let Some(LastJob { interrupt, .. }) = &self.last_job {
            interrupt.run_until_cancelled(self.engine.device().heal()).await;
        }
    }

    fn set_timer(&mut self, actor: SimulatorRef) {
        let (trouble, jobs_run) = (self.engine.device().needs_healing(), self.jobs_run);
        let last_job = self.last_job.as_ref().filter(|it| !it.interrupt.is_cancelled());
        let idle_at = last_job.and_then(|it| it.ended.checked_add(it.settings.idle));
        self.timer = idle_at.map(|idle_at| {
            AbortOnDropHandle::new(tokio::spawn(async move {
                _ = actor.cast(tokio::select! {
                    biased;
                    () = sleep_until(idle_at) => SimulatorMessage::IdleTimeout(jobs_run),
                    () = trouble => SimulatorMessage::Heal,
                });
            }))
        });
    }
}

async fn perform(engine: &mut Engine, history: &History, job: &Job) -> Result<Body> {
    let agent = job.agent.as_deref().map_or(AgentId::WATCHER, Agent::id);
    engine.begin(agent, job.settings.settle, job.settings.fallback_only, job.cancel.clone()).await;
    // Steps add their own events to the timeline.
    if matches!(job.work, Work::Steps(_)) || job.is_from_watcher() {
        return answer(engine, history, &job.work).await;
    }
    let running = RunningStep::begin(&engine.driver, <&str>::from(&job.work).into(), false);
    let result = answer(engine, history, &job.work).await;
    running.end_request(&engine.driver, failure_in(&result).cloned());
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
        Work::Search(search) => Body::Report(Box::new(engine.search(search).await?)),
        Work::RehearseCancelling(target) => {
            engine.rehearse_cancelling(target).await.map(|()| Body::Message("cancelled".into()))?
        }
        Work::RehearseFallbacks => Body::Message(engine.device().rehearse_fallbacks().await?),
        Work::Raw => Body::Raw(engine.raw().await?),
        Work::Steps(steps) => Body::Report(Box::new(verbs::run(engine, history, steps).await)),
        Work::Shot(options) => Body::Shot(Box::new(engine.shot(*options).await?)),
        Work::Evidence(request) => Body::Evidence(Box::new(engine.evidence(request).await)),
        Work::Undo(scope) => Body::Report(Box::new(history.undo.run(engine, *scope).await?)),
        Work::Apps => Body::Apps(engine.driver.apps().list().await?),
        Work::Logs { period, filter } => {
            let (lines, cursor, crash) = engine.logs(*period, filter).await?;
            Body::Lines { crash, lines, cursor: Some(cursor) }
        }
    })
}
