//! `type`.

use crate::engine::driver::Driver;
use crate::engine::effect::Effect;
use crate::engine::text::{self, Placement};
use crate::failure::Result;
use crate::step::Text;

pub async fn run(driver: &mut Driver, text: &Text, submit: bool) -> Result<Effect> {
    Ok(Effect::Typed(text::enter_lines(driver, text, Placement::AtCaret, submit).await?))
}
