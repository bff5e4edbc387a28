//! `wait --for`, `wait --gone` and `assert`.

use std::time::Duration;

use tokio::time::Instant;

use super::Engine;
use super::sight::RETRY;
use crate::device::Device;
use crate::failure::{Code, Failure, Result, bail};
use crate::screen::text::{folded, quoted};
use crate::screen::{Snapshot, Target};

impl<D: Device> Engine<D> {
    pub(super) async fn wait(
        &mut self,
        target: &Target,
        gone: bool,
        timeout: Duration,
    ) -> Result<String> {
        self.refuse_secrets(target, None)?;
        let began = Instant::now();
        let condition =
            |now: &Snapshot| if gone { absence(now, target) } else { presence(now, target) };
        self.settle().await?;
        let mut earlier = self.latest.clone();
        loop {
            let is_last_try = began.elapsed() >= timeout;
            let mut sight = self.glance().await?;
            if let Some(seen) = sight.clone().filter(|seen| condition(&seen.snapshot).is_ok())
                && earlier
                    .as_ref()
                    .is_none_or(|earlier| !earlier.screen().same_layout(seen.screen()))
            {
                // It may hold only in passing, or on a page that is still sliding in.
                sight = Some(self.come_to_rest(seen).await?);
            }
            let outcome = sight
                .as_ref()
                .map_or(Err(Code::Unreadable.with("the screen cannot be read")), |it| {
                    condition(&it.snapshot)
                });
            match outcome {
                Ok(message) => {
                    return Ok(format!("{message} after {:.1} s", began.elapsed().as_secs_f64()));
                }
                Err(failure) if is_last_try => {
                    bail!(Timeout, "after {} ms, {failure}", timeout.as_millis())
                }
                Err(_) => self.pause(RETRY).await?,
            }
            earlier = sight;
        }
    }

    pub(super) async fn assert(
        &mut self,
        target: &Target,
        gone: bool,
        value: Option<&str>,
        enabled: Option<bool>,
    ) -> Result<String> {
        self.refuse_secrets(target, value)?;
        let sight = self.ready_screen().await?;
        let (snapshot, shown) = (&sight.snapshot, self.shown_for(target));
        let refuted = |failure: Failure| match failure.code {
            Code::NotFound | Code::OffScreen | Code::Covered => {
                Code::AssertionFailed.with(failure.message)
            }
            _ => failure,
        };
        if gone {
            return absence(snapshot, target).map_err(refuted);
        }
        let element = match (value, enabled) {
            (None, None) => snapshot.find_all(target, shown.as_ref()).map_err(refuted)?[0],
            _ => snapshot.resolve(target, shown.as_ref()).map_err(refuted)?,
        };
        self.note_target(target, snapshot, element);
        let mut found = format!("{element} is on screen");
        if let Some(wanted) = value {
            let held = element.value.as_deref().unwrap_or_default();
            // Typed text has to be exact. A state is a word, however it is written.
            let is_equal =
                held == wanted || !element.kind.is_field() && folded(held) == folded(wanted);
            if !is_equal {
                bail!(
                    AssertionFailed,
                    "{element} has the value {}, not {}",
                    quoted(held),
                    quoted(wanted)
                );
            }
            found += &format!(", with the value {}", quoted(held));
        }
        let state = if element.disabled { "disabled" } else { "enabled" };
        match enabled {
            Some(enabled) if enabled == element.disabled => {
                bail!(AssertionFailed, "{element} is {state}")
            }
            Some(_) => Ok(format!("{found}, {state}")),
            None => Ok(found),
        }
    }
}

fn presence(snapshot: &Snapshot, target: &Target) -> Result<String> {
    Ok(format!("found {}", snapshot.find_all(target, None)?[0]))
}

/// Only a tree that could have shown the target is evidence that it is gone.
fn absence(snapshot: &Snapshot, target: &Target) -> Result<String> {
    match snapshot.find_all(target, None) {
        Ok(matches) => bail!(AssertionFailed, "{} is still on screen", matches[0]),
        Err(failure) if matches!(failure.code, Code::Covered | Code::OffScreen) => Err(failure),
        Err(_) if snapshot.screen.elements.is_empty() || snapshot.screen.truncated => {
            bail!(
                Unreadable,
                "the tree is empty or cut short, so it cannot show that {target} is gone"
            )
        }
        Err(_) => Ok(format!("{target} is gone")),
    }
}
