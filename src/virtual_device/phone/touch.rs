//! Touches, and the accessibility actions that can be used instead of them.

use super::dials;
use super::editing::END;
use super::model::{Finger, Phone};
use crate::common::prelude::*;
use crate::virtual_device::apps::{
    Behaviour, KeyboardExit, PageRow, Point, RunningApp, Scene, ViewKind,
};
use crate::virtual_device::views::{Control, View, layout};

const SHORTEST_TOUCH_MS: u64 = 50;
/// A finger that moves further than this is dragging, not tapping.
const TOUCH_SLOP: f64 = 10.0;
/// A switch's frame spans its row, but only this much of its trailing end takes touches.
const KNOB_WIDTH: f64 = 70.0;
const CHARACTER_WIDTH: f64 = 9.0;
/// Touches this close to the bottom of the screen go to the system, not to the app.
const HOME_INDICATOR_HEIGHT: f64 = 20.0;
/// The index given to a row that is not one of the page's own.
const NOT_ON_PAGE: usize = usize::MAX;

impl Phone {
    /// Puts the finger down, or moves it if it is already down.
    pub fn touch_down(&mut self, at: Point, now: u64) {
        if self.profile.dead_input {
            return;
        }
        self.advance(now);
        let Some(mut finger) = self.finger.take() else { return self.begin_touch(at, now) };
        // The first move ends a long press, however small that move is.
        if at != finger.start && finger.moved_at == finger.down_at && !finger.is_ignored {
            finger.dragged_row = self.row_picked_up(&finger, now);
            finger.moved_at += 1;
        }
        finger.is_dragging |= (at.0 - finger.start.0).hypot(at.1 - finger.start.1) > TOUCH_SLOP;
        if finger.is_dragging && at != finger.last {
            if !finger.is_ignored && finger.dragged_row.is_none() {
                self.drag(&mut finger, at, now);
            }
            (finger.last, finger.moved_at) = (at, now);
        }
        self.finger = Some(finger);
    }

    pub fn touch_up(&mut self, now: u64) {
        let Some(finger) = self.finger.take() else { return };
        self.advance(now);
        self.record("up", json!({}), now);
        self.lifted_at = now;
        // UIKit never gives the end of a touch to another app, or a tap to another page.
        let is_same_app = finger.scene.pid() == self.scene.pid();
        if is_same_app && finger.is_dragging {
            self.fling(&finger, now);
            if !finger.is_ignored {
                self.end_drag(&finger, now);
            }
            let Finger { start, last, is_ignored, .. } = finger;
            self.record("drag", json!({"from": start, "to": last, "ignored": is_ignored}), now);
        } else if is_same_app && finger.scene.title() == self.scene.title() {
            self.tap(&finger, now);
        } else {
            self.record("cancel", json!({}), now);
        }
    }

    /// Ends a touch with no effect.
    pub fn withdraw_touch(&mut self, now: u64) {
        self.finger.take().inspect(|_| self.record("withdrawal", json!({}), now));
    }

    pub fn has_field_at(&self, at: Point, now: u64) -> bool {
        self.view_at(&self.at(now).scene, at, now).is_some_and(|it| it.kind.is_field())
    }

    /// The accessibility action that presses whatever is on top at a point.
    pub fn press(&mut self, at: Point, now: u64) -> Result<(), String> {
        let view = self.action_target(at, now)?;
        if !is_pressable(&view) {
            return Err(format!("The {} does not support pressing", view.kind));
        }
        self.record_input("press", Some(&view), json!({}), now);
        if !view.is_disabled {
            self.activate(&view, END, now);
        }
        Ok(())
    }

    pub fn set_value(&mut self, at: Point, value: &str, now: u64) -> Result<(), String> {
        let view = self.action_target(at, now)?;
        let from = self.scene.clone();
        match (view.row(), self.scene.app_mut()) {
            (Some(row), Some(app)) if view.kind.is_field() => {
                app.fill(row, value, &self.profile.screens);
                if from.title() != self.scene.title() {
                    self.start_transition(from, now);
                }
            }
            (_, app) => {
                if !app
                    .zip(view.any_row())
                    .is_some_and(|(app, row)| dials::set_value(app, row, value))
                {
                    return Err(format!(
                        "The {} refused the value; nothing was written",
                        view.kind
                    ));
                }
            }
        }
        self.record("set_value", json!({"label": view.label, "value": value}), now);
        Ok(())
    }

    fn begin_touch(&mut self, at: Point, now: u64) {
        self.record("down", json!({"x": at.0, "y": at.1}), now);
        let is_on_indicator =
            at.1 >= self.scene.orientation.screen().height - HOME_INDICATOR_HEIGHT;
        self.finger = Some(Finger {
            start: at,
            last: at,
            down_at: now,
            moved_at: now,
            is_ignored: self.transition.is_some() || is_on_indicator && !self.scene.is_locked,
            scene: self.scene.clone().into(),
            stopped_a_list: self.coast.take().is_some(),
            ..Finger::default()
        });
        if let Some(row) = self.view_at(&self.scene, at, now).as_ref().and_then(View::row)
            && let Some(does) = row.1.on_touch_down.as_ref().filter(|_| self.transition.is_none())
        {
            self.use_row(row, does, END, now);
        }
    }

