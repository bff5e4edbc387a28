//! What is remembered about one boot of a simulator. It lives in memory only.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::known_apps::KnownApps;
use super::last_screen::LastScreen;
use super::live_view::LiveView;
use super::placeholders::Placeholders;
use super::secrets::Secrets;
use super::timeline::Timeline;
use super::views::{AgentId, AgentViews};
use crate::common::push_bounded;
use crate::screen::{Element, Target};
use crate::step::{Action, MAX_STEPS, Setting, Step};

const MAX_TITLES: usize = 32;
const MAX_PAGES: usize = 256;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct HistoryScope {
    /// The whole boot's steps, and not only the latest claim's.
    pub all: bool,
    pub since_launch: bool,
    pub last: Option<usize>,
    pub prefers_ids: bool,
}

pub struct Recording {
    pub path: PathBuf,
    pub agent: AgentId,
}

/// It outlives the engine, so that a restart loses no history and forgets no secret.
#[derive(Clone)]
pub struct SharedJournal {
    journal: Arc<Mutex<Journal>>,
    pub timeline: Arc<Timeline>,
    pub live: Arc<LiveView>,
}

#[derive(Default)]
pub struct Journal {
    /// As in `iPhone 17 Pro`.
    pub(super) model: String,
    pub(super) views: AgentViews,
    pub(super) apps: KnownApps,
    pub(super) last_action: Option<SystemTime>,
    pub(super) secrets: Secrets,
    pub(super) last_screen: Option<LastScreen>,
    /// A video that has been begun and not fetched, whether or not its recorder still runs.
    pub(super) recording: Option<Recording>,
    /// Each step, and its target's identifier where that would do as well.
    history: VecDeque<(Step, Option<Target>)>,
    steps_dropped: usize,
    /// Dropped ones count too.
    steps_before_claim: usize,
    pub(super) titles: VecDeque<String>,
    /// The wording of each of the last screens that were seen at rest.
    pub(super) pages: VecDeque<u64>,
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
    /// `changes` counts up at each of its events.
    pub fn new(model: &str, changes: watch::Sender<u64>) -> SharedJournal {
        SharedJournal {
            journal: Arc::new(Mutex::new(Journal { model: model.into(), ..Journal::default() })),
            timeline: Arc::new(Timeline::new(changes)),
            live: Arc::default(),
        }
    }

    /// The steps that succeeded, as the lines of a step file.
    pub fn history(&self, scope: HistoryScope) -> Vec<String> {
        self.lock().history(scope)
    }

    pub fn begin_claim(&self) {
        let mut journal = self.lock();
        journal.steps_before_claim = journal.steps_dropped + journal.history.len();
        (journal.last_screen, journal.recording) = (None, None);
        journal.views.begin_claim();
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Journal> {
        self.journal.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Journal {
    fn history(&mut self, scope: HistoryScope) -> Vec<String> {
        let (dropped, kept) = (self.steps_dropped, &self.history);
        let launch = kept.iter().rposition(|(step, _)| matches!(step.action, Action::Launch(_)));
        let starts = [
            (!scope.all).then_some(self.steps_before_claim),
            launch.filter(|_| scope.since_launch).map(|at| dropped + at),
            scope.last.map(|count| (dropped + kept.len()).saturating_sub(count)),
        ];
        let start = starts.into_iter().flatten().max().unwrap_or(0);
        let steps = kept.clone().into_iter().skip(start.saturating_sub(dropped));
        let dropped =
            (dropped > start).then(|| format!("# {} earlier steps are not kept", dropped - start));
        let lines = steps.map(|(mut step, by_id)| {
            if let Some((target, by_id)) =
                step.action.subject_mut().zip(by_id).filter(|_| scope.prefers_ids)
            {
                *target = by_id;
            }
            self.line(step)
        });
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
            // Masked, it would replay as bullets, and pass.
            Action::Setting { setting: Setting::Clipboard, value: Some(text) }
                if self.secrets.is_or_holds_one(text) =>
            {
                "# clipboard was given a secret here, which is not kept".into()
            }
            _ => self.secrets.masked(&step.to_string()),
        }
    }

    pub(super) fn record(&mut self, step: &Step, by_id: Option<Target>) {
        self.steps_dropped +=
            usize::from(push_bounded(&mut self.history, (step.clone(), by_id), MAX_STEPS));
    }

    pub(super) fn note_page(&mut self, wording: u64) {
        if self.pages.back() != Some(&wording) {
            push_bounded(&mut self.pages, wording, MAX_PAGES);
        }
    }

    pub(super) fn note_title(&mut self, title: &str) {
        if !self.titles.iter().any(|seen| seen == title) {
            push_bounded(&mut self.titles, title.into(), MAX_TITLES);
        }
    }
}
