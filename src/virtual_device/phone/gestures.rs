//! What gestures other than taps and scrolls do to a page.

use std::sync::Arc;

use serde_json::json;

use super::model::{Finger, Phone};
use crate::virtual_device::catalogue::{Behaviour, KeyboardExit, PageRow, RowSwipe};
use crate::virtual_device::layout::lay_out;
use crate::virtual_device::orientation::Spot;
use crate::virtual_device::view::Control;

/// UIKit's long press.
const LIFT_MS: u64 = 500;
const SHORT_SWIPE: f64 = 60.0;
/// The share of the screen's width that a swipe must cross to remove a row.
const FULL_SWIPE: f64 = 0.55;
const PULL: f64 = 150.0;

impl Phone {
    /// Fingers that leave the screen or the map zoom nothing.
    pub fn pinch(&mut self, center: Spot, radius: f64, scale: f64, now: u64) {
        self.advance(now);
        self.record("pinch", json!({"x": center.0, "y": center.1, "scale": scale}), now);
        let reach = radius * scale.max(1.0);
        let maps = [-reach, reach]
            .map(|by| self.row_at((center.0 + by, center.1), now).filter(|it| it.1.zooms));
        let is_on_screen =
            center.0 >= reach && center.0 + reach <= self.orientation().screen().width;
        if let ([Some((_, map)), Some(_)], true, false) =
            (maps, is_on_screen, self.profile.dead_input)
        {
            self.animate(now, |scene| {
                let Some(app) = scene.app_mut() else { return };
                let zoom = app.value(&map).parse().unwrap_or(1.0) * scale;
                app.store(&map, zoom.to_string());
            });
        }
    }

    pub fn shake(&mut self, now: u64) {
        self.advance(now);
        self.react(|row| row.on_shake.clone(), now);
    }

    /// The row that a finger lifts if it begins to move now.
    pub(super) fn lifted_by(&self, finger: &Finger, now: u64) -> Option<usize> {
        let row = self.row_at(finger.start, now).filter(|(_, row)| row.is_movable);
        row.filter(|_| now >= finger.down_at + LIFT_MS).map(|(index, _)| index)
    }

    pub(super) fn end_drag(&mut self, finger: &Finger, now: u64) {
        let (across, down) = (finger.last.0 - finger.start.0, finger.last.1 - finger.start.1);
        if let Some(from) = finger.carries {
            return self.drop_row(from, finger.last, now);
        }
        if finger.scroller.as_ref().is_some_and(|it| !it.is_sideways) {
            self.leave_field_by(KeyboardExit::Scroll, now);
        }
        if finger.began_at_top && down >= PULL {
            return self.react(|row| row.on_refresh.clone(), now);
        }
        let Some((index, row)) =
            self.row_at(finger.start, now).filter(|_| -across > SHORT_SWIPE.max(down.abs()))
        else {
            return;
        };
        let does = match row.swipe {
            None => return,
            Some(RowSwipe::Removes)
                if -across >= self.orientation().screen().width * FULL_SWIPE =>
            {
                Behaviour::Remove
            }
            Some(_) => {
                let with = PageRow {
                    button: Some("Delete".into()),
                    does: Behaviour::Remove,
                    ..row.clone()
                };
                Behaviour::Replace { label: row.label.clone(), with: Box::new(with) }
            }
        };
        self.use_row(index, &row, &does, usize::MAX, now);
    }

    pub(super) fn leave_field_by(&mut self, exit: KeyboardExit, now: u64) {
        if self
            .scene
            .app()
            .and_then(|app| app.focused_row())
            .is_some_and(|field| field.keyboard_exit == Some(exit))
        {
            self.leave_field(now);
        }
    }

    pub(super) fn leave_field(&mut self, now: u64) {
        self.animate(now, |scene| {
            scene.app_mut().into_iter().for_each(|app| app.page.focus = None)
        });
    }

    fn drop_row(&mut self, from: usize, at: Spot, now: u64) {
        let Some((to, _)) = self.row_at(at, now).filter(|(_, row)| row.is_movable) else { return };
        self.animate(now, |scene| {
            let Some(app) = scene.app_mut() else { return };
            let rows = Arc::make_mut(&mut app.page.rows);
            let row = rows.remove(from);
            rows.insert(to, row);
        });
    }

    /// Sets off the behaviour of the page's first row that has one.
    fn react(&mut self, behaviour_of: fn(&PageRow) -> Option<Behaviour>, now: u64) {
        let rows = self.scene.app().map(|app| app.page.rows.clone()).unwrap_or_default();
        if let Some((index, does)) =
            rows.iter().enumerate().find_map(|(index, row)| Some((index, behaviour_of(row)?)))
        {
            self.use_row(index, &rows[index], &does, usize::MAX, now);
        }
    }

    /// The page's row on a spot's line.
    fn row_at(&self, at: Spot, now: u64) -> Option<(usize, PageRow)> {
        let root = lay_out(&self.scene, now);
        let mut on_line = root
            .elements()
            .into_iter()
            .filter(|it| (it.frame.y..it.frame.bottom()).contains(&at.1));
        on_line.find_map(|view| match &view.control {
            Some(Control::Row(index, row)) => Some((*index, (**row).clone())),
            _ => None,
        })
    }
}
