//! What is remembered about one boot of a simulator. It lives in memory only.

use std::collections::VecDeque;
use std::time::SystemTime;

use unicode_segmentation::UnicodeSegmentation;

use crate::screen::Screen;
use crate::step::{Action, MAX_STEPS, Step};

pub const BULLET: &str = "•";
/// A shorter secret is masked only where it stands alone, or it would blot out ordinary words.
const SHORTEST_MASKED_INSIDE: usize = 4;
const MAX_SECRETS: usize = 256;
const MAX_TITLES: usize = 32;

#[derive(Default)]
pub struct Journal {
    /// The listing that an index refers to.
    pub(super) shown: Option<Screen>,
    pub(super) app: Option<LaunchedApp>,
    pub(super) last_action: Option<SystemTime>,
    history: VecDeque<Step>,
    steps_dropped: usize,
    secrets: VecDeque<String>,
    titles: VecDeque<String>,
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
    pub fn history(&self) -> Vec<String> {
        let dropped = (self.steps_dropped > 0)
            .then(|| format!("# {} earlier steps are not kept", self.steps_dropped));
        dropped.into_iter().chain(self.history.iter().map(|step| self.line(step))).collect()
    }

    /// Text that later turned out to be a secret must still replay, so it too becomes a variable.
    fn line(&self, step: &Step) -> String {
        let mut step = step.clone();
        if let Some(text) = step.action.text_mut().filter(|text| self.holds_secret(&text.content)) {
            text.variable.get_or_insert("SECRET".into());
        }
        match &step.action {
            // A bundle's identifier is public, even if a password is part of it.
            Action::Launch(launch) if launch.env.is_empty() && launch.args.is_empty() => {
                step.to_string()
            }
            Action::Terminate(_) | Action::Uninstall(_) | Action::Permit { .. } => step.to_string(),
            _ => self.masked(&step.to_string()),
        }
    }

    pub(super) fn holds_secret(&self, text: &str) -> bool {
        self.masked(text) != text
    }

    pub(super) fn record(&mut self, step: &Step) {
        self.steps_dropped += usize::from(push_bounded(&mut self.history, step.clone(), MAX_STEPS));
    }

    pub(super) fn keep_secret(&mut self, secret: &str) {
        if !secret.trim().is_empty()
            && !secret.trim_matches(|c| BULLET.contains(c)).is_empty()
            && !self.secrets.iter().any(|known| known == secret)
        {
            push_bounded(&mut self.secrets, secret.into(), MAX_SECRETS);
        }
    }

    pub(super) fn has_secrets(&self) -> bool {
        !self.secrets.is_empty()
    }

    pub(super) fn mask(&self, text: &mut String) {
        let occurs = |secret: &&String| {
            *secret == text || secret.len() >= SHORTEST_MASKED_INSIDE && text.contains(*secret)
        };
        let mut found: Vec<&String> = self.secrets.iter().filter(occurs).collect();
        // One secret can be part of another.
        found.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        for secret in found {
            *text = text.replace(secret, &BULLET.repeat(secret.graphemes(true).count()));
        }
    }

    pub(super) fn masked(&self, text: &str) -> String {
        let mut text = text.to_owned();
        self.mask(&mut text);
        text
    }

    pub(super) fn note_title(&mut self, title: &str) {
        if !self.has_seen_title(title) {
            push_bounded(&mut self.titles, title.into(), MAX_TITLES);
        }
    }

    pub(super) fn has_seen_title(&self, title: &str) -> bool {
        self.titles.iter().any(|seen| seen == title)
    }
}

/// Says whether the oldest item had to go.
fn push_bounded<T>(items: &mut VecDeque<T>, item: T, most: usize) -> bool {
    items.push_back(item);
    items.len() > most && items.pop_front().is_some()
}
