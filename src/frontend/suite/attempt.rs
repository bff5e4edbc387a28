//! Runs one flow of either kind on a worker's simulator, and keeps what the reports need of it.

use tempfile::{NamedTempFile, TempPath};

use super::interruption::Interruptible;
use super::results::{Attachments, FlowAttempt, StepResult};
use super::worker::{ToUndo, Worker, is_cut_off};
use crate::common::prelude::*;
use crate::engine::{EvidenceRequest, FileRole, Points};
use crate::frontend::caller::{FlowRun, is_maestro_flow, read_flow};
use crate::frontend::maestro::{self, Interpreter};
use crate::frontend::output;
use crate::frontend::output::json::milliseconds;
use crate::verbs::record::{self, Record};
use crate::verbs::{Flow, VerbName};

enum AnyFlow {
    Steps(Flow),
    Maestro(Box<maestro::Flow>),
}

/// Where a flow stands in its run.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    /// What a set-up changes is left for the flows.
    pub is_setup: bool,
    /// The flow that follows it in the run's order.
    pub next: Option<&'a Path>,
}

impl Worker<'_> {
    /// One that has passed can still fail, by a late crash.
    pub async fn attempt(&self, path: &Path, place: Place<'_>) -> FlowAttempt {
        let (udid, simulator) = (self.udid.clone(), self.name.clone());
        let mut attempt = FlowAttempt { udid, simulator, ..FlowAttempt::default() };
        if let Err(failure) = self.run(path, place, &mut attempt).await {
            self.fail(&mut attempt, failure).await;
        }
        attempt
    }

    async fn run(&self, path: &Path, place: Place<'_>, attempt: &mut FlowAttempt) -> Result<()> {
        let flow = match is_maestro_flow(path) {
            true => AnyFlow::Maestro(maestro::Flow::read(path)?.into()),
            false => {
                AnyFlow::Steps(read_flow(path, &self.options.flow.variables()?, self.platform)?)
            }
        };
        let to_undo = match &flow {
            AnyFlow::Steps(Flow { steps, .. }) => ToUndo {
                recording: steps.iter().any(|it| it.action.name() == VerbName::Record),
                settings: steps.iter().any(|it| it.action.undo().is_some()),
            },
            AnyFlow::Maestro(flow) => ToUndo { recording: flow.records, settings: true },
        };
        self.to_undo.set(to_undo);
        let video =
            if self.options.video && !to_undo.recording { self.start_video().await } else { None };
        let mut caller = self.caller.clone();
        caller.settings.settle.is_setup = place.is_setup;
        caller.settings.settle.watches_last_screen =
            matches!(&flow, AnyFlow::Steps(flow) if !self.hands_over(flow, place.next));
        let runner = Interruptible { caller: &caller, interrupt: self.interrupt };
        let (mut run, began) = (FlowRun::new(&runner), Instant::now());
        let result = match &flow {
            AnyFlow::Steps(flow) => run.run_file(flow).await,
            AnyFlow::Maestro(flow) => self.interpret(flow, &mut run, began, attempt).await,
        };
        attempt.duration_ms = milliseconds(began.elapsed());
        if let Some(file) = video
            && let Some(stopped) = self.record(Record::Stop { only_own: true }).await
        {
            let Attachments { video, video_file, notes, .. } = &mut attempt.attachments;
            notes.extend(stopped.warning.as_deref().map(String::from));
            (*video, *video_file) = (stopped.files.first().map(|it| it.path.clone()), Some(file));
        }
        note_steps(attempt, &run);
        let report = &run.report;
        attempt.warnings.extend(report.warning.as_deref().map(String::from));
        let saved = report.files.iter().filter(|it| it.role == FileRole::Baseline);
        attempt
            .warnings
            .extend(saved.map(|it| format!("saved the baseline {}", shown_path(&it.path))));
        // A retry would match the picture that has just been saved.
        self.baselines.note(&run, began).inspect_err(|_| attempt.is_final = true)?;
        match &result {
            Ok(()) => {
                let earlier = report
                    .crash
                    .iter()
                    .filter(|it| !it.is_earlier)
                    .map(|it| output::crash_line(it, run.host()));
                attempt
                    .warnings
                    .extend(earlier.map(|line| format!("before this flow began: {line}")));
                attempt.running_apps = report.running_apps.clone();
            }
            Err(failure) => {
                self.keep_evidence(failure, &run, began, &mut attempt.attachments).await
            }
        }
        let errors =
            report.steps.iter().filter(|it| it.failure.is_some()).flat_map(|it| &it.findings);
        let errors = errors.filter(|it| it.is_error()).map(|it| format!("\n{it}")).join("");
        let crash = attempt.attachments.crash.iter().map(|line| format!("\n{line}")).join("");
        result.map_err(|it| it.followed_by(errors + &crash))
    }

    async fn interpret(
        &self,
        flow: &maestro::Flow,
        run: &mut FlowRun<'_>,
        began: Instant,
        attempt: &mut FlowAttempt,
    ) -> Result<()> {
        let settings = self.maestro_settings(flow)?;
        let mut interpreter = Interpreter::new(run, &settings)?;
        let so_far = interpreter.begin(flow).await;
        // `onFlowComplete` often leaves the screen on which the flow failed.
        if let Err(failure) = &so_far {
            self.keep_evidence(failure, interpreter.run, began, &mut attempt.attachments).await;
        }
        let so_far = interpreter.complete(flow, so_far).await;
        run.finish(so_far).await
    }

    /// Of two variables with one name, the later counts.
    fn maestro_settings(&self, flow: &maestro::Flow) -> Result<maestro::Settings> {
        let of_shell = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let of_shell =
            of_shell.filter(|(name, value)| name.starts_with("MAESTRO_") && !value.is_empty());
        let built_in = [
            ("MAESTRO_FILENAME", flow.header.file_stem.clone()),
            ("MAESTRO_DEVICE_UDID", self.udid.rsplit('/').next().unwrap_or_default().into()),
            ("MAESTRO_SHARD_ID", (self.shard_index + 1).to_string()),
            ("MAESTRO_SHARD_INDEX", self.shard_index.to_string()),
        ];
        let given = of_shell.chain(self.options.flow.variables()?.0);
        let [usual, optional] = maestro::Settings::USUAL_TIMEOUTS;
        Ok(maestro::Settings {
            platform: self.platform,
            variables: given.chain(built_in.map(|(name, value)| (name.into(), value))).collect(),
            timeouts: [(self.options.timeout, usual), (self.options.optional_timeout, optional)]
                .map(|(given, usual)| given.map_or(usual, Duration::from_millis)),
            output_folder: self.output_folder.into(),
            updates_shots: self.options.flow.update_shots,
        })
    }

    /// Only that of a flow's first failure is kept.
    async fn keep_evidence(
        &self,
        failure: &Failure,
        run: &FlowRun<'_>,
        began: Instant,
        to: &mut Attachments,
    ) {
        if std::mem::replace(&mut to.has_evidence, true) || is_cut_off(failure) {
            return;
        }
        to.last_screen = run.report.listing.as_ref().map(|it| it.screen.clone());
        let crash = run.report.crash.clone().filter(|it| !it.is_earlier);
        if self.options.out.is_some() || crash.is_some() {
            let request = EvidenceRequest {
                target: run.done.last().and_then(|it| it.0.as_ref()?.action.target()),
                message: failure.to_string(),
                crash,
                period: began.elapsed(),
            };
            let difference = run.report.files.iter().find(|it| it.role == FileRole::Difference);
            to.difference = difference.map(|it| it.path.clone());
            self.attach_evidence(request, to).await;
        }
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
}

