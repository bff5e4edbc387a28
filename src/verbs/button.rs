//! `button`.

use super::shared::prelude::*;
use crate::device;

pub const SPEC: Spec = Spec {
    about: "Press a hardware button",
    usage: "home|lock|siri|side-button|apple-pay",
    examples: &["simfast button home"],
    mcp_usage: "button B",
    mcp_tool: Some(McpTool {
        name: "button",
        about: "Press a hardware button.",
        fields: &[("name", Field::OneOf(&["home", "lock", "siri", "side-button", "apple-pay"]))],
    }),
    ..Spec::ACT
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Button(pub device::Button);

pub fn parse(operands: &Operands) -> Result<Button> {
    choice("the button", &operands.phrase()).map(Button)
}

#[async_trait]
impl Verb for Button {
    fn print(&self, line: &mut Line) {
        line.syntax(self.0);
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        driver.observe_if_readable().await?;
        driver.send(Input::Button(self.0)).await?;
        Ok(effect!["pressed ", self.0.to_string()])
    }
}
