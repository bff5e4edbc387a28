//! `button`.

use crate::common::Result;
use crate::device::{Button, Input};
use crate::engine::driver::Driver;
use crate::engine::effect::Effect;

pub async fn run(driver: &mut Driver, button: Button) -> Result<Effect> {
    driver.observe_if_readable().await?;
    driver.send(Input::Button(button)).await?;
    Ok(Effect::PressedButton(button))
}
