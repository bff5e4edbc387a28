//! What rows do when they are used, and what pages do by themselves.

use std::sync::Arc;

use serde_json::json;

use super::model::Phone;
use crate::virtual_device::catalogue::{Behaviour, PageRow, ViewKind};
use crate::virtual_device::scene::Plan;

impl Phone {
    pub(super) fn use_row(
        &mut self,
        index: usize,
        row: &PageRow,
        does: &Behaviour,
        caret: usize,
        now: u64,
    ) {
        let from = self.scene.clone();
        if self.behave(index, row, does, caret, now) {
            return self.crash(now);
        }
        // A plan shows nothing, so nothing is animated for it.
        let mut shown = self.scene.clone();
        if let (Some(app), Some(old)) = (shown.app_mut(), from.app()) {
            (app.page.plans, app.dies_at) = (old.page.plans.clone(), old.dies_at);
        }
        if shown != from {
            let page = from.app().map(|app| &app.page.title);
            self.record("reaction", json!({"row": row.label, "page": page}), now);
            self.start_transition(from, now);
        }
    }

    pub(super) fn plan_opening(&mut self, at: u64) {
        let Some(page) = self.scene.app_mut().map(|app| &mut app.page) else { return };
        if !std::mem::replace(&mut page.has_opened, true) {
            let rows = page.rows.iter().cloned().enumerate();
            page.plans.extend(
                rows.filter_map(|row| Some(Plan { at, does: row.1.on_open.clone()?, row }.into())),
            );
        }
    }

    pub(super) fn carry_out_plans(&mut self, now: u64) {
        while let Some(Plan { at, does, row: (index, row) }) = self.next_plan(now) {
            self.transition.take_if(|transition| transition.ends_at <= at);
            self.use_row(index, &row, &does, usize::MAX, at);
        }
        if let Some(page) = self.scene.app_mut().map(|app| &mut app.page)
            && page.more_at.take_if(|at| *at <= now).is_some()
        {
            for PageRow { more, repeat, .. } in Arc::make_mut(&mut page.rows) {
                if let Some(more) = more.as_mut().filter(|more| more.times > 0) {
                    (more.times, *repeat) = (more.times - 1, Some(repeat.unwrap_or(0) + more.rows));
                }
            }
        }
        let due = self.scene.running.iter_mut().find_map(|(bundle, app)| {
            Some((bundle.clone(), app.dies_at.take_if(|at| *at <= now)?))
        });
        if let Some((bundle, at)) = due {
            self.crash_app(bundle, at);
        }
    }

    fn next_plan(&mut self, now: u64) -> Option<Plan> {
        let plans = &mut self.scene.app_mut()?.page.plans;
        let first =
            (0..plans.len()).filter(|&it| plans[it].at <= now).min_by_key(|&it| plans[it].at)?;
        Some(Arc::unwrap_or_clone(plans.remove(first)))
    }

    /// Says whether the app is to crash.
    fn behave(
        &mut self,
        index: usize,
        row: &PageRow,
        does: &Behaviour,
        caret: usize,
        now: u64,
    ) -> bool {
        let catalogue = &self.profile.screens;
        let Some(app) = self.scene.app_mut() else { return false };
        let plan = |ms: u64, does| Arc::new(Plan { at: now + ms, does, row: (index, row.clone()) });
        match (does, row.kind) {
            (Behaviour::Crash, _) => return true,
            (Behaviour::All(all), _) => {
                return all.iter().any(|it| self.behave(index, row, it, caret, now));
            }
            (Behaviour::After { ms, does }, _) => app.page.plans.push(plan(*ms, (**does).clone())),
            (Behaviour::Prompt(name), _) => self.scene.prompt = catalogue.alert(name),
            (Behaviour::Alert(name), _) => app.alert = catalogue.alert(name),
            (Behaviour::CrashAfter(ms), _) => app.dies_at = Some(now + ms),
            (Behaviour::Say(text), _) => {
                app.page.status = Some(text.clone()).filter(|it| !it.is_empty())
            }
            (Behaviour::Load { saying, ms, page }, _) => {
                app.page.focus = None;
                app.page.status = Some(saying.clone());
                app.page.plans.push(plan(*ms, Behaviour::Open(page.clone())));
            }
            (Behaviour::Open(title), _) => app.open(title, catalogue),
            (Behaviour::Become(title), _) => {
                (app.page.rows, app.page.focus) = (catalogue.rows(title).into(), None)
            }
            (Behaviour::Replace { label, with }, _) => {
                let rows =
                    Arc::make_mut(&mut app.page.rows).iter_mut().filter(|it| it.label == *label);
                rows.for_each(|it| *it = (**with).clone());
            }
            (Behaviour::Remove, _) => {
                Arc::make_mut(&mut app.page.rows).retain(|it| it.label != row.label);
                app.page.focus.take_if(|focus| focus.row >= index);
            }
            (Behaviour::MoveDown, _) => {
                let rows = Arc::make_mut(&mut app.page.rows);
                let own = rows.iter().position(|it| it.label == row.label);
                if let Some((own, last)) =
                    own.zip(rows.iter().rposition(|it| it.button == row.button))
                {
                    rows.swap(own, last);
                }
            }
            (Behaviour::Reorder(button), _) => {
                let rows = Arc::make_mut(&mut app.page.rows);
                let places: Vec<usize> = (0..rows.len())
                    .filter(|&it| rows[it].button.as_ref() == Some(button))
                    .collect();
                places.iter().skip(1).for_each(|&it| rows.swap(places[0], it));
            }
            (Behaviour::Present(name), _) => {
                app.page.offsets.remove("layer");
                app.page.layer = catalogue.layer(name);
            }
            (Behaviour::SignIn, _) => {
                let bundle = self.scene.front.clone();
                self.scene.system_mut().keychain.extend(bundle)
            }
            (Behaviour::Dismiss, _) => app.page.layer = None,
            (Behaviour::Usual, ViewKind::Button | ViewKind::Touchable) => {
                app.open(&row.label, catalogue)
            }
            (Behaviour::Usual, ViewKind::Switch) => {
                app.store(row, if app.value(row) == "1" { "0" } else { "1" }.into());
            }
            (Behaviour::Usual, kind) if kind.is_field() && index < app.page.rows.len() => {
                app.focus(index, row, caret)
            }
            (Behaviour::Usual | Behaviour::Nothing, _) => {}
        }
        false
    }
}
