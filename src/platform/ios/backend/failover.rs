//! Keeps a back end ready: a companion that is replaced when it fails, or else AXe.

use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use tracing::instrument::WithSubscriber;

use super::axe::{self, Axe};
use super::companion::Companion;
use super::fault::Fault;
use super::{Backend, PendingInput, Reader};
use crate::common::prelude::*;
use crate::device::{ConnectionId, Health, HeldTap, Input, Phase, ReportHealth};
use crate::platform::ios::conventions::{AXE_INSTALL, COMPANION_INSTALL};
use crate::platform::ios::machine::{StartFailure, Target, wait_for_exit};
use crate::screen::Point;

/// A companion that exits within this time, this many times in a row, is in a crash loop.
const EARLY_EXIT: Duration = Duration::from_secs(10);
const CRASH_LOOP: u32 = 3;
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);
/// How long lifting a finger may hold up a restart, and a release. If it takes longer, it is done
/// again before the next input.
const LIFT_AT_START: Duration = Duration::from_secs(3);
const LIFT_AT_RELEASE: Duration = Duration::from_millis(300);
const AXE_VARIABLES: &str = "SIMFAST_NO_COMPANION or SIMFAST_NO_SIMGADGET";

pub type SharedPendingInput = Arc<Mutex<Option<PendingInput>>>;

pub struct Failover {
    pub target: Arc<Target>,
    report: ReportHealth,
    axe: Axe,
    pub companion: Option<Companion>,
    companions_started: u64,
    /// Whether the current request asked for AXe.
    axe_only: bool,
    /// Failed starts and early exits since a companion last read the screen.
    failure_count: u32,
    backoff: Option<Backoff>,
    retry: Option<BackgroundStart>,
    /// Whether a companion was lost, and no other has started yet.
    is_restarting: bool,
    pending: SharedPendingInput,
}

/// Why there is no companion, and when to try to start one again.
struct Backoff {
    failure: Failure,
    retry_at: Instant,
}

/// A companion that is being started while AXe serves requests. Dropping it ends the companion.
struct BackgroundStart {
    task: AbortOnDropHandle<Result<Companion, StartFailure>>,
    ended: CancellationToken,
}

impl Failover {
    pub fn new(target: Arc<Target>, pending: SharedPendingInput, report: ReportHealth) -> Failover {
        Failover {
            axe: Axe(target.clone()),
            target,
            report,
            companion: None,
            companions_started: 0,
            axe_only: false,
            failure_count: 0,
            backoff: None,
            retry: None,
            is_restarting: false,
            pending,
        }
    }

    pub async fn begin_request(&mut self, axe_only: bool) {
        self.axe_only = axe_only;
        if !axe_only {
            self.retry_in_background().await;
        }
    }

    /// Companions are numbered from 1, and AXe is 0.
    pub fn connection(&self) -> ConnectionId {
        ConnectionId(self.active_companion().map_or(0, |_| self.companions_started))
    }

    /// The companion, unless the current request asked for AXe.
    pub fn active_companion(&self) -> Option<&Companion> {
        self.companion.as_ref().filter(|_| !self.axe_only)
    }

    /// The back end for the current request. It starts a companion if one is needed.
    pub async fn backend(&mut self) -> Result<&mut dyn Backend> {
        if self.axe_only {
            if !self.has_axe() {
                let why = format!("{AXE_VARIABLES} asks for AXe, which is not installed");
                bail!(ToolMissing, ["{why}; run ", shell(AXE_INSTALL), ", or unset it"]);
            }
            if self.companion.is_none() {
                self.publish(Phase::Ready, Some(format!("{AXE_VARIABLES} is set")));
            }
            return Ok(&mut self.axe);
        }
        self.notice_exit();
        // During a back-off AXe serves. Without AXe there is nothing to lose by trying again.
        if self.companion.is_none() && (self.backoff.is_none() || !self.has_axe()) {
            self.start_companion().await;
        }
        let failure = self.backoff.as_ref().map(|backoff| backoff.failure.clone());
        let missing = || failure.unwrap_or(Code::Device.with("there is no companion"));
        self.ready_backend().ok_or_else(missing)
    }

    /// Reads the whole screen, or one point. It tries a second back end if the first is lost.
    pub async fn read(
        &mut self,
        reader: Reader,
        at: Option<Point>,
    ) -> Result<Result<String, Fault>> {
        let mut is_retry = false;
        loop {
            let json = self.backend().await?.read(reader, at).await;
            if json.is_ok() && self.companion.is_some() {
                self.failure_count = 0;
            }
            if !self.notice_loss(&json) || is_retry {
                return Ok(json);
            }
            is_retry = true;
        }
    }

    pub async fn screenshot(&mut self) -> Result<Vec<u8>> {
        let png = self.backend().await?.screenshot().await;
        self.notice_loss(&png);
        Ok(png?)
    }

