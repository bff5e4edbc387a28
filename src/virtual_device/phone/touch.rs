//! The finger, and the accessibility actions that stand in for it. Spots are upright.

use serde_json::{Value, json};

use super::model::{Finger, Phone};
use crate::virtual_device::catalogue::{Behaviour, KeyboardExit, PageRow, ViewKind};
use crate::virtual_device::layout::lay_out;
use crate::virtual_device::orientation::Spot;
use crate::virtual_device::scene::{RunningApp, Scene};
use crate::virtual_device::view::{Control, View};

const SHORTEST_TOUCH_MS: u64 = 50;
/// How far a finger can stray and still be tapping.
const SLOP: f64 = 10.0;
/// A switch's frame spans its row, but only this much of its trailing end takes touches.
const KNOB_WIDTH: f64 = 70.0;
const CHARACTER_WIDTH: f64 = 9.0;
/// The system keeps the touches on this much of the bottom of the screen.
const HOME_INDICATOR: f64 = 20.0;

impl Phone {
    /// Moves the finger if it is already down.
    pub fn touch_down(&mut self, at: Spot, now: u64) {
        if self.profile.dead_input {
            return;
        }
        self.advance(now);
        let Some(mut finger) = self.finger.take() else {
            self.record("down", json!({"x": at.0, "y": at.1}), now);
            let is_on_indicator = at.1 >= self.orientation().screen().height - HOME_INDICATOR;
            self.finger = Some(Finger {
                start: at,
                last: at,
                down_at: now,
                pid: self.scene.app().map(|app| app.pid),
                is_ignored: self.transition.is_some() || is_on_indicator && !self.scene.is_locked,
                scene: self.scene.clone().into(),
                stopped_a_list: self.coast.take().is_some(),
                is_dragging: false,
                moved_at: now,
                speeds: Vec::new(),
                scroller: None,
                began_at_top: false,
                carries: None,
            });
            return self.act_on_touch_down(at, now);
        };
        // The hold ends with the first move, however small.
        if at != finger.start && finger.moved_at == finger.down_at && !finger.is_ignored {
            (finger.carries, finger.moved_at) = (self.lifted_by(&finger, now), finger.down_at + 1);
        }
        finger.is_dragging |= (at.0 - finger.start.0).hypot(at.1 - finger.start.1) > SLOP;
        if finger.is_dragging && at != finger.last {
            if !finger.is_ignored && finger.carries.is_none() {
                finger = self.drag(finger, at, now);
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
        if finger.pid != self.scene.app().map(|app| app.pid) {
            return self.record("cancel", json!({}), now);
        }
        if finger.is_dragging {
            let details =
                json!({"from": finger.start, "to": finger.last, "ignored": finger.is_ignored});
            finger.scroller.iter().for_each(|it| self.let_go(it.clone(), &finger.speeds, now));
            if !finger.is_ignored {
                self.end_drag(&finger, now);
            }
            return self.record("drag", details, now);
        }
        let (x, y) = finger.start;
        let held_ms = now.saturating_sub(finger.down_at);
        let title = |scene: &Scene| scene.app().map(|app| app.page.title.clone());
        if title(&finger.scene) != title(&self.scene) {
            return self.record("cancel", json!({}), now);
        }
        let view = self.view_in(&finger.scene, finger.start, finger.down_at);
        let takes_touch = |view: &&View| {
            is_enabled(view)
                && (view.kind != ViewKind::Switch || x >= view.frame.right() - KNOB_WIDTH)
        };
        let target = view.as_ref().filter(takes_touch);
        let result = match target {
            _ if finger.is_ignored || finger.stopped_a_list => "ignored",
            _ if held_ms < SHORTEST_TOUCH_MS && !self.profile.takes_unheld_touches => "dropped",
            Some(_) => "hit",
            None => "miss",
        };
        let mut details = self.whereabouts(view.as_ref());
        for (name, value) in [
            ("x", json!(x)),
            ("y", json!(y)),
            ("held_ms", json!(held_ms)),
            ("result", json!(result)),
        ] {
            details[name] = value;
        }
        self.record("touch", details, now);
        if let ("hit", Some(view)) = (result, target) {
            self.activate(view, ((x - view.frame.x) / CHARACTER_WIDTH) as usize, now);
        } else if result == "miss" && view.is_none() {
            self.leave_field_by(KeyboardExit::TapBeside, now);
        }
    }

    /// The `tap` action, which presses whatever is on top.
    pub fn press(&mut self, at: Spot, now: u64) -> Result<(), String> {
        let view = self.target(at, now)?;
        if view.control.is_none() && view.kind != ViewKind::Button {
            return Err(format!("The {} does not support pressing", view.kind));
        }
        self.record("press", self.whereabouts(Some(&view)), now);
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
            (Some(Control::Row(index, row)), Some(app), _)
                if row.kind.is_field() && view.kind.is_field() =>
            {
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

    /// What the record says of a view that input reached.
    fn whereabouts(&self, view: Option<&View>) -> Value {
        let row = view.and_then(|view| match &view.control {
            Some(Control::Row(_, row)) => Some(&row.label),
            _ => None,
        });
        let page = self.scene.app().map(|app| &app.page.title);
        json!({"label": view.and_then(|view| view.label.as_ref()), "row": row, "page": page})
    }

    fn target(&mut self, at: Spot, now: u64) -> Result<View, String> {
        self.advance(now);
        self.view_at(at, now).ok_or(format!("No accessibility element at ({}, {})", at.0, at.1))
    }

    fn view_at(&self, at: Spot, now: u64) -> Option<View> {
        self.view_in(&self.scene, at, now)
    }

    /// A capture is only a picture of a screen, so nothing on it responds.
    fn view_in(&self, scene: &Scene, at: Spot, now: u64) -> Option<View> {
        let is_live = self.profile.capture.is_none();
        self.cover_at(at).or_else(|| lay_out(scene, now).hit(at).filter(|_| is_live).cloned())
    }

    fn act_on_touch_down(&mut self, at: Spot, now: u64) {
        if let Some(Control::Row(index, row)) = self.view_at(at, now).and_then(|it| it.control)
            && let Some(does) = row.on_touch_down.as_ref().filter(|_| self.transition.is_none())
        {
            self.use_row(index, &row, does, usize::MAX, now);
        }
    }

    fn drag(&mut self, mut finger: Finger, at: Spot, now: u64) -> Finger {
        let is_sideways = (at.0 - finger.start.0).abs() > (at.1 - finger.start.1).abs();
        let along = |spot: Spot| if is_sideways { spot.0 } else { spot.1 };
        let (view, mut by) = (self.view_at(finger.start, now), along(finger.last) - along(at));
        if finger.speeds.is_empty() {
            let is_live = self.profile.capture.is_none();
            let root = lay_out(&self.scene, now);
            finger.scroller =
                root.scroller_at(finger.start, is_sideways).filter(|_| is_live).cloned();
            finger.began_at_top = finger.scroller.as_ref().is_some_and(|it| self.offset(it) <= 0.0);
            by -= SLOP.copysign(by);
        }
        finger.speeds.push(by / now.saturating_sub(finger.moved_at).max(1) as f64);
        self.scene.is_locked &= is_sideways || by <= 0.0;
        match (view, self.scene.app_mut(), &finger.scroller) {
            (
                Some(View {
                    kind: ViewKind::Slider,
                    control: Some(Control::Row(_, row)),
                    frame,
                    ..
                }),
                Some(app),
                _,
            ) if is_sideways => {
                slide(app, &row, (at.0 - frame.x) / frame.width);
            }
            (.., Some(scroller)) => self.scroll_by(scroller, by, now),
            _ => {}
        }
        finger
    }

    fn activate(&mut self, view: &View, caret: usize, now: u64) {
        let Some(control) = &view.control else { return };
        match control {
            Control::Icon(bundle) => _ = self.launch(bundle, false, now),
            Control::Key(code) => self.type_key(*code, now),
            Control::Back => {
                self.animate(now, |scene| scene.app_mut().into_iter().for_each(RunningApp::go_back))
            }
            Control::Answer => self.answer_alert(view.label.as_deref(), now),
            Control::Banner => self.open_banner(now),
            Control::HideKeyboard => self.leave_field(now),
            Control::Row(index, row) => self.use_row(*index, row, &row.does, caret, now),
            Control::LayerRow(row)
                if (&row.does, row.kind) != (&Behaviour::Usual, ViewKind::Button) =>
            {
                self.use_row(usize::MAX, row, &row.does, caret, now)
            }
            Control::LayerRow(_) | Control::Dismiss => {
                self.use_row(usize::MAX, &PageRow::default(), &Behaviour::Dismiss, caret, now)
            }
        }
    }
}

fn is_enabled(view: &View) -> bool {
    (view.control.is_some() || view.kind == ViewKind::Button)
        && !view.traits.contains(&"NotEnabled")
}

fn slide(app: &mut RunningApp, slider: &PageRow, fraction: f64) {
    app.store(slider, format!("{:.2}", fraction.clamp(0.0, 1.0)));
}
