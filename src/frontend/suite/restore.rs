//! Puts back what a flow changed, so that the next one finds the simulator as it was.

use crate::common::{Code, Result};
use crate::engine::Effect;
use crate::frontend::caller::Caller;
use crate::step::{Action, Orientation, Setting, Step, Stimulus, Verb};
use crate::supervisor::{Command, Work};

/// The actions that undo `steps`. It reads only what those change, as each read costs a simctl call.
pub async fn undoing(steps: &[Step], caller: &Caller) -> Result<Vec<Action>> {
    let mut undo: Vec<Action> = Vec::new();
    for Step { action, .. } in steps {
        if undo.iter().any(|it| it.verb() == action.verb()) {
            continue;
        }
        undo.extend(match action {
            Action::Setting { setting, value: Some(_) } if *setting != Setting::Clipboard => {
                earlier_value(*setting, caller).await?
            }
            Action::Rotate(_) => {
                let listing =
                    caller.ask(Command::Work(Work::See), &|_| {}).await.into_success()?.listing;
                let is_landscape = listing.is_some_and(|it| it.screen.bounds.is_landscape());
                Some(Action::Rotate(if is_landscape {
                    Orientation::LandscapeLeft
                } else {
                    Orientation::Portrait
                }))
            }
            // simctl cannot say where a simulator is.
            Action::Simulate(Stimulus::Location(Some(_))) => {
                Some(Action::Simulate(Stimulus::Location(None)))
            }
            Action::StartRecording { .. } => Some(Action::StopRecording { only_own: true }),
            _ => None,
        });
    }
    Ok(undo)
}

pub async fn undo(actions: &mut Vec<Action>, caller: &Caller) -> Result<()> {
    while let Some(action) = actions.last().cloned() {
        // A flow usually stops its own recording.
        let may_fail = action.verb() == Verb::Record;
        let done =
            caller.run(vec![Step { no_see: true, ..action.into() }], &|_| {}).await.into_success();
        actions.pop();
        done.map(drop).or_else(|failure| if may_fail { Ok(()) } else { Err(failure) })?;
    }
    Ok(())
}

async fn earlier_value(setting: Setting, caller: &Caller) -> Result<Option<Action>> {
    let read = Step { no_see: true, ..Action::Setting { setting, value: None }.into() };
    let effect = caller
        .run(vec![read], &|_| {})
        .await
        .into_success()
        .map(|mut it| it.steps.pop().and_then(|step| step.effect));
    let value = match (effect, setting) {
        (Ok(Some(Effect::SettingIs { value, .. })), _) if value != "overridden" => value,
        (Err(failure), _) if failure.code != Code::Unsupported => return Err(failure),
        (_, Setting::Appearance) => "light".into(),
        (_, Setting::TextSize) => "large".into(),
        (_, Setting::StatusBar) => "clear".into(),
        _ => return Ok(None),
    };
    Ok(Some(Action::Setting { setting, value: Some(value) }))
}