    pub async fn send(
        &mut self,
        input: &Input,
        reader: Reader,
        read_connection: Option<ConnectionId>,
    ) -> Result<()> {
        self.begin_input(input, read_connection).await?;
        let Some(backend) = self.ready_backend() else {
            *lock(&self.pending) = None;
            bail!(Device, "the back end went away, and no input was sent");
        };
        let sent = backend.send(input, reader).await;
        self.end_input(sent).await
    }

    /// False if the back end cannot read during a touch, and then nothing was sent.
    pub async fn begin_tap(
        &mut self,
        tap: HeldTap,
        read_connection: Option<ConnectionId>,
    ) -> Result<bool> {
        let input = Input::Tap { at: tap.at, hold: tap.hold, count: 1 };
        self.begin_input(&input, read_connection).await?;
        let began = !self.axe_only && self.companion.as_mut().is_some_and(|it| it.begin_tap(tap));
        if !began {
            *lock(&self.pending) = None;
        }
        Ok(began)
    }

    pub async fn end_tap(&mut self, slides_away: bool) -> Result<()> {
        let lost = || outcome_unknown("the companion was lost");
        let ended = self.companion.as_mut().ok_or_else(lost)?.end_tap(slides_away).await;
        self.end_input(ended.ok_or_else(lost)?).await
    }

    async fn begin_input(
        &mut self,
        input: &Input,
        read_connection: Option<ConnectionId>,
    ) -> Result<()> {
        let earlier = lock(&self.pending).clone();
        if let Some(earlier) = earlier
            && let Err(Fault::Lost(why)) = self.backend().await?.lift(&earlier).await
        {
            self.lose_companion(&why);
            bail!(Device, "{why} while an earlier gesture was being ended; no new input was sent");
        }
        self.backend().await?;
        // Another back end can want other coordinates, and the screen has had time to change.
        if read_connection.is_some_and(|read_connection| read_connection != self.connection()) {
            let why = "the back end was replaced after the screen was checked";
            bail!(Device, "{why}, so the input was not sent; check the screen, and try again");
        }
        if let Input::Text(text, _) | Input::SetValue { value: text, .. } = input {
            self.target.redactor.register(text);
        }
        // Set before sending, as `stop` or a panic may drop the future in the middle of the gesture.
        *lock(&self.pending) = Some(PendingInput::Known(input.clone()));
        Ok(())
    }

    async fn end_input(&mut self, sent: Result<(), Fault>) -> Result<()> {
        if sent.is_ok() {
            *lock(&self.pending) = None;
        } else if !self.notice_loss(&sent) {
            self.lift_pending(LIFT_AT_START).await;
        }
        sent.map_err(|fault| fault.unknown_outcome().map(outcome_unknown).unwrap_or(fault.into()))
    }

    /// Completes when [`Failover::heal`] has something to do.
    pub fn needs_healing(&self) -> impl Future<Output = ()> + use<> {
        let exit = self.companion.as_ref().map(|companion| companion.process.exit());
        let retry_at = self.backoff.as_ref().map(|backoff| backoff.retry_at);
        let retried = self.retry.as_ref().map(|retry| retry.ended.clone());
        let Failover { is_restarting, axe_only, .. } = *self;
        async move {
            match (exit, retried, retry_at) {
                _ if axe_only => std::future::pending().await,
                (Some(exit), ..) => _ = wait_for_exit(exit).await,
                (_, Some(retried), _) => retried.cancelled().await,
                (.., Some(retry_at)) => tokio::time::sleep_until(retry_at).await,
                _ if is_restarting => {}
                _ => std::future::pending().await,
            }
        }
    }

    /// Starts a companion if there is none and no back-off forbids it.
    pub async fn heal(&mut self) {
        if self.axe_only {
            return self.lift_pending(LIFT_AT_START).await;
        }
        self.notice_exit();
        self.retry_in_background().await;
        let may_start = self.backoff.as_ref().is_none_or(|it| it.retry_at <= Instant::now());
        if self.companion.is_none() && self.retry.is_none() && may_start {
            self.start_companion().await;
        }
    }

    /// Ends the companion. The next use starts another.
    pub async fn release(&mut self) {
        if matches!(*lock(&self.pending), Some(PendingInput::Known(_))) {
            self.lift_pending(LIFT_AT_RELEASE).await;
        }
        (self.companion, self.backoff, self.retry) = (None, None, None);
        (self.failure_count, self.is_restarting) = (0, false);
        (self.report)(Health::default());
    }

