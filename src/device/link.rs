//! The [`Device`] for a real simulator: a companion that is replaced when it fails, or else AXe.

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::watch;
use tokio::time::{Instant, timeout};
use tracing::{info, warn};

use super::axe::{self, Axe};
use super::companion::Companion;
use super::cures::{Cure, Cures};
use super::launch::{Background, Failed, Launch};
use super::{AXE_INSTALL, Abilities, Activity, Apps, Device, Fault, Health, Input, Phase, Reader};
use crate::failure::{Code, Failure, Result, bail};
use crate::screen::Point;
use crate::step::Orientation;

/// A companion that dies this young, this often in a row, is in a crash loop.
const YOUNG: Duration = Duration::from_secs(10);
const CRASH_LOOP: u32 = 3;
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);
/// How long lifting a finger may hold up a restart, and a release. If it takes longer, it is done
/// again before the next input.
const LIFT_AT_START: Duration = Duration::from_secs(3);
const LIFT_AT_RELEASE: Duration = Duration::from_millis(300);

pub struct Link {
    apps: Apps,
    socket_folder: PathBuf,
    report: Box<dyn Fn(Health) + Send + Sync>,
    companion: Option<Companion>,
    /// The present request's choice.
    axe_only: bool,
    /// Starts that failed and companions that died young, since one last did some work.
    strikes: u32,
    setback: Option<Setback>,
    /// Another try for a companion, made while AXe serves.
    retry: Option<Background>,
    replaced_one: bool,
    /// Input that may have been cut short, with a finger or a key still down.
    unfinished: Option<Input>,
    cures: Cures,
}

/// Why there is no companion, and when to try for one again.
struct Setback {
    failure: Failure,
    retry_at: Instant,
}

impl Setback {
    fn is_over(&self) -> bool {
        self.retry_at <= Instant::now()
    }
}

enum Backend<'a> {
    Companion(&'a mut Companion),
    Axe(Axe),
}

impl Backend<'_> {
    async fn send(&mut self, input: &Input) -> Result<(), Fault> {
        match self {
            Backend::Companion(companion) => companion.send(input).await,
            Backend::Axe(axe) => axe.send(input).await,
        }
    }

    async fn lift(&mut self, input: &Input) -> Result<(), Fault> {
        match self {
            Backend::Companion(companion) => companion.lift(input).await,
            Backend::Axe(axe) => axe.lift(input).await,
        }
    }
}

impl Link {
    /// `booted` is when the simulator came up, if that was seen.
    pub fn new(
        apps: Apps,
        booted: Option<Instant>,
        socket_folder: PathBuf,
        report: impl Fn(Health) + Send + Sync + 'static,
    ) -> Link {
        Link {
            apps,
            socket_folder,
            report: Box::new(report),
            companion: None,
            axe_only: false,
            strikes: 0,
            setback: None,
            retry: None,
            replaced_one: false,
            unfinished: None,
            cures: Cures::new(booted),
        }
    }

    pub fn use_axe_only(&mut self, axe_only: bool) {
        self.axe_only = axe_only;
    }

