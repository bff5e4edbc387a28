//! `fill`.

use super::clear;
use super::shared::prelude::*;
use super::shared::typed;

pub const SPEC: Spec = Spec {
    about: "Replace a field's text, and read it back",
    details: "Put a target of several words in quotes. `--submit` then presses Return.",
    usage: "TARGET TEXT|--from-env VAR [--submit]",
    examples: &[
        "simfast fill Email a@example.com",
        "simfast fill Password --from-env PASSWORD",
        "simfast fill Street \"1 Main St\" --near Billing",
    ],
    mcp_usage: "fill \"T\" TEXT|--from-env VAR",
    flags: &[("submit", Takes::Nothing), ("from-env", Takes::Word)],
    has_target: true,
    text_after: Some(1),
    ..Spec::ACT
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fill {
    pub target: Target,
    pub text: Text,
    pub submit: bool,
}

pub fn parse(operands: &Operands) -> Result<Fill> {
    let target = operands.target(operands.words.first().map_or("", |word| &word.text))?;
    Ok(Fill { target, text: operands.text(1)?, submit: operands.has("submit") })
}

#[async_trait]
impl Verb for Fill {
    fn print(&self, line: &mut Line) {
        line.target(&self.target).text(&self.text).flag("--submit", self.submit);
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::Entered(&mut self.text)
    }

    fn target_mut(&mut self) -> Option<&mut Target> {
        Some(&mut self.target)
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        if let Selector::Text(start) = &self.target.selector {
            typed::refuse_name_in_text(driver, start, &self.text).await?;
        }
        if self.text.content.is_empty() {
            let cleared = clear::Clear(self.target.clone()).run(driver).await?;
            return Ok(cleared.and(typed::submitted(&typing::submit(driver, self.submit).await?)));
        }
        let (field, _) = typing::focus(driver, &self.target, &self.text.content).await?;
        let typed =
            typing::enter_lines(driver, &self.text, Placement::Replace, self.submit).await?;
        Ok(effect!["filled ", &field, " with ", typed::text(&typed), typed::remark(typed.result)]
            .on(field))
    }
}
