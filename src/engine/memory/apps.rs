//! The apps whose crashes are reported: the one that was launched, and the one last seen in front.

use crate::common::prelude::*;
use crate::device::AppControl;
use crate::screen::Tree;

/// A watch this long is a test's, and the next request ends it.
pub const WHOLE_FLOW: Duration = Duration::from_secs(7 * 24 * 3600);

#[derive(Default)]
pub struct KnownApps {
    /// The one that was launched or in front last comes last.
    all: Vec<KnownApp>,
    /// True from a crash until the next action, or until an app is in front again.
    pub is_death_on_screen: bool,
    /// True from an app's expected exit until the next action, or until another screen is read.
    pub is_exit_on_screen: bool,
    /// A crashed app whose report has not been written yet.
    pub awaited: Option<KnownApp>,
    /// For each app id, the process that was last launched with short animations.
    fast: BTreeMap<String, u32>,
}

/// At least its process or its name is known.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KnownApp {
    pub pid: Option<u32>,
    /// Its name on screen.
    pub name: Option<String>,
    pub app_id: Option<String>,
    pub known_since: SystemTime,
    pub was_launched: bool,
    /// When it was last seen or said to run. `None` once its end was asked for or reported.
    #[serde(skip)]
    pub alive_at: Option<Instant>,
    /// Set if another app was launched so soon after input that this one may yet crash of it.
    #[serde(skip)]
    pub watched_until: Option<Instant>,
}

impl KnownApps {
    /// The other apps are watched `until` then, if at all.
    pub fn note_launch(&mut self, app_id: &str, pid: u32, at: SystemTime, until: Option<Instant>) {
        let (app_id, alive_at) = (Some(app_id.into()), Some(Instant::now()));
        self.all.retain(|it| {
            until.is_some() && it.alive_at.is_some() && it.app_id.is_some() && it.app_id != app_id
        });
        self.all.iter_mut().for_each(|it| (it.was_launched, it.watched_until) = (false, until));
        self.all.push(KnownApp {
            app_id,
            was_launched: true,
            alive_at,
            ..KnownApp::new(Some(pid), at)
        });
    }

    /// Call this once the system has said which apps ran `at` that time.
    pub fn end_watches(&mut self, at: Instant) {
        self.all.retain(|app| app.watched_until.is_none_or(|until| at < until));
    }

    /// The app in front is watched in any case.
    pub fn end_watches_of_flow(&mut self) {
        let at = Instant::now() + WHOLE_FLOW / 2;
        if let Some(front) = self.all.last_mut() {
            front.watched_until.take_if(|until| at < *until);
        }
        self.all.retain(|app| app.watched_until.is_none_or(|until| until <= at));
    }

    pub fn note_fast(&mut self, app_id: &str, pid: u32) {
        self.fast.insert(app_id.into(), pid);
    }

    pub fn fast_pid(&self, app_id: &str) -> Option<u32> {
        self.fast.get(app_id).copied()
    }

    pub fn is_fast(&self, tree: &Tree) -> bool {
        self.fast.values().any(|pid| Some(*pid) == tree.pid)
    }

    /// For readers that give no process id.
    pub fn name_launched(&mut self, name: &str) {
        self.all.retain(|app| app.was_launched || app.name.as_deref() != Some(name));
        let launched = self.all.iter_mut().filter(|app| app.was_launched);
        launched.for_each(|app| app.name = Some(name.into()));
    }

