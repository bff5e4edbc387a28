//! `tap`.

use std::time::Duration;

use super::bounds;
use crate::common::{Result, bail, clipped};
use crate::device::Input;
use crate::engine::aim::{self, Aim};
use crate::engine::driver::{Driver, Observation};
use crate::engine::effect::{Effect, Flip};
use crate::engine::finger::{self, HOLD};
use crate::screen::{Element, Point, Selector, Target};
use crate::step::Hold;

const LONG_HOLD: Duration = Duration::from_millis(800);

pub async fn run(driver: &mut Driver, target: &Target, count: u8, hold: Hold) -> Result<Effect> {
    let long = hold != Hold::Usual;
    let hold = match hold {
        Hold::Usual => HOLD,
        Hold::Long => LONG_HOLD,
        Hold::Ms(ms) => Duration::from_millis(ms),
    };
    let touch = |at: Point| Input::Tap { at, hold, count, may_press: false };
    if let Selector::Point(at) = target.selector {
        let mut seen = driver.observe_if_readable().await?;
        if let Some(now) = &seen
            && driver.await_sequel(now, now.snapshot.resolve(target, None).ok()).await?
        {
            seen = driver.observe_if_readable().await?;
        }
        bounds::refuse_outside(bounds::of_screen(driver, seen.as_deref()).await?, at)?;
        let under = seen.as_ref().and_then(|seen| seen.snapshot.resolve(target, None).ok());
        driver.journal().lock().last_tapped_field =
            under.filter(|it| it.kind.may_take_text()).cloned();
        driver.send(touch(at)).await?;
        return Ok(Effect::TappedPoint { at, count });
    }
    let mut aim = aim::at_target(driver, target).await?;
    match (count, long) {
        (1, false) => aim = finger::tap(driver, aim).await?,
        _ => driver.send(touch(aim.element.point)).await?,
    }
    let flip = match aim.element.kind.is_toggle() && !long {
        true => Some(flip(driver, &aim, count).await?),
        false => None,
    };
    Ok(Effect::Tapped { element: aim.element, count, flip })
}

async fn flip(driver: &mut Driver, aim: &Aim, count: u8) -> Result<Flip> {
    let switch = &aim.element;
    let is_as_expected = |now: &Element| (now.value == switch.value) == count.is_multiple_of(2);
    let before = &aim.seen.snapshot;
    let has_reacted = |now: &Observation| {
        now.snapshot.follow(before, switch).is_none_or(is_as_expected)
            || now.screen().alert != before.screen.alert
    };
    let seen = driver.act([], has_reacted).await?;
    match seen.snapshot.follow(before, switch) {
        Some(now) if is_as_expected(now) => Ok(Flip::To(now.value.clone())),
        Some(now) if seen.screen().alert == aim.seen.screen().alert => {
            let still = if now.value == switch.value { "still " } else { "" };
            let state = clipped(now.value.as_deref().unwrap_or("unknown"));
            bail!(NotVerified, "{switch} was tapped but is {still}{state}")
        }
        _ => Ok(Flip::ScreenMovedOn),
    }
}
