//! `rotate`.

use crate::common::{Result, bail};
use crate::device::{Input, Orientation};
use crate::engine::driver::{Driver, Observation};
use crate::engine::effect::Effect;

pub async fn run(driver: &mut Driver, to: Orientation) -> Result<Effect> {
    let is_landscape = matches!(to, Orientation::LandscapeLeft | Orientation::LandscapeRight);
    let has_turned = |now: &Observation| now.screen().bounds.is_landscape() == is_landscape;
    let before = driver.observe_if_readable().await?;
    let seen = driver.act([Input::Rotate(to)], has_turned).await?;
    if !has_turned(&seen) {
        bail!(
            NotVerified,
            "the device was turned to {to}, but the app did not follow; it may not support that orientation"
        );
    }
    let was_seen = before.is_none_or(|before| !has_turned(&before));
    Ok(Effect::Rotated { to, bounds: seen.screen().bounds, was_seen })
}
