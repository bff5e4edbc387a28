//! Pinching, shaking, pulling to refresh, and swiping or reordering rows.

use super::editing::END;
use super::model::{Finger, Phone};
use crate::common::prelude::*;
use crate::virtual_device::apps::{
    Behaviour, KeyboardExit, PageRow, Point, RowRef, RowSwipe, ViewKind,
};
use crate::virtual_device::views::View;
use crate::virtual_device::views::layout::lay_out;

const LONG_PRESS_MS: u64 = 500;
const SHORTEST_ROW_SWIPE: f64 = 60.0;
/// The share of the screen's width that a swipe must cross to remove a row.
const FULL_SWIPE: f64 = 0.55;
const PULL_TO_REFRESH: f64 = 150.0;

impl Phone {
    /// Zooms a map, provided that both fingers stay on the screen.
    pub fn pinch(&mut self, (x, y): Point, radius: f64, scale: f64, now: u64) {
        self.advance(now);
        self.record("pinch", json!({"x": x, "y": y, "scale": scale}), now);
        let reach = radius * scale.max(1.0);
        let is_on_screen = x >= reach && x + reach <= self.scene.orientation.screen().width;
        let Some((_, map)) = self.row_at(y, now).filter(|(_, row)| row.zooms) else { return };
        if is_on_screen && !self.profile.dead_input {
            self.animate_app(now, |app| {
                let zoom = app.value(&map).parse().unwrap_or(1.0) * scale;
                app.store(&map, zoom.to_string());
            });
        }
    }

    pub fn shake(&mut self, now: u64) {
        self.advance(now);
        self.run_handler(|row| row.on_shake.as_ref(), now);
    }

    /// The index of the row that the finger picks up if it begins to move now.
    pub(super) fn row_picked_up(&self, finger: &Finger, now: u64) -> Option<usize> {
        let (index, row) = self.row_at(finger.start.1, now)?;
        (row.is_movable && now >= finger.down_at + LONG_PRESS_MS).then_some(index)
    }

    pub(super) fn end_drag(&mut self, finger: &Finger, now: u64) {
        let (left, down) = (finger.start.0 - finger.last.0, finger.last.1 - finger.start.1);
        if let Some(from) = finger.dragged_row {
            return self.drop_row(from, finger.last.1, now);
        }
        match self.view_at(&self.scene, finger.start, now).as_ref().and_then(View::any_row) {
            Some(wheel) if wheel.kind == ViewKind::Wheel && finger.scroller.is_none() => {
                return self.turn_wheel(wheel, -down, now);
            }
            Some(map) if map.zooms && finger.scroller.is_none() => {
                return self.record("pan", json!({}), now);
            }
            _ => {}
        }
        if finger.scroller.as_ref().is_some_and(|it| !it.is_sideways) {
            self.dismiss_keyboard_by(KeyboardExit::Scroll, now);
        }
        if finger.began_at_top && down >= PULL_TO_REFRESH {
            self.run_handler(|row| row.on_refresh.as_ref(), now);
        } else if left > SHORTEST_ROW_SWIPE.max(down.abs())
            && let Some((index, row)) = self.row_at(finger.start.1, now)
        {
            self.swipe_row((index, &row), left, now);
        }
    }

    /// Dismisses the keyboard, if the focused field allows it to be dismissed in this way.
    pub(super) fn dismiss_keyboard_by(&mut self, exit: KeyboardExit, now: u64) {
        if self.scene.focused_row().is_some_and(|field| field.keyboard_exit == Some(exit)) {
            self.animate_app(now, |app| app.page.focus = None);
        }
    }

    fn swipe_row(&mut self, (index, row): RowRef, distance: f64, now: u64) {
        let is_full = distance >= self.scene.orientation.screen().width * FULL_SWIPE;
        let reveal =
            |with: PageRow| Behaviour::Replace { label: row.label.clone(), with: with.into() };
        let button = |label: &str, does| PageRow {
            kind: ViewKind::Button,
            label: label.into(),
            does,
            width: Some(74.0),
            ..PageRow::default()
        };
        let does = match row.swipe {
            Some(RowSwipe::Removes | RowSwipe::RemovesOrEdits) if is_full => Behaviour::Remove,
            Some(RowSwipe::Dismisses) => Behaviour::Remove,
            Some(RowSwipe::RemovesOrEdits) => {
                let edit = button("Edit", Behaviour::Say(format!("Editing {}", row.label)));
                let delete = button("Delete", Behaviour::RemoveRow(row.label.clone()));
                reveal(PageRow { columns: vec![row.clone(), edit, delete], ..row.clone() })
            }
            Some(_) => reveal(PageRow {
                button: Some("Delete".into()),
                does: Behaviour::Remove,
                ..row.clone()
            }),
            None => return,
        };
        self.use_row((index, row), &does, END, now);
    }

    fn drop_row(&mut self, from: usize, y: f64, now: u64) {
        let Some((to, _)) = self.row_at(y, now).filter(|(_, row)| row.is_movable) else { return };
        self.animate_app(now, |app| {
            let rows = Arc::make_mut(&mut app.page.rows);
            let row = rows.remove(from);
            rows.insert(to, row);
        });
    }

    /// Runs a handler, such as `on_shake`, of the first row on the page that has it.
    fn run_handler(&mut self, handler: fn(&PageRow) -> Option<&Behaviour>, now: u64) {
        let rows = self.scene.app().map(|app| app.page.rows.clone()).unwrap_or_default();
        let found = rows.iter().enumerate().find_map(|row| Some((row, handler(row.1)?)));
        if let Some((row, does)) = found {
            self.use_row(row, does, END, now);
        }
    }

    /// The page's row at this height on the screen, and its index.
    fn row_at(&self, y: f64, now: u64) -> Option<(usize, PageRow)> {
        let root = lay_out(&self.scene, now);
        let mut views = root.elements();
        views.retain(|view| (view.frame.y..view.frame.bottom()).contains(&y));
        views.iter().find_map(|view| view.row()).map(|(index, row)| (index, row.clone()))
    }
}
