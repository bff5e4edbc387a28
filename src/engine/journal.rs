//! What is remembered about one boot of a simulator. It lives in memory only.

use std::collections::VecDeque;
use std::time::SystemTime;

use super::secrets::Secrets;
use crate::screen::Screen;
use crate::step::{Action, MAX_STEPS, Step};

const MAX_TITLES: usize = 32;

#[derive(Default)]
pub struct Journal {
    /// The listing that an index refers to.
    pub(super) shown: Option<Screen>,
    pub(super) app: Option<LaunchedApp>,
    pub(super) last_action: Option<SystemTime>,
    pub(super) secrets: Secrets,
    history: VecDeque<Step>,
    steps_dropped: usize,
    pub(super) titles: VecDeque<String>,
}

#[derive(Clone)]
pub struct LaunchedApp {
    pub bundle: String,
    pub pid: u32,
    /// Its name on screen, for readers that give no process id.
    pub name: Option<String>,
    pub launched_at: SystemTime,
    /// False once its end was asked for or reported.
    pub is_watched: bool,
}

impl Journal {
    /// The steps that succeeded, as the lines of a step file.
    pub fn history(&mut self) -> Vec<String> {
        let dropped = (self.steps_dropped > 0)
            .then(|| format!("# {} earlier steps are not kept", self.steps_dropped));
        let lines = self.history.clone().into_iter().map(|step| self.line(step));
        dropped.into_iter().chain(lines).collect()
    }

    /// Text that later turned out to be a secret must still replay, so it too becomes a variable.
    fn line(&mut self, mut step: Step) -> String {
        if let Some(text) = step.action.text_mut()
            && text.variable.is_none()
            && self.secrets.occur_in(&text.content)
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

/// Says whether the oldest item had to go.
pub(super) fn push_bounded<T>(items: &mut VecDeque<T>, item: T, most: usize) -> bool {
    items.push_back(item);
    items.len() > most && items.pop_front().is_some()
}
