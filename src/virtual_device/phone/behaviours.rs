//! What rows do when they are used, and the timers by which pages change without input.

use super::editing::END;
use super::model::Phone;
use crate::common::prelude::*;
use crate::virtual_device::apps::{Alert, Behaviour, PageRow, RowRef, Scene, Timer, ViewKind};
use crate::virtual_device::views::LAYER_LIST;

impl Phone {
    /// Runs one of a row's behaviours. If that focuses a field, the caret goes to `caret`.
    pub(super) fn use_row(&mut self, row: RowRef, does: &Behaviour, caret: usize, now: u64) {
        let from = self.scene.clone();
        if self.apply(row, does, caret, now) {
            return self.crash(&from.front.unwrap_or_default(), now);
        }
        // Setting a timer changes nothing on the screen, so it must not start a transition.
        let mut shown = self.scene.clone();
        if let (Some(app), Some(old)) = (shown.app_mut(), from.app()) {
            (app.page.timers, app.dies_at) = (old.page.timers.clone(), old.dies_at);
        }
        if shown != from {
            self.record("reaction", json!({"row": row.1.label, "page": from.title()}), now);
            self.start_transition(from, now);
        }
    }

    /// Schedules the rows' `on_open`, the first time that their page shows.
    pub(super) fn set_opening_timers(&mut self, at: u64) {
        let Some(app) = self.scene.app_mut().filter(|app| !app.page.has_opened) else { return };
        app.page.has_opened = true;
        let timer =
            |row: (_, PageRow)| Some(Timer { at, does: row.1.on_open.clone()?, row }.into());
        app.page.timers.extend(app.page.rows.iter().cloned().enumerate().filter_map(timer));
    }

    pub(super) fn run_timers(&mut self, now: u64) {
        while let Some(Timer { at, does, row: (index, row) }) = self.take_due_timer(now) {
            self.transition.take_if(|transition| transition.ends_at <= at);
            self.use_row((index, &row), &does, END, at);
        }
        if let Some(app) = self.scene.app_mut()
            && app.page.more_at.take_if(|at| *at <= now).is_some()
        {
            for PageRow { more, repeat, .. } in Arc::make_mut(&mut app.page.rows) {
                if let Some(more) = more.as_mut().filter(|more| more.times > 0) {
                    (more.times, *repeat) = (more.times - 1, Some(repeat.unwrap_or(0) + more.rows));
                }
            }
        }
        let due = self.scene.running.iter_mut().find_map(|(bundle, app)| {
            Some((bundle.clone(), app.dies_at.take_if(|at| *at <= now)?))
        });
        if let Some((bundle, at)) = due {
            self.crash(&bundle, at);
        }
    }

    fn take_due_timer(&mut self, now: u64) -> Option<Timer> {
        let timers = &mut self.scene.app_mut()?.page.timers;
        let first = (0..timers.len()).min_by_key(|&it| timers[it].at)?;
        (timers[first].at <= now).then(|| Arc::unwrap_or_clone(timers.remove(first)))
    }

    /// Changes the scene, and returns whether the app must crash.
    fn apply(&mut self, (index, row): RowRef, does: &Behaviour, caret: usize, now: u64) -> bool {
        let catalogue = &self.profile.screens;
        let Some(app) = self.scene.app_mut() else { return false };
        let page = &mut app.page;
        let timer = |ms, does| Arc::new(Timer { at: now + ms, does, row: (index, row.clone()) });
        match does {
            Behaviour::Crash => return true,
            Behaviour::All(all) => {
                return all.iter().any(|it| self.apply((index, row), it, caret, now));
            }
            Behaviour::After { ms, does } => page.timers.push(timer(ms, (**does).clone())),
            Behaviour::Prompt(name) => {
                let Scene { front, system, prompt, .. } = &mut self.scene;
                let decision =
                    |it: &Alert| system.permission(front.as_ref()?, it.asks_for.as_ref()?);
                *prompt = catalogue.alert(name).filter(|it| decision(it).is_none());
            }
            Behaviour::Alert(name) => app.alert = catalogue.alert(name),
            Behaviour::CrashAfter(ms) => app.dies_at = Some(now + ms),
            Behaviour::Say(text) => page.status = Some(text.clone()).filter(|it| !it.is_empty()),
            Behaviour::Load { saying, ms, page: title } => {
                (page.focus, page.status) = (None, Some(saying.clone()));
                page.timers.push(timer(ms, Behaviour::Open(title.clone())));
            }
            Behaviour::Open(title) => app.open(title, catalogue),
            Behaviour::Replace { label, with } => {
                let rows = Arc::make_mut(&mut page.rows).iter_mut();
                rows.filter(|it| it.label == *label).for_each(|it| *it = (**with).clone());
            }
            Behaviour::Remove => {
                return self.apply(
                    (index, row),
                    &Behaviour::RemoveRow(row.label.clone()),
                    caret,
                    now,
                );
            }
            Behaviour::RemoveRow(label) => {
                Arc::make_mut(&mut page.rows).retain(|it| it.label != *label);
                page.focus.take_if(|focus| focus.row >= index);
            }
            Behaviour::Store(values) => {
                for (label, value) in values.clone() {
                    app.store(&PageRow { label, ..PageRow::default() }, value);
                }
            }
            Behaviour::MoveDown => {
                let own = page.rows.iter().position(|it| it.label == row.label);
                let last = page.rows.iter().rposition(|it| it.button == row.button);
                if let Some((own, last)) = own.zip(last) {
                    Arc::make_mut(&mut page.rows).swap(own, last);
                }
            }
            Behaviour::Reorder(button) => {
                let rows = Arc::make_mut(&mut page.rows);
                let has_button = |&it: &usize| rows[it].button.as_ref() == Some(button);
                let places: Vec<usize> = (0..rows.len()).filter(has_button).collect();
                places.iter().skip(1).for_each(|&it| rows.swap(places[0], it));
            }
            Behaviour::Present(name) => {
                page.offsets.remove(LAYER_LIST);
                page.layer = catalogue.layer(name);
            }
            Behaviour::SignIn => {
                let bundle = self.scene.front.clone();
                self.scene.system_mut().keychain.extend(bundle)
            }
            Behaviour::Dismiss => page.layer = None,
            Behaviour::Usual => match row.kind {
                ViewKind::Button | ViewKind::Touchable => app.open(&row.label, catalogue),
                ViewKind::Switch => app.store(row, u8::from(app.value(row) != "1").to_string()),
                kind if kind.is_field() && index < page.rows.len() => {
                    app.focus((index, row), caret)
                }
                _ => {}
            },
            Behaviour::Nothing => {}
        }
        false
    }
}
