//! One claimed simulator: runs a flow on it, and puts back what the flow changed.

use std::cell::Cell;

use tempfile::{NamedTempFile, TempPath};

use super::baselines::Baselines;
use super::plan::SuiteOptions;
use super::results::{Attachments, AttemptEnd, FlowAttempt, StepResult};
use crate::common::prelude::*;
use crate::device::System;
use crate::engine::{EvidenceRequest, FileRole, Points, Report};
use crate::frontend::caller::{Caller, read_flow};
use crate::frontend::output;
use crate::frontend::output::json::milliseconds;
use crate::supervisor::{Body, Command, Work};
use crate::verbs::record::{self, Record};
use crate::verbs::{Action, Flow, UndoScope, VerbName};

pub struct Worker<'a> {
    pub options: &'a SuiteOptions,
    pub baselines: &'a Baselines,
    pub caller: Caller,
    pub name: String,
    pub udid: String,
    pub platform: System,
    pub to_undo: Cell<ToUndo>,
}

/// What the last flow may have left, and has not been undone yet.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct ToUndo {
    recording: bool,
    settings: bool,
}

impl Worker<'_> {
    /// One that has passed can still fail, by a late crash.
    pub async fn attempt(&self, path: &Path) -> FlowAttempt {
        let (udid, simulator) = (self.udid.clone(), self.name.clone());
        let mut attempt = FlowAttempt { udid, simulator, ..FlowAttempt::default() };
        if let Err(failure) = self.run(path, &mut attempt).await {
            self.fail(&mut attempt, failure).await;
        }
        attempt
    }

    pub async fn fail(&self, attempt: &mut FlowAttempt, failure: Failure) {
        let is_lost = is_cut_off(&failure) || !self.is_reachable().await;
        attempt.result = if is_lost { AttemptEnd::Lost } else { AttemptEnd::Failed };
        attempt.error = Some(failure);
    }

    /// Undoes what the flow changed, so that the next one finds the simulator as it was.
    pub async fn restore(&self) -> Result<()> {
        let ToUndo { recording, settings } = self.to_undo.get();
        if recording {
            // This fails if the flow has stopped its own recording, as it usually has.
            self.record(Record::Stop { only_own: true }).await;
        }
        let undone = if settings {
            self.caller.work(Work::Undo(UndoScope::Flow)).await.into_success().map(drop)
        } else {
            Ok(())
        };
        self.to_undo.take();
        undone
    }

    /// The simulator is addressed by its holder's name, so this also fails if the claim has ended.
    pub async fn is_reachable(&self) -> bool {
        self.caller.ask(Command::Status).await.body.is_ok()
    }

    async fn run(&self, path: &Path, attempt: &mut FlowAttempt) -> Result<()> {
        let mut flow = read_flow(path, &self.options.flow.variables()?, self.platform)?;
        flow.pass_on_secrets();
        attempt.steps_not_run = flow.steps.len();
        let records_itself = flow.steps.iter().any(|it| it.action.name() == VerbName::Record);
        let settings = flow.steps.iter().any(|it| it.action.undo().is_some());
        self.to_undo.set(ToUndo { recording: records_itself, settings });
        let wants_video = self.options.video && !records_itself;
        let video = if wants_video { self.start_video().await } else { None };
        let began = Instant::now();
        let reply = self.caller.run_flow(&flow).await;
        attempt.duration_ms = milliseconds(began.elapsed());
        if let Some(file) = video
            && let Some(stopped) = self.record(Record::Stop { only_own: true }).await
        {
            let Attachments { video, video_file, notes, .. } = &mut attempt.attachments;
            notes.extend(stopped.warning.as_deref().map(String::from));
            (*video, *video_file) = (stopped.files.first().map(|it| it.path.clone()), Some(file));
        }
        let Body::Report(report) = reply.body? else { return Ok(()) };
        note_steps(attempt, &report, &flow);
        attempt.warnings.extend(report.warning.as_deref().map(String::from));
        let saved = report.files.iter().filter(|it| it.role == FileRole::Baseline);
        attempt
            .warnings
            .extend(saved.map(|it| format!("saved the baseline {}", shown_path(&it.path))));
        // A retry would match the picture that has just been saved.
        self.baselines.note(&flow, &report, began).inspect_err(|_| attempt.is_final = true)?;
        let Some(failure) = report.failure.clone() else {
            let earlier = report.crash.iter().filter(|it| !it.is_earlier);
            let earlier = earlier.map(|it| output::crash_line(it, reply.host.as_deref()));
            attempt.warnings.extend(earlier.map(|line| format!("before this flow began: {line}")));
            attempt.running_apps = report.running_apps;
            return Ok(());
        };
        if self.options.out.is_some() && !is_cut_off(&failure) {
            let last_step = report.steps.len().checked_sub(1).and_then(|at| flow.steps.get(at));
            let request = EvidenceRequest {
                target: last_step.and_then(|step| step.action.target()),
                message: failure.to_string(),
                crash: report.crash.filter(|it| !it.is_earlier),
                period: began.elapsed() + Duration::from_secs(2),
            };
            let difference = report.files.into_iter().find(|it| it.role == FileRole::Difference);
            attempt.attachments.difference = difference.map(|it| it.path);
            self.attach_evidence(request, &mut attempt.attachments).await;
        }
        Err(failure)
    }

    /// A flow still runs if its video cannot be recorded.
    async fn start_video(&self) -> Option<TempPath> {
        let path = NamedTempFile::with_suffix(".mp4").ok()?.into_temp_path();
        let start = Record::Start {
            path: path.to_path_buf(),
            most_seconds: record::MAX_SECONDS,
            hides_secrets: true,
        };
        self.record(start).await.map(|_| path)
    }

    async fn record(&self, step: Record) -> Option<Report> {
        self.caller.run_unlisted(Action::Record(step)).await.ok()
    }

    pub async fn attach_evidence(&self, request: EvidenceRequest, to: &mut Attachments) {
        let reply = self.caller.work(Work::Evidence(request.into())).await;
        let Ok(Body::Evidence(evidence)) = reply.body else { return };
        to.crash = evidence.crash.map(|it| output::crash_line(&it, reply.host.as_deref()));
        (to.screenshot, to.log, to.crash_report) =
            (evidence.picture, evidence.log, evidence.crash_report);
    }
}