    pub fn note_front(&mut self, tree: &Tree) {
        self.is_exit_on_screen &= self.all.iter().any(|it| it.alive_at.is_none() && it.is_in(tree));
        if tree.is_system || tree.app.is_none() && tree.pid.is_none() {
            return;
        }
        let known = self.all.iter().position(|app| app.is_in(tree)).map(|at| self.all.remove(at));
        // An app that was ended is still in the trees of its last moments. Without a process id,
        // only the time tells those from the trees of a new launch.
        let is_same_run = tree.pid.is_some() || self.is_exit_on_screen;
        let has_ended = is_same_run && known.iter().any(|app| app.alive_at.is_none());
        let known = known.filter(|app| has_ended || app.alive_at.is_some());
        let app = known.unwrap_or_else(|| KnownApp::new(tree.pid, SystemTime::now()));
        self.all.retain(|app| {
            (app.was_launched || app.watched_until.is_some()) && app.alive_at.is_some()
        });
        let alive_at = (!has_ended).then(Instant::now);
        // An app that is leaving is in front for a moment longer, and one that has come back stays watched.
        let watched_until = app.watched_until.filter(|until| Instant::now() < *until);
        self.all.push(KnownApp { name: tree.app.clone(), alive_at, watched_until, ..app });
        self.is_death_on_screen &= has_ended;
    }

    /// The app that was launched or in front last, alive or not.
    pub fn latest(&self) -> Option<&KnownApp> {
        self.all.last()
    }

    pub fn watched(&self) -> impl Iterator<Item = &KnownApp> {
        self.all.iter().filter(|app| app.alive_at.is_some())
    }

    pub fn note_exit(&mut self, old: &KnownApp, new: &KnownApp) {
        self.update(old, new, None);
        self.is_exit_on_screen = true;
    }

    /// Replaces `old` with `new`, which was last alive at `alive_at`.
    pub fn update(&mut self, old: &KnownApp, new: &KnownApp, alive_at: Option<Instant>) {
        let is_it = |app: &&mut KnownApp| (app.pid, app.known_since) == (old.pid, old.known_since);
        for app in self.all.iter_mut().filter(is_it) {
            *app = KnownApp { alive_at, watched_until: app.watched_until, ..new.clone() };
        }
    }
}

impl KnownApp {
    fn new(pid: Option<u32>, known_since: SystemTime) -> KnownApp {
        KnownApp {
            pid,
            name: None,
            app_id: None,
            known_since,
            was_launched: false,
            alive_at: None,
            watched_until: None,
        }
    }

    /// The app with its identifier and its process, as far as the system can tell them.
    pub async fn identified(&self, running: &BTreeMap<u32, String>, apps: &dyn AppControl) -> Self {
        let mut app_id = self.app_id.clone().or_else(|| running.get(&self.pid?).cloned());
        if app_id.is_none() {
            let mut installed = apps.list().await.unwrap_or_default().into_iter();
            let is_shown_as = |name: &String| Some(name) == self.name.as_ref();
            app_id =
                installed.find(|it| is_shown_as(&it.name) || is_shown_as(&it.id)).map(|it| it.id);
        }
        let process = running.iter().find(|(_, id)| Some(*id) == app_id.as_ref());
        KnownApp { pid: self.pid.or(process.map(|(pid, _)| *pid)), app_id, ..self.clone() }
    }

    pub fn is_among(&self, running: &BTreeMap<u32, String>) -> bool {
        self.pid.is_some_and(|pid| running.contains_key(&pid))
    }

    pub fn is_in(&self, tree: &Tree) -> bool {
        match tree.pid {
            Some(_) => tree.pid == self.pid,
            None => self.name.is_some() && self.name == tree.app,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ended_app_without_a_process_is_watched_again_only_after_another_screen() {
        let tree = |app: &str, pid| Tree { app: Some(app.into()), pid, ..Tree::default() };
        let mut apps = KnownApps::default();
        apps.note_front(&tree("Shop", Some(7)));
        let shop = apps.latest().cloned().unwrap();
        apps.note_exit(&shop, &shop);
        apps.note_front(&tree("Shop", None));
        assert_eq!(apps.watched().count(), 0);
        apps.note_front(&Tree { is_system: true, ..tree("Home", None) });
        apps.note_front(&tree("Shop", None));
        assert_eq!(apps.watched().count(), 1);
    }
}
