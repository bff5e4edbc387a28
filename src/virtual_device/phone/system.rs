//! What the system handles itself: hardware buttons, rotation, push notifications and Face ID.

use super::model::Phone;
use crate::common::prelude::*;
use crate::virtual_device::apps::{Banner, Orientation, SystemState};

const BANNER_MS: u64 = 6000;

#[derive(Clone, Copy, strum::Display, strum::EnumString)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Button {
    Home,
    Lock,
    #[strum(serialize = "SIDE_BUTTON")]
    Side,
    Siri,
    ApplePay,
}

impl Phone {
    pub fn system(&self) -> &SystemState {
        &self.scene.system
    }

    pub fn press_button(&mut self, button: Button, now: u64) {
        if self.profile.dead_input {
            return;
        }
        self.record("button", json!({"button": button.to_string()}), now);
        self.animate(now, |scene| match button {
            Button::Home if scene.is_locked => scene.is_locked = false,
            Button::Home => scene.front = None,
            Button::Lock | Button::Side => scene.is_locked ^= true,
            Button::Siri | Button::ApplePay => {}
        });
    }

    pub fn rotate(&mut self, to: Orientation, now: u64) {
        self.record("rotate", json!({"orientation": to}), now);
        self.animate(now, |scene| scene.orientation = to);
    }

    /// Returns false if the app has no permission to show notifications.
    pub fn push(&mut self, bundle: &str, payload: &Value, now: u64) -> bool {
        if !self.system().may_notify.contains(bundle) {
            return false;
        }
        self.record("push", json!({"bundle": bundle, "payload": payload}), now);
        let alert = &payload["aps"]["alert"];
        let parts = [alert, &alert["title"], &alert["body"]];
        let words: Vec<&str> = parts.into_iter().filter_map(Value::as_str).collect();
        let app_name = self.scene.installed[bundle].to_uppercase();
        let banner = Banner {
            bundle: bundle.into(),
            label: format!("{app_name}, now, {}", words.join(", ")),
            page: payload["page"].as_str().map(String::from),
            until: now + BANNER_MS,
            is_in_tree: self.profile.lists_banners,
        };
        let is_in_front = self.scene.front.as_deref() == Some(bundle);
        let is_hidden = words.is_empty() || is_in_front && self.profile.hides_banners_in_front;
        self.scene.system_mut().banner = (!is_hidden).then_some(banner);
        true
    }

    pub fn scan_face(&mut self, matches: bool, now: u64) {
        let profile = self.profile.clone();
        self.animate(now, |scene| {
            let prompt = scene.prompt.as_mut().filter(|_| scene.system.is_enrolled)?;
            let page = prompt.unlocks.clone()?;
            if matches {
                scene.prompt = None;
                scene.app_mut()?.open(&page, &profile.screens);
            } else {
                prompt.title = "Face Not Recognised".into();
            }
            Some(())
        });
    }

    pub(super) fn answer_alert(&mut self, button: Option<&str>, now: u64) {
        self.animate(now, |scene| {
            if let Some(app) = scene.app_mut() {
                app.alert = None;
            } else if scene.prompt.take().is_some_and(|it| it.asks_to_notify) {
                let allowed = scene.front.clone().filter(|_| button == Some("Allow"));
                scene.system_mut().may_notify.extend(allowed);
            }
        });
    }

    pub(super) fn open_banner(&mut self, now: u64) {
        let Some(banner) = self.scene.system_mut().banner.take() else { return };
        self.open_app(&banner.bundle, false, banner.page, now);
    }
}
