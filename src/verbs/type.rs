//! `type`.

use super::shared::prelude::*;
use super::shared::typed;

pub const SPEC: Spec = Spec {
    about: "Type into the focused field, and read it back",
    usage: "TEXT [--submit] | --from-env VAR",
    examples: &["simfast type hello --submit"],
    mcp_usage: "type TEXT",
    flags: &[("submit", Takes::Nothing), ("from-env", Takes::Word)],
    literal_after: Some(0),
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
        let seen = driver.observe(Look::Ready).await?;
        if let Some(field) = named_field(seen.screen(), &self.text) {
            let fill = step(format!("fill {} TEXT", Target::text(field).in_shell_words()));
            driver.hint(message![
                "type enters all of its words, a field's name too. To enter only the rest, write ",
                fill
            ]);
        }
        typed::hint_about_literal(driver, "type", self.text.as_written());
        let typed =
            typing::enter_lines(driver, &self.text, Placement::AtCaret, self.submit).await?;
        let place = if typed.may_have_moved { ", ending in " } else { " into " };
        let field = typed.field.as_ref().map(|it| effect![place, it]).unwrap_or_default();
        Ok(effect!["typed ", typed::text(&typed), field, typed::remark(typed.result)])
    }
}

/// Other tools take a field's name before the text.
fn named_field<'a>(screen: &'a Screen, text: &Text) -> Option<&'a str> {
    let words = folded(&text.content);
    let mut names =
        screen.elements.iter().filter(|it| it.kind.is_field()).filter_map(|it| it.label.as_deref());
    names.find(|name| text.variable.is_none() && words.starts_with(&(folded(name) + " ")))
}
