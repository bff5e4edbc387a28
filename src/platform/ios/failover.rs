//! Keeps a back end ready: a companion that is replaced when it fails, or else AXe.

use std::sync::{MutexGuard, Weak};

use tokio::sync::watch;

use super::axe::{self, Axe};
use super::companion::{BackgroundStart, Companion, CompanionStarter};
use super::conventions::AXE_INSTALL;
use super::fault::Fault;
use super::machine::{CompanionProcess, Machine, StartFailure};
use super::redactor::Redactor;
use super::rotation::TouchCoordinates;
use crate::common::prelude::*;
use crate::device::{
    Abilities, Activity, ConnectionId, Detail, Health, HeldTap, Input, Orientation, Phase,
    ReportHealth,
};
use crate::screen::{Point, Rect};

/// A companion that dies this young, this often in a row, is in a crash loop.
const YOUNG: Duration = Duration::from_secs(10);
const CRASH_LOOP: u32 = 3;
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);
/// How long lifting a finger may hold up a restart, and a release. If it takes longer, it is done
/// again before the next input.
const LIFT_AT_START: Duration = Duration::from_secs(3);
const LIFT_AT_RELEASE: Duration = Duration::from_millis(300);

pub type UnfinishedInput = Arc<Mutex<Option<Unfinished>>>;

/// Input that may have been cut short, with a finger or a key still down.
#[derive(Clone)]
pub enum Unfinished {
    /// Whatever an earlier supervisor was sending when it ended.
    Unknown,
    Known(Input),
}

pub struct Failover {
    starter: CompanionStarter,
    report: ReportHealth,
    companion: Option<Companion>,
    companions_started: u64,
    /// The present request's choice.
    axe_only: bool,
    /// Starts that failed and companions that died young, since one last did some work.
    strikes: u32,
    setback: Option<Backoff>,
    /// Another try for a companion, made while AXe serves.
    retry: Option<BackgroundStart>,
    replaced_one: bool,
    unfinished: UnfinishedInput,
}

/// Why there is no companion, and when to try for one again.
struct Backoff {
    failure: Failure,
    retry_at: Instant,
}

impl Backoff {
    fn is_over(&self) -> bool {
        self.retry_at <= Instant::now()
    }
}

enum Backend<'a> {
    Companion(&'a mut Companion),
    Axe(Axe),
}

impl Backend<'_> {
    async fn lift(&mut self, unfinished: &Unfinished) -> Result<(), Fault> {
        match (self, unfinished) {
            (Backend::Companion(companion), Unfinished::Known(input)) => {
                companion.lift(input).await
            }
            (Backend::Companion(companion), Unfinished::Unknown) => companion.lift_all().await,
            (Backend::Axe(axe), Unfinished::Known(input)) => axe.lift(input).await,
            (Backend::Axe(axe), Unfinished::Unknown) => axe.lift_all().await,
        }
    }
}

impl Failover {
    pub fn new(
        machine: Arc<dyn Machine>,
        udid: &str,
        redactor: Redactor,
        unfinished: UnfinishedInput,
        report: ReportHealth,
    ) -> Failover {
        Failover {
            starter: CompanionStarter { machine, udid: udid.into(), redactor },
            report,
            companion: None,
            companions_started: 0,
            axe_only: false,
            strikes: 0,
            setback: None,
            retry: None,
            replaced_one: false,
            unfinished,
        }
    }

    pub async fn begin_request(&mut self, axe_only: bool) {
        self.axe_only = axe_only;
        if !axe_only {
            self.retry_behind_axe().await;
        }
    }

    /// Companions are numbered from 1, and AXe is 0.
    pub fn connection(&self) -> ConnectionId {
        ConnectionId(self.serving_companion().map_or(0, |_| self.companions_started))
    }

    pub async fn abilities(&mut self) -> Result<Abilities> {
        Ok(match self.backend().await? {
            Backend::Companion(companion) => companion.abilities().await,
            Backend::Axe(_) => axe::ABILITIES,
        })
    }

    pub async fn touch_coordinates(&mut self) -> Result<TouchCoordinates> {
        Ok(match self.backend().await? {
            Backend::Companion(companion) => companion.touch_coordinates().await,
            Backend::Axe(_) => TouchCoordinates::Upright,
        })
    }

