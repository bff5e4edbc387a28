//! `scroll`.

use super::stroke;
use crate::device::Input;
use crate::engine::aim::{self, shown_listing};
use crate::engine::driver::{Driver, Look, Observation};
use crate::engine::effect::{Effect, Travel};
use crate::failure::{Code, Result, bail};
use crate::screen::text::counted;
use crate::screen::{Direction, Rect, Selector, Target};

/// A feed that loads as it goes has no end.
const MAX_SCROLLS: usize = 200;

pub async fn once(
    driver: &mut Driver,
    direction: Direction,
    within: Option<&Target>,
) -> Result<Effect> {
    let before = driver.observe(Look::Ready).await?;
    let viewport = viewport(driver, &before, within)?;
    Ok(Effect::Scrolled { direction, travel: drag(driver, &before, viewport, direction).await? })
}

pub async fn to(
    driver: &mut Driver,
    direction: Direction,
    target: &Target,
    within: Option<&Target>,
) -> Result<Effect> {
    let mut seen = driver.observe(Look::Ready).await?;
    // The element that picked the container may itself scroll away.
    let viewport = viewport(driver, &seen, within)?;
    let (mut scrolls, mut has_ended) = (0, false);
    loop {
        let reached = match seen.snapshot.resolve(target, None).cloned() {
            Ok(element) if element.disabled => Ok(element),
            Ok(element) => aim::check(driver, &seen, element).await.map(|aim| aim.element),
            Err(failure) => Err(failure),
        };
        let failure = match reached {
            Ok(element) => return Ok(Effect::Reached { element, direction, scrolls }),
            Err(failure) => failure,
        };
        if !matches!(failure.code, Code::NotFound | Code::OffScreen | Code::Covered) {
            return Err(failure);
        }
        let progress = format!("after {} {direction}", counted(scrolls, "scroll"));
        if has_ended {
            return Err(failure.prefixed(format!("the end of the list came {progress}")));
        }
        if scrolls == MAX_SCROLLS {
            bail!(
                Limit,
                "{target} did not come into reach {progress}, the limit for one step; repeat it to go on"
            );
        }
        has_ended = drag(driver, &seen, viewport, direction).await? == Travel::Nowhere;
        scrolls += usize::from(!has_ended);
        seen = driver.observe(Look::Ready).await?;
    }
}

async fn drag(
    driver: &mut Driver,
    before: &Observation,
    viewport: Rect,
    content: Direction,
) -> Result<Travel> {
    let (from, to) = stroke::across(viewport, content.opposite(), &before.screen().elements);
    let after = driver.act([Input::Drag { from, to }], |_| true).await?;
    let (ux, uy) = content.unit();
    Ok(match after.snapshot.displacement_from(&before.snapshot) {
        Some((dx, dy)) if -(dx * ux + dy * uy) >= 0.5 => {
            Travel::Points(-(dx * ux + dy * uy).round())
        }
        None if !after.screen().same_in_substance(before.screen()) => Travel::Unmeasured,
        _ => Travel::Nowhere,
    })
}

fn viewport(driver: &Driver, seen: &Observation, within: Option<&Target>) -> Result<Rect> {
    let snapshot = &seen.snapshot;
    let Some(target) = within else { return Ok(snapshot.main_viewport()) };
    if let Selector::Id(name) | Selector::Text(name) = &target.selector {
        match snapshot.viewports_named(name)[..] {
            [] => {}
            [only] => return Ok(only),
            ref several => bail!(
                Ambiguous,
                "{target} names {} containers; name an element inside the one you mean",
                several.len()
            ),
        }
    }
    let element = snapshot.resolve(target, shown_listing(driver).as_ref().map(|it| &it.screen))?;
    // Without a container in the tree, a stroke that starts on the element moves whatever holds it.
    let main = snapshot.main_viewport();
    let (x, y) = (f64::from(element.point.x), f64::from(element.point.y));
    let (across, down) = ((x - main.x).min(main.right() - x), (y - main.y).min(main.bottom() - y));
    let around = Rect::between(x - across, y - down, x + across, y + down);
    Ok(snapshot
        .viewport_around(element)
        .into_iter()
        .chain([around])
        .find(|it| !it.is_empty())
        .unwrap_or(main))
}
