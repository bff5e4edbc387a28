//! The stream that says whether the front app is busy.

use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::sleep;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::Status;

use crate::platform::ios::idb::accessibility_quiescence_request::QuietWindow;
use crate::platform::ios::idb::accessibility_quiescence_response::{
    Event, State, StateChanged, TargetChanged,
};
use crate::platform::ios::idb::{AccessibilityQuiescenceRequest, AccessibilityQuiescenceResponse};
use crate::virtual_device::clock::{POLL, now};
use crate::virtual_device::device::VirtualDevice;

const DEFAULT_WINDOW_MS: u32 = 250;

type QuietReport = Result<AccessibilityQuiescenceResponse, Status>;
pub type QuietReports = UnboundedReceiverStream<QuietReport>;

pub fn follow(device: VirtualDevice, request: AccessibilityQuiescenceRequest) -> QuietReports {
    let window =
        request.quiet_window.map_or(DEFAULT_WINDOW_MS, |QuietWindow::QuietWindowMs(ms)| ms);
    let (reports, stream) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        if let Err(status) = watch(&device, window.into(), &reports).await {
            _ = reports.send(Err(status));
        }
    });
    QuietReports::new(stream)
}

/// Work is noticed only at the next asking, but a pending question is answered as the work ends.
async fn watch(
    device: &VirtualDevice,
    window: u64,
    reports: &mpsc::UnboundedSender<QuietReport>,
) -> Result<(), Status> {
    let (mut reported, mut followed, mut quiet_at) = (State::Unspecified, None, 0);
    while !reports.is_closed() {
        let (phone, now) = (device.state()?.phone, now());
        let pid = phone.front_pid(now);
        let send = |event| {
            _ = reports
                .send(Ok(AccessibilityQuiescenceResponse { pid: pid.into(), event: Some(event) }));
        };
        if followed.replace(pid).is_some_and(|old| old != pid) {
            send(Event::TargetChanged(TargetChanged {}));
            reported = State::Unspecified;
        }
        let (state, due) = match reported {
            _ if phone.is_busy(now) => (State::Busy, phone.animation_end(now)),
            State::Busy | State::Unspecified => {
                quiet_at = now + window;
                (State::Settling, Some(quiet_at))
            }
            _ if now < quiet_at => (State::Settling, Some(quiet_at)),
            _ => (State::Quiet, None),
        };
        if std::mem::replace(&mut reported, state) != state {
            send(Event::State(StateChanged { state: state.into() }));
        }
        sleep(due.map_or(POLL, |due| POLL.min(Duration::from_millis(due - now)))).await;
    }
    Ok(())
}
