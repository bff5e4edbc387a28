//! Keeps one quiescence stream open, since each new one starts a process in the simulator.

use futures_util::StreamExt;
use tokio::sync::watch;

use crate::common::prelude::*;
use crate::device::Activity;
use crate::platform::ios::idb::AccessibilityQuiescenceRequest as Request;
use crate::platform::ios::idb::accessibility_quiescence_request::QuietWindow;
use crate::platform::ios::idb::accessibility_quiescence_response::{Event, State};
use crate::platform::ios::machine::CompanionProcess;

/// How long the app must stay idle before it is reported quiet.
const QUIET_WINDOW: Duration = Duration::from_millis(20);
const REOPEN_AFTER: Duration = Duration::from_secs(1);

/// Returns, and so closes `activity`, only if this companion has no such stream.
pub async fn follow(
    companion: Arc<dyn CompanionProcess>,
    activity: watch::Sender<Option<Activity>>,
) {
    loop {
        let quiet_window = Some(QuietWindow::QuietWindowMs(QUIET_WINDOW.as_millis() as u32));
        let ending = async {
            let mut stream = companion.accessibility_quiescence(Request { quiet_window }).await?;
            let mut idle_since = None;
            while let Some(message) = stream.next().await.transpose()? {
                let state = match message.event {
                    Some(Event::State(change)) => Some(change.state()),
                    Some(Event::TargetChanged(_) | Event::TargetExited(_)) => None,
                    _ => continue,
                };
                let quiet = state.map(|state| state == State::Quiet);
                let since = idle_since.take().filter(|_| quiet == Some(true));
                if activity.borrow().map(|known| known.quiet) != quiet {
                    debug!(?quiet, "quiet signal");
                    let since = since.unwrap_or_else(Instant::now);
                    activity.send_replace(quiet.map(|quiet| Activity { quiet, since }));
                }
                // If the app stays idle, a read that begins now will have seen its final screen.
                if state == Some(State::Settling) {
                    idle_since = Some(Instant::now());
                    activity.send_modify(|_| {});
                }
            }
            Ok::<(), tonic::Status>(())
        };
        if ending.await.is_err_and(|status| status.code() == tonic::Code::Unimplemented) {
            return;
        }
        activity.send_replace(None);
        sleep(REOPEN_AFTER).await;
    }
}
