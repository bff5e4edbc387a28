//! `uninstall`.

use super::shared::apps::{installed, parse_id};
use super::shared::prelude::*;

pub const SPEC: Spec = Spec {
    about: "Remove an app and its data",
    usage: "BUNDLE",
    examples: &["simfast uninstall com.example.app"],
    mcp_usage: "uninstall ID",
    ..Spec::APPS
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Uninstall(pub String);

pub fn parse(operands: &Operands) -> Result<Uninstall> {
    parse_id(&operands.phrase()).map(Uninstall)
}

#[async_trait]
impl Verb for Uninstall {
    fn print(&self, line: &mut Line) {
        line.word(&self.0);
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::NeverMask
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let (app_id, apps) = (&self.0, driver.apps());
        // The tool reports success even for an app that is not installed.
        if installed(&*apps, app_id).await?.is_none() {
            return Ok(effect!["{app_id} was not installed"]);
        }
        driver.await_late_crash(app_id).await?;
        driver.change_apps(Duration::ZERO, apps.uninstall(app_id)).await?;
        driver.note_expected_exit(app_id).await;
        driver.journal.lock().forget_grants(app_id);
        if installed(&*apps, app_id).await?.is_some() {
            bail!(NotVerified, "{app_id} is still installed");
        }
        Ok(effect!["uninstalled {app_id}"])
    }
}
