//! `shot`, as a step.

use std::path::Path;

use super::outbox;
use crate::engine::driver::Driver;
use crate::engine::effect::Effect;
use crate::engine::shot::{self, ShotOptions};
use crate::failure::Result;

pub async fn run(driver: &mut Driver, path: &Path, points: bool) -> Result<Effect> {
    let (shot, _) = shot::take(driver, ShotOptions { points, marks: false }).await?;
    let stored = outbox::put(driver, |file| std::fs::write(file, shot.png))?;
    Ok(Effect::SavedShot { path: path.into(), stored })
}
