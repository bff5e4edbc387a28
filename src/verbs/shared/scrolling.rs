//! One stroke of a scroll, and the container that `--in` names.

use super::prelude::*;
use crate::screen::Viewport;

/// One stroke that reveals what lies towards `side`.
pub fn drag(
    driver: &Driver,
    before: &Observation,
    viewport: Viewport,
    side: Direction,
    length: f64,
) -> Result<Input> {
    let (from, to) = gesture::across(Some(&before.snapshot), viewport, side.opposite(), length);
    gesture::refuse_on_alert(driver, &before.snapshot, viewport, to)?;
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
    let element = snapshot.resolve(target, driver.shown_listing().as_deref())?;
    let around = snapshot.viewport_around(element, side);
    Ok(vec![around.unwrap_or_else(|| snapshot.viewport_through(element, side))])
}
