//! The keyboard, and how apps lose its keys.

use serde_json::json;

use super::model::Phone;
use crate::virtual_device::keyboard::{self, MODIFIERS};

const SHORTEST_KEY_MS: u64 = 10;
/// Others have measured losses with keys 30 ms apart, and none at 60.
const HURRIED_MS: u64 = 50;

impl Phone {
    pub fn key_down(&mut self, code: u64, now: u64) {
        if !self.profile.dead_input {
            self.held_keys.insert(code, now);
        }
    }

    pub fn key_up(&mut self, code: u64, now: u64) {
        let Some(down_at) = self.held_keys.remove(&code) else { return };
        let is_lost = self.profile.drops_unheld_keys && now < down_at + SHORTEST_KEY_MS;
        if !is_lost && !MODIFIERS.contains(&code) {
            self.record("key", json!({"code": code}), now);
            self.type_key(code, now);
        }
    }

    /// Text shows at once. Only a new page or a leaving keyboard takes time.
    pub(super) fn type_key(&mut self, code: u64, now: u64) {
        self.advance(now);
        let is_hurried = now < std::mem::replace(&mut self.last_key_at, now) + HURRIED_MS;
        let row = self.scene.app().and_then(|app| app.focused_row());
        let (percent, deaf_ms) = row.map_or((0, 0), |row| (row.loses_keys, row.deaf_ms));
        let is_mishandled = is_hurried && percent > 0 && self.draw(100) < percent;
        let is_character = keyboard::character(code, false, self.profile.layout).is_some();
        let is_swapped = is_mishandled && is_character && self.draw(3) == 0;
        if now < self.keyboard_rose_at + deaf_ms || is_mishandled && !is_swapped {
            return self.record("key_lost", json!({"code": code}), now);
        }
        let from = self.scene.clone();
        let modifiers: Vec<u64> = self.held_keys.keys().copied().collect();
        let Some(app) = self.scene.app_mut() else { return };
        app.type_key(code, &modifiers, &self.profile);
        if is_swapped {
            app.swap_last_keys(&self.profile);
        }
        if app.page.focus.is_none() {
            self.start_transition(from, now);
        }
    }

    /// The title of the front app's page, and the labels of its rows.
    #[cfg(test)]
    pub fn page(&self) -> Option<(String, Vec<String>)> {
        let page = &self.scene.app()?.page;
        Some((page.title.clone(), page.rows.iter().map(|row| row.label.clone()).collect()))
    }

    #[cfg(test)]
    pub fn has_layer(&self) -> bool {
        self.scene.app().is_some_and(|app| app.page.layer.is_some())
    }

    /// What the front app holds in the row with this label or identifier.
    #[cfg(test)]
    pub fn text_of(&self, name: &str) -> Option<String> {
        let app = self.scene.app()?;
        let row = app
            .page
            .rows
            .iter()
            .find(|row| row.label == name || row.id.as_deref() == Some(name))?;
        Some(app.value(row))
    }
}
