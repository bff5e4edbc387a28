//! Sends the actions of one input, each at most once.

use super::actions::Action;
use super::helper::Helper;
use crate::common::prelude::*;
use crate::platform::android::guest::Guest;

/// Any failure but `OutcomeUnknown` means that nothing was sent.
pub async fn send(guest: &Guest, helper: Option<&Helper>, actions: Vec<Action>) -> Result<()> {
    for (earlier, action) in actions.iter().enumerate() {
        perform(guest, helper, action).await.map_err(|why| match why.code {
            Code::OutcomeUnknown | Code::Timeout => unknown(why),
            _ if earlier > 0 => unknown(why),
            _ => why,
        })?;
    }
    Ok(())
}

pub fn unknown(why: Failure) -> Failure {
    Code::OutcomeUnknown
        .with(message![why.message, ", so the input's outcome is unknown. It was not sent again"])
}

async fn perform(guest: &Guest, helper: Option<&Helper>, action: &Action) -> Result<()> {
    let output = match (action, helper) {
        (Action::Pause(time), _) => {
            sleep(*time).await;
            return Ok(());
        }
        (Action::Helper(verb, payload, takes), Some(helper)) => {
            return helper.send(verb, payload, *takes).await;
        }
        (Action::Helper(..), None) => bail!(Device, "the helper has gone"),
        (Action::Text(text), _) => {
            guest.run_unlogged(&["input", "text", &text.replace(' ', "%s")]).await?
        }
        (Action::Input(operands), _) => {
            guest
                .output_of(
                    &["input"].into_iter().chain(operands.iter().map(String::as_str)).collect_vec(),
                )
                .await?
        }
    };
    // Its error can repeat the text, so only the exception's name is passed on.
    let said = output.all_text();
    match said.split([' ', ':', '\n']).find(|it| it.ends_with("Exception") && it.contains('.')) {
        None if output.status == 0 => Ok(()),
        exception => bail!(
            OutcomeUnknown,
            "`input` failed with {}",
            exception.map_or(format!("status {}", output.status), gist)
        ),
    }
}
