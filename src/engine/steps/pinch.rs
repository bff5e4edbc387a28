//! `pinch`.

use std::time::Duration;

use image::ImageResult;

use super::{bounds, movement};
use crate::common::{Result, bail};
use crate::device::Input;
use crate::engine::aim;
use crate::engine::driver::{Driver, Look};
use crate::engine::effect::{Effect, Fate};
use crate::screen::{Rect, Selector, Target};
use crate::step::Pinch;

const USUAL_MS: u64 = 500;
const SCALE: f64 = 2.0;
/// Nearer fingers count as one.
const LEAST_RADIUS: f64 = 16.0;
/// A blinking dot changes less of a picture than this.
const LEAST_CHANGE_PERCENT: usize = 2;

pub async fn run(
    driver: &mut Driver,
    fingers: Pinch,
    on: Option<&Target>,
    ms: Option<u64>,
) -> Result<Effect> {
    let (seen, element) = match on {
        None | Some(Target { selector: Selector::Point(_), .. }) => {
            (driver.observe(Look::Ready).await?, None)
        }
        Some(target) => {
            aim::for_gesture(driver, target).await.map(|aim| (aim.seen, Some(aim.element)))?
        }
    };
    if seen.screen().alert {
        bail!(Covered, "an alert is up, so nothing was sent; deal with that first");
    }
    let screen = seen.screen().bounds;
    let (area, center) = match (&element, on.map(|it| &it.selector)) {
        (Some(element), _) => (element.visible, element.visible.center()),
        (None, Some(&Selector::Point(at))) => {
            (bounds::refuse_outside(Some(screen), at).map(|()| screen)?, at)
        }
        _ => (seen.snapshot.main_viewport().area, seen.snapshot.main_viewport().area.center()),
    };
    // Some companions move the fingers across the display as it is mounted, so they must fit either way.
    let (x, y) = (f64::from(center.x), f64::from(center.y));
    let room = [x - area.x, area.right() - x, y - area.y, area.bottom() - y]
        .into_iter()
        .fold(f64::MAX, f64::min)
        * 0.8;
    if room < LEAST_RADIUS * SCALE {
        bail!(
            Unsupported,
            "there is no room for two fingers at {center}, so nothing was sent; pinch on something larger"
        );
    }
    let (radius, scale) =
        if fingers == Pinch::Out { (room / SCALE, SCALE) } else { (room, 1.0 / SCALE) };
    // A map or a photo zooms without a word in the tree. The screenshot is slow, so the aim is checked after it.
    let picture = driver.screenshot().await.ok();
    if driver.observe(Look::Ready).await?.since(&seen).title {
        bail!(StaleIndex, "the page changed while the pinch was being aimed, so nothing was sent");
    }
    let duration = Duration::from_millis(ms.unwrap_or(USUAL_MS));
    driver.send(Input::Pinch { center, radius, scale, duration }).await?;
    let after = driver.observe(Look::Settled).await?;
    let mut movement = movement::between(&seen.snapshot, &after.snapshot, element.as_ref());
    if let (Fate::Nothing, Some(before)) = (&movement.fate, picture)
        && let Ok(after) = driver.screenshot().await
        && let Ok(Ok(true)) =
            tokio::task::spawn_blocking(move || differ([before, after], area, screen)).await
    {
        movement.fate = Fate::PictureChanged;
        driver.note_unlisted_effect();
    }
    Ok(Effect::Pinched { fingers, on: element, movement })
}

fn differ(pngs: [Vec<u8>; 2], area: Rect, screen: Rect) -> ImageResult<bool> {
    let [before, after] = pngs.map(|png| {
        let image = image::load_from_memory(&png)?;
        let [x, y, width, height] = [area.x, area.y, area.width, area.height]
            .map(|it| (it * f64::from(image.width()) / screen.width) as u32);
        ImageResult::Ok(image.crop_imm(x, y, width, height).into_rgb8())
    });
    let (before, after) = (before?, after?);
    let changed = before.pixels().zip(after.pixels()).filter(|(old, new)| old != new).count();
    Ok(changed * 100 > before.pixels().len() * LEAST_CHANGE_PERCENT)
}