    fn tap(&mut self, finger: &Finger, now: u64) {
        let ((x, y), held_ms) = (finger.start, now.saturating_sub(finger.down_at));
        let view = self.view_at(&finger.scene, finger.start, finger.down_at);
        let takes_touch = |view: &View| {
            let is_beside_knob =
                view.kind == ViewKind::Switch && x < view.frame.right() - KNOB_WIDTH;
            is_pressable(view) && !view.is_disabled && !is_beside_knob
        };
        let needs_hold = !self.profile.takes_unheld_touches && !self.profile.screens.is_android;
        let result = match &view {
            _ if finger.is_ignored || finger.stopped_a_list => "ignored",
            _ if held_ms < SHORTEST_TOUCH_MS && needs_hold => "dropped",
            Some(view) if takes_touch(view) => "hit",
            _ => "miss",
        };
        let details = json!({"x": x, "y": y, "held_ms": held_ms, "result": result});
        self.record_input("touch", view.as_ref(), details, now);
        let caret_in = |view: &View| ((x - view.frame.x) / CHARACTER_WIDTH) as usize;
        match (result, &view) {
            ("hit", Some(view)) if view.kind == ViewKind::Wheel => {
                let below = y - f64::from(view.frame.center().y);
                view.any_row().inspect(|wheel| self.turn_wheel(wheel, below, now));
            }
            ("hit", Some(view)) => self.activate(view, caret_in(view), now),
            ("miss", None) => self.dismiss_keyboard_by(KeyboardExit::TapBeside, now),
            _ => {}
        }
    }

    fn drag(&mut self, finger: &mut Finger, at: Point, now: u64) {
        let is_sideways = (at.0 - finger.start.0).abs() > (at.1 - finger.start.1).abs();
        let mut by = if is_sideways { finger.last.0 - at.0 } else { finger.last.1 - at.1 };
        let view = self.view_at(&self.scene, finger.start, now);
        if finger.speeds.is_empty() {
            let root = self.touchable_views(&self.scene, now);
            let row = view.as_ref().and_then(View::any_row);
            let keeps_touch = row.is_some_and(|it| it.zooms || it.kind == ViewKind::Wheel);
            let root = root.filter(|_| !keeps_touch);
            finger.scroller =
                root.and_then(|it| it.scroller_at(finger.start, is_sideways).cloned());
            finger.began_at_top = finger.scroller.as_ref().is_some_and(|it| self.offset(it) <= 0.0);
            by -= TOUCH_SLOP.copysign(by);
        }
        finger.speeds.push(by / now.saturating_sub(finger.moved_at).max(1) as f64);
        // A swipe upwards unlocks the phone.
        self.scene.is_locked &= is_sideways || by <= 0.0;
        let slider = view.filter(|view| is_sideways && view.kind == ViewKind::Slider);
        if !slider.is_some_and(|it| self.slide(&it, finger, at.0))
            && let Some(scroller) = &finger.scroller
        {
            self.scroll_to(scroller, self.offset(scroller) + by, now);
        }
    }

    fn activate(&mut self, view: &View, caret: usize, now: u64) {
        let Some(control) = &view.control else { return };
        match control {
            Control::AppIcon(bundle) => _ = self.launch(bundle, false, now),
            Control::Key(code) => self.type_key(*code, now),
            Control::Back => self.animate_app(now, RunningApp::go_back),
            Control::AlertButton => self.answer_alert(view.label.as_deref(), now),
            Control::Banner => self.open_banner(now),
            Control::HideKeyboard => self.animate_app(now, |app| app.page.focus = None),
            Control::Row(index, row) => self.use_row((*index, row), &row.does, caret, now),
            Control::LayerRow(row)
                if row.does != Behaviour::Usual || row.kind != ViewKind::Button =>
            {
                self.use_row((NOT_ON_PAGE, row), &row.does, caret, now)
            }
            Control::LayerRow(_) | Control::Backdrop => {
                self.use_row((NOT_ON_PAGE, &PageRow::default()), &Behaviour::Dismiss, caret, now)
            }
        }
    }

    /// Records an event together with the label, row and page that the input reached.
    fn record_input(&mut self, event: &str, view: Option<&View>, mut details: Value, now: u64) {
        details["label"] = json!(view.and_then(|view| view.label.as_ref()));
        details["row"] = json!(view.and_then(View::row).map(|(_, row)| &row.label));
        details["page"] = json!(self.scene.title());
        self.record(event, details, now);
    }

    fn action_target(&mut self, at: Point, now: u64) -> Result<View, String> {
        self.advance(now);
        let view = self.view_at(&self.scene, at, now);
        view.ok_or(format!("No accessibility element at ({}, {})", at.0, at.1))
    }

    pub(super) fn view_at(&self, scene: &Scene, at: Point, now: u64) -> Option<View> {
        self.cover_at(at).or_else(|| self.touchable_views(scene, now)?.hit_test(at).cloned())
    }

    /// While a capture is shown there are none, because a saved tree cannot react.
    fn touchable_views(&self, scene: &Scene, now: u64) -> Option<View> {
        self.profile.capture.is_none().then(|| layout::lay_out(scene, now))
    }
}

fn is_pressable(view: &View) -> bool {
    view.control.is_some() || view.kind == ViewKind::Button
}
