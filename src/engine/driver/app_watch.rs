//! Notices the death of the app that was launched. That costs nothing while the app is in front.

use std::time::{Duration, SystemTime};

use tokio::time::{Instant, sleep};
use tracing::warn;

use super::observation::Observation;
use super::reads::RETRY;
use crate::device::AppControl;
use crate::engine::journal::{LaunchedApp, SharedJournal};
use crate::engine::report::Crash;
use crate::failure::Result;

/// How often the system is asked, while the app is out of sight and nothing is done to it.
const ASK_EVERY: Duration = Duration::from_millis(1500);
/// macOS writes a crash report a moment after the crash.
const REPORT_DELAY: Duration = Duration::from_millis(1500);

/// What one request has learned about the app.
#[derive(Default)]
pub struct AppWatch {
    was_alive: bool,
    was_in_front: bool,
    /// When the system last said that it runs, unless something may have ended it since.
    vouched_at: Option<Instant>,
    crash: Option<Crash>,
    has_died: bool,
}

impl AppWatch {
    pub fn note_launch(
        &mut self,
        bundle: &str,
        pid: u32,
        launched_at: SystemTime,
        journal: &SharedJournal,
    ) {
        let bundle = bundle.into();
        journal.lock().app =
            Some(LaunchedApp { bundle, pid, name: None, launched_at, is_watched: true });
        (self.was_alive, self.has_died, self.vouched_at) = (true, false, Some(Instant::now()));
    }

    pub fn note_read(&mut self, seen: &Observation, journal: &SharedJournal) {
        if watched(journal).is_some_and(|app| shows(seen, &app)) {
            (self.was_alive, self.was_in_front, self.vouched_at) = (true, true, None);
        }
    }

    /// After an action or a wait, an earlier answer no longer holds.
    pub fn doubt(&mut self) {
        self.vouched_at = None;
    }

    /// Says whether the app is found dead now, having been alive earlier in this request.
    pub async fn check(
        &mut self,
        latest: Option<&Observation>,
        apps: &dyn AppControl,
        journal: &SharedJournal,
    ) -> Result<bool> {
        let Some(app) = watched(journal) else { return Ok(false) };
        if let Some(seen) = latest.filter(|seen| shows(seen, &app)) {
            // It may come from the cache, and so from an earlier request.
            self.note_read(seen, journal);
            return Ok(false);
        }
        if self.vouched_at.is_some_and(|at| at.elapsed() < ASK_EVERY) {
            return Ok(false);
        }
        let running = match apps.running().await {
            Err(failure) if self.was_in_front => {
                return Err(failure.prefixed("the app left the screen, and may have died"));
            }
            Err(_) => return Ok(false),
            Ok(running) => running,
        };
        if running.contains_key(&app.pid) {
            (self.was_alive, self.vouched_at) = (true, Some(Instant::now()));
            return Ok(false);
        }
        let crash = find_crash(&app, apps, journal).await;
        let successor = running.into_iter().find(|(_, bundle)| *bundle == app.bundle);
        journal.lock().app = Some(match &successor {
            &Some((pid, _)) => LaunchedApp { pid, launched_at: SystemTime::now(), ..app },
            None => LaunchedApp { is_watched: false, ..app },
        });
        // Xcode, or a link, started it again. Without a report, that was no crash.
        if successor.is_some() && crash.report.is_none() {
            return Ok(false);
        }
        warn!(app = crash.bundle_id, has_report = crash.report.is_some(), "the app died");
        (self.crash, self.has_died) = (Some(crash), true);
        Ok(self.was_alive)
    }

    /// After a call that may end `bundle` on purpose. Says whether it ended the launched app.
    pub async fn excuse_exit(
        &mut self,
        bundle: &str,
        apps: &dyn AppControl,
        journal: &SharedJournal,
    ) -> bool {
        let Some(app) = watched(journal).filter(|app| app.bundle == bundle) else { return false };
        let has_ended = apps.running().await.is_ok_and(|running| !running.contains_key(&app.pid));
        journal.lock().app = Some(LaunchedApp { is_watched: !has_ended, ..app });
        has_ended
    }

    /// Whether this request found the app dead, whenever it died, and has launched none since.
    pub fn has_died(&self) -> bool {
        self.has_died
    }

    pub fn take_crash(&mut self) -> Option<Crash> {
        self.crash.take()
    }
}

pub fn watched(journal: &SharedJournal) -> Option<LaunchedApp> {
    journal.lock().app.clone().filter(|app| app.is_watched)
}

fn shows(seen: &Observation, app: &LaunchedApp) -> bool {
    match seen.tree().pid {
        Some(pid) => pid == app.pid,
        None => app.name.as_ref() == Some(&seen.screen().app),
    }
}

async fn find_crash(app: &LaunchedApp, apps: &dyn AppControl, journal: &SharedJournal) -> Crash {
    let deadline = Instant::now() + REPORT_DELAY;
    let report = loop {
        match apps.crash_report(app.pid, app.launched_at) {
            None if Instant::now() < deadline => sleep(RETRY * 2).await,
            report => break report,
        }
    };
    let (exception, report) = report
        .map(|report| (journal.lock().secrets.masked(&report.exception), report.path))
        .unzip();
    Crash { bundle_id: app.bundle.clone(), exception, report }
}
