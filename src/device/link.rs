//! The [`Device`] for a real simulator: a companion that is replaced when it fails, or else AXe.

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::watch;
use tokio::time::{Instant, timeout};
use tracing::{info, warn};

use super::axe::{self, Axe};
use super::companion::{Companion, Gesture};
use super::{
    AXE_INSTALL, Abilities, Activity, Apps, COMPANION_INSTALL, Device, Fault, Input, Reader,
};
use crate::failure::{Code, Failure, Result, bail};
use crate::screen::Point;
use crate::step::Orientation;

/// A companion that dies this young, this often in a row, is in a crash loop.
const YOUNG: Duration = Duration::from_secs(10);
const CRASH_LOOP: u32 = 3;
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);
const DOWNLOAD_BACKOFF: Duration = Duration::from_secs(300);
const CURE_INTERVAL: Duration = Duration::from_secs(60);
const LIFT_DEADLINE: Duration = Duration::from_millis(300);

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
    replaced_one: bool,
    /// Lifts the fingers and keys of a gesture that may have been cut short.
    unfinished: Option<Gesture>,
    /// Why the last read gave nothing, if it was an error that did.
    blank_read: Option<Fault>,
    cures_tried: [Option<Instant>; 3],
}

/// What the link tells whoever shows its status.
#[derive(Clone, Debug, Default)]
pub struct Health {
    pub phase: Phase,
    pub backend: Option<&'static str>,
    pub companion_pid: Option<u32>,
    /// What it is doing, why it failed, or why this is not the fastest path.
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Phase {
    #[default]
    Cold,
    Warming,
    Ready,
    Restarting,
    Failed,
}

/// Why there is no companion, and when to try for one again.
struct Setback {
    failure: Failure,
    retry_at: Instant,
}

#[derive(Clone, Copy)]
enum Cure {
    Wait,
    NewCompanion,
    NewBridge,
}

enum Backend<'a> {
    Companion(&'a mut Companion),
    Axe(Axe),
}

impl Link {
    pub fn new(
        apps: Apps,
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
            replaced_one: false,
            unfinished: None,
            blank_read: None,
            cures_tried: [None; 3],
        }
    }

    pub fn use_axe_only(&mut self, axe_only: bool) {
        self.axe_only = axe_only;
    }

    /// Completes when [`Link::heal`] has something to do.
    pub fn needs_healing(&self) -> impl Future<Output = ()> + use<> {
        let exited = self.companion.as_ref().map(|companion| companion.process().exited());
        let retry_at = self.setback.as_ref().map(|setback| setback.retry_at);
        let is_missing = self.replaced_one;
        async move {
            match (exited, retry_at) {
                (Some(exited), _) => _ = exited.await,
                (None, Some(retry_at)) => tokio::time::sleep_until(retry_at).await,
                (None, None) if is_missing => {}
                (None, None) => std::future::pending().await,
            }
        }
    }

    /// Starts a companion if there is none and no back-off forbids it.
    pub async fn heal(&mut self) {
        self.notice_exit();
        if self.companion.is_none()
            && self.setback.as_ref().is_none_or(|it| it.retry_at <= Instant::now())
        {
            self.start_companion().await;
        }
    }

    /// Ends the companion. The next use starts another.
    pub async fn release(&mut self) {
        self.lift_unfinished().await;
        (self.companion, self.setback, self.strikes, self.replaced_one) = (None, None, 0, false);
        (self.report)(Health::default());
    }

