//! Lets a flow end at Ctrl-C with the steps that it has done. Their answer will never come, so they are
//! taken from the simulator's timeline.

use tokio_util::sync::CancellationToken;

use crate::common::prelude::*;
use crate::engine::{EventKind, FlowPart, Report, StepOutcome};
use crate::frontend::caller::{Caller, StepRunner};
use crate::supervisor::{Body, Command, Reply, UpdateCursor};
use crate::verbs::Step;

pub struct Interruptible<'a> {
    pub caller: &'a Caller,
    pub interrupt: &'a CancellationToken,
}

pub fn interrupted() -> Failure {
    Code::Cancelled.with("the run was interrupted")
}

#[async_trait]
impl StepRunner for Interruptible<'_> {
    async fn run_part(&self, steps: Vec<Step>, part: FlowPart) -> Reply {
        if self.interrupt.is_cancelled() {
            return interrupted().into();
        }
        let so_far = async {
            self.interrupt.cancelled().await;
            self.steps_so_far(part.id).await
        };
        tokio::select! {
            reply = self.caller.run_part(steps, part) => reply,
            steps = so_far => Body::Report(Report { steps, failure: Some(interrupted()), ..Report::default() }.into()).into(),
        }
    }
}

impl Interruptible<'_> {
    async fn steps_so_far(&self, part: u32) -> Vec<StepOutcome> {
        let Ok(Body::Updates(updates)) =
            self.caller.ask(Command::Updates(UpdateCursor::default())).await.body
        else {
            return Vec::new();
        };
        let mut steps = Vec::new();
        for batch in updates.events.into_values() {
            let ended = batch.events.into_iter().filter_map(|it| {
                if let EventKind::StepEnded(step) = it.kind { Some(step) } else { None }
            });
            let ended = ended.collect_vec();
            // Without its first steps, the others could not be matched with their lines.
            if batch.lost > 0 && ended.first().is_some_and(|it| it.part == part) {
                return Vec::new();
            }
            steps.extend(ended.into_iter().filter(|it| it.part == part).map(|it| it.outcome));
        }
        let running = updates.fleet.simulators.into_iter().filter_map(|it| it.doing);
        steps.extend(running.map(|it| StepOutcome {
            step: it.step,
            duration: it.elapsed,
            failure: Some(interrupted()),
            ..StepOutcome::default()
        }));
        steps
    }
}