/// Whether simfast or its link was cut off, whatever the app did.
fn is_cut_off(failure: &Failure) -> bool {
    use Code::{Cancelled, Login, NoSimulator, OutcomeUnknown, Remote, Supervisor};
    matches!(failure.code, NoSimulator | Remote | Login | OutcomeUnknown | Supervisor | Cancelled)
}

/// Each step's text comes from the engine, which has masked its secrets, and never from its file.
fn note_steps(attempt: &mut FlowAttempt, report: &Report, flow: &Flow) {
    for (outcome, place) in report.steps.iter().zip(&flow.places) {
        let message = output::step_message(report, outcome, Points::Shown);
        attempt.steps.push(StepResult {
            step: outcome.step.clone(),
            place: place.clone(),
            ok: outcome.failure.is_none(),
            skipped: outcome.skipped.is_some(),
            message: message.replacen(&format!("{place}: "), "", 1),
            duration_ms: milliseconds(outcome.duration),
        });
        attempt.attachments.listings.push(outcome.screen.clone());
    }
    let with_secret =
        flow.steps.iter().zip(&report.steps).filter(|(_, outcome)| outcome.has_secret);
    let texts =
        with_secret.filter_map(|(step, _)| Some(step.action.clone().text_mut()?.content.clone()));
    attempt.secrets.extend(texts);
    attempt.steps_not_run = flow.steps.len().saturating_sub(report.steps.len());
}
