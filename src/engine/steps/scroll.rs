//! `scroll`, one stroke of it, and the container that `--in` names.

use std::sync::Arc;

use super::stroke;
use crate::common::{Result, bail};
use crate::device::Input;
use crate::engine::aim::shown_listing;
use crate::engine::driver::{Driver, Look, Observation};
use crate::engine::effect::{Effect, Travel};
use crate::screen::{Direction, Selector, Shift, Target, Viewport};

pub async fn once(
    driver: &mut Driver,
    direction: Direction,
    within: Option<&Target>,
) -> Result<Effect> {
    let before = driver.observe(Look::Ready).await?;
    let viewport = viewports(driver, &before, direction, within)?[0];
    let length = viewport.area.length_towards(direction) * stroke::STRIDE;
    driver.send(drag(&before, viewport, direction, length)?).await?;
    let after = at_rest(driver).await?;
    let travel = match after.snapshot.shift_from(&before.snapshot, viewport.area, direction) {
        Shift::By(points) if points > 0.0 => Travel::Points(points),
        Shift::By(_) | Shift::Stayed => Travel::Nowhere,
        Shift::Replaced => Travel::Unmeasured,
    };
    Ok(Effect::Scrolled { direction, travel })
}

/// One stroke that reveals what lies towards `side`.
pub fn drag(
    before: &Observation,
    viewport: Viewport,
    side: Direction,
    length: f64,
) -> Result<Input> {
    let (from, to) = stroke::across(Some(&before.snapshot), viewport, side.opposite(), length);
    stroke::refuse_on_alert(&before.snapshot, viewport, to)?;
    Ok(Input::Drag { from, to })
}

/// The screen once a stroke's content has stopped.
pub async fn at_rest(driver: &mut Driver) -> Result<Arc<Observation>> {
    driver.act([], |_| true).await?;
    driver.observe(Look::Ready).await
}

/// Where to scroll, the likeliest place first.
pub fn viewports(
    driver: &Driver,
    seen: &Observation,
    side: Direction,
    within: Option<&Target>,
) -> Result<Vec<Viewport>> {
    let snapshot = &seen.snapshot;
    let Some(target) = within else { return Ok(snapshot.viewports(side)) };
    if let Selector::Id(name) | Selector::Text(name) = &target.selector {
        match snapshot.viewports_named(name)[..] {
            [] => {}
            [only] => return Ok(vec![only]),
            ref several => bail!(
                Ambiguous,
                "{target} names {} containers; name an element inside the one you mean",
                several.len()
            ),
        }
    }
    let element = snapshot.resolve(target, shown_listing(driver).as_deref())?;
    let around = snapshot.viewport_around(element, side);
    Ok(vec![around.unwrap_or_else(|| snapshot.viewport_through(element, side))])
}
