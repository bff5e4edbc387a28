//! Puts back what a flow changed, so that the next one finds the simulator as it was.

use crate::common::prelude::*;
use crate::frontend::caller::Caller;
use crate::supervisor::{Command, Work};
use crate::verbs::record::Record;
use crate::verbs::{Action, Step, Undo, VerbName};

/// The actions that undo `steps`. It reads only what those change, as each read runs a tool.
pub async fn undoing(steps: &[Step], caller: &Caller) -> Result<Vec<Action>> {
    let mut undo: Vec<Action> = Vec::new();
    for Step { action, .. } in steps {
        let verb = action.name();
        let with = |operand: &str| Step::from_args(verb, &[operand]).ok().map(|it| it.action);
        undo.extend(match action.undo().filter(|_| undo.iter().all(|it| it.name() != verb)) {
            None => None,
            Some(Undo::With(operand)) => with(operand),
            Some(Undo::EarlierValue { usual }) => {
                let earlier = current_value(verb, caller).await?;
                earlier.as_deref().into_iter().chain(usual).find_map(with)
            }
            Some(Undo::Rotation) => {
                let report = caller.ask(Command::Work(Work::See), &|_| {}).await.into_success()?;
                let is_landscape = report.listing.is_some_and(|it| it.screen.bounds.is_landscape());
                with(if is_landscape { "landscape" } else { "portrait" })
            }
            Some(Undo::StopRecording) => Some(Action::Record(Record::Stop { only_own: true })),
        });
    }
    Ok(undo)
}

pub async fn undo(actions: &mut Vec<Action>, caller: &Caller) -> Result<()> {
    while let Some(action) = actions.last().cloned() {
        // A flow usually stops its own recording.
        let may_fail = action.name() == VerbName::Record;
        let done = caller.run_unlisted(action).await;
        actions.pop();
        done.map(drop).or_else(|failure| if may_fail { Ok(()) } else { Err(failure) })?;
    }
    Ok(())
}

async fn current_value(verb: VerbName, caller: &Caller) -> Result<Option<String>> {
    match caller.run_unlisted(Step::parse(&verb.to_string())?.action).await {
        Ok(mut report) => Ok(report.steps.pop().and_then(|step| step.effect?.value)),
        Err(failure) if failure.code == Code::Unsupported => Ok(None),
        Err(failure) => Err(failure),
    }
}
