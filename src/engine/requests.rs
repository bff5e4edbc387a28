//! What can be asked of the engine.

use tokio_util::sync::CancellationToken;

use super::app_log::{self, AppLogFilter, LogCursor};
use super::crashes::SLOWEST_REPORT;
use super::driver::state::RequestSummary;
use super::driver::{Driver, Look, Observation, RETRY};
use super::memory::agents::AgentId;
use super::memory::journal::SharedJournal;
use super::pictures::covered::CoveredPicture;
use super::pictures::evidence::{Evidence, EvidenceRequest};
use super::pictures::shot::{self, Shot, ShotOptions};
use super::report::{Crash, Listing, Report};
use super::settle::reaction::SettleOptions;
use super::touch::{aim, finger};
use crate::common::prelude::*;
use crate::device::Mask;
use crate::device::{Device, Trouble};
use crate::screen::{Search, Target};

const EVIDENCE_LOG_LINES: usize = 200;
/// After this many inputs in a row that changed nothing, the report warns of dead input.
const DEAD_INPUT_COUNT: u32 = 3;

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
        self.driver.begin_request(options, cancel);
        self.device().begin_request(fallback_only).await;
    }

    pub async fn see(&mut self) -> Result<Report> {
        let began = Instant::now();
        let seen = self.driver.observe(Look::Fresh).await?;
        let mut report = self.finish(Report::default(), Some(&seen), true, began).await;
        let crash = report.crash.as_ref().filter(|it| !it.is_earlier);
        report.failure = crash.map(|_| Code::AppCrashed.with("the app died"));
        Ok(report)
    }

    pub async fn search(&mut self, search: &Search) -> Result<Report> {
        let mut report = self.see().await?;
        self.note_listing_unread();
        match self.driver.shown_listing().map(|it| it.search(search)).transpose() {
            Ok(found) => report.listing.iter_mut().for_each(|it| it.found = found.clone()),
            Err(failure) => _ = report.failure.get_or_insert(failure),
        }
        Ok(report)
    }

    /// The agent was given indexes of the last listing, but not its lines.
    pub fn note_listing_unread(&self) {
        self.driver.journal.seen.lock().agents.note_unread();
    }

    /// No recovery is attempted, and errors are ignored.
    pub async fn read_for_watcher(&mut self) {
        _ = self.driver.reader.read(true).await;
    }

    /// The screen in the reader's own format, rewritten only if there are secrets.
    pub async fn raw(&mut self) -> Result<String> {
        self.driver.settle().await?;
        // A new supervisor learns a secret from its field.
        if !self.driver.journal.lock().secrets.is_empty() {
            self.driver.observe_if_readable().await?;
        }
        let secrets = self.driver.journal.lock().secrets.for_output();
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
        self.driver.read_until_nonempty().await.map(drop)
    }

    pub async fn shot(&mut self, options: ShotOptions) -> Result<Shot> {
        let (shot, marked) = shot::take(&mut self.driver, options).await?;
        let summary = self.end_request();
        let listing = marked.map(|seen| self.listing(&seen, &summary, true));
        Ok(Shot { listing, crash: summary.crash, ..shot })
    }

    /// Each part is left out if it cannot be had.
    pub async fn evidence(&mut self, request: &EvidenceRequest) -> Evidence {
        let began = SystemTime::now() - request.period;
        let shot = CoveredPicture::take(&mut self.driver, false, |it| request.candidates(it)).await;
        let filter = AppLogFilter::of_flow(began, EVIDENCE_LOG_LINES);
        let logs =
            self.logs(began.elapsed().ok().map(|it| it + Duration::from_secs(1)), &filter).await;
        let (log, found) = logs.map(|(lines, _, crash)| (lines, crash)).unwrap_or_default();
        let mut crash = request.crash.clone().map(|known| found.unwrap_or(known));
        let deadline = Instant::now() + SLOWEST_REPORT;
        while crash.as_ref().is_some_and(|it| it.report.is_none())
            && Instant::now() < deadline
            && self.driver.pause_until(Instant::now() + RETRY * 10).await.is_ok()
        {
            crash = self.end_request().crash.or(crash);
        }
        let (picture, log) =
            (shot.ok().map(|it| it.0), log.iter().map(Message::to_string).collect());
        let crash = crash.map(|it| Crash { is_earlier: false, ..it });
        Evidence { picture, log, ..Evidence::of_crash(crash) }
    }

    pub async fn logs(
        &mut self,
        period: Option<Duration>,
        filter: &AppLogFilter,
    ) -> Result<(Vec<Message>, LogCursor, Option<Crash>)> {
        self.driver.observe_if_readable().await?;
        let apps = self.driver.apps();
        let (lines, cursor) = app_log::recent(&*apps, &self.driver.journal, period, filter).await?;
        Ok((lines, cursor, self.end_request().crash))
    }

    pub fn device(&mut self) -> &mut dyn Device {
        &mut *self.driver.reader.device
    }

    /// Ends the back end, and any recording.
    pub async fn release(&mut self) {
        self.driver.recorder = None;
        self.driver.reader.release().await;
        (self.driver.input.pending, self.driver.input.without_effect) = (None, 0);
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
        if self.driver.options().is_test && self.driver.request.acted_at.is_some() {
            report.running_apps = self.driver.journal.lock().apps.watched().cloned().collect();
        }
        if let Some(seen) = seen {
            report.listing = Some(self.listing(seen, &summary, in_full || summary.has_launched));
            report.timing.read = seen.ended - seen.began;
            report.backend = self.driver.abilities().await.map_or("", |it| it.backend).into();
        }
        summary.hints.iter().for_each(|hint| report.warn(hint.clone()));
        let count = self.driver.input.without_effect;
        if summary.baseline.is_some() && !summary.saw_effect && count >= DEAD_INPUT_COUNT {
            let warning = "changed nothing. If they should have, input may be dead.";
            let advice = self.driver.advice(Trouble::DeadInput);
            report.warn(message!["{count} inputs in a row {warning} ", advice]);
        }
        let timing = &mut report.timing;
        timing.total = began.elapsed();
        timing.settle = timing.total.saturating_sub(timing.act + timing.read);
        Report { crash: summary.crash, heard_quiet: summary.heard_quiet, ..report }
    }

    fn end_request(&mut self) -> RequestSummary {
        let summary = std::mem::take(&mut self.driver.request.summary);
        let crash = summary.crash.or_else(|| self.driver.take_late_crash_report());
        crash.as_ref().inspect(|crash| self.driver.journal.timeline.note_crash(crash));
        let agents = &mut self.driver.journal.seen.lock().agents;
        RequestSummary { crash: agents.share_crash(crash, summary.has_launched), ..summary }
    }

    fn listing(&self, seen: &Observation, summary: &RequestSummary, in_full: bool) -> Listing {
        let previous = self.driver.journal.seen.lock().agents.show(seen.snapshot.clone());
        let has_changed = |old: &Observation| summary.saw_effect || !seen.since(old).is_still();
        Listing {
            screen: seen.screen().clone(),
            changed: summary.baseline.as_deref().map(has_changed),
            settled: !summary.not_settled,
            previous: previous.filter(|_| !in_full).map(|shown| shown.screen.clone()),
            found: None,
        }
    }
}
