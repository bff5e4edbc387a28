//! `key`.

use crate::device::{Input, Key};
use crate::engine::driver::Driver;
use crate::engine::effect::Effect;
use crate::failure::Result;

pub async fn run(driver: &mut Driver, key: Key) -> Result<Effect> {
    driver.observe_if_readable().await?;
    driver.send(Input::key(key)).await?;
    Ok(Effect::PressedKey(key))
}
