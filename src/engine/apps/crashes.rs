//! Notices the death of a watched app. That costs nothing while the app is in front.

use super::known::KnownApp;
use crate::common::prelude::*;
use crate::device::{AppControl, CrashReport};
use crate::engine::driver::observation::Observation;
use crate::engine::driver::reads::RETRY;
use crate::engine::memory::journal::SharedJournal;
use crate::engine::report::Crash;

/// How often the system is asked, while the app is out of sight and nothing is done to it.
const ASK_EVERY: Duration = Duration::from_millis(1500);
/// Most crash reports are written within a second.
const REPORT_DELAY: Duration = Duration::from_millis(1500);
/// Others have measured 23 s for the first report after a boot.
const LATEST_REPORT: Duration = Duration::from_secs(3600);

/// What one request has learned about the apps.
pub struct AppWatch {
    began: Instant,
    was_in_front: bool,
    /// When the system last said what runs, unless something may have ended an app since.
    vouched_at: Option<Instant>,
    crash: Option<Crash>,
}

impl Default for AppWatch {
    fn default() -> AppWatch {
        AppWatch { began: Instant::now(), was_in_front: false, vouched_at: None, crash: None }
    }
}

impl AppWatch {
    pub fn note_launch(&mut self, app_id: &str, pid: u32, at: SystemTime, journal: &SharedJournal) {
        journal.lock().apps.note_launch(app_id, pid, at);
        self.vouched_at = Some(Instant::now());
    }

    /// After an action or a wait, an earlier answer no longer holds.
    pub fn doubt(&mut self) {
        self.vouched_at = None;
    }

    /// Says whether an app is found dead now, having been alive earlier in this request.
    pub async fn check(
        &mut self,
        latest: Option<&Observation>,
        apps: &dyn AppControl,
        journal: &SharedJournal,
    ) -> Result<bool> {
        let watched: Vec<KnownApp> = journal.lock().apps.watched().cloned().collect();
        let (shown, unseen): (Vec<_>, Vec<_>) =
            watched.into_iter().partition(|app| latest.is_some_and(|seen| app.is_in(seen.tree())));
        for app in shown {
            // The read may come from the cache, and so from an earlier request.
            journal
                .lock()
                .apps
                .update(&app, KnownApp { alive_at: Some(Instant::now()), ..app.clone() });
            self.was_in_front = true;
            self.vouched_at.take_if(|_| unseen.is_empty());
        }
        if unseen.is_empty() || self.vouched_at.is_some_and(|at| at.elapsed() < ASK_EVERY) {
            return Ok(false);
        }
        let running = match apps.running().await {
            Err(failure) if self.was_in_front && unseen.iter().any(|app| app.was_launched) => {
                return Err(failure.prefixed("the app left the screen, and may have died"));
            }
            Err(_) => return Ok(false),
            Ok(running) => running,
        };
        self.vouched_at = Some(Instant::now());
        let mut has_died = false;
        for app in unseen {
            let was_alive = app.alive_at.is_some_and(|at| at >= self.began);
            has_died |= self.finds_dead(&app, &running, apps, journal).await && was_alive;
        }
        Ok(has_died)
    }

    /// After a call that may end `app_id` on purpose. Says whether it ended a watched app.
    pub async fn excuse_exit(app_id: &str, apps: &dyn AppControl, journal: &SharedJournal) -> bool {
        let may_be_it = |app: &&KnownApp| app.app_id.as_deref().is_none_or(|known| known == app_id);
        let watched: Vec<KnownApp> =
            journal.lock().apps.watched().filter(may_be_it).cloned().collect();
        if watched.is_empty() {
            return false;
        }
        let Ok(running) = apps.running().await else { return false };
        let mut has_ended = false;
        for old in watched {
            let app = identified(&old, &running, apps).await;
            let runs = app.pid.is_some_and(|pid| running.contains_key(&pid));
            if !runs && app.app_id.as_deref().is_none_or(|known| known == app_id) {
                journal.lock().apps.update(&old, KnownApp { alive_at: None, ..app });
                has_ended = true;
            }
        }
        has_ended
    }

    /// This request's crash, or else the report of an earlier one that has now been written.
    pub fn take_crash(&mut self, apps: &dyn AppControl, journal: &SharedJournal) -> Option<Crash> {
        self.crash.take().or_else(|| {
            let is_overdue =
                |app: &mut KnownApp| app.alive_at.is_none_or(|at| at.elapsed() > LATEST_REPORT);
            journal.lock().apps.awaited.take_if(is_overdue);
            let app = journal.lock().apps.awaited.clone()?;
            let report = apps.crash_report(app.pid?, app.known_since)?;
            journal.lock().apps.awaited = None;
            Some(Crash { is_earlier: true, ..crash(app.app_id?, Some(report), journal) })
        })
    }

    async fn finds_dead(
        &mut self,
        old: &KnownApp,
        running: &BTreeMap<u32, String>,
        apps: &dyn AppControl,
        journal: &SharedJournal,
    ) -> bool {
        let (app, now) = (identified(old, running, apps).await, Some(Instant::now()));
        let update = |new| journal.lock().apps.update(old, new);
        if app.pid.is_some_and(|pid| running.contains_key(&pid)) {
            update(KnownApp { alive_at: now, ..app });
            return false;
        }
        update(KnownApp { alive_at: None, ..app.clone() });
        // What is no installed app is one of the system's own processes, which come and go.
        let Some(app_id) = app.app_id.clone() else { return false };
        let report = await_report(&app, apps).await;
        // A debugger, or a link, started it again. Without a report, that was no crash.
        let has_successor = running.values().any(|it| *it == app_id);
        if has_successor && report.is_none() {
            return false;
        }
        warn!(app = app_id, has_report = report.is_some(), "the app died");
        {
            let known = &mut journal.lock().apps;
            known.is_death_on_screen = !has_successor && known.watched().next().is_none();
            known.awaited = report.is_none().then_some(KnownApp { alive_at: now, ..app });
        }
        self.crash = Some(crash(app_id, report, journal));
        true
    }
}

/// The app with its identifier and its process, as far as the system can tell them.
pub async fn identified(
    app: &KnownApp,
    running: &BTreeMap<u32, String>,
    apps: &dyn AppControl,
) -> KnownApp {
    let mut app_id = app.app_id.clone().or_else(|| running.get(&app.pid?).cloned());
    if app_id.is_none() {
        let mut installed = apps.list().await.unwrap_or_default().into_iter();
        app_id = installed.find(|it| Some(&it.name) == app.name.as_ref()).map(|it| it.id);
    }
    let process = || running.iter().find(|(_, it)| Some(*it) == app_id.as_ref()).map(|it| *it.0);
    KnownApp { pid: app.pid.or_else(process), app_id, ..app.clone() }
}

async fn await_report(app: &KnownApp, apps: &dyn AppControl) -> Option<CrashReport> {
    let deadline = Instant::now() + REPORT_DELAY;
    loop {
        match apps.crash_report(app.pid?, app.known_since) {
            None if Instant::now() < deadline => sleep(RETRY * 2).await,
            report => return report,
        }
    }
}

fn crash(app_id: String, report: Option<CrashReport>, journal: &SharedJournal) -> Crash {
    let masked =
        |report: CrashReport| (journal.lock().secrets.masked(&report.exception), report.path);
    let (exception, report) = report.map(masked).unzip();
    Crash { app_id, exception, report, is_earlier: false }
}
