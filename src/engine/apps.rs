//! Steps that start, stop and install apps, and the watch on the app that we launched.

use std::path::Path;
use std::time::{Duration, SystemTime};

use tokio::time::Instant;

use super::journal::LaunchedApp;
use super::sight::{RETRY, Sight};
use super::{Crash, Engine};
use crate::device::Device;
use crate::failure::{Result, bail};
use crate::screen::text::{clipped, one_line};
use crate::step::{Launch, Permit};

/// An app is readable about 1.2 s after its launch. Past this we start to doubt.
const USUAL_LAUNCH: Duration = Duration::from_millis(1500);
const BLANK_LAUNCH: Duration = Duration::from_secs(8);
const SLOWEST_LAUNCH: Duration = Duration::from_secs(20);
const SLOWEST_EXIT: Duration = Duration::from_secs(3);
/// macOS writes a crash report a moment after the crash.
const REPORT_DELAY: Duration = Duration::from_millis(1500);
const MAX_LOG_LINE_CHARS: usize = 300;

impl<D: Device> Engine<D> {
    pub(super) async fn launch(&mut self, launch: &Launch) -> Result<String> {
        self.glance_before_acting().await?;
        self.notice_crash().await;
        let front_before = self.latest.as_ref().map(|sight| sight.screen().app.clone());
        let (began, launched_at) = (self.before_acting(), SystemTime::now());
        let pid = self.device.apps().launch(launch).await?;
        self.request.timing.act += began.elapsed();
        self.request.has_launched = true;
        let bundle = launch.bundle.clone();
        self.journal().app = Some(LaunchedApp {
            bundle: bundle.clone(),
            pid,
            name: None,
            launched_at,
            is_watched: true,
        });

        let (started, mut next_doubt) = (Instant::now(), USUAL_LAUNCH);
        let first_screen = loop {
            let sight = self.glance().await?;
            let waited = started.elapsed();
            let is_in_doubt = waited >= next_doubt;
            if is_in_doubt {
                next_doubt = waited + USUAL_LAUNCH;
                if !self.device.apps().running().await?.contains_key(&pid) {
                    self.report_crash().await;
                    bail!(AppCrashed, "{bundle} died as it started");
                }
            }
            let is_first_screen = |sight: &Sight| {
                let screen = sight.screen();
                let is_app = match sight.snapshot.pid() {
                    Some(front) => front == pid,
                    None => {
                        !sight.snapshot.is_springboard()
                            && (is_in_doubt || front_before.as_ref() != Some(&screen.app))
                    }
                };
                // A prompt of the system's can come before the app has shown anything.
                let is_prompt = screen.alert && is_in_doubt;
                is_prompt || is_app && (!screen.elements.is_empty() || waited >= BLANK_LAUNCH)
            };
            match sight {
                Some(sight) if is_first_screen(&sight) => break sight,
                Some(sight) if waited >= SLOWEST_LAUNCH => {
                    bail!(
                        NotVerified,
                        "{bundle} is running, but {} is still in front",
                        clipped(&sight.screen().app)
                    )
                }
                None if waited >= SLOWEST_LAUNCH => _ = self.look().await?,
                _ => self.pause(RETRY).await?,
            }
        };
        if let Some(ms) = self.request.pace.settle_ms {
            self.pause_until(started + Duration::from_millis(ms)).await?;
        }
        let name = Some(first_screen.screen().app.clone())
            .filter(|_| !first_screen.snapshot.is_springboard());
        self.journal().app.iter_mut().for_each(|app| app.name = name.clone());
        self.come_to_rest(first_screen).await?;
        self.futile_inputs = 0;
        Ok(format!("launched {bundle}"))
    }

    pub(super) async fn open(&mut self, url: &str) -> Result<String> {
        self.glance_before_acting().await?;
        let began = self.before_acting();
        self.device.apps().open(url).await?;
        self.after_acting(began);
        self.expect_reaction_within(USUAL_LAUNCH * 2);
        let changed = self.settle().await?;
        let sight = self.settled_screen().await?;
        let url = one_line(url);
        Ok(if sight.snapshot.is_springboard() && sight.screen().alert {
            format!("opened {url}; the system asks before an app may take it")
        } else if changed == Some(false) {
            format!("opened {url}, but nothing changed, so no app was seen to take it")
        } else {
            format!("opened {url} in {}", clipped(&sight.screen().app))
        })
    }

    pub(super) async fn install(&mut self, path: &Path) -> Result<String> {
        let began = self.before_managing().await?;
        let bundle = self.device.apps().install(path).await?;
        self.after_managing(began, &bundle).await;
        if !self.is_installed(&bundle).await? {
            bail!(NotVerified, "simctl took {bundle}, but does not list it as installed");
        }
        Ok(format!("installed {}", one_line(&bundle)))
    }

    pub(super) async fn uninstall(&mut self, bundle: &str) -> Result<String> {
        // simctl succeeds either way.
        if !self.is_installed(bundle).await? {
            return Ok(format!("{bundle} was not installed"));
        }
        let began = self.before_managing().await?;
        self.device.apps().uninstall(bundle).await?;
        self.after_managing(began, bundle).await;
        if self.is_installed(bundle).await? {
            bail!(NotVerified, "{bundle} is still installed");
        }
        Ok(format!("uninstalled {bundle}"))
    }