/// Each step's text comes from the engine, which has masked its secrets, and never from its file.
fn note_steps(attempt: &mut FlowAttempt, run: &FlowRun) {
    for (outcome, (step, place)) in run.report.steps.iter().zip(&run.done) {
        let message = output::step_message(&run.report, outcome, Points::Shown);
        let findings =
            (1..).zip(&outcome.findings).map(|(number, it)| format!("\n{number}. {it}")).join("");
        if outcome.skipped.is_none() && step.as_ref().is_some_and(|it| it.action.acts()) {
            attempt.last_action = attempt.steps.len();
        }
        attempt.steps.push(StepResult {
            step: outcome.step.clone(),
            place: place.clone(),
            ok: outcome.failure.is_none(),
            skipped: outcome.skipped.is_some(),
            message: message.replacen(&format!("{place}: "), "", 1) + &findings,
            duration_ms: milliseconds(outcome.duration),
        });
        attempt.attachments.listings.push(outcome.screen.clone());
        attempt.attachments.pictures.push(outcome.picture.clone());
        let mut with_secret = step.clone().filter(|_| outcome.has_secret);
        attempt.secrets.extend(
            with_secret.as_mut().and_then(|it| Some(it.action.text_mut()?.content.clone())),
        );
    }
    attempt.secrets.extend(run.secrets.iter().cloned());
    attempt.steps_not_run = run.not_run;
}
