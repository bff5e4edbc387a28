//! What is remembered about one boot of a simulator. It lives in memory only.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use super::known_apps::KnownApps;
use super::last_screen::LastScreen;
use super::placeholders::Placeholders;
use super::secrets::Secrets;
use crate::bounded::push_bounded;
use crate::screen::{Element, Snapshot};
use crate::step::{Action, MAX_STEPS, Step};

const MAX_TITLES: usize = 32;

/// It outlives the engine, so that a restart loses no history and forgets no secret.
#[derive(Clone, Default)]
pub struct SharedJournal(Arc<Mutex<Journal>>);

#[derive(Default)]
pub struct Journal {
    /// The listing that an index refers to.
    pub(super) shown: Option<Arc<Snapshot>>,
    pub(super) apps: KnownApps,
    pub(super) last_action: Option<SystemTime>,
    pub(super) secrets: Secrets,
    pub(super) last_screen: Option<LastScreen>,
    history: VecDeque<Step>,
    steps_dropped: usize,
    pub(super) titles: VecDeque<String>,
    /// Stands in for keyboard focus where the reader does not report it.
    pub(super) last_tapped_field: Option<Element>,
    /// Whether keys have produced other letters than their US ones.
    pub(super) keys_are_remapped: bool,
    /// The app that has been seen to lose hurried keys.
    pub(super) loses_keys: Option<String>,
    /// The most characters that typing may have left in a field that shows none of them.
    pub(super) longest_unseen_text: usize,
    pub(super) placeholders: Placeholders,
}

impl SharedJournal {
    /// The steps that succeeded, as the lines of a step file.
    pub fn history(&self) -> Vec<String> {
        self.lock().history()
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Journal> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Journal {
    fn history(&mut self) -> Vec<String> {
        let dropped = (self.steps_dropped > 0)
            .then(|| format!("# {} earlier steps are not kept", self.steps_dropped));
        let lines = self.history.clone().into_iter().map(|step| self.line(step));
        dropped.into_iter().chain(lines).collect()
    }

    /// Text that later turned out to be a secret must still replay, so it too becomes a variable.
    fn line(&mut self, mut step: Step) -> String {
        if let Some(text) = step.action.text_mut()
            && text.variable.is_none()
            && self.secrets.is_or_holds_one(&text.content)
        {
            text.variable = Some(self.secrets.variable_for(&text.content, "SECRET"));
        }
        match &step.action {
            // A bundle's identifier is public, even if a password is part of it.
            Action::Launch(launch) if launch.env.is_empty() && launch.args.is_empty() => {
                step.to_string()
            }
            Action::Terminate(_) | Action::Uninstall(_) | Action::Permit { .. } => step.to_string(),
            _ => self.secrets.masked(&step.to_string()),
        }
    }

    pub(super) fn record(&mut self, step: &Step) {
        self.steps_dropped += usize::from(push_bounded(&mut self.history, step.clone(), MAX_STEPS));
    }

    pub(super) fn note_title(&mut self, title: &str) {
        if !self.titles.iter().any(|seen| seen == title) {
            push_bounded(&mut self.titles, title.into(), MAX_TITLES);
        }
    }
}
