//! Key presses, and the ways in which apps lose them.

use super::model::Phone;
use crate::common::prelude::*;
use crate::virtual_device::views::keyboard::{self, MODIFIERS};

const SHORTEST_KEY_MS: u64 = 10;
/// Keys closer together than this can be lost. Others measured losses at 30 ms, and none at 60.
const FAST_TYPING_MS: u64 = 50;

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

    /// Text shows at once. A key is animated only if it opens a page or dismisses the keyboard.
    pub(super) fn type_key(&mut self, code: u64, now: u64) {
        self.advance(now);
        let is_fast = now < std::mem::replace(&mut self.last_key_at, now) + FAST_TYPING_MS;
        let row = self.scene.focused_row();
        let (percent, deaf_ms) = row.map_or((0, 0), |row| (row.loses_keys, row.deaf_ms));
        let is_mishandled = is_fast && percent > 0 && self.random(100) < percent;
        let is_character = keyboard::character(code, false, self.profile.layout).is_some();
        let is_swapped = is_mishandled && is_character && self.random(3) == 0;
        if now < self.keyboard_rose_at + deaf_ms || is_mishandled && !is_swapped {
            return self.record("key_lost", json!({"code": code}), now);
        }
        let from = self.scene.clone();
        let modifiers: Vec<u64> = self.held_keys.keys().copied().collect();
        let Some(app) = self.scene.app_mut() else { return };
        app.type_key(code, &modifiers, &self.profile);
        if is_swapped {
            app.swap_last_keys(&self.profile.screens);
        }
        if app.page.focus.is_none() {
            self.start_transition(from, now);
        }
    }
}
