//! The finger, and the accessibility actions that stand in for it. Spots are upright.

use serde_json::json;

use super::model::{Finger, Motion, Phone, Transition};
use crate::virtual_device::catalogue::{Behaviour, PageRow, ViewKind};
use crate::virtual_device::layout::{Control, View, lay_out, max_scroll};
use crate::virtual_device::orientation::Spot;
use crate::virtual_device::scene::RunningApp;

const SHORTEST_TOUCH_MS: u64 = 50;
/// How far a finger can stray and still be tapping.
const SLOP: f64 = 10.0;
/// A switch's frame spans its row, but only this much of its trailing end takes touches.
const KNOB_WIDTH: f64 = 70.0;
const CHARACTER_WIDTH: f64 = 9.0;
/// Points a millisecond. A slower swipe leaves no momentum.
const FLING_SPEED: f64 = 0.4;
const COASTING_MS: f64 = 200.0;

impl Phone {
    /// Moves the finger if it is already down.
    pub fn touch_down(&mut self, at: Spot, now: u64) {
        if self.profile.dead_input {
            return;
        }
        self.advance(now);
        let Some(finger) = &mut self.finger else {
            self.record("down", json!({"x": at.0, "y": at.1}), now);
            let is_ignored = self.transition.is_some();
            self.finger =
                Some(Finger { start: at, last: at, down_at: now, is_ignored, is_dragging: false });
            return;
        };
        finger.is_dragging |= (at.0 - finger.start.0).hypot(at.1 - finger.start.1) > SLOP;
        if finger.is_dragging {
            let (start, last) = (finger.start, std::mem::replace(&mut finger.last, at));
            if !finger.is_ignored {
                self.drag(start, at, last.1 - at.1);
            }
        }
    }

    pub fn touch_up(&mut self, now: u64) {
        let Some(finger) = self.finger.take() else { return };
        self.advance(now);
        self.record("up", json!({}), now);
        self.lifted_at = now;
        if finger.is_dragging {
            let details =
                json!({"from": finger.start, "to": finger.last, "ignored": finger.is_ignored});
            return self.record("drag", details, now);
        }
        let (x, y) = finger.start;
        let held_ms = now.saturating_sub(finger.down_at);
        let view = self.view_at(finger.start);
        let takes_touch = |view: &&View| {
            is_enabled(view)
                && (view.kind != ViewKind::Switch || x >= view.frame.right() - KNOB_WIDTH)
        };
        let target = view.as_ref().filter(takes_touch);
        let result = match target {
            _ if finger.is_ignored => "ignored",
            _ if held_ms < SHORTEST_TOUCH_MS && !self.profile.takes_unheld_touches => "dropped",
            Some(_) => "hit",
            None => "miss",
        };
        let label = view.as_ref().and_then(|view| view.label.as_ref());
        let details = json!({"x": x, "y": y, "held_ms": held_ms, "result": result, "label": label});
        self.record("touch", details, now);
        if let ("hit", Some(view)) = (result, target) {
            self.activate(view, ((x - view.frame.x) / CHARACTER_WIDTH) as usize, now);
        }
    }

    /// A whole swipe that starts now. One of no duration scrolls nothing.
    pub fn swipe(&mut self, from: Spot, to: Spot, duration_ms: u64, now: u64) {
        self.touch_down(from, now);
        let before = self.scene.clone();
        if duration_ms > 0 {
            self.touch_down(to, now);
        }
        if self.is_dragging() {
            let speed = (from.1 - to.1) / duration_ms.max(1) as f64;
            let momentum = (speed.abs() - FLING_SPEED).max(0.0).copysign(speed) * COASTING_MS;
            self.drag(from, to, momentum.round());
        }
        let has_moved = self.scene != before;
        self.touch_up(if self.is_dragging() { now } else { now + duration_ms });
        if has_moved {
            let ends_at = now + duration_ms + self.profile.timing.animate_ms;
            self.transition =
                Some(Transition { from: before, motion: Motion::Scroll, starts_at: now, ends_at });
        }
    }

    /// The `tap` action, which presses whatever is on top.
    pub fn press(&mut self, at: Spot, now: u64) -> Result<(), String> {
        let view = self.target(at, now)?;
        if view.control.is_none() && view.kind != ViewKind::Button {
            return Err(format!("The {} does not support pressing", view.kind));
        }
        self.record("press", json!({"label": view.label}), now);
        if is_enabled(&view) {
            self.activate(&view, usize::MAX, now);
        }
        Ok(())
    }

