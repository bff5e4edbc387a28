//! Keeps the helper running while it is used, and falls back on `uiautomator` when it cannot run.

use futures_util::future::BoxFuture;

use super::helper::Helper;
use super::uiautomator;
use crate::common::prelude::*;
use crate::device::{ConnectionId, Health, Phase, ReportHealth};
use crate::platform::android::guest::Guest;
use crate::platform::android::tree::KnownDisplay;
use crate::platform::tools::download;

/// While the helper runs, Espresso, Appium and Maestro cannot. So it stops long before other back ends do.
const IDLE: Duration = Duration::from_secs(120);
const BACKOFF: Duration = Duration::from_secs(10);
/// Android 8 is the first whose shell has all the commands that are used.
const OLDEST_API_LEVEL: u32 = 26;

pub struct Backends {
    guest: Arc<Guest>,
    report: ReportHealth,
    facts: Option<Facts>,
    helper: Option<Helper>,
    /// Why the fallback is in use, and until when.
    fallback: Option<(String, Instant)>,
    is_fallback_only: bool,
    connection: u64,
    last_used: Instant,
}

#[derive(Clone, Copy)]
pub struct Facts {
    pub api_level: u32,
    pub pixels_per_point: f64,
    /// In pixels, before any rotation.
    pub size: (f64, f64),
}

impl Backends {
    pub fn new(guest: Arc<Guest>, report: ReportHealth) -> Backends {
        let (facts, helper, fallback, last_used) = (None, None, None, Instant::now());
        Backends {
            guest,
            report,
            facts,
            helper,
            fallback,
            is_fallback_only: false,
            connection: 0,
            last_used,
        }
    }

    /// A request keeps its back end, unless that fails. So only here is the helper given another try.
    pub async fn begin_request(&mut self, fallback_only: bool) {
        let is_switching =
            std::mem::replace(&mut self.is_fallback_only, fallback_only) != fallback_only;
        self.fallback
            .take_if(|(_, until)| is_switching || !fallback_only && *until <= Instant::now());
        if fallback_only {
            self.stop_helper().await;
        }
    }

    pub async fn connect(&mut self) -> Result<Facts> {
        self.last_used = Instant::now();
        if self.helper.as_ref().is_some_and(Helper::has_ended) {
            self.lose_helper();
        }
        let facts = self
            .facts()
            .await
            .inspect_err(|why| self.tell(Phase::Failed, Some(why.to_string())))?;
        if self.helper.is_some() || self.fallback.is_some() {
            return Ok(facts);
        }
        let started = match self.is_fallback_only {
            true => Err(Code::Usage.with("SIMFAST_NO_COMPANION is set")),
            false => {
                Helper::start(self.guest.clone(), &|note| self.tell(Phase::Warming, Some(note)))
                    .await
            }
        };
        self.connection += 1;
        match started {
            Ok(helper) => self.helper = Some(helper),
            Err(why) => {
                warn!("the helper is not in use: {why}");
                let backoff =
                    if why.code == Code::ToolMissing { download::BACKOFF } else { BACKOFF };
                self.fallback = Some((why.to_string(), Instant::now() + backoff));
            }
        }
        let slow = |(why, _): &(String, _)| {
            format!(
                "each read takes seconds, and only ASCII can be typed, as the helper is not in use: {why}"
            )
        };
        self.tell(Phase::Ready, self.fallback.as_ref().map(slow));
        Ok(facts)
    }

    pub async fn facts(&mut self) -> Result<Facts> {
        if let Some(facts) = self.facts {
            return Ok(facts);
        }
        let guest = &self.guest;
        let (api_level, size, density) = tokio::try_join!(
            guest.api_level(),
            guest.natural_size(),
            guest.ask(&["wm", "density"])
        )?;
        if api_level < OLDEST_API_LEVEL {
            bail!(
                Unsupported,
                "the device has API level {api_level}, and simfast needs Android 8 or later"
            );
        }
        // The last line is any override.
        let dots = density.split_whitespace().next_back().and_then(|it| it.parse::<u16>().ok());
        let Some(dots @ 1..) = dots else {
            bail!(Device, "`wm density` gave {}", quoted(&density))
        };
        Ok(*self.facts.insert(Facts { api_level, size, pixels_per_point: f64::from(dots) / 160.0 }))
    }

    /// A helper that fails is replaced once.
    pub async fn read(&mut self) -> Result<Option<(String, KnownDisplay)>> {
        let mut may_replace = true;
        loop {
            let facts = self.connect().await?;
            let Some(helper) = &self.helper else {
                return uiautomator::read(&self.guest, facts.pixels_per_point).await;
            };
            match helper.read(facts.pixels_per_point).await {
                Err(why) if why.code != Code::Limit => {
                    warn!("a read failed: {why}");
                    self.lose_helper();
                    if !std::mem::take(&mut may_replace) {
                        return Err(why);
                    }
                }
                read => return read,
            }
        }
    }

    pub fn helper(&self) -> Option<&Helper> {
        self.helper.as_ref()
    }

    pub fn name(&self) -> &'static str {
        if self.fallback.is_some() { "uiautomator" } else { "helper" }
    }

    pub fn connection(&self) -> ConnectionId {
        ConnectionId(self.connection)
    }

    /// The next use starts another, which ends this one if it still runs.
    pub fn lose_helper(&mut self) {
        if self.helper.take().is_some() {
            self.connection += 1;
            self.tell(Phase::Cold, None);
        }
    }

    pub async fn stop_helper(&mut self) {
        if let Some(helper) = &mut self.helper {
            helper.stop().await;
        }
        self.lose_helper();
    }

    pub async fn stop_helper_if_idle(&mut self) {
        if self.last_used.elapsed() >= IDLE {
            self.stop_helper().await;
        }
    }

    pub fn when_idle(&self) -> BoxFuture<'static, ()> {
        match self.helper {
            Some(_) => Box::pin(tokio::time::sleep_until(self.last_used + IDLE)),
            None => Box::pin(std::future::pending()),
        }
    }

    pub async fn release(&mut self) {
        self.stop_helper().await;
        (self.facts, self.fallback) = (None, None);
        self.tell(Phase::Cold, None);
    }

    fn tell(&self, phase: Phase, note: Option<String>) {
        let backend = (phase == Phase::Ready).then(|| self.name());
        (self.report)(Health { phase, backend, backend_pid: None, note });
    }
}
