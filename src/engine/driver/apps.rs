//! Launches apps, and notices when a watched one crashes. That costs nothing while it is in front.

use super::state::Driver;
use crate::common::prelude::*;
use crate::device::LaunchOptions;
use crate::engine::crashes::{self, LATE_CRASH};
use crate::engine::memory::apps::{KnownApp, WHOLE_FLOW};
use crate::engine::report::Crash;
use crate::engine::settle::table::SAFE_WAIT;

/// How often the system is asked, while the app is out of sight and nothing is done to it.
const ASK_EVERY: Duration = Duration::from_millis(1500);
/// Others have measured 23 s for the first report after a boot.
const LATEST_REPORT: Duration = Duration::from_secs(3600);

impl Driver {
    /// Launches an app and watches it from here on. Gives its process id.
    pub async fn launch(&mut self, options: &LaunchOptions) -> Result<u32> {
        if self.journal.lock().apps.watched().any(|it| it.watched_until.is_some()) {
            // Launching that app again would hide its crash.
            self.request.apps_checked_at = None;
            self.unless_crashed(Ok(())).await?;
        }
        let until = match self.options().is_test {
            // An earlier flow's app is watched by that flow.
            true => self.request.acted_at.map(|at| at + WHOLE_FLOW),
            false => self.input.last.as_ref().map(|it| it.at + LATE_CRASH),
        };
        let (began, at) = (Instant::now(), SystemTime::now());
        let pid = self.apps().launch(options).await?;
        self.note_action((began, at));
        self.journal.lock().apps.note_launch(
            &options.app_id,
            pid,
            at,
            until.filter(|it| began < *it),
        );
        self.request.apps_checked_at = Some(Instant::now());
        // The `launch` verb does its own waiting.
        (self.input.pending, self.input.without_effect) = (None, 0);
        (self.request.summary.has_launched, self.request.launched_at) = (true, Some(began));
        Ok(pid)
    }

    /// Call this before an app is ended on purpose. In a test, that must not cut off a crash which
    /// the test's own input has set going.
    pub async fn await_late_crash(&mut self, app_id: &str) -> Result<()> {
        let may_be_it = |app: &KnownApp| app.app_id.as_deref().is_none_or(|known| known == app_id);
        let is_watched =
            self.options().is_test && self.journal.lock().apps.watched().any(may_be_it);
        let until = self.request.acted_at.map(|at| at + LATE_CRASH);
        let Some(until) = until.filter(|it| is_watched && Instant::now() < *it) else {
            return Ok(());
        };
        self.pause_until(until).await?;
        self.observe_if_readable().await.map(drop)
    }

    /// Runs a call that changes the apps, and may change the screen up to `patience` later.
    pub async fn change_apps<T>(
        &mut self,
        patience: Duration,
        change: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        self.observe_if_readable().await?;
        let began = (Instant::now(), SystemTime::now());
        let outcome = change.await?;
        let reaction = self.note_action(began);
        (reaction.patience, reaction.expects_change) = (patience.max(SAFE_WAIT), false);
        Ok(outcome)
    }

    /// Call this after a change that may end an app on purpose, so that its exit is not reported as
    /// a crash. Says whether a watched app ended.
    pub async fn note_expected_exit(&mut self, app_id: &str) -> bool {
        let may_be_it = |app: &KnownApp| app.app_id.as_deref().is_none_or(|known| known == app_id);
        let mut watched = self.journal.lock().apps.watched().cloned().collect_vec();
        watched.retain(may_be_it);
        if watched.is_empty() {
            return false;
        }
        let (apps, mut has_ended) = (self.apps(), false);
        let Ok(running) = apps.running().await else { return false };
        for old in watched {
            let app = old.identified(&running, &*apps).await;
            if !app.is_among(&running) && may_be_it(&app) {
                self.journal.lock().apps.note_exit(&old, &app);
                has_ended = true;
            }
        }
        has_ended
    }

    /// Whether the screen is what a crash left behind.
    pub fn has_app_died(&self) -> bool {
        self.journal.lock().apps.is_death_on_screen
    }

    /// An earlier crash whose report has been written since.
    pub(in crate::engine) fn take_late_crash_report(&self) -> Option<Crash> {
        let is_overdue = |at: Instant| at.elapsed() > LATEST_REPORT;
        self.journal.lock().apps.awaited.take_if(|app| app.alive_at.is_none_or(is_overdue));
        let app = self.journal.lock().apps.awaited.clone()?;
        let report = self.apps().crash_report(app.pid?, app.known_since)?;
        self.journal.lock().apps.awaited = None;
        Some(Crash { is_earlier: true, ..crashes::described(app.app_id?, Some(report)) })
    }

    /// A crash explains whatever else went wrong, so it takes the place of the result.
    pub(super) async fn unless_crashed<T>(&mut self, result: Result<T>) -> Result<T> {
        if result.as_ref().is_err_and(|it| matches!(it.code, Code::Cancelled | Code::AppCrashed)) {
            return result;
        }
        match self.check_apps().await {
            Ok(true) if self.request.has_steps => bail!(AppCrashed, "the app died"),
            Err(failure) if self.request.has_steps => result.and(Err(failure)),
            _ => result,
        }
    }

    /// Says whether an app is found dead now that the step needs, or that was alive earlier in this request.
    async fn check_apps(&mut self) -> Result<bool> {
        let (latest, apps, request) = (self.latest(), self.apps(), &mut self.request);
        let is_shown = |app: &KnownApp| latest.as_ref().is_some_and(|seen| app.is_in(seen.tree()));
        let (shown, unseen): (Vec<_>, Vec<_>) =
            self.journal.lock().apps.watched().cloned().partition(is_shown);
        for app in shown {
            // The read may come from the cache, and so from an earlier request.
            self.journal.lock().apps.update(&app, &app, Some(Instant::now()));
            request.has_seen_app = true;
            request.apps_checked_at.take_if(|_| unseen.is_empty());
        }
        if unseen.is_empty() || request.apps_checked_at.is_some_and(|at| at.elapsed() < ASK_EVERY) {
            return Ok(false);
        }
        let asked_at = Instant::now();
        let running = match apps.running().await {
            Err(failure) if request.has_seen_app && unseen.iter().any(|app| app.was_launched) => {
                return Err(failure.prefixed("the app left the screen, and may have died"));
            }
            Err(_) => return Ok(false),
            Ok(running) => running,
        };
        request.apps_checked_at = Some(Instant::now());
        let mut has_died = false;
        for app in unseen {
            let Some(crash) = crashes::find(&self.journal, &*apps, &app, &running).await else {
                continue;
            };
            self.request.summary.crash = Some(crash);
            has_died |= self.request.needs_app || app.alive_at >= self.request.began;
        }
        self.journal.lock().apps.end_watches(asked_at);
        Ok(has_died)
    }
}