    pub fn set_value(&mut self, at: Spot, value: &str, now: u64) -> Result<(), String> {
        let view = self.target(at, now)?;
        let from = self.scene.clone();
        let number = value.parse::<f64>().ok().filter(|number| number.is_finite());
        match (&view.control, self.scene.app_mut(), number) {
            (Some(Control::Row(index, row)), Some(app), _) if row.kind.is_field() => {
                app.fill(*index, row, value, &self.profile.screens);
                if from.app().is_some_and(|old| old.page.title != app.page.title) {
                    self.start_transition(from, now);
                }
            }
            (Some(Control::Row(_, row)), Some(app), Some(number))
                if row.kind == ViewKind::Slider =>
            {
                slide(app, row, number);
            }
            _ => return Err(format!("The {} refused the value; nothing was written", view.kind)),
        }
        self.record("set_value", json!({"label": view.label, "value": value}), now);
        Ok(())
    }

    fn target(&mut self, at: Spot, now: u64) -> Result<View, String> {
        self.advance(now);
        self.view_at(at).ok_or(format!("No accessibility element at ({}, {})", at.0, at.1))
    }

    /// A capture is only a picture of a screen, so nothing on it responds.
    fn view_at(&self, at: Spot) -> Option<View> {
        let is_live = self.profile.capture.is_none();
        self.cover().or_else(|| lay_out(&self.scene).hit(at).filter(|_| is_live).cloned())
    }

    fn drag(&mut self, start: Spot, at: Spot, scroll: f64) {
        let (view, screen) = (self.view_at(start), self.orientation().screen());
        let is_sideways = (at.0 - start.0).abs() > (at.1 - start.1).abs();
        self.scene.is_locked &= scroll <= 0.0;
        let Some(app) = self.scene.app_mut().filter(|app| app.alert.is_none()) else { return };
        match view {
            Some(View { kind: ViewKind::Key | ViewKind::Keyboard, .. }) => {}
            Some(View {
                kind: ViewKind::Slider,
                control: Some(Control::Row(_, row)),
                frame,
                ..
            }) if is_sideways => {
                slide(app, &row, (at.0 - frame.x) / frame.width);
            }
            _ => app.page.scroll = (app.page.scroll + scroll).clamp(0.0, max_scroll(app, screen)),
        }
    }

    fn activate(&mut self, view: &View, caret: usize, now: u64) {
        let Some(control) = &view.control else { return };
        match control {
            Control::Icon(bundle) => _ = self.launch(bundle, false, now),
            Control::Key(code) => self.type_key(*code, now),
            Control::Back => {
                self.animate(now, |scene| scene.app_mut().into_iter().for_each(RunningApp::go_back))
            }
            Control::Answer => self.animate(now, |scene| match scene.app_mut() {
                Some(app) => app.alert = None,
                None => scene.prompt = None,
            }),
            Control::Row(index, row) => self.use_row(*index, row, caret, now),
        }
    }

    fn use_row(&mut self, index: usize, row: &PageRow, caret: usize, now: u64) {
        let (from, catalogue) = (self.scene.clone(), &self.profile.screens);
        let Some(app) = self.scene.app_mut() else { return };
        match (&row.does, row.kind) {
            (Behaviour::Crash, _) => return self.crash(now),
            (Behaviour::Prompt(name), _) => self.scene.prompt = catalogue.alert(name),
            (Behaviour::Alert(name), _) => app.alert = catalogue.alert(name),
            (Behaviour::CrashAfter(ms), _) => app.dies_at = Some(now + ms),
            (Behaviour::Say(text), _) => app.page.status = Some(text.clone()),
            (Behaviour::Load { saying, ms, page }, _) => {
                app.page.focus = None;
                app.page.status = Some(saying.clone());
                app.page.loading = Some((now + ms, page.clone()));
            }
            (Behaviour::Usual, ViewKind::Button) => app.open(&row.label, catalogue),
            (Behaviour::Usual, ViewKind::Switch) => {
                app.store(row, if app.value(row) == "1" { "0" } else { "1" }.into());
            }
            (Behaviour::Usual, kind) if kind.is_field() => app.focus(index, row, caret),
            (Behaviour::Usual | Behaviour::Nothing, _) => {}
        }
        self.start_transition(from, now);
    }
}

fn is_enabled(view: &View) -> bool {
    (view.control.is_some() || view.kind == ViewKind::Button)
        && !view.traits.contains(&"NotEnabled")
}

fn slide(app: &mut RunningApp, slider: &PageRow, fraction: f64) {
    app.store(slider, format!("{:.2}", fraction.clamp(0.0, 1.0)));
}
