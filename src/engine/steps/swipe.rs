//! `swipe`.

use super::{bounds, stroke};
use crate::device::Input;
use crate::engine::driver::Driver;
use crate::engine::effect::Effect;
use crate::failure::{Result, bail};
use crate::screen::{Direction, Point};

pub async fn towards(driver: &mut Driver, finger: Direction) -> Result<Effect> {
    let seen = driver.observe_if_readable().await?;
    let (from, to) = match (&seen, bounds::of_screen(driver, seen.as_deref()).await?) {
        (Some(seen), _) => {
            stroke::across(seen.snapshot.main_viewport(), finger, &seen.screen().elements)
        }
        (None, Some(bounds)) => stroke::across(bounds, finger, &[]),
        (None, None) => bail!(
            Unreadable,
            "the screen's size is unknown while its tree cannot be read; swipe between two points"
        ),
    };
    driver.send(Input::Swipe { from, to }).await?;
    Ok(Effect::Swiped(finger))
}

pub async fn between(driver: &mut Driver, from: Point, to: Point) -> Result<Effect> {
    let seen = driver.observe_if_readable().await?;
    let bounds = bounds::of_screen(driver, seen.as_deref()).await?;
    [from, to].into_iter().try_for_each(|point| bounds::refuse_outside(bounds, point))?;
    driver.send(Input::Swipe { from, to }).await?;
    Ok(Effect::SwipedBetween(from, to))
}
