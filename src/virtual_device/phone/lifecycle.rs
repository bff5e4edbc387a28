//! Installing, launching, quitting and crashing apps.

use super::model::Phone;
use crate::common::prelude::*;
use crate::virtual_device::apps::{BUILT_IN, RunningApp, Scene};

impl Phone {
    /// Returns the app's process id, or `None` if it is not installed.
    pub fn launch(&mut self, bundle: &str, restart: bool, now: u64) -> Option<u32> {
        self.open_app(bundle, restart, None, now)
    }

    /// Returns whether an app handles the link.
    pub fn open_url(&mut self, url: &str, now: u64) -> bool {
        let url = url.to_lowercase();
        let (scheme, rest) = url.split_once(':').unwrap_or_default();
        let page = self.profile.screens.title_in_link(rest.trim_matches('/'));
        let bundle = BUILT_IN.schemes.get(scheme);
        bundle.is_some_and(|bundle| self.open_app(bundle, false, page, now).is_some())
    }

    /// Returns whether the app was running.
    pub fn terminate(&mut self, bundle: &str, now: u64) -> bool {
        self.animate(now, |scene| scene.quit(bundle))
    }

    pub fn install(&mut self, bundle: &str, name: &str, now: u64) {
        self.terminate(bundle, now);
        self.scene.installed.insert(bundle.into(), name.into());
    }

    pub fn uninstall(&mut self, bundle: &str, now: u64) {
        self.terminate(bundle, now);
        self.scene.installed.remove(bundle);
        self.scene.system_mut().launches.remove(bundle);
        self.scene.system_mut().permissions.remove(bundle);
    }

    pub fn power_off(&mut self) {
        self.scene.system_mut().banner = None;
        let Scene { installed, system, .. } = self.scene.clone();
        let scene = Scene { installed, system, ..Scene::default() };
        *self = Phone { scene, profile: self.profile.clone(), ..Phone::default() };
    }

    /// The bundle identifier and process id of each running app.
    pub fn running(&self) -> impl Iterator<Item = (&str, u32)> {
        self.scene.running.iter().map(|(bundle, app)| (bundle.as_str(), app.pid))
    }

    pub(super) fn open_app(
        &mut self,
        bundle: &str,
        restart: bool,
        page: Option<String>,
        now: u64,
    ) -> Option<u32> {
        let name = self.scene.installed.get(bundle)?.clone();
        // The pid comes from the clock, so that devices that share a folder of crash reports differ.
        let first_pid = 10_000 + (now % 80_000) as u32;
        let pid = (first_pid..).find(|pid| self.running().all(|(_, used)| used != *pid))?;
        self.record("launch", json!({"bundle": bundle}), now);
        let profile = self.profile.clone();
        let catalogue = &profile.screens;
        self.animate(now, |scene| {
            if restart || !scene.running.contains_key(bundle) {
                *scene.system_mut().launches.entry(bundle.into()).or_default() += 1;
                let mut app = RunningApp::new(pid, &name, catalogue);
                app.hides_tree = profile.needs_accessibility;
                scene.running.insert(bundle.into(), app);
            }
            scene.front = Some(bundle.into());
            let app = scene.running.get_mut(bundle)?;
            if let Some(title) = page.filter(|title| *title != app.page.title) {
                (0..app.back_stack.len()).for_each(|_| app.go_back());
                app.open(&title, catalogue);
            }
            Some(app.pid)
        })
    }

    pub(super) fn crash(&mut self, bundle: &str, now: u64) {
        let Some(app) = self.scene.running.get(bundle) else { return };
        let (pid, name) = (app.pid, app.name().to_owned());
        self.write_log(pid, "Fault", "Fatal error: the Crash button was pressed".into(), now);
        self.record("crash", json!({"bundle": bundle, "name": name, "pid": pid}), now);
        self.terminate(bundle, now);
        if self.profile.restarts_after_crash {
            self.launch(bundle, false, now);
            self.transition = None;
        }
    }
}
