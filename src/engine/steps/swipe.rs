//! `swipe`.

use super::{bounds, stroke};
use crate::device::Input;
use crate::engine::driver::Driver;
use crate::engine::effect::Effect;
use crate::failure::{Result, bail};
use crate::screen::{Direction, Point, Viewport};

pub async fn towards(driver: &mut Driver, finger: Direction) -> Result<Effect> {
    let seen = driver.observe_if_readable().await?;
    let snapshot = seen.as_ref().map(|seen| &*seen.snapshot);
    let viewport = match (snapshot, bounds::of_screen(driver, seen.as_deref()).await?) {
        (Some(snapshot), _) => snapshot.main_viewport(),
        (None, Some(area)) => Viewport { area, node: None },
        (None, None) => bail!(
            Unreadable,
            "the screen's size is unknown while its tree cannot be read; swipe between two points"
        ),
    };
    let length = viewport.area.length_towards(finger) * stroke::STRIDE;
    let (from, to) = stroke::across(snapshot, viewport, finger, length);
    driver.send(Input::Swipe { from, to }).await?;
    Ok(Effect::Swiped(finger))
}

pub async fn between(driver: &mut Driver, from: Point, to: Point) -> Result<Effect> {
    if from.distance_to(to) <= stroke::SLOP {
        bail!(
            Usage,
            "iOS takes a swipe of 10 points or less for a tap, so nothing was sent; swipe further, or use tap"
        );
    }
    let seen = driver.observe_if_readable().await?;
    let bounds = bounds::of_screen(driver, seen.as_deref()).await?;
    [from, to].into_iter().try_for_each(|point| bounds::refuse_outside(bounds, point))?;
    driver.send(Input::Swipe { from, to }).await?;
    Ok(Effect::SwipedBetween(from, to))
}
