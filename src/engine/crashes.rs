//! Tells whether an app has crashed. This needs no screen, and so can run beside other work.

use super::memory::apps::KnownApp;
use super::memory::journal::SharedJournal;
use super::report::Crash;
use crate::common::prelude::*;
use crate::device::{AppControl, CrashReport};

/// A crash that comes this soon after a test's last step is that test's.
pub const LATE_CRASH: Duration = Duration::from_secs(2);
/// Others have measured 23 s for the first report after a boot.
pub const SLOWEST_REPORT: Duration = Duration::from_secs(30);
/// Most crash reports are written within a second.
const USUAL_REPORT: Duration = Duration::from_millis(1500);
const REPORT_POLL: Duration = Duration::from_millis(100);

/// The app's crash, if it is not among those `running`. The journal learns either way.
pub async fn find(
    journal: &SharedJournal,
    apps: &dyn AppControl,
    old: &KnownApp,
    running: &BTreeMap<u32, String>,
) -> Option<Crash> {
    let (app, now) = (old.identified(running, apps).await, Some(Instant::now()));
    let runs = app.is_among(running);
    journal.lock().apps.update(old, &app, now.filter(|_| runs));
    // A process with no app id is one of the system's own, which come and go.
    let app_id = app.app_id.clone().filter(|_| !runs)?;
    let report = await_report(&app, apps, USUAL_REPORT).await;
    // A debugger or a link can start it again. Without a report, that was no crash.
    let is_restarted = running.values().contains(&app_id);
    if is_restarted && report.is_none() {
        return None;
    }
    warn!(app = app_id, has_report = report.is_some(), "the app died");
    let awaited = report.is_none().then_some(KnownApp { alive_at: now, ..app });
    let crash = described(app_id, report);
    let known = &mut journal.lock().apps;
    known.is_death_on_screen = !is_restarted && known.watched().next().is_none();
    known.awaited = awaited;
    Some(crash)
}

/// Waits for [`LATE_CRASH`], and gives the crash of one of the `watched` apps if there has been one.
pub async fn await_late(
    journal: &SharedJournal,
    apps: &dyn AppControl,
    watched: &[KnownApp],
) -> Result<Option<Crash>> {
    sleep(LATE_CRASH).await;
    let running = apps.running().await?;
    for app in watched {
        let Some(mut crash) = find(journal, apps, app, &running).await else { continue };
        if crash.report.is_none() {
            crash = described(crash.app_id, await_report(app, apps, SLOWEST_REPORT).await);
        }
        journal.timeline.note_crash(&crash);
        return Ok(Some(crash));
    }
    Ok(None)
}

pub fn described(app_id: String, report: Option<CrashReport>) -> Crash {
    let exception = report.as_ref().map(|it| it.exception.clone());
    Crash { app_id, exception, report: report.map(|it| it.path), is_earlier: false }
}

async fn await_report(
    app: &KnownApp,
    apps: &dyn AppControl,
    patience: Duration,
) -> Option<CrashReport> {
    let deadline = Instant::now() + patience;
    loop {
        match apps.crash_report(app.pid?, app.known_since) {
            None if Instant::now() < deadline => sleep(REPORT_POLL).await,
            report => return report,
        }
    }
}