    pub fn display(&self) -> Option<Rect> {
        self.serving_companion()?.display()
    }

    /// The whole screen, or one point. It tries a second back end if the first is lost.
    pub async fn read(
        &mut self,
        detail: Detail,
        at: Option<Point>,
    ) -> Result<Result<String, Fault>> {
        let mut tries_left = 2;
        loop {
            let json = match self.backend().await? {
                Backend::Companion(companion) => companion.read(detail, at).await,
                Backend::Axe(axe) => axe.read(at).await,
            };
            tries_left -= 1;
            match &json {
                Ok(_) if self.companion.is_some() => self.strikes = 0,
                Err(Fault::Lost(why)) => self.lose_companion(why),
                _ => {}
            }
            if tries_left == 0 || !matches!(json, Err(Fault::Lost(_))) {
                return Ok(json);
            }
        }
    }

    /// `detail` picks the reader for an accessibility action.
    pub async fn send(
        &mut self,
        input: &Input,
        detail: Detail,
        checked_on: Option<ConnectionId>,
    ) -> Result<()> {
        self.prepare(input, checked_on).await?;
        let sent = match self.backend_at_hand() {
            Some(Backend::Companion(companion)) => companion.send(input, detail).await,
            Some(Backend::Axe(axe)) => axe.send(input).await,
            None => {
                *self.unfinished() = None;
                bail!(Device, "the back end went away, and no input was sent");
            }
        };
        self.conclude(sent).await
    }

    /// False if the back end cannot read during a touch, and then nothing was sent.
    pub async fn begin_tap(
        &mut self,
        tap: HeldTap,
        checked_on: Option<ConnectionId>,
    ) -> Result<bool> {
        self.prepare(
            &Input::Tap { at: tap.at, hold: tap.hold, count: 1, may_press: false },
            checked_on,
        )
        .await?;
        match self.backend_at_hand() {
            Some(Backend::Companion(companion)) if companion.reads_during_touches() => {
                companion.begin_tap(tap);
                Ok(true)
            }
            _ => {
                *self.unfinished() = None;
                Ok(false)
            }
        }
    }

    pub async fn end_tap(&mut self, slides_away: bool) -> Result<()> {
        let ended = match &mut self.companion {
            Some(companion) => companion.end_tap(slides_away).await,
            None => None,
        };
        self.conclude(ended.ok_or_else(|| outcome_unknown("the companion was lost"))?).await
    }

    async fn prepare(&mut self, input: &Input, checked_on: Option<ConnectionId>) -> Result<()> {
        let earlier = self.unfinished().clone();
        if let Some(earlier) = earlier
            && let Err(Fault::Lost(why)) = self.backend().await?.lift(&earlier).await
        {
            self.lose_companion(&why);
            bail!(Device, "{why} while an earlier gesture was being ended; no new input was sent");
        }
        self.backend().await?;
        // Another back end can want other coordinates, and the screen has had time to change.
        if checked_on.is_some_and(|checked_on| checked_on != self.connection()) {
            bail!(
                Device,
                "the back end was replaced after the screen was checked, so the input was not sent; check the screen, and try again"
            );
        }
        if let Input::Text(text, _) | Input::SetValue { value: text, .. } = input {
            self.starter.redactor.expect(text);
        }
        // Set first, as `stop` or a panic may drop this future in the middle of the gesture.
        *self.unfinished() = Some(Unfinished::Known(input.clone()));
        Ok(())
    }

    async fn conclude(&mut self, sent: Result<(), Fault>) -> Result<()> {
        let Err(fault) = sent else {
            *self.unfinished() = None;
            return Ok(());
        };
        match &fault {
            Fault::Lost(why) => self.lose_companion(why),
            _ => self.lift_unfinished(LIFT_AT_START).await,
        }
        match fault.doubt() {
            Some(why) => Err(outcome_unknown(why)),
            None => Err(fault.into()),
        }
    }

    pub fn activity(&self) -> watch::Receiver<Option<Activity>> {
        self.serving_companion().map_or_else(|| watch::channel(None).1, Companion::activity)
    }

