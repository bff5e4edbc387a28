//! Restarts and turns on the simulator's services that reading the screen depends on.

use crate::common::prelude::*;
use crate::device::AppControl;
use crate::platform::ios::machine::Target;

const BRIDGE: &str = "com.apple.CoreSimulator.bridge";
const BACKBOARD: &str = "user/foreground/com.apple.backboardd";
const ACCESSIBILITY: [&str; 2] = ["com.apple.Accessibility", "ApplicationAccessibilityEnabled"];

impl Target {
    /// launchd then starts a new one.
    pub async fn stop_bridge(&self) -> Result<()> {
        self.simctl("spawn", &["launchctl", "stop", BRIDGE]).await.map(drop)
    }

    /// That ends every app, so it is not done while one of the user's runs. Says whether it was.
    pub async fn restart_backboard(&self) -> Result<bool> {
        if self.running().await?.values().any(|app_id| !app_id.starts_with("com.apple.")) {
            return Ok(false);
        }
        warn!("restarting backboardd, as the accessibility service does not answer");
        self.simctl("spawn", &["launchctl", "kickstart", "-k", BACKBOARD]).await.map(|_| true)
    }

    /// Fails unless launchd knows backboardd by the name under which it would be restarted.
    pub async fn find_backboard(&self) -> Result<()> {
        self.simctl("spawn", &["launchctl", "print", BACKBOARD]).await.map(drop)
    }

    /// Says whether it was off. An app reads this only as it starts.
    pub async fn enable_accessibility(&self) -> Result<bool> {
        let [domain, key] = ACCESSIBILITY;
        let stored = self.simctl("spawn", &["defaults", "read", domain, key]).await;
        if stored.is_ok_and(|it| it.trim() == "1") {
            return Ok(false);
        }
        self.simctl("spawn", &["defaults", "write", domain, key, "-bool", "true"])
            .await
            .map(|_| true)
    }
}
