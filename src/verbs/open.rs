//! `open`.

use super::shared::apps::USUAL_LAUNCH;
use super::shared::prelude::*;
use crate::engine::is_name_of_secret;

pub const SPEC: Spec = Spec {
    about: "Open a URL",
    details: "Deep links and universal links work too. It fails if no app handles the scheme.",
    usage: "URL",
    examples: &["simfast open https://example.com"],
    mcp_usage: "open URL",
    mcp_tool: Some(McpTool {
        name: "open_url",
        about: "Open a URL or deep link.",
        fields: &[("url", Field::Text)],
    }),
    ..Spec::APPS
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Open(pub String);

pub fn parse(operands: &Operands) -> Result<Open> {
    match operands.phrase() {
        url if url.contains(':') && !url.starts_with('-') => Ok(Open(url)),
        other => bail!(
            Usage,
            "open needs a URL with its scheme, as in https://example.com, not {}",
            quoted(&other)
        ),
    }
}

#[async_trait]
impl Verb for Open {
    fn print(&self, line: &mut Line) {
        line.word(&self.0);
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    fn named_secrets(&self) -> Vec<String> {
        let parameters = self.0.split(['?', '&', '#', ';']).filter_map(|it| it.split_once('='));
        parameters.filter(|(name, _)| is_name_of_secret(name)).map(|it| it.1.into()).collect()
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let (before, apps) = (driver.observe_if_readable().await?, driver.apps());
        driver.change_apps(USUAL_LAUNCH * 2, apps.open(&self.0)).await?;
        let seen = driver.observe(Look::Settled).await?;
        let url = one_line(&self.0);
        Ok(if seen.tree().is_system && seen.screen().alert {
            effect!["opened {url}; the system asks before an app may take it"]
        } else if before.is_some_and(|before| seen.since(&before).is_none()) {
            effect!["opened {url}, but nothing changed, so no app was seen to take it"]
        } else {
            effect!["opened {url} in ", Part::Clipped(seen.screen().app.clone())]
        })
    }
}
