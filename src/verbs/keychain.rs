//! `keychain reset`.

use super::shared::prelude::*;

pub const SPEC: Spec = Spec {
    about: "Delete every app's keychain items",
    usage: "reset",
    examples: &["simfast keychain reset"],
    mcp_usage: "keychain reset",
    ..Spec::DEVICE
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Keychain;

pub fn parse(operands: &Operands) -> Result<Keychain> {
    if !operands.phrase().eq_ignore_ascii_case("reset") {
        bail!(Usage, "write `keychain reset`, which clears every app's items");
    }
    Ok(Keychain)
}

#[async_trait]
impl Verb for Keychain {
    fn print(&self, line: &mut Line) {
        line.syntax("reset");
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        driver.observe_if_readable().await?;
        driver.state().reset_keychain().await?;
        Ok(accepted(driver, "reset the keychain, for every app".into()))
    }
}