    pub(super) async fn terminate(&mut self, bundle: &str) -> Result<String> {
        let began = self.before_managing().await?;
        let was_running = self.device.apps().terminate(bundle).await?;
        let deadline = Instant::now() + SLOWEST_EXIT;
        while was_running && self.device.apps().running().await?.values().any(|it| it == bundle) {
            if Instant::now() >= deadline {
                bail!(NotVerified, "{bundle} was told to end, but is still running");
            }
            self.pause(RETRY * 2).await?;
        }
        self.after_managing(began, bundle).await;
        Ok(if was_running {
            format!("terminated {bundle}")
        } else {
            format!("{bundle} was not running")
        })
    }

    pub(super) async fn permit(
        &mut self,
        change: Permit,
        service: &str,
        bundle: &str,
    ) -> Result<String> {
        if !self.is_installed(bundle).await? {
            bail!(App, "{bundle} is not installed; `simfast apps` lists what is");
        }
        let began = self.before_managing().await?;
        self.device.apps().permit(change, service, bundle).await?;
        let remark =
            if self.after_managing(began, bundle).await { "; that ended the app" } else { "" };
        Ok(format!("simctl accepted: {change} {service} for {bundle}{remark}"))
    }

    /// The last `most` lines that the launched app logged since the last action, or within `period`.
    pub async fn logs(&mut self, period: Option<Duration>, most: usize) -> Result<Vec<String>> {
        let Some(app) = self.journal().app.clone() else {
            bail!(
                App,
                "no app has been launched through simfast on this simulator; run `launch` first"
            );
        };
        let since = period
            .map_or(self.journal().last_action, |period| SystemTime::now().checked_sub(period));
        let lines = self.device.apps().log(app.pid, since.unwrap_or(app.launched_at)).await?;
        let left_out = lines.len().saturating_sub(most);
        let journal = self.journal();
        let safe = |line: &String| {
            one_line(&journal.secrets.masked(line)).chars().take(MAX_LOG_LINE_CHARS).collect()
        };
        let notice = (left_out > 0)
            .then(|| format!("({left_out} earlier lines are left out; --lines shows more)"));
        Ok(notice.into_iter().chain(lines[left_out..].iter().map(safe)).collect())
    }

    /// Looks for the launched app's death, at no cost while it is in front. Says whether it died
    /// in the course of this request.
    pub(super) async fn notice_crash(&mut self) -> bool {
        let Some(app) = self.journal().app.clone().filter(|app| app.is_watched) else {
            return false;
        };
        let shows_app = |sight: &Sight| match sight.snapshot.pid() {
            Some(pid) => pid == app.pid,
            None => app.name.as_ref() == Some(&sight.screen().app),
        };
        if self.latest.as_deref().is_some_and(shows_app) {
            return false;
        }
        let Ok(running) = self.device.apps().running().await else { return false };
        if running.contains_key(&app.pid) {
            return false;
        }
        let successor =
            running.into_iter().find(|(_, bundle)| *bundle == app.bundle).map(|(pid, _)| pid);
        self.report_crash().await;
        if let Some(pid) = successor {
            // Xcode, or a link, started it again. Without a report, that was no crash.
            self.request.crash.take_if(|crash| crash.report.is_none());
            self.journal().app = Some(LaunchedApp { pid, launched_at: SystemTime::now(), ..app });
            return false;
        }
        self.request.has_launched || self.request.baseline.as_deref().is_some_and(shows_app)
    }

    /// For answers that do not read the screen.
    pub async fn check_for_crash(&mut self) -> Option<Crash> {
        self.latest = None;
        self.notice_crash().await;
        self.request.crash.take()
    }

    async fn report_crash(&mut self) {
        let Some(app) = self.journal().app.clone() else { return };
        let deadline = Instant::now() + REPORT_DELAY;
        let report = loop {
            let report = self.device.apps().crash_report(app.pid, app.launched_at);
            if report.is_some()
                || Instant::now() >= deadline
                || self.pause(RETRY * 2).await.is_err()
            {
                break report;
            }
        };
        let (exception, report) = report
            .map(|report| (self.journal().secrets.masked(&report.exception), report.path))
            .unzip();
        self.request.crash = Some(Crash { bundle_id: app.bundle.clone(), exception, report });
        self.journal().app = Some(LaunchedApp { is_watched: false, ..app });
    }

    async fn is_installed(&mut self, bundle: &str) -> Result<bool> {
        Ok(self.device.apps().list().await?.iter().any(|app| app.bundle_id == bundle))
    }

    async fn before_managing(&mut self) -> Result<Instant> {
        self.glance_before_acting().await?;
        self.notice_crash().await;
        Ok(self.before_acting())
    }

    /// Says whether the call ended the launched app, which is then no crash.
    async fn after_managing(&mut self, began: Instant, bundle: &str) -> bool {
        self.after_acting(began);
        self.excuse_no_change();
        let Some(app) =
            self.journal().app.clone().filter(|app| app.is_watched && app.bundle == bundle)
        else {
            return false;
        };
        let has_ended =
            self.device.apps().running().await.is_ok_and(|running| !running.contains_key(&app.pid));
        self.journal().app = Some(LaunchedApp { is_watched: !has_ended, ..app });
        has_ended
    }
}
