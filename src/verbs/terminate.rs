//! `terminate`.

use super::shared::apps::{installed, parse_id};
use super::shared::prelude::*;

pub const SPEC: Spec = Spec {
    about: "End an app",
    usage: "BUNDLE",
    examples: &["simfast terminate com.example.app"],
    mcp_usage: "terminate ID",
    ..Spec::APPS
};

const SLOWEST_EXIT: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Terminate(pub String);

pub fn parse(operands: &Operands) -> Result<Terminate> {
    parse_id(&operands.phrase()).map(Terminate)
}

#[async_trait]
impl Verb for Terminate {
    fn print(&self, line: &mut Line) {
        line.word(&self.0);
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::NeverMask
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let (app_id, apps) = (&self.0, driver.apps());
        driver.await_late_crash(app_id).await?;
        let was_running = driver.change_apps(Duration::ZERO, apps.terminate(app_id)).await?;
        if !was_running {
            installed(&*apps, app_id).await?;
        }
        let deadline = Instant::now() + SLOWEST_EXIT;
        while was_running && apps.running().await?.values().any(|it| it == app_id) {
            if Instant::now() >= deadline {
                bail!(NotVerified, "{app_id} was told to end, but is still running");
            }
            driver.pause_until(Instant::now() + RETRY * 2).await?;
        }
        driver.note_expected_exit(app_id).await;
        let (ended, absent) = (effect!["terminated {app_id}"], effect!["{app_id} was not running"]);
        Ok(if was_running { ended } else { absent })
    }
}
