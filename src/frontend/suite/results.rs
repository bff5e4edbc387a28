//! How a flow went. The JSON of these types is released.

use serde::Serializer;

use crate::common::prelude::*;
use crate::engine::KnownApp;
use crate::frontend::output::json;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum FlowStatus {
    Failed,
    /// It had no simulator to finish on, or the run was interrupted.
    #[strum(to_string = "not run")]
    NotRun,
    Flaky,
    Passed,
}

#[derive(Serialize)]
pub struct FlowResult {
    pub path: String,
    pub status: FlowStatus,
    pub duration_ms: f64,
    /// The error of the last failed attempt, or why the flow did not run.
    #[serde(serialize_with = "error_object")]
    pub error: Option<Failure>,
    pub rerun: String,
    pub attempts: Vec<FlowAttempt>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum AttemptEnd {
    #[default]
    Passed,
    Failed,
    /// The simulator or its host went away, which says nothing of the app.
    Lost,
}

#[derive(Default, Serialize)]
pub struct FlowAttempt {
    pub udid: String,
    pub simulator: String,
    pub result: AttemptEnd,
    pub duration_ms: f64,
    #[serde(serialize_with = "error_object")]
    pub error: Option<Failure>,
    pub steps: Vec<StepResult>,
    pub steps_not_run: usize,
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub attachments: Attachments,
    /// The apps that are still to be watched for a late crash.
    #[serde(skip)]
    pub running_apps: Vec<KnownApp>,
    /// Whether it failed in a way that a retry would only hide.
    #[serde(skip)]
    pub is_final: bool,
}

#[derive(Serialize)]
pub struct StepResult {
    pub step: String,
    pub place: String,
    pub ok: bool,
    pub skipped: bool,
    pub message: String,
    pub duration_ms: f64,
}

/// What only the HTML report shows.
#[derive(Default)]
pub struct Attachments {
    /// One for each step.
    pub listings: Vec<Option<String>>,
    pub screenshot: Option<Vec<u8>>,
    pub difference: Option<PathBuf>,
    pub video: Option<tempfile::TempPath>,
    pub log: Vec<String>,
    pub crash: Option<String>,
    pub crash_report: Option<String>,
}

impl FlowResult {
    /// `unfinished` is why it got no further attempt.
    pub fn new(
        path: String,
        rerun: String,
        attempts: Vec<FlowAttempt>,
        unfinished: Option<Failure>,
    ) -> FlowResult {
        let last_failed = attempts.iter().rfind(|it| it.result == AttemptEnd::Failed);
        let last_failure = last_failed.and_then(|it| it.error.clone());
        let status = match (attempts.last().map(|it| it.result), &last_failure) {
            (Some(AttemptEnd::Passed), None) => FlowStatus::Passed,
            (Some(AttemptEnd::Passed), Some(_)) => FlowStatus::Flaky,
            (_, Some(_)) => FlowStatus::Failed,
            (_, None) => FlowStatus::NotRun,
        };
        let duration_ms = attempts.iter().fold(0.0, |sum, it| sum + it.duration_ms);
        let error = last_failure.or(unfinished.filter(|_| status == FlowStatus::NotRun));
        FlowResult { path, status, duration_ms, error, rerun, attempts }
    }

    pub fn skipped_steps(&self) -> usize {
        self.attempts.last().map_or(0, |it| it.steps.iter().filter(|step| step.skipped).count())
    }

    pub fn warnings(&self) -> &[String] {
        self.attempts.last().map_or(&[], |it| &it.warnings)
    }
}

fn error_object<S: Serializer>(error: &Option<Failure>, to: S) -> Result<S::Ok, S::Error> {
    error.as_ref().map(json::error).serialize(to)
}
