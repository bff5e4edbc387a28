//! One claimed simulator, and one attempt at a flow on it.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Instant;

use tempfile::{NamedTempFile, TempPath};

use super::plan::SuiteOptions;
use super::restore;
use super::results::{Attachments, AttemptEnd, FlowAttempt, StepResult};
use crate::common::prelude::*;
use crate::engine::{EvidenceRequest, FileRole, Points, Report};
use crate::frontend::caller::{Caller, read_flow};
use crate::frontend::output::{self, milliseconds};
use crate::screen::render::{self, ScreenStatus};
use crate::supervisor::{Body, Command, Identity, Work};
use crate::verbs::{
    Action, Flow, VerbName,
    record::{self, Record},
};

/// These say that simfast or its link was cut off, whatever the app did.
const CUT_OFF: [Code; 6] = [
    Code::NoSimulator,
    Code::Remote,
    Code::Login,
    Code::OutcomeUnknown,
    Code::Supervisor,
    Code::Cancelled,
];

/// The baselines that a run has saved, each with the place of its step.
pub type SavedBaselines = Rc<RefCell<BTreeMap<PathBuf, String>>>;

pub struct Worker {
    baselines: SavedBaselines,
    caller: Caller,
    pub name: String,
    pin: String,
    /// What is still to be put back.
    undo: Vec<Action>,
}

impl Worker {
    pub fn new(
        caller: Caller,
        host: Option<&str>,
        Identity { udid, name, .. }: &Identity,
        baselines: SavedBaselines,
    ) -> Worker {
        let name = host.map_or(one_line(name), |host| format!("{} on {host}", one_line(name)));
        Worker { baselines, caller, name, pin: output::pin(host, udid), undo: Vec::new() }
    }

    pub async fn attempt(&mut self, path: &Path, options: &SuiteOptions) -> FlowAttempt {
        let mut attempt = FlowAttempt {
            udid: self.pin.clone(),
            simulator: self.name.clone(),
            result: AttemptEnd::Passed,
            duration_ms: 0.0,
            error: None,
            steps: Vec::new(),
            steps_not_run: 0,
            warnings: Vec::new(),
            exhibits: Attachments::default(),
        };
        attempt.error = self.run(path, options, &mut attempt).await.err();
        attempt.result = match &attempt.error {
            None => AttemptEnd::Passed,
            Some(failure) if CUT_OFF.contains(&failure.code) || !self.is_reachable().await => {
                AttemptEnd::Lost
            }
            Some(_) => AttemptEnd::Failed,
        };
        attempt
    }

    pub async fn put_back(&mut self) -> Result<()> {
        restore::undo(&mut self.undo, &self.caller).await
    }

    /// Its holder's name leads to it only while the claim stands.
    pub async fn is_reachable(&self) -> bool {
        self.caller.ask(Command::Status, &|_| {}).await.body.is_ok()
    }

    async fn run(
        &mut self,
        path: &Path,
        options: &SuiteOptions,
        attempt: &mut FlowAttempt,
    ) -> Result<()> {
        let flow = read_flow(path, &options.variables)?;
        attempt.steps_not_run = flow.steps.len();
        self.undo = restore::undoing(&flow.steps, &self.caller).await?;
        let records_itself = flow.steps.iter().any(|it| it.action.name() == VerbName::Record);
        let video = if options.video && !records_itself { self.start_video().await } else { None };
        let began = Instant::now();
        let reply = self.caller.run_flow(&flow, &|_| {}).await;
        attempt.duration_ms = milliseconds(began.elapsed());
        let is_saved = video.is_some() && self.record(Record::Stop { only_own: true }).await;
        let Body::Report(report) = reply.body? else { return Ok(()) };
        note_steps(attempt, &report, &flow);
        attempt.warnings.extend(report.warning.as_deref().map(String::from));
        self.note_baselines(attempt, &report, &flow)?;
        let Some(failure) = report.failure.clone() else { return Ok(()) };
        attempt.exhibits.video = video.filter(|_| is_saved);
        if options.out.is_some() && !CUT_OFF.contains(&failure.code) {
            self.gather(&mut attempt.exhibits, &flow, &report, &failure, began.elapsed()).await;
        }
        Err(failure)
    }

    /// Two steps that save one baseline would each pass, and the first would fail ever after.
    fn note_baselines(
        &self,
        attempt: &mut FlowAttempt,
        report: &Report,
        flow: &Flow,
    ) -> Result<()> {
        for file in report.files.iter().filter(|it| it.role == FileRole::Baseline) {
            let (path, place) = (shown_path(&file.path), &flow.places[file.step]);
            attempt.warnings.push(format!("saved the baseline {path}"));
            if let Some(other) = self
                .baselines
                .borrow_mut()
                .insert(file.path.clone(), place.clone())
                .filter(|it| it != place)
            {
                bail!(
                    File,
                    "{place}: {other} has saved {path} too; give each screen a baseline of its own or, if they are the same, run again"
                );
            }
        }
        Ok(())
    }

    /// A flow is worth running even if it cannot be filmed.
    async fn start_video(&mut self) -> Option<TempPath> {
        let path = NamedTempFile::with_suffix(".mp4").ok()?.into_temp_path();
        let start = Record::Start { path: path.to_path_buf(), most_seconds: record::MAX_SECONDS };
        self.record(start).await.then_some(path)
    }

    async fn record(&self, step: Record) -> bool {
        self.caller.run_unlisted(Action::Record(step)).await.is_ok()
    }

    async fn gather(
        &self,
        exhibits: &mut Attachments,
        flow: &Flow,
        report: &Report,
        failure: &Failure,
        took: Duration,
    ) {
        let request = EvidenceRequest {
            target: report
                .steps
                .len()
                .checked_sub(1)
                .and_then(|last| flow.steps.get(last)?.action.target()),
            message: failure.to_string(),
            crash: report.crash.clone().filter(|it| !it.is_earlier),
            period: took + Duration::from_secs(2),
        };
        exhibits.difference = report
            .files
            .iter()
            .find(|it| it.role == FileRole::Difference)
            .map(|it| it.path.clone());
        let reply = self.caller.ask(Command::Work(Work::Evidence(request.into())), &|_| {}).await;
        if let Ok(Body::Evidence(evidence)) = reply.body {
            exhibits.crash =
                evidence.crash.map(|it| output::crash_line(&it, reply.host.as_deref()));
            (exhibits.screenshot, exhibits.log, exhibits.crash_report) =
                (evidence.png, evidence.log, evidence.crash_report);
        }
    }
}

/// A step is given in the engine's words, from which secrets have been taken, and never as its file has it.
fn note_steps(attempt: &mut FlowAttempt, report: &Report, flow: &Flow) {
    for (outcome, place) in report.steps.iter().zip(&flow.places) {
        attempt.steps.push(StepResult {
            step: outcome.step.clone(),
            place: place.clone(),
            ok: outcome.failure.is_none(),
            skipped: outcome.skipped.is_some(),
            message: output::step_message(report, outcome, Points::Shown).replacen(
                &format!("{place}: "),
                "",
                1,
            ),
            duration_ms: milliseconds(outcome.duration),
        });
        let listing = |screen| {
            render::full(screen, ScreenStatus { changed: None, settled: true }).to_string()
        };
        attempt.exhibits.listings.push(outcome.screen.as_ref().map(listing));
    }
    attempt.steps_not_run = flow.steps.len().saturating_sub(report.steps.len());
}
