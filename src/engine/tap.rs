//! `tap`.

use std::time::Duration;

use super::Engine;
use super::aim::Aim;
use crate::device::{Device, Input};
use crate::failure::{Result, bail};
use crate::screen::text::clipped;
use crate::screen::{Element, Selector, Snapshot, Target};

/// Fewer than half of the touches that are not held land.
const HOLD: Duration = Duration::from_millis(100);
const LONG_HOLD: Duration = Duration::from_millis(800);

impl<D: Device> Engine<D> {
    pub(super) async fn tap(&mut self, target: &Target, count: u8, long: bool) -> Result<String> {
        let hold = if long { LONG_HOLD } else { HOLD };
        let times = if count > 1 { format!(" {count} times") } else { String::new() };
        if let Selector::Point(point) = target.selector {
            let sight = self.ready_screen().await?;
            let at = self.touch_space(&sight).await?.for_touch(point)?;
            self.last_tapped_field =
                sight.snapshot.resolve(target, None).ok().filter(|it| it.kind.is_field()).cloned();
            self.send(Input::Tap { at, hold, count }).await?;
            return Ok(format!("tapped point at {point}{times}"));
        }
        let aim = self.aim(target).await?;
        let tapped = format!("tapped {}{times}", self.located(&aim));
        if (count, long) == (1, false) {
            self.touch(&aim).await?;
        } else {
            let at = aim.space.for_touch(aim.element.point)?;
            self.send(Input::Tap { at, hold, count }).await?;
        }
        match aim.element.kind.is_toggle() && !long {
            true => Ok(format!("{tapped}: {}", self.watch_flips(&aim, count).await?)),
            false => Ok(tapped),
        }
    }

    /// One tap. The accessibility action does it where a touch could miss.
    pub(super) async fn touch(&mut self, aim: &Aim) -> Result<()> {
        let has_actions = self.device.connect().await?.has_actions;
        self.last_tapped_field = Some(aim.element.clone()).filter(|it| it.kind.is_field());
        let input = match aim.space.for_touch(aim.element.point) {
            Ok(at) if !(aim.element.point_is_estimate && has_actions) => {
                Input::Tap { at, hold: HOLD, count: 1 }
            }
            Err(failure) if !has_actions => return Err(failure),
            _ => aim.press(),
        };
        self.send(input).await
    }

    async fn watch_flips(&mut self, aim: &Aim, count: u8) -> Result<String> {
        let switch = &aim.element;
        let state = |element: &Element| clipped(element.value.as_deref().unwrap_or("unknown"));
        let is_as_expected = |now: &Element| (now.value == switch.value) == count.is_multiple_of(2);
        let has_flipped = |now: &Snapshot| now.find_again(switch).is_none_or(is_as_expected);
        let sight = self.screen_showing(|now| has_flipped(now) || now.screen.alert).await?;
        match sight.snapshot.find_again(switch) {
            Some(now) if is_as_expected(now) => Ok(format!("{} → {}", state(switch), state(now))),
            Some(now) if sight.screen().alert == aim.sight.screen().alert => {
                let still = if now.value == switch.value { "still " } else { "" };
                bail!(NotVerified, "{switch} was tapped but is {still}{}", state(now))
            }
            _ => Ok(format!(
                "it was {}, and the screen moved on before it was seen to flip",
                state(switch)
            )),
        }
    }
}