    /// Collects a background start that has ended, and begins one if it is due. It does not wait,
    /// because a companion that hangs while starting would hold up requests that AXe can serve.
    /// Call it only between requests, since the two back ends differ in what they can do.
    async fn retry_in_background(&mut self) {
        if let Some(retry) = self.retry.take_if(|retry| retry.ended.is_cancelled()) {
            let outcome = retry.task.await.context(Code::Supervisor, "starting the companion");
            self.finish_start(outcome.unwrap_or_else(|panic| Err(panic.into()))).await;
        }
        let is_due = self.backoff.as_ref().is_some_and(|it| it.retry_at <= Instant::now());
        if self.retry.is_none() && is_due && self.has_axe() {
            let (target, ended) = (self.target.clone(), CancellationToken::new());
            let on_drop = ended.clone().drop_guard();
            let start = async move {
                let _on_drop = on_drop;
                Companion::start(&target, false, &|_| {}).await
            };
            let task = AbortOnDropHandle::new(tokio::spawn(start.with_current_subscriber()));
            self.retry = Some(BackgroundStart { task, ended });
        }
    }

    async fn start_companion(&mut self) {
        let phase = if self.is_restarting { Phase::Restarting } else { Phase::Warming };
        // A retry is not announced, so that the status goes on showing why the last start failed.
        if self.backoff.is_none() {
            self.publish(phase, Some("starting the companion".into()));
        }
        self.retry = None;
        let (is_first, progress) =
            (self.companions_started == 0, |it| self.publish(phase, Some(it)));
        let outcome = Companion::start(&self.target, is_first, &progress).await;
        self.finish_start(outcome).await;
    }

    async fn finish_start(&mut self, outcome: Result<Companion, StartFailure>) {
        let companion = match outcome {
            Ok(companion) => companion,
            Err(StartFailure { failure, backoff }) => return self.back_off(failure, backoff),
        };
        info!(pid = companion.process.pid(), "companion ready");
        let upgrade = format!("`{COMPANION_INSTALL}` gets a faster one");
        let note = companion.limitation().map(|why| format!("{why}; {upgrade}"));
        (self.companion, self.backoff, self.is_restarting) = (Some(companion), None, false);
        self.companions_started += 1;
        self.lift_pending(LIFT_AT_START).await;
        self.publish(Phase::Ready, note);
    }

    fn back_off(&mut self, failure: Failure, delay: Option<Duration>) {
        self.failure_count += 1;
        let doubling = Duration::from_millis(250) * (1 << self.failure_count.min(6));
        if self.backoff.as_ref().is_none_or(|known| known.failure != failure) {
            warn!("no companion: {failure}");
        }
        let phase = if self.has_axe() { Phase::Ready } else { Phase::Failed };
        self.publish(phase, Some(failure.to_string()));
        let retry_at = Instant::now() + delay.unwrap_or(doubling.min(LONGEST_BACKOFF));
        self.backoff = Some(Backoff { failure, retry_at });
    }

    fn notice_exit(&mut self) {
        if let Some(why) = self.companion.as_ref().and_then(|it| it.process.exit().borrow().clone())
        {
            self.lose_companion(&why);
        }
    }

    /// Says whether the call lost its back end, and if so drops the companion.
    fn notice_loss<T>(&mut self, result: &Result<T, Fault>) -> bool {
        let Err(Fault::Lost(why)) = result else { return false };
        self.lose_companion(why);
        true
    }

    pub fn lose_companion(&mut self, why: &str) {
        let Some(companion) = self.companion.take_if(|_| !self.axe_only) else { return };
        warn!("{why}");
        self.is_restarting = true;
        let is_early = companion.started.elapsed() < EARLY_EXIT;
        self.failure_count = if is_early { self.failure_count + 1 } else { 0 };
        self.publish(Phase::Restarting, Some(why.into()));
        if self.failure_count >= CRASH_LOOP {
            self.back_off(Code::Device.with(format!("the companion keeps crashing: {why}")), None);
        }
    }

    fn has_axe(&self) -> bool {
        self.target.machine.has_axe()
    }

    /// Unlike [`Failover::backend`], this starts nothing.
    fn ready_backend(&mut self) -> Option<&mut dyn Backend> {
        match &mut self.companion {
            Some(companion) if !self.axe_only => Some(companion),
            _ if self.target.machine.has_axe() => Some(&mut self.axe),
            _ => None,
        }
    }

    async fn lift_pending(&mut self, deadline: Duration) {
        let Some(input) = lock(&self.pending).clone() else { return };
        let start_up = self.active_companion().map_or(axe::START_UP, |_| Duration::ZERO);
        let Some(backend) = self.ready_backend() else { return };
        if let Ok(Ok(())) = timeout(start_up + deadline, backend.lift(&input)).await {
            *lock(&self.pending) = None;
        }
    }

    fn publish(&self, phase: Phase, note: Option<String>) {
        let backend_pid = self.companion.as_ref().map(|companion| companion.process.pid());
        let backend = (phase == Phase::Ready).then(|| backend_pid.map_or("axe", |_| "companion"));
        (self.report)(Health { phase, backend, backend_pid, note });
    }
}

fn outcome_unknown(why: &str) -> Failure {
    let what = format!("{why} while input was being sent, so the outcome is unknown");
    Code::OutcomeUnknown.with(format!("{what}. It was not sent again: check the screen"))
}
