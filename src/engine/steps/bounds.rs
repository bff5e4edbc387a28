//! For gestures that aim at no element, and so can do without a tree.

use crate::common::{Result, bail};
use crate::engine::driver::{Driver, Observation};
use crate::screen::{Point, Rect};

/// The screen's size, as far as it is known.
pub async fn of_screen(driver: &mut Driver, seen: Option<&Observation>) -> Result<Option<Rect>> {
    match seen {
        Some(seen) => Ok(Some(seen.screen().bounds)),
        None => Ok(driver.abilities().await?.display),
    }
}

pub fn refuse_outside(bounds: Option<Rect>, point: Point) -> Result<()> {
    match bounds {
        Some(bounds) if !bounds.contains(point) => bail!(
            OffScreen,
            "{point} is outside the screen, which is {:.0} x {:.0} points",
            bounds.width,
            bounds.height
        ),
        _ => Ok(()),
    }
}
