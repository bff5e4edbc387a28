//! `keychain reset`.

use crate::common::Result;
use crate::engine::driver::Driver;
use crate::engine::effect::Effect;

pub async fn reset(driver: &mut Driver) -> Result<Effect> {
    driver.observe_if_readable().await?;
    driver.state().reset_keychain().await?;
    Ok(Effect::ResetKeychain)
}
