//! One claimed simulator, and what a flow has left on it to be put back.

use std::cell::Cell;

use tokio_util::sync::CancellationToken;

use super::baselines::Baselines;
use super::options::SuiteOptions;
use super::results::{Attachments, AttemptEnd, FlowAttempt};
use crate::common::prelude::*;
use crate::device::System;
use crate::engine::{EvidenceRequest, Report};
use crate::frontend::caller::Caller;
use crate::frontend::output;
use crate::supervisor::{Body, Command, Work};
use crate::verbs::record::Record;
use crate::verbs::{Action, UndoScope};

pub struct Worker<'a> {
    pub options: &'a SuiteOptions,
    pub baselines: &'a Baselines,
    pub caller: Caller,
    pub name: String,
    pub udid: String,
    pub platform: System,
    pub to_undo: Cell<ToUndo>,
    /// No other simulator of the run, or of its other shards, has the same.
    pub shard_index: usize,
    pub output_folder: &'a Path,
    pub interrupt: &'a CancellationToken,
    /// Held while a flow runs.
    pub in_flow: tokio::sync::Mutex<()>,
}

/// What the last flow may have left, and has not been undone yet.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct ToUndo {
    pub recording: bool,
    pub settings: bool,
}

impl Worker<'_> {
    pub async fn fail(&self, attempt: &mut FlowAttempt, failure: Failure) {
        let is_lost = is_cut_off(&failure) || !self.is_reachable().await;
        attempt.result = if is_lost { AttemptEnd::Lost } else { AttemptEnd::Failed };
        // The step that ended the app did what it says, and so has no failure of its own.
        if failure.code == Code::AppCrashed
            && attempt.steps.iter().all(|it| it.ok)
            && let Some(step) = attempt.steps.get_mut(attempt.last_action)
        {
            (step.ok, step.message) = (false, format!("{}, but then the app died", step.message));
        }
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

    pub async fn record(&self, step: Record) -> Option<Report> {
        self.caller.run_unlisted(Action::Record(step)).await.ok()
    }

    pub async fn attach_evidence(&self, request: EvidenceRequest, to: &mut Attachments) {
        let reply = self.caller.work(Work::Evidence(request.into())).await;
        let evidence =
            if let Ok(Body::Evidence(evidence)) = reply.body { evidence } else { Box::default() };
        to.crash = evidence.crash.map(|it| output::crash_line(&it, reply.host.as_deref()));
        (to.screenshot, to.log, to.crash_report) =
            (evidence.picture, evidence.log, evidence.crash_report);
    }
}

/// Whether simfast or its link was cut off, whatever the app did.
pub fn is_cut_off(failure: &Failure) -> bool {
    use Code::{Cancelled, Login, NoSimulator, OutcomeUnknown, Remote, Supervisor};
    matches!(failure.code, NoSimulator | Remote | Login | OutcomeUnknown | Supervisor | Cancelled)
}