    async fn backend(&mut self) -> Result<Backend<'_>> {
        let axe = |link: &Link| {
            Some(Axe { program: link.apps.simctl.tools.axe()?, udid: link.apps.udid.clone() })
        };
        if self.axe_only {
            let Some(axe) = axe(self) else {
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
        if self.companion.is_none() && (self.setback.is_none() || axe(self).is_none()) {
            self.start_companion().await;
        }
        self.lift_unfinished().await;
        let fallback = if self.companion.is_none() { axe(self) } else { None };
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
        let tools = self.apps.simctl.tools.clone();
        let program = match (tools.companion(), &tools.release) {
            (Ok(Some(program)), _) => program,
            (Ok(None), Some(release)) if tools.may_download => {
                match release
                    .install(tools.cache(), |note| self.publish(phase, None, Some(note)))
                    .await
                {
                    Ok(program) => program,
                    Err(failure) => return self.set_back(failure, Some(DOWNLOAD_BACKOFF)),
                }
            }
            (Ok(None), _) => {
                let missing = format!("idb_companion is not installed; run `{COMPANION_INSTALL}`");
                return self.set_back(Code::ToolMissing.with(missing), None);
            }
            (Err(failure), _) => return self.set_back(failure, None),
        };
        match Companion::start(&tools, &program, &self.apps.udid, &self.socket_folder).await {
            Ok(companion) => {
                info!(pid = companion.process().pid, "companion ready");
                let note = companion
                    .shortcoming()
                    .map(|why| format!("{why}; `brew upgrade idb-companion` is faster"));
                (self.companion, self.setback, self.replaced_one) = (Some(companion), None, false);
                self.lift_unfinished().await;
                self.publish(Phase::Ready, Some("companion"), note);
            }
            Err(failure) => self.set_back(failure, None),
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

    async fn lift_unfinished(&mut self) {
        if let Some(companion) = &mut self.companion
            && let Some(release) =
                self.unfinished.take().filter(|release| !release.events.is_empty())
        {
            _ = timeout(LIFT_DEADLINE, companion.perform(release)).await;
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
        self.blank_read = None;
        match self.fetch(reader, None).await? {
            Err(fault @ (Fault::NotReady(_) | Fault::NoTranslation)) => {
                self.blank_read = Some(fault);
                Ok("[]".into())
            }
            json => Ok(json?),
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
        let sent = match self.backend().await? {
            Backend::Axe(axe) => axe.send(input).await,
            Backend::Companion(_) => {
                // Set first, as `stop` may drop this future in the middle of the gesture.
                self.unfinished = Some(Gesture::of(input).release());
                match &mut self.companion {
                    Some(companion) => companion.send(input).await,
                    None => Err(Fault::Lost("there is no companion".into())),
                }
            }
        };
        match sent {
            Ok(()) => self.unfinished = None,
            Err(Fault::Lost(why)) => {
                self.lose_companion(&why);
                bail!(
                    OutcomeUnknown,
                    "{why} while input was being sent, so the outcome is unknown. It was not sent again: check the screen"
                );
            }
            Err(fault) => return Err(fault.into()),
        }
        Ok(())
    }

    fn activity(&self) -> watch::Receiver<Option<Activity>> {
        match &self.companion {
            Some(companion) if !self.axe_only => companion.activity(),
            _ => watch::channel(None).1,
        }
    }

    async fn revive(&mut self) -> Result<Duration> {
        let (cures, symptom): (&[Cure], _) = match &self.blank_read {
            Some(Fault::NotReady(why)) => (&[Cure::Wait], why.as_str()),
            Some(_) => (&[Cure::NewBridge], "the simulator's accessibility bridge is wedged"),
            None => (&[Cure::NewCompanion, Cure::NewBridge], "the accessibility tree stays empty"),
        };
        let is_due = |cure: &&Cure| {
            self.cures_tried[**cure as usize].is_none_or(|at| at.elapsed() >= CURE_INTERVAL)
        };
        let Some(&cure) = cures.iter().find(is_due) else {
            bail!(
                Unreadable,
                "the screen cannot be read: {symptom}, and the usual cures were tried in the last minute. Relaunch the app, or run `simfast shutdown` and `simfast boot`"
            );
        };
        warn!("{symptom}");
        self.cures_tried[cure as usize] = Some(Instant::now());
        Ok(Duration::from_secs(match cure {
            Cure::Wait => 15,
            Cure::NewCompanion => {
                self.lose_companion("replacing the companion to cure an empty tree");
                2
            }
            Cure::NewBridge => {
                self.apps.stop_accessibility_bridge().await?;
                15
            }
        }))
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

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Failure {
        match fault {
            Fault::NotBooted => {
                Code::NoSimulator.with("the simulator is not booted; `simfast boot` starts it")
            }
            Fault::Unsupported(what) => Code::Unsupported
                .with(format!("{what} needs a current companion; run `{COMPANION_INSTALL}`")),
            Fault::NothingAtPoint | Fault::NoTranslation => {
                Code::NotFound.with("the device found nothing at the point")
            }
            Fault::NoGuestReader => Code::Device.with(format!(
                "the companion lacks its Resources folder; run `{COMPANION_INSTALL}`"
            )),
            Fault::Lost(why) | Fault::NotReady(why) | Fault::Refused(why) => Code::Device.with(why),
        }
    }
}
