//! `key`.

use crate::common::Result;
use crate::device::{Input, Key};
use crate::engine::driver::Driver;
use crate::engine::effect::Effect;

pub async fn run(driver: &mut Driver, key: Key) -> Result<Effect> {
    driver.observe_if_readable().await?;
    driver.send(Input::key(key)).await?;
    Ok(Effect::PressedKey(key))
}
