//! Apps coming and going, and what they log.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Phone;
use crate::virtual_device::catalogue::CATALOGUE;
use crate::virtual_device::scene::{App, Scene};

const LOG_LINES_KEPT: usize = 40;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LogLine {
    pub at: u64,
    pub pid: u32,
    pub level: String,
    pub message: String,
}

impl Phone {
    /// Gives the app's process id, if it is installed.
    pub fn launch(&mut self, bundle: &str, restart: bool, now: u64) -> Option<u32> {
        self.bring_up(bundle, restart, None, now)
    }

    /// Says whether an app handles the link.
    pub fn open_url(&mut self, url: &str, now: u64) -> bool {
        let url = url.to_lowercase();
        let (scheme, rest) = url.split_once(':').unwrap_or_default();
        CATALOGUE.links.get(scheme).is_some_and(|link| {
            let page = link.pages.get(rest.trim_matches('/')).map(String::as_str);
            self.bring_up(&link.bundle, false, page, now).is_some()
        })
    }

    /// Says whether the app was running.
    pub fn terminate(&mut self, bundle: &str, now: u64) -> bool {
        let mut was_running = false;
        self.animate(now, |scene| was_running = scene.quit(bundle));
        was_running
    }

    pub fn install(&mut self, bundle: &str, name: &str, now: u64) {
        self.terminate(bundle, now);
        self.scene.installed.insert(bundle.into(), name.into());
    }

    pub fn uninstall(&mut self, bundle: &str, now: u64) {
        self.terminate(bundle, now);
        self.scene.installed.remove(bundle);
    }

    /// Only the installed apps outlast a shutdown.
    pub fn power_off(&mut self) {
        let scene = Scene { installed: self.scene.installed.clone(), ..Scene::new() };
        *self = Phone { scene, profile: self.profile.clone(), ..Phone::new() };
    }

    /// Names by bundle identifier.
    pub fn installed(&self) -> &BTreeMap<String, String> {
        &self.scene.installed
    }

    pub fn running(&self) -> impl Iterator<Item = (&str, u32)> {
        self.scene.running.iter().map(|(bundle, app)| (bundle.as_str(), app.pid))
    }

    pub fn log(&self) -> &[LogLine] {
        &self.log
    }

    pub(super) fn crash(&mut self, now: u64) {
        let (Some(bundle), Some(app)) = (self.scene.front.clone(), self.scene.app()) else {
            return;
        };
        let (pid, name) = (app.pid, app.name().to_owned());
        self.write_log(pid, "Fault", "Fatal error: the Crash button was pressed".into(), now);
        self.record("crash", json!({"bundle": bundle, "name": name, "pid": pid}), now);
        self.terminate(&bundle, now);
    }

    pub(super) fn write_log(&mut self, pid: u32, level: &str, message: String, at: u64) {
        if self.log.len() == LOG_LINES_KEPT {
            self.log.remove(0);
        }
        self.log.push(LogLine { at, pid, level: level.into(), message });
    }

    fn bring_up(
        &mut self,
        bundle: &str,
        restart: bool,
        page: Option<&str>,
        now: u64,
    ) -> Option<u32> {
        let name = self.scene.installed.get(bundle)?.clone();
        // Taken from the clock, so that devices which share a folder of crash reports differ.
        let first_pid = 10_000 + (now % 80_000) as u32;
        let pid = (first_pid..).find(|pid| self.running().all(|(_, used)| used != *pid))?;
        self.record("launch", json!({"bundle": bundle}), now);
        self.animate(now, |scene| {
            if restart {
                scene.quit(bundle);
            }
            scene.front = Some(bundle.into());
            let app = scene.running.entry(bundle.into()).or_insert(App::new(pid, &name));
            if let Some(title) = page.filter(|title| *title != app.page.title) {
                (0..app.behind.len()).for_each(|_| app.go_back());
                app.open(title);
            }
        });
        Some(self.scene.running[bundle].pid)
    }
}
