//! `type`.

use super::shared::prelude::*;
use super::shared::typed;

pub const SPEC: Spec = Spec {
    about: "Type into the focused field, and read it back",
    details: "`--submit` then presses Return. `--from-env` takes a password from that variable.",
    usage: "TEXT [--submit] | --from-env VAR",
    examples: &["simfast type hello --submit"],
    mcp_usage: "type TEXT",
    flags: &[("submit", Takes::Nothing), ("from-env", Takes::Word)],
    text_after: Some(0),
    mcp_tool: Some(McpTool {
        name: "type_text",
        about: "Type into the focused field. submit presses Return.",
        fields: &[("text", Field::Text), ("submit", Field::Switch)],
    }),
    ..Spec::ACT
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Type {
    pub text: Text,
    pub submit: bool,
}

pub fn parse(operands: &Operands) -> Result<Type> {
    Ok(Type { text: operands.text(0)?, submit: operands.has("submit") })
}

#[async_trait]
impl Verb for Type {
    fn print(&self, line: &mut Line) {
        line.text(&self.text).flag("--submit", self.submit);
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::Entered(&mut self.text)
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        typed::refuse_name_in_text(driver, "", &self.text).await?;
        let typed =
            typing::enter_lines(driver, &self.text, Placement::AtCaret, self.submit).await?;
        let place = if typed.may_have_moved { ", ending in " } else { " into " };
        let field = typed.field.as_ref().map(|it| effect![place, it]).unwrap_or_default();
        Ok(effect!["typed ", typed::text(&typed), field, typed::remark(typed.result)])
    }
}
