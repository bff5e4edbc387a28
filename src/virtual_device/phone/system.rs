//! The system's own doings: settings, pushes and Face ID.

use serde_json::{Value, json};

use super::model::Phone;
use crate::virtual_device::system::{PushBanner, SystemState};

const BANNER_MS: u64 = 6000;

impl Phone {
    pub fn system(&self) -> &SystemState {
        &self.scene.system
    }

    /// For what shows at once, or not at all.
    pub fn system_mut(&mut self) -> &mut SystemState {
        self.scene.system_mut()
    }

    pub fn change_system(&mut self, now: u64, change: impl FnOnce(&mut SystemState)) {
        self.animate(now, |scene| change(scene.system_mut()));
    }

    /// Says whether the app may show notifications.
    pub fn push(&mut self, bundle: &str, payload: &Value, now: u64) -> bool {
        if !self.system().may_notify.contains(bundle) {
            return false;
        }
        self.record("push", json!({"bundle": bundle, "payload": payload}), now);
        let alert = &payload["aps"]["alert"];
        let words: Vec<&str> = [alert, &alert["title"], &alert["body"]]
            .into_iter()
            .filter_map(Value::as_str)
            .collect();
        let is_hidden =
            self.profile.hides_banners_in_front && self.scene.front.as_deref() == Some(bundle);
        let banner = PushBanner {
            bundle: bundle.into(),
            label: format!(
                "{}, now, {}",
                self.installed()[bundle].to_uppercase(),
                words.join(", ")
            ),
            page: payload["page"].as_str().map(String::from),
            until: now + BANNER_MS,
            is_in_tree: self.profile.lists_banners,
        };
        self.system_mut().banner = Some(banner).filter(|_| !words.is_empty() && !is_hidden);
        true
    }

    pub fn offer_face(&mut self, matches: bool, now: u64) {
        let (profile, is_enrolled) = (self.profile.clone(), self.system().is_enrolled);
        self.animate(now, |scene| {
            let Some(prompt) = scene.prompt.as_mut().filter(|_| is_enrolled) else { return };
            match prompt.unlocks.clone() {
                Some(page) if matches => {
                    scene.prompt = None;
                    scene.app_mut().into_iter().for_each(|app| app.open(&page, &profile.screens));
                }
                Some(_) => prompt.title = "Face Not Recognised".into(),
                None => {}
            }
        });
    }

    pub(super) fn answer_alert(&mut self, button: Option<&str>, now: u64) {
        self.animate(now, |scene| match scene.app_mut() {
            Some(app) => app.alert = None,
            None => {
                let allows = scene
                    .prompt
                    .take()
                    .is_some_and(|it| it.asks_to_notify && button == Some("Allow"));
                let context = scene.front.clone().filter(|_| allows);
                scene.system_mut().may_notify.extend(context);
            }
        });
    }

    pub(super) fn open_banner(&mut self, now: u64) {
        let Some(PushBanner { bundle, page, .. }) = self.system_mut().banner.take() else { return };
        self.bring_up(&bundle, false, page.as_deref(), now);
    }
}
