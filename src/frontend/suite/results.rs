//! How a flow went.

use crate::common::prelude::*;
use crate::engine::{CoveredPicture, KnownApp, Maskable, Secrets, maskable};
use crate::frontend::output::json;
use crate::screen::Screen;

#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display, strum::VariantArray,
)]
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

#[derive(Serialize, Deserialize)]
pub struct FlowResult {
    pub path: String,
    pub status: FlowStatus,
    pub duration_ms: f64,
    /// The error of the last failed attempt, or why the flow did not run.
    pub error: Option<Failure>,
    pub rerun: String,
    pub attempts: Vec<FlowAttempt>,
    pub maestro: Option<MaestroNames>,
}

/// What a Maestro flow's header says for a JUnit report.
#[derive(Serialize, Deserialize)]
pub struct MaestroNames {
    pub name: String,
    pub tags: Vec<String>,
    pub properties: Vec<(String, String)>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AttemptEnd {
    #[default]
    Passed,
    Failed,
    /// The simulator or its host went away, which says nothing of the app.
    Lost,
}

#[derive(Default, Serialize, Deserialize)]
pub struct FlowAttempt {
    pub udid: String,
    pub simulator: String,
    pub result: AttemptEnd,
    pub duration_ms: f64,
    pub error: Option<Failure>,
    pub steps: Vec<StepResult>,
    pub steps_not_run: usize,
    pub warnings: Vec<String>,
    pub attachments: Attachments,
    /// The apps that are still to be watched for a late crash.
    #[serde(skip)]
    pub running_apps: Vec<KnownApp>,
    /// The index of the last step that did anything to the simulator.
    #[serde(skip)]
    pub last_action: usize,
    /// Whether it failed in a way that a retry would only hide.
    #[serde(skip)]
    pub is_final: bool,
    /// The texts that turned out to be secrets as they were typed.
    #[serde(skip)]
    pub secrets: Vec<String>,
}

/// Its JSON is released.
#[derive(Serialize, Deserialize)]
pub struct StepResult {
    pub step: String,
    pub place: String,
    pub ok: bool,
    pub skipped: bool,
    pub message: String,
    pub duration_ms: f64,
}

/// What the JSON leaves out.
#[derive(Default, Serialize, Deserialize)]
pub struct Attachments {
    #[serde(skip)]
    pub has_evidence: bool,
    /// The screen of a failure.
    pub last_screen: Option<Screen>,
    /// One for each step.
    pub listings: Vec<Option<Screen>>,
    /// One for each step.
    pub pictures: Vec<Option<CoveredPicture>>,
    pub screenshot: Option<CoveredPicture>,
    pub difference: Option<PathBuf>,
    /// A temporary file, which lasts as long as `video_file` does.
    pub video: Option<PathBuf>,
    #[serde(skip)]
    pub video_file: Option<tempfile::TempPath>,
    /// What is left out, as it shows a secret.
    pub notes: Vec<String>,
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
        FlowResult { path, status, duration_ms, error, rerun, attempts, maestro: None }
    }

    /// Its shape is released.
    pub fn json(&self) -> Value {
        let attempt = |it: &FlowAttempt| {
            json!({
                "udid": it.udid, "simulator": it.simulator, "result": it.result, "duration_ms": it.duration_ms,
                "error": it.error.as_ref().map(json::error), "steps": it.steps,
                "steps_not_run": it.steps_not_run, "warnings": it.warnings,
            })
        };
        json!({
            "path": self.path, "status": self.status, "duration_ms": self.duration_ms,
            "error": self.error.as_ref().map(json::error), "rerun": self.rerun,
            "attempts": self.attempts.iter().map(attempt).collect::<Value>(),
        })
    }

    pub fn skipped_steps(&self) -> usize {
        self.attempts.last().map_or(0, |it| it.steps.iter().filter(|step| step.skipped).count())
    }

    pub fn warnings(&self) -> &[String] {
        self.attempts.last().map_or(&[], |it| &it.warnings)
    }
}

// The rerun line has no variable that may be a secret.
maskable!(FlowResult { error attempts; path status duration_ms rerun maestro });
maskable!(FlowAttempt {
    error steps warnings attachments;
    udid simulator result duration_ms steps_not_run running_apps last_action is_final secrets
});
maskable!(StepResult { step message; place ok skipped duration_ms });

impl Maskable for Attachments {
    fn mask(&mut self, secrets: &Secrets) -> bool {
        let Attachments {
            has_evidence: _,
            last_screen,
            listings,
            pictures,
            screenshot,
            difference,
            video,
            video_file,
            notes,
            log,
            crash,
            crash_report,
        } = self;
        let was_on_screen = listings.mask(secrets)
            | pictures.mask(secrets)
            | last_screen.mask(secrets)
            | screenshot.mask(secrets);
        // These were made before the secret was known, and it is not known where they show it.
        if was_on_screen && (difference.take().is_some() | video.take().is_some()) {
            *video_file = None;
            *notes = vec!["A video or a comparison is left out, as it shows a secret.".into()];
        }
        was_on_screen | log.mask(secrets) | crash.mask(secrets) | crash_report.mask(secrets)
    }
}
