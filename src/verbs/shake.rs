//! `shake`.

use super::shared::prelude::*;
use super::shared::setting;
use crate::device::Stimulus;

pub const SPEC: Spec = Spec {
    about: "Shake the device",
    examples: &["simfast shake"],
    mcp_usage: "shake",
    ..Spec::DEVICE
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shake;

pub fn parse(operands: &Operands) -> Result<Shake> {
    operands.refuse_words().map(|()| Shake)
}

#[async_trait]
impl Verb for Shake {
    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        setting::simulate(driver, Stimulus::Shake).await?;
        Ok(effect!["sent a shake"])
    }
}
