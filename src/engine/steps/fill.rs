//! `fill`.

use super::clear;
use crate::common::Result;
use crate::engine::driver::Driver;
use crate::engine::effect::Effect;
use crate::engine::text::{self, Placement};
use crate::screen::Target;
use crate::step::Text;

pub async fn run(
    driver: &mut Driver,
    target: &Target,
    text: &Text,
    submit: bool,
) -> Result<Effect> {
    if text.content.is_empty() {
        let field = clear::run(driver, target).await?;
        return Ok(Effect::Cleared { field, submit: text::submit(driver, submit).await? });
    }
    let (field, _) = text::focus(driver, target).await?;
    let typed = text::enter_lines(driver, text, Placement::Replace, submit).await?;
    Ok(Effect::Filled { field, typed })
}
