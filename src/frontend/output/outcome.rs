//! Words for how a step, and so its request, turned out.

use crate::common::prelude::*;
use crate::engine::{Change, Points, Report, StepOutcome};
use crate::supervisor::{Body, Reply};

pub fn step_message(report: &Report, step: &StepOutcome, points: Points) -> String {
    // A batch has only one listing, so each step must say itself if it changed nothing.
    message(step, points, report.steps_asked > 1)
}

pub fn message(step: &StepOutcome, points: Points, tells_of_no_change: bool) -> String {
    if let Some(why) = &step.skipped {
        return format!("skipped, as it is optional: {why}");
    }
    let remark = if step.is_partial_match { " · partial match" } else { "" };
    let did = step.effect.as_ref().map(|effect| effect.sentence(points) + remark);
    match (did, &step.failure) {
        (Some(did), Some(failure)) => format!("{did}, but then: {failure}"),
        (None, Some(failure)) => failure.to_string(),
        (Some(did), None) if step.change == Some(Change::None) && tells_of_no_change => {
            format!("{did} · no change")
        }
        (Some(did), None) if step.change == Some(Change::Small) => format!("{did} · small change"),
        (did, None) => did.unwrap_or_default(),
    }
}

/// The reply's failure, with what its step had done by then.
pub fn failure(reply: &Reply) -> Option<Failure> {
    let failure = reply.failure()?;
    let of_step = failed_step(reply).map(|(report, it)| step_message(report, it, Points::Shown));
    Some(of_step.map_or(failure.clone(), |message| failure.code.with(message)))
}

/// The step whose failure is the reply's.
pub fn failed_step(reply: &Reply) -> Option<(&Report, &StepOutcome)> {
    let Ok(Body::Report(report)) = &reply.body else { return None };
    let failure = report.failure.as_ref()?;
    Some((report, report.steps.iter().rfind(|step| step.failure.as_ref() == Some(failure))?))
}
