//! `clear`.

use super::shared::prelude::*;
use crate::device::{Key, Pace};

pub const SPEC: Spec = Spec {
    about: "Empty a field",
    details: "It fails if the app puts text back.",
    usage: "TARGET",
    examples: &["simfast clear Email"],
    mcp_usage: "clear T",
    has_target: true,
    ..Spec::ACT
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clear(pub Target);

pub fn parse(operands: &Operands) -> Result<Clear> {
    operands.subject().map(Clear)
}

#[async_trait]
impl Verb for Clear {
    fn print(&self, line: &mut Line) {
        line.target(&self.0);
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    fn target_mut(&mut self) -> Option<&mut Target> {
        Some(&mut self.0)
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let (field, before) = typing::focus(driver, &self.0, "").await?;
        if !field.kind.is_field() {
            bail!(
                Unsupported,
                [
                    "{field} does not show its text, so it cannot be seen to be empty; ",
                    step("fill"),
                    " replaces the text"
                ]
            );
        }
        match empty(driver, &before, &field, Pace::Quick).await {
            // If every backspace was lost, only the probe has shown that what stayed is text.
            Err(failure) if failure.code == Code::NotVerified => {
                let seen = driver.observe(Look::Ready).await?;
                let has_focus = |it: &&Element| it.focused || !seen.tree().reports_focus;
                let left = seen.snapshot.find_again(&field).filter(has_focus);
                empty(driver, &seen, left.ok_or(failure)?, Pace::Slow).await?
            }
            emptied => emptied?,
        }
        Ok(effect!["cleared ", &field].on(field))
    }
}

async fn empty(driver: &mut Driver, seen: &Observation, field: &Element, pace: Pace) -> Result<()> {
    typing::erase(driver, seen, field, pace).await?;
    let seen = driver.observe(Look::Settled).await?;
    let erased = found_again(&seen, field)?;
    match typing::is_empty(driver, &seen, erased).await? {
        Some(true) => Ok(()),
        Some(false) | None => probe(driver, &seen, erased).await,
    }
}

/// What an erased field shows is its placeholder, or text that the app kept or put back. Only a
/// placeholder gives way to a key.
async fn probe(driver: &mut Driver, seen: &Observation, field: &Element) -> Result<()> {
    let value_in = |seen: &Observation| {
        seen.snapshot.find_again(field).map(|it| seen.real_value(it).to_owned())
    };
    let left = seen.real_value(field);
    // Number fields take a digit too.
    let digit = ('1'..='9').find(|digit| !left.contains(*digit)).unwrap_or('0');
    let key = Input::Text(digit.into(), Pace::Careful);
    let mut now = driver.act([key], |now| value_in(now).as_deref() != Some(left)).await?;
    let probed = now.real_value(found_again(&now, field)?).to_owned();
    if probed != left {
        // The app may put its text back a moment later, so no expectation ends this wait.
        driver.send(Input::Key { key: Key::Backspace, times: 1, pace: Pace::Careful }).await?;
        now = driver.observe(Look::Settled).await?;
    }
    let at_last = found_again(&now, field)?;
    let is_as_erased = [left, ""].contains(&now.real_value(at_last));
    if probed.contains(left) || !is_as_erased {
        let held = quoted(at_last.value.as_deref().unwrap_or_default());
        bail!(NotVerified, "{field} still holds {held}");
    }
    let mut journal = driver.journal.lock();
    if journal.secrets.masked(left) == left {
        journal.placeholders.note(now.tree(), at_last.node, left, left);
    }
    Ok(())
}

fn found_again<'a>(seen: &'a Observation, field: &Element) -> Result<&'a Element> {
    match seen.snapshot.find_again(field) {
        Some(now) => Ok(now),
        None => bail!(NotVerified, "{field} left the screen before it could be read back"),
    }
}
