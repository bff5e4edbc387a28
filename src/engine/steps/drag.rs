//! `drag`.

use std::time::Duration;

use super::{bounds, movement, stroke};
use crate::common::{Result, bail};
use crate::device::Input;
use crate::engine::aim;
use crate::engine::driver::{Driver, Look};
use crate::engine::effect::Effect;
use crate::screen::{Direction, Element, Point, Selector, Target};

const USUAL_MS: u64 = 600;
/// A row gives up its place once the finger is past its middle.
const OVERSHOOT: f64 = 8.0;

pub async fn run(
    driver: &mut Driver,
    from: &Target,
    to: &Target,
    ms: Option<u64>,
) -> Result<Effect> {
    // The place that is touched is checked last.
    let (goal, start) = (end_of(driver, to).await?, end_of(driver, from).await?);
    let seen = driver.observe(Look::Ready).await?;
    let is_in_place = |old: &Element| {
        !old.kind.is_listed()
            || seen.screen().elements.iter().any(|it| it.is(old) && it.frame.coincides(old.frame))
    };
    if let Some(moved) = [&start.1, &goal.1].into_iter().flatten().find(|it| !is_in_place(it)) {
        bail!(
            StaleIndex,
            "{moved} moved while the drag was being aimed, so nothing was sent; try again"
        );
    }
    if start.0.distance_to(goal.0) <= stroke::SLOP {
        bail!(
            Usage,
            "both ends of the drag are at {}, so nothing was sent; for a long press use tap --long",
            start.0
        );
    }
    let (dx, dy) = Direction::between(start.0, goal.0).unit();
    let past =
        Point::rounded(f64::from(goal.0.x) + dx * OVERSHOOT, f64::from(goal.0.y) + dy * OVERSHOOT);
    let end =
        if goal.1.as_ref().is_some_and(|it| it.visible.contains(past)) { past } else { goal.0 };
    let carry = Input::Carry {
        from: start.0,
        to: end,
        duration: Duration::from_millis(ms.unwrap_or(USUAL_MS)),
    };
    let movement = movement::of_gesture(driver, carry, &seen, start.1.as_ref()).await?;
    Ok(Effect::Dragged { from: start, to: goal, movement })
}

async fn end_of(driver: &mut Driver, target: &Target) -> Result<(Point, Option<Element>)> {
    if let Selector::Point(at) = target.selector {
        let seen = driver.observe(Look::Ready).await?;
        return bounds::refuse_outside(Some(seen.screen().bounds), at).map(|()| (at, None));
    }
    let element = aim::for_gesture(driver, target).await?.element;
    Ok((element.point, Some(element)))
}
