//! `tap` and `set`.

use std::time::Duration;

use super::Engine;
use super::aim::Aim;
use crate::device::{Device, Input};
use crate::failure::{Result, bail};
use crate::screen::text::{clipped, folded, quoted};
use crate::screen::{Element, Kind, Selector, Snapshot, Target};

/// Fewer than half of the touches that are not held land.
const HOLD: Duration = Duration::from_millis(100);
const LONG_HOLD: Duration = Duration::from_millis(800);
/// A wheel is tall, whereas a picker that opens a menu is one row.
const WHEEL_HEIGHT: f64 = 100.0;

impl<D: Device> Engine<D> {
    pub(super) async fn tap(&mut self, target: &Target, count: u8, long: bool) -> Result<String> {
        let hold = if long { LONG_HOLD } else { HOLD };
        if let Selector::Point(point) = target.selector {
            let sight = self.ready_screen().await?;
            let at = self.touch_space(&sight).await?.for_touch(point)?;
            self.last_tapped_field =
                sight.snapshot.resolve(target, None).ok().filter(|it| it.kind.is_field()).cloned();
            self.send(Input::Tap { at, hold, count }).await?;
            return Ok(format!("tapped point at {point}"));
        }
        let aim = self.aim(target).await?;
        let tapped = format!("tapped {} at {}", aim.element, aim.element.point);
        match (count, long) {
            (1, false) if aim.element.kind.is_toggle() => {
                Ok(format!("{tapped}: {}", self.flip(&aim).await?))
            }
            (1, false) => self.touch(&aim).await.map(|()| tapped),
            _ => self
                .send(Input::Tap { at: aim.space.for_touch(aim.element.point)?, hold, count })
                .await
                .map(|()| tapped),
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

    pub(super) async fn set(&mut self, target: &Target, wanted: &str) -> Result<String> {
        let aim = self.aim(target).await?;
        let element = &aim.element;
        let shown = |element: &Element| {
            clipped(element.value.as_deref().or(element.label.as_deref()).unwrap_or("nothing"))
        };
        let holds: Box<dyn Fn(&Element) -> bool + Send + Sync> = match element.kind {
            Kind::Switch | Kind::CheckBox | Kind::RadioButton => {
                let state = switch_state(wanted)?;
                Box::new(move |it| it.value.as_deref() == Some(state))
            }
            Kind::Slider => {
                let Some(goal) = fraction(wanted) else {
                    bail!(
                        Usage,
                        "a slider takes a percentage or a number from 0 to 1, not {}",
                        quoted(wanted)
                    );
                };
                Box::new(move |it| {
                    it.value
                        .as_deref()
                        .and_then(fraction)
                        .is_some_and(|now| (now - goal).abs() < 0.015)
                })
            }
            Kind::Picker => Box::new(|it| {
                let choice = it
                    .value
                    .as_deref()
                    .or(it.label.as_deref().and_then(|label| label.rsplit(", ").next()));
                choice.is_some_and(|choice| folded(choice) == folded(wanted))
            }),
            kind if kind.is_field() => bail!(Unsupported, "{element} holds text; use fill"),
            _ => bail!(Unsupported, "{element} has no value to set; use tap"),
        };
        if holds(element) {
            return Ok(format!("{element} is already {}", shown(element)));
        }
        match element.kind {
            Kind::Slider => {
                self.send(aim.set_value(fraction(wanted).unwrap_or_default().to_string())).await?
            }
            Kind::Picker if element.frame.height >= WHEEL_HEIGHT => {
                self.send(aim.set_value(wanted.into())).await?
            }
            Kind::Picker => {
                self.touch(&aim).await?;
                let choice = Target::text(wanted);
                let option = self.aim_at(|snapshot| snapshot.resolve(&choice, None)).await?;
                self.touch(&option).await?;
            }
            _ => self.touch(&aim).await?,
        }
        let sight = self
            .screen_showing(|snapshot| snapshot.find_again(element).is_some_and(&holds))
            .await?;
        match sight.snapshot.find_again(element) {
            Some(now) if holds(now) => {
                Ok(format!("set {element}: {} → {}", shown(element), shown(now)))
            }
            Some(now) => bail!(NotVerified, "{element} is {}, not {}", shown(now), clipped(wanted)),
            None => {
                bail!(NotVerified, "{element} left the screen before its value could be read back")
            }
        }
    }

    async fn flip(&mut self, aim: &Aim) -> Result<String> {
        let switch = &aim.element;
        let state = |element: &Element| clipped(element.value.as_deref().unwrap_or("unknown"));
        let has_flipped = |snapshot: &Snapshot| {
            snapshot.find_again(switch).is_none_or(|now| now.value != switch.value)
        };
        self.touch(aim).await?;
        let sight =
            self.screen_showing(|snapshot| has_flipped(snapshot) || snapshot.screen.alert).await?;
        match sight.snapshot.find_again(switch) {
            Some(now) if now.value != switch.value => {
                Ok(format!("{} → {}", state(switch), state(now)))
            }
            Some(_) if sight.screen().alert == aim.sight.screen().alert => {
                bail!(NotVerified, "{switch} was tapped but is still {}", state(switch))
            }
            _ => Ok(format!(
                "it was {}, and the screen moved on before it was seen to flip",
                state(switch)
            )),
        }
    }
}

fn switch_state(word: &str) -> Result<&'static str> {
    match word.to_lowercase().as_str() {
        "on" | "true" | "yes" | "1" => Ok("on"),
        "off" | "false" | "no" | "0" => Ok("off"),
        _ => bail!(Usage, "a switch is set on or off, not {}", quoted(word)),
    }
}

fn fraction(text: &str) -> Option<f64> {
    let fraction = match text.strip_suffix('%') {
        Some(percent) => percent.trim().parse::<f64>().ok()? / 100.0,
        None => text.parse().ok()?,
    };
    (0.0..=1.0).contains(&fraction).then_some(fraction)
}
