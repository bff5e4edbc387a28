//! Everything that is remembered about one boot of a simulator.

use std::sync::MutexGuard;

use tokio::sync::watch;

use super::agents::AgentId;
use super::apps::KnownApps;
use super::placeholders::Placeholders;
use super::seen::SeenStore;
use crate::common::prelude::*;
use crate::device::App;
use crate::engine::secrets::known::Secrets;
use crate::engine::timeline::ring::Timeline;
use crate::screen::Element;

/// It outlives the engine, so that a restart forgets no secret.
#[derive(Clone)]
pub struct SharedJournal {
    journal: Arc<Mutex<Journal>>,
    pub timeline: Arc<Timeline>,
    pub seen: Arc<SeenStore>,
}

#[derive(Default)]
pub struct Journal {
    /// The device's model, which names its screenshot baselines.
    pub model: String,
    pub apps: KnownApps,
    pub last_action: Option<SystemTime>,
    pub secrets: Secrets,
    /// A video that has been begun and not fetched, whether or not its recorder still runs.
    pub recording: Option<Recording>,
    /// Stands in for keyboard focus where the reader does not report it.
    pub last_tapped_field: Option<Element>,
    /// Whether keys have produced other letters than their US ones.
    pub keys_are_remapped: bool,
    /// The app that has been seen to lose hurried keys.
    pub loses_keys: Option<String>,
    /// The most characters that typing may have left in a field that shows none of them.
    pub longest_unseen_text: usize,
    pub placeholders: Placeholders,
    pub grants: Vec<Grant>,
}

/// A permission that has been set, and that the system may ask for all the same. The latest counts.
#[derive(Clone, PartialEq)]
pub struct Grant {
    pub app: App,
    pub service: String,
    pub change: crate::device::Permit,
}

pub struct Recording {
    pub path: PathBuf,
    pub agent: AgentId,
    /// It is for a report, so it is begun again after a secret, and dropped if it still has one.
    pub hides_secrets: bool,
    pub has_secret: bool,
    pub was_begun_again: bool,
}

impl Journal {
    pub fn forget_grants(&mut self, app_id: &str) {
        self.grants.retain(|it| it.app.id != app_id);
    }

    pub fn note_secret_on_screen(&mut self) {
        self.recording.iter_mut().for_each(|it| it.has_secret = true);
    }
}

impl SharedJournal {
    /// `changes` counts up at each of its events.
    pub fn new(model: &str, secrets: Secrets, changes: watch::Sender<u64>) -> SharedJournal {
        SharedJournal {
            journal: Arc::new(Mutex::new(Journal {
                model: model.into(),
                secrets,
                ..Journal::default()
            })),
            timeline: Arc::new(Timeline::new(changes)),
            seen: Arc::default(),
        }
    }

    pub fn begin_claim(&self) {
        self.lock().recording = None;
        self.lock().grants.clear();
        self.timeline.forget_last_error();
        let mut seen = self.seen.lock();
        seen.after_last_step = None;
        seen.agents.begin_claim();
    }

    pub fn lock(&self) -> MutexGuard<'_, Journal> {
        lock(&self.journal)
    }
}