    pub async fn screenshot(&mut self) -> Result<Vec<u8>> {
        let png = match self.backend().await? {
            Backend::Companion(companion) => companion.screenshot().await,
            Backend::Axe(axe) => axe.screenshot().await,
        };
        if let Err(Fault::Lost(why)) = &png {
            self.lose_companion(why);
        }
        Ok(png?)
    }

    pub fn companion_process(&self) -> Option<Weak<dyn CompanionProcess>> {
        self.companion.as_ref().map(Companion::process)
    }

    pub async fn orientation(&self) -> Option<Orientation> {
        self.companion.as_ref()?.orientation().await
    }

    /// Completes when [`Failover::heal`] has something to do.
    pub fn needs_healing(&self) -> impl Future<Output = ()> + use<> {
        let exited = self.companion.as_ref().map(|companion| companion.exited());
        let retry_at = self.setback.as_ref().map(|setback| setback.retry_at);
        let retried = self.retry.as_ref().map(|retry| retry.ended.clone());
        let (is_missing, axe_only) = (self.replaced_one, self.axe_only);
        async move {
            match (exited, retried, retry_at) {
                _ if axe_only => std::future::pending().await,
                (Some(exited), ..) => _ = exited.await,
                (_, Some(retried), _) => retried.cancelled().await,
                (.., Some(retry_at)) => tokio::time::sleep_until(retry_at).await,
                _ if is_missing => {}
                _ => std::future::pending().await,
            }
        }
    }

    /// Starts a companion if there is none and no back-off forbids it.
    pub async fn heal(&mut self) {
        if self.axe_only {
            return self.lift_unfinished(LIFT_AT_START).await;
        }
        self.notice_exit();
        self.retry_behind_axe().await;
        if self.companion.is_none()
            && self.retry.is_none()
            && self.setback.as_ref().is_none_or(Backoff::is_over)
        {
            self.start_companion().await;
        }
    }

    /// Moves the search for a companion along without waiting for it, as one that hangs at its
    /// start would hold up requests that AXe can serve. Only for between requests, since the two
    /// differ in what they can do.
    async fn retry_behind_axe(&mut self) {
        if let Some(retry) = self.retry.take_if(|retry| retry.ended.is_cancelled()) {
            self.adopt(retry.outcome().await).await;
        }
        let is_due = self.retry.is_none() && self.setback.as_ref().is_some_and(Backoff::is_over);
        if is_due && self.axe().is_some() {
            self.retry = Some(self.starter.clone().start_in_background());
        }
    }

    /// Ends the companion. The next use starts another.
    pub async fn release(&mut self) {
        if matches!(*self.unfinished(), Some(Unfinished::Known(_))) {
            self.lift_unfinished(LIFT_AT_RELEASE).await;
        }
        (self.companion, self.setback, self.strikes, self.replaced_one) = (None, None, 0, false);
        self.retry = None;
        (self.report)(Health::default());
    }

    fn axe(&self) -> Option<Axe> {
        let CompanionStarter { machine, udid, redactor } = self.starter.clone();
        machine.has_axe().then(|| Axe { machine, udid, redactor })
    }

    fn serving_companion(&self) -> Option<&Companion> {
        self.companion.as_ref().filter(|_| !self.axe_only)
    }

