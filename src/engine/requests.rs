//! What can be asked of the engine.

use tokio_util::sync::CancellationToken;

use super::apps::log::{self, AppLogFilter, LogCursor};
use super::driver::{Driver, Look, Observation, RETRY, RequestSummary, SettleOptions};
use super::memory::{agents::AgentId, journal::SharedJournal};
use super::pictures::evidence::{Evidence, EvidenceRequest, masked_report};
use super::pictures::shot::{self, Shot, ShotOptions};
use super::report::{Crash, Listing, Report};
use super::timeline::events::EventKind;
use super::touch::{aim, finger};
use crate::common::prelude::*;
use crate::device::{Device, Trouble};
use crate::screen::Target;

const EVIDENCE_LOG_LINES: usize = 200;
/// Others have measured 23 s for the first after a boot.
const SLOWEST_CRASH_REPORT: Duration = Duration::from_secs(30);
const FUTILE_INPUTS_TO_WARN: u32 = 3;

pub struct Engine {
    pub driver: Driver,
}

impl Engine {
    pub fn new(device: Box<dyn Device>, journal: SharedJournal) -> Engine {
        Engine { driver: Driver::new(device, journal) }
    }

    /// Starts a request. Cancelling takes effect between gestures, never inside one.
    pub async fn begin(
        &mut self,
        agent: AgentId,
        options: SettleOptions,
        fallback_only: bool,
        cancel: CancellationToken,
    ) {
        self.driver.journal.seen.lock().agents.serve(agent);
        self.driver.begin_request(options, fallback_only, cancel).await;
    }

    pub async fn see(&mut self) -> Result<Report> {
        let began = Instant::now();
        let seen = self.driver.observe(Look::Fresh).await?;
        Ok(self.finish(Report::default(), Some(&seen), true, began).await)
    }

    pub async fn read_for_watcher(&mut self) {
        self.driver.observer.read_for_watcher().await;
    }

    /// The screen in the reader's own format, rewritten only if there are secrets.
    pub async fn raw(&mut self) -> Result<String> {
        self.driver.observer.settle().await?;
        let secrets = self.driver.journal.lock().secrets.clone();
        self.device().read_raw(&secrets).await
    }

    /// For `doctor`: puts a finger on the target, slides it away, and fails if that pressed it.
    pub async fn rehearse_cancelling(&mut self, target: &Target) -> Result<()> {
        let aim = aim::at_target(&mut self.driver, target).await?;
        if !finger::rehearse_cancelling(&mut self.driver, &aim).await? {
            bail!(NotVerified, "no read was answered while the finger was down");
        }
        if self.driver.observe(Look::Settled).await?.since(&aim.seen).title {
            bail!(NotVerified, "a finger that slid away still pressed {}", aim.element);
        }
        Ok(())
    }

    /// Returns once the screen can be read.
    pub async fn warm(&mut self) -> Result<()> {
        self.driver.observer.read_patiently().await.map(drop)
    }

    pub async fn shot(&mut self, options: ShotOptions) -> Result<Shot> {
        let (shot, marked) = shot::take(&mut self.driver, options).await?;
        let summary = self.end_request();
        let listing = marked.map(|seen| self.listing(&seen, &summary).in_full());
        Ok(Shot { listing, crash: summary.crash, ..shot })
    }

    /// Each part is left out if it cannot be had.
    pub async fn evidence(&mut self, request: &EvidenceRequest) -> Evidence {
        let picture =
            shot::take_covered(&mut self.driver, false, |seen| request.candidates(seen)).await;
        let filter = AppLogFilter::unfiltered(EVIDENCE_LOG_LINES);
        let (log, news) = self
            .logs(Some(request.period), &filter)
            .await
            .map(|it| (it.0, it.2))
            .unwrap_or_default();
        let (mut crash, deadline) = (
            news.or(request.crash.clone()).filter(|_| request.crash.is_some()),
            Instant::now() + SLOWEST_CRASH_REPORT,
        );
        while crash.as_ref().is_some_and(|it| it.report.is_none())
            && Instant::now() < deadline
            && self.driver.pause_until(Instant::now() + RETRY * 10).await.is_ok()
        {
            crash = self.end_request().crash.or(crash);
        }
        let crash_report =
            crash.as_ref().and_then(|it| masked_report(it.report.as_ref()?, &self.driver.journal));
        Evidence {
            png: picture.ok().map(|it| it.0),
            log: log.iter().map(Message::to_string).collect(),
            crash: crash.map(|it| Crash { is_earlier: false, ..it }),
            crash_report,
        }
    }

    pub async fn logs(
        &mut self,
        period: Option<Duration>,
        filter: &AppLogFilter,
    ) -> Result<(Vec<Message>, LogCursor, Option<Crash>)> {
        self.driver.observe_if_readable().await?;
        let apps = self.driver.apps();
        let (lines, cursor) = log::recent(&*apps, &self.driver.journal, period, filter).await?;
        Ok((lines, cursor, self.end_request().crash))
    }

    pub fn device(&mut self) -> &mut dyn Device {
        &mut *self.driver.observer.device
    }

    /// Ends the back end, and any recording.
    pub async fn release(&mut self) {
        self.driver.recorder = None;
        self.driver.observer.release().await;
    }

    /// Ends the request, and completes its report with the listing of `seen`.
    pub async fn finish(
        &mut self,
        mut report: Report,
        seen: Option<&Observation>,
        in_full: bool,
        began: Instant,
    ) -> Report {
        let summary = self.end_request();
        report.timing = summary.timing;
        if let Some(seen) = seen {
            let listing = self.listing(seen, &summary);
            report.listing =
                Some(if in_full || summary.has_launched { listing.in_full() } else { listing });
            report.timing.read = seen.ended - seen.began;
            report.backend = self.driver.abilities().await.map_or("", |it| it.backend).into();
        }
        summary.hints.iter().for_each(|hint| report.warn(hint.clone()));
        let count = summary.waits.futile_inputs;
        if summary.baseline.is_some() && count >= FUTILE_INPUTS_TO_WARN {
            let advice = self.driver.advice(Trouble::DeadInput);
            report.warn(message![
                "{count} inputs in a row changed nothing. If they should have, input may be dead. ",
                advice
            ]);
        }
        let timing = &mut report.timing;
        timing.total = began.elapsed();
        timing.settle = timing.total.saturating_sub(timing.act + timing.read);
        Report { crash: summary.crash, heard_quiet: summary.waits.heard_quiet, ..report }
    }

    fn end_request(&mut self) -> RequestSummary {
        let summary = self.driver.end_request();
        let timeline = &self.driver.journal.timeline;
        match summary.crash.clone() {
            Some(report) if report.is_earlier => timeline.note(EventKind::Crash(report)),
            Some(crash) => {
                let failure = Code::AppCrashed.with(format!("{} died", crash.app_id));
                timeline.note_error(EventKind::Crash(crash), failure);
            }
            None => {}
        }
        let agents = &mut self.driver.journal.seen.lock().agents;
        RequestSummary { crash: agents.share_crash(summary.crash, summary.has_launched), ..summary }
    }

    fn listing(&self, seen: &Observation, summary: &RequestSummary) -> Listing {
        let previous = self.driver.journal.seen.lock().agents.show(seen.snapshot.clone());
        Listing {
            screen: seen.screen().clone(),
            changed: summary
                .baseline
                .as_ref()
                .map(|baseline| summary.waits.saw_effect || !seen.since(baseline).is_still()),
            settled: !summary.waits.not_settled,
            previous: previous.map(|shown| shown.screen.clone()),
        }
    }
}
