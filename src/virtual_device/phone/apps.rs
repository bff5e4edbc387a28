//! Apps coming and going, and what they log.

use std::collections::BTreeMap;

use serde_json::json;

use super::model::{LogLine, Phone};
use crate::virtual_device::catalogue;
use crate::virtual_device::scene::{RunningApp, Scene};

impl Phone {
    /// Gives the app's process id, if it is installed.
    pub fn launch(&mut self, bundle: &str, restart: bool, now: u64) -> Option<u32> {
        self.bring_up(bundle, restart, None, now)
    }

    /// Says whether an app handles the link.
    pub fn open_url(&mut self, url: &str, now: u64) -> bool {
        let url = url.to_lowercase();
        let (scheme, rest) = url.split_once(':').unwrap_or_default();
        let page = self.profile.screens.title_in_link(rest.trim_matches('/'));
        let bundle = catalogue::bundle_for_scheme(scheme);
        bundle.is_some_and(|bundle| self.bring_up(bundle, false, page.as_deref(), now).is_some())
    }

    pub fn install(&mut self, bundle: &str, name: &str, now: u64) {
        self.terminate(bundle, now);
        self.scene.installed.insert(bundle.into(), name.into());
    }

    pub fn uninstall(&mut self, bundle: &str, now: u64) {
        self.terminate(bundle, now);
        self.scene.installed.remove(bundle);
        self.system_mut().launches.remove(bundle);
        self.system_mut().may_notify.remove(bundle);
    }

    /// For an app that has just been started.
    pub fn set_language(&mut self, bundle: &str, language: &str) {
        let words = self.profile.screens.translation(language);
        self.scene.running.get_mut(bundle).into_iter().for_each(|app| app.words = words.clone());
    }

    /// For an app that has just been started.
    pub fn scale_animations(&mut self, bundle: &str, factor: f64) {
        let percent = (!self.profile.ignores_fast).then_some((factor * 100.0) as u64);
        self.scene
            .running
            .get_mut(bundle)
            .into_iter()
            .for_each(|app| app.animation_percent = percent);
    }

    pub fn power_off(&mut self) {
        self.system_mut().banner = None;
        let Scene { installed, system, .. } = self.scene.clone();
        let scene = Scene { installed, system, ..Scene::new() };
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

    pub(super) fn bring_up(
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
        let profile = self.profile.clone();
        self.animate(now, |scene| {
            if restart {
                scene.quit(bundle);
            }
            scene.front = Some(bundle.into());
            if !scene.running.contains_key(bundle) {
                *scene.system_mut().launches.entry(bundle.into()).or_default() += 1;
            }
            let app = scene.running.entry(bundle.into()).or_insert(RunningApp::new(
                pid,
                &name,
                &profile.screens,
            ));
            if let Some(title) = page.filter(|title| *title != app.page.title) {
                (0..app.behind.len()).for_each(|_| app.go_back());
                app.open(title, &profile.screens);
            }
        });
        Some(self.scene.running[bundle].pid)
    }
}