    fn unfinished(&self) -> MutexGuard<'_, Option<Unfinished>> {
        lock(&self.unfinished)
    }

    async fn backend(&mut self) -> Result<Backend<'_>> {
        if self.axe_only {
            let Some(axe) = self.axe() else {
                bail!(
                    ToolMissing,
                    [
                        "SIMFAST_NO_COMPANION or SIMFAST_NO_SIMGADGET asks for AXe, which is not installed; run ",
                        shell(AXE_INSTALL),
                        ", or unset it"
                    ]
                );
            };
            if self.companion.is_none() {
                self.publish(
                    Phase::Ready,
                    Some("axe"),
                    Some("SIMFAST_NO_COMPANION or SIMFAST_NO_SIMGADGET is set".into()),
                );
            }
            return Ok(Backend::Axe(axe));
        }
        self.notice_exit();
        // During a back-off AXe serves. Without AXe there is nothing to lose by trying again.
        if self.companion.is_none() && (self.setback.is_none() || self.axe().is_none()) {
            self.start_companion().await;
        }
        let fallback = if self.companion.is_none() { self.axe() } else { None };
        match (&mut self.companion, fallback, &self.setback) {
            (Some(companion), ..) => Ok(Backend::Companion(companion)),
            (None, Some(axe), _) => Ok(Backend::Axe(axe)),
            (None, None, setback) => Err(setback
                .as_ref()
                .map_or(Code::Device.with("there is no companion"), |it| it.failure.clone())),
        }
    }

    async fn start_companion(&mut self) {
        let phase = if self.replaced_one { Phase::Restarting } else { Phase::Warming };
        // A retry is not announced, so that the status keeps its reason until there is news.
        if self.setback.is_none() {
            self.publish(phase, None, Some("starting the companion".into()));
        }
        self.retry = None;
        let outcome = self.starter.start(&|note| self.publish(phase, None, Some(note))).await;
        self.adopt(outcome).await;
    }

    async fn adopt(&mut self, outcome: Result<Companion, StartFailure>) {
        match outcome {
            Ok(companion) => {
                info!(pid = companion.pid(), "companion ready");
                let note = companion
                    .shortcoming()
                    .map(|why| format!("{why}; `brew reinstall idb-companion` gets a faster one"));
                (self.companion, self.setback, self.replaced_one) = (Some(companion), None, false);
                self.companions_started += 1;
                self.lift_unfinished(LIFT_AT_START).await;
                self.publish(Phase::Ready, Some("companion"), note);
            }
            Err(StartFailure { failure, backoff }) => self.set_back(failure, backoff),
        }
    }

    fn set_back(&mut self, failure: Failure, backoff: Option<Duration>) {
        self.strikes += 1;
        let growing =
            (Duration::from_millis(250) * (1 << self.strikes.min(6))).min(LONGEST_BACKOFF);
        if self.setback.as_ref().is_none_or(|known| known.failure != failure) {
            warn!("no companion: {failure}");
        }
        match self.axe() {
            Some(_) => self.publish(Phase::Ready, Some("axe"), Some(failure.to_string())),
            None => self.publish(Phase::Failed, None, Some(failure.to_string())),
        }
        self.setback =
            Some(Backoff { failure, retry_at: Instant::now() + backoff.unwrap_or(growing) });
    }

    fn notice_exit(&mut self) {
        if let Some(ending) = self.companion.as_ref().and_then(|companion| companion.ending()) {
            self.lose_companion(&ending);
        }
    }

    pub fn lose_companion(&mut self, why: &str) {
        let Some(companion) = self.companion.take_if(|_| !self.axe_only) else { return };
        warn!("{why}");
        self.replaced_one = true;
        self.strikes = if companion.uptime() < YOUNG { self.strikes + 1 } else { 0 };
        self.publish(Phase::Restarting, None, Some(why.into()));
        if self.strikes >= CRASH_LOOP {
            self.set_back(Code::Device.with(format!("the companion keeps crashing: {why}")), None);
        }
    }

    /// Unlike [`Failover::backend`], this starts nothing.
    fn backend_at_hand(&mut self) -> Option<Backend<'_>> {
        if self.axe_only || self.companion.is_none() {
            return self.axe().map(Backend::Axe);
        }
        self.companion.as_mut().map(Backend::Companion)
    }

    async fn lift_unfinished(&mut self, mut deadline: Duration) {
        let Some(input) = self.unfinished().clone() else { return };
        let Some(mut backend) = self.backend_at_hand() else { return };
        if let Backend::Axe(_) = backend {
            deadline += axe::START_UP;
        }
        if let Ok(Ok(())) = timeout(deadline, backend.lift(&input)).await {
            *self.unfinished() = None;
        }
    }

    fn publish(&self, phase: Phase, backend: Option<&'static str>, note: Option<String>) {
        let backend_pid = self.companion.as_ref().map(|companion| companion.pid());
        (self.report)(Health { phase, backend, backend_pid, note });
    }
}

fn outcome_unknown(why: &str) -> Failure {
    Code::OutcomeUnknown.with(format!(
        "{why} while input was being sent, so the outcome is unknown. It was not sent again: check the screen"
    ))
}
