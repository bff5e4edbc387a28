//! `media`.

use std::time::Duration;

use crate::common::Result;
use crate::engine::driver::Driver;
use crate::engine::effect::Effect;
use crate::step::CallerFile;

pub async fn run(driver: &mut Driver, files: &[CallerFile]) -> Result<Effect> {
    let (state, paths) =
        (driver.state(), Vec::from_iter(files.iter().map(CallerFile::on_this_machine)));
    driver.change_apps(Duration::ZERO, state.add_media(&paths)).await?;
    Ok(Effect::AddedMedia(files.len()))
}
