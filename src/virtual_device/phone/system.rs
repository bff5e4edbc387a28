//! What the system handles itself: hardware buttons, rotation, push notifications and Face ID.

use super::model::Phone;
use super::profile::Banners;
use crate::common::prelude::*;
use crate::virtual_device::apps::LayerStyle::{Menu, Sheet};
use crate::virtual_device::apps::{Alert, Banner, Orientation, SystemState};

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

    /// Android's back button closes whatever is on top: the keyboard, a dialog, a page or the app.
    pub fn press_back(&mut self, now: u64) {
        self.advance(now);
        if self.profile.dead_input {
            return;
        }
        let event = if self.scene.focused_row().is_some() { "keyboard_hidden" } else { "press" };
        self.record(event, json!({"label": "Back", "page": self.scene.title()}), now);
        self.animate(now, |scene| match scene.app_mut() {
            None => scene.prompt = None,
            Some(app) if app.alert.is_some() => app.alert = None,
            Some(app) if app.page.focus.is_some() => app.blur(),
            Some(app)
                if app.page.layer.as_ref().is_some_and(|it| matches!(it.style, Sheet | Menu)) =>
            {
                app.page.layer = None
            }
            Some(app) if !app.back_stack.is_empty() => app.go_back(),
            Some(_) => scene.front = None,
        });
    }

    pub fn rotate(&mut self, to: Orientation, now: u64) {
        self.record("rotate", json!({"orientation": to}), now);
        self.animate(now, |scene| scene.orientation = to);
    }

    /// `change` is `grant`, `revoke` or `reset`.
    pub fn permit(&mut self, change: &str, service: &str, bundle: &str, now: u64) {
        self.record(
            "privacy",
            json!({"change": change, "service": service, "bundle": bundle}),
            now,
        );
        let is_ignored = self.profile.prompts_despite_grant && change == "grant";
        let decided = self.scene.system_mut().permissions.entry(bundle.into()).or_default();
        decided
            .retain(|known, _| known != service && (service != "all" || known == "notifications"));
        if change != "reset" && !is_ignored {
            decided.insert(service.into(), change == "grant");
        }
    }

    /// Returns false if the app has no permission to show notifications.
    pub fn push(&mut self, bundle: &str, payload: &Value, now: u64) -> bool {
        if self.system().permission(bundle, "notifications") != Some(true) {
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
            is_in_tree: self.profile.banners == Banners::InTree,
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
            } else if let Some(Alert { asks_for: Some(service), title, .. }) = scene.prompt.take() {
                let asker = scene.installed.iter().find(|(_, name)| title.contains(*name));
                let Some(bundle) = asker.map(|it| it.0).or(scene.front.as_ref()).cloned() else {
                    return;
                };
                let is_allowed = button.is_some_and(|it| it.starts_with("Allow") || it == "OK");
                scene
                    .system_mut()
                    .permissions
                    .entry(bundle)
                    .or_default()
                    .insert(service, is_allowed);
            }
        });
    }

    pub(super) fn open_banner(&mut self, now: u64) {
        let Some(banner) = self.scene.system_mut().banner.take() else { return };
        self.open_app(&banner.bundle, false, banner.page, now);
    }
}
