//! Watches a flow's app for a moment after its last step, as a crash then is still that flow's.

use super::results::{Attachments, AttemptEnd, FlowAttempt};
use super::worker::{ToUndo, Worker};
use crate::common::prelude::*;
use crate::engine::{EvidenceRequest, LATE_CRASH};
use crate::frontend::caller::read_flow;
use crate::frontend::output;
use crate::supervisor::{Body, Command};
use crate::verbs::{Action, Flow, Purpose, Step};

impl Worker<'_> {
    /// Whether the next flow needs the screen for another app, so that only a crash is watched for.
    /// This goes by the run's order, so that a retry or a second device changes no verdict.
    pub fn hands_over(&self, flow: &Flow, next: Option<&Path>) -> bool {
        let other = next.and_then(|it| self.only_app_of(it));
        let mut own = flow.steps.iter().filter_map(launched).peekable();
        other.is_some_and(|other| own.peek().is_some() && own.all(|it| it != other))
    }

    /// Whether the flow at `next` can start while the app of `attempt` is watched.
    pub fn can_overlap(&self, attempt: &FlowAttempt, next: &Path) -> bool {
        let mut names = attempt.running_apps.iter().flat_map(|it| [&it.app_id, &it.name]);
        !attempt.running_apps.is_empty()
            && self.to_undo.get() == ToUndo::default()
            && self.only_app_of(next).is_some_and(|app| {
                names.all(|name| name.as_ref().is_some_and(|it| folded(it) != app))
            })
    }

    /// The app that a flow launches at once, if it does nothing to any other.
    fn only_app_of(&self, path: &Path) -> Option<String> {
        let flow = read_flow(path, &self.options.flow.variables().ok()?, self.platform).ok()?;
        let app = launched(flow.steps.first()?)?;
        let mut on_apps =
            flow.steps.iter().filter(|it| it.action.name().spec().purpose == Purpose::Apps);
        on_apps.all(|step| launched(step).as_ref() == Some(&app)).then_some(app)
    }

    /// Only if the simulator `is_free` can the screen and the app's log be added as evidence.
    pub async fn await_late_crash(&self, mut attempt: FlowAttempt, is_free: bool) -> FlowAttempt {
        let watched = std::mem::take(&mut attempt.running_apps);
        if !watched.is_empty()
            && let Err(why) = self.watch(Command::LateCrash(watched), &mut attempt, is_free).await
        {
            let place = attempt.steps.last().map(|it| it.place.clone()).unwrap_or_default();
            self.fail(&mut attempt, why.prefixed(place)).await;
        }
        if attempt.result == AttemptEnd::Passed {
            let Attachments { video, video_file, notes, .. } = &mut attempt.attachments;
            (*video, *video_file, *notes) = Default::default();
        }
        attempt
    }

    async fn watch(
        &self,
        command: Command,
        attempt: &mut FlowAttempt,
        is_free: bool,
    ) -> Result<()> {
        let began = Instant::now();
        let reply = self.caller.ask(command).await;
        let body =
            reply.body.map_err(|it| it.prefixed("the app may have died after the last step"))?;
        let Body::Evidence(evidence) = body else { return Ok(()) };
        let Some(crash) = evidence.crash else { return Ok(()) };
        let line = output::crash_line(&crash, reply.host.as_deref());
        let message =
            format!("the app died within {} s of the last step\n{line}", LATE_CRASH.as_secs());
        (attempt.attachments.crash, attempt.attachments.crash_report) =
            (Some(line), evidence.crash_report);
        if is_free && self.options.out.is_some() {
            let period = Duration::from_secs_f64(attempt.duration_ms / 1000.0) + began.elapsed();
            let request = EvidenceRequest {
                target: None,
                message: String::new(),
                crash: Some(crash),
                period,
            };
            self.attach_evidence(request, &mut attempt.attachments).await;
        }
        Err(Code::AppCrashed.with(message))
    }
}

fn launched(step: &Step) -> Option<String> {
    match &step.action {
        Action::Launch(launch) => Some(folded(&launch.0.app_id)),
        _ => None,
    }
}