    /// Completes when [`Link::heal`] has something to do.
    pub fn needs_healing(&self) -> impl Future<Output = ()> + use<> {
        let exited = self.companion.as_ref().map(|companion| companion.process().exited());
        let retry_at = self.setback.as_ref().map(|setback| setback.retry_at);
        let retried = self.retry.as_ref().map(|retry| retry.ended.clone());
        let is_missing = self.replaced_one;
        async move {
            match (exited, retried, retry_at) {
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
        self.notice_exit();
        self.retry_behind_axe().await;
        if self.companion.is_none()
            && self.retry.is_none()
            && self.setback.as_ref().is_none_or(Setback::is_over)
        {
            self.start_companion().await;
        }
    }

    /// Moves the search for a companion along without waiting for it, as one that hangs at its
    /// start would hold up requests that AXe can serve. Only for between requests, since the two
    /// differ in what they can do.
    pub async fn retry_behind_axe(&mut self) {
        if let Some(retry) = self.retry.take_if(|retry| retry.ended.is_cancelled()) {
            self.adopt(retry.outcome().await).await;
        }
        let is_due = self.retry.is_none() && self.setback.as_ref().is_some_and(Setback::is_over);
        if is_due && self.axe().is_some() {
            self.retry = Some(self.launch().in_background());
        }
    }

    /// Ends the companion. The next use starts another.
    pub async fn release(&mut self) {
        self.lift_unfinished(LIFT_AT_RELEASE).await;
        (self.companion, self.setback, self.strikes, self.replaced_one) = (None, None, 0, false);
        self.retry = None;
        (self.report)(Health::default());
    }

    fn axe(&self) -> Option<Axe> {
        Some(Axe { program: self.apps.simctl.tools.axe()?, udid: self.apps.udid.clone() })
    }

    async fn backend(&mut self) -> Result<Backend<'_>> {
        if self.axe_only {
            let Some(axe) = self.axe() else {
                bail!(
                    ToolMissing,
                    "SIMFAST_NO_COMPANION or SIMFAST_NO_SIMGADGET asks for AXe, which is not installed; run `{AXE_INSTALL}`, or unset it"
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
        let outcome = self.launch().run(|note| self.publish(phase, None, Some(note))).await;
        self.adopt(outcome).await;
    }

    fn launch(&self) -> Launch {
        Launch {
            tools: self.apps.simctl.tools.clone(),
            udid: self.apps.udid.clone(),
            socket_folder: self.socket_folder.clone(),
        }
    }

    async fn adopt(&mut self, outcome: Result<Companion, Failed>) {
        match outcome {
            Ok(companion) => {
                info!(pid = companion.process().pid, "companion ready");
                let note = companion
                    .shortcoming()
                    .map(|why| format!("{why}; `brew reinstall idb-companion` gets a faster one"));
                (self.companion, self.setback, self.replaced_one) = (Some(companion), None, false);
                self.lift_unfinished(LIFT_AT_START).await;
                self.publish(Phase::Ready, Some("companion"), note);
            }
            Err(Failed { failure, backoff }) => self.set_back(failure, backoff),
        }
    }

    fn set_back(&mut self, failure: Failure, backoff: Option<Duration>) {
        self.strikes += 1;
        let growing =
            (Duration::from_millis(250) * (1 << self.strikes.min(6))).min(LONGEST_BACKOFF);
        if self.setback.as_ref().is_none_or(|known| known.failure != failure) {
            warn!("no companion: {failure}");
        }
        match self.apps.simctl.tools.axe() {
            Some(_) => self.publish(Phase::Ready, Some("axe"), Some(failure.message.clone())),
            None => self.publish(Phase::Failed, None, Some(failure.message.clone())),
        }
        self.setback =
            Some(Setback { failure, retry_at: Instant::now() + backoff.unwrap_or(growing) });
    }

    fn notice_exit(&mut self) {
        if let Some(ending) =
            self.companion.as_ref().and_then(|companion| companion.process().ending())
        {
            self.lose_companion(&ending);
        }
    }

    fn lose_companion(&mut self, why: &str) {
        let Some(companion) = self.companion.take_if(|_| !self.axe_only) else { return };
        warn!("{why}");
        self.replaced_one = true;
        self.strikes = if companion.uptime() < YOUNG { self.strikes + 1 } else { 0 };
        self.publish(Phase::Restarting, None, Some(why.into()));
        if self.strikes >= CRASH_LOOP {
            self.set_back(Code::Device.with(format!("the companion keeps crashing: {why}")), None);
        }
    }

    /// Unlike [`Link::backend`], this starts nothing.
    fn backend_at_hand(&mut self) -> Option<Backend<'_>> {
        if self.axe_only || self.companion.is_none() {
            return self.axe().map(Backend::Axe);
        }
        self.companion.as_mut().map(Backend::Companion)
    }

    async fn lift_unfinished(&mut self, mut deadline: Duration) {
        let Some(input) = self.unfinished.clone() else { return };
        let Some(mut backend) = self.backend_at_hand() else { return };
        if let Backend::Axe(_) = backend {
            deadline += axe::START_UP;
        }
        if let Ok(Ok(())) = timeout(deadline, backend.lift(&input)).await {
            self.unfinished = None;
        }
    }

    fn publish(&self, phase: Phase, backend: Option<&'static str>, note: Option<String>) {
        let companion_pid = self.companion.as_ref().map(|companion| companion.process().pid);
        (self.report)(Health { phase, backend, companion_pid, note });
    }

    /// Tries a second time, on a new back end, if the first was lost.
    async fn fetch(&mut self, reader: Reader, at: Option<Point>) -> Result<Result<String, Fault>> {
        let mut tries_left = 2;
        loop {
            let json = match self.backend().await? {
                Backend::Companion(companion) => companion.read(reader, at).await,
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
}

#[async_trait]
impl Device for Link {
    async fn connect(&mut self) -> Result<Abilities> {
        Ok(match self.backend().await? {
            Backend::Companion(companion) => companion.abilities(),
            Backend::Axe(_) => axe::ABILITIES,
        })
    }

    async fn read(&mut self, reader: Reader) -> Result<String> {
        match self.fetch(reader, None).await? {
            Err(fault @ (Fault::NotReady(_) | Fault::NoTranslation)) => {
                self.cures.note_read(Some(fault));
                Ok("[]".into())
            }
            json => {
                self.cures.note_read(None);
                Ok(json?)
            }
        }
    }

    async fn read_point(&mut self, reader: Reader, at: Point) -> Result<String> {
        match self.fetch(reader, Some(at)).await? {
            Err(Fault::NothingAtPoint | Fault::NoTranslation | Fault::NotReady(_)) => {
                Ok("null".into())
            }
            json => Ok(json?),
        }
    }

    async fn send(&mut self, input: &Input) -> Result<()> {
        if let Some(earlier) = self.unfinished.clone()
            && let Err(Fault::Lost(why)) = self.backend().await?.lift(&earlier).await
        {
            self.lose_companion(&why);
            bail!(Device, "{why} while an earlier gesture was being ended; no new input was sent");
        }
        self.backend().await?;
        // Set first, as `stop` may drop this future in the middle of the gesture.
        self.unfinished = Some(input.clone());
        let Some(mut backend) = self.backend_at_hand() else {
            self.unfinished = None;
            bail!(Device, "the back end went away, and no input was sent");
        };
        let Err(fault) = backend.send(input).await else {
            self.unfinished = None;
            return Ok(());
        };
        match &fault {
            Fault::Lost(why) => self.lose_companion(why),
            _ => self.lift_unfinished(LIFT_AT_START).await,
        }
        if let Some(why) = fault.doubt_about(input) {
            bail!(
                OutcomeUnknown,
                "{why} while input was being sent, so the outcome is unknown. It was not sent again: check the screen"
            );
        }
        Err(fault.into())
    }

    fn activity(&self) -> watch::Receiver<Option<Activity>> {
        match &self.companion {
            Some(companion) if !self.axe_only => companion.activity(),
            _ => watch::channel(None).1,
        }
    }

    async fn revive(&mut self) -> Result<Duration> {
        let (cure, patience) = self.cures.next()?;
        match cure {
            Cure::Wait => {}
            Cure::NewCompanion => {
                self.lose_companion("replacing the companion to cure an empty tree")
            }
            Cure::NewBridge => self.apps.stop_accessibility_bridge().await?,
        }
        Ok(patience)
    }

    async fn screenshot(&mut self) -> Result<Vec<u8>> {
        let png = match self.backend().await? {
            Backend::Companion(companion) => companion.screenshot().await,
            Backend::Axe(axe) => axe.screenshot().await,
        };
        if let Err(Fault::Lost(why)) = &png {
            self.lose_companion(why);
        }
        Ok(png?)
    }

    async fn orientation(&mut self) -> Option<Orientation> {
        self.companion.as_ref()?.orientation().await
    }

    fn apps(&self) -> &Apps {
        &self.apps
    }
}
