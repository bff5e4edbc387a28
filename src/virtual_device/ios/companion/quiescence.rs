//! The stream that says whether the front app is busy.

use tokio::sync::mpsc::{self, UnboundedSender};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::Status;

use crate::common::prelude::*;
use crate::platform::ios::idb::accessibility_quiescence_request::QuietWindow;
use crate::platform::ios::idb::accessibility_quiescence_response::{
    Event, State, StateChanged, TargetChanged,
};
use crate::platform::ios::idb::{AccessibilityQuiescenceRequest, AccessibilityQuiescenceResponse};
use crate::virtual_device::apps::HOME_SCREEN_PID;
use crate::virtual_device::shared::Device;
use crate::virtual_device::shared::clock::{POLL_MS, now};

const DEFAULT_WINDOW_MS: u32 = 250;

type Report = Result<AccessibilityQuiescenceResponse, Status>;
pub type Reports = UnboundedReceiverStream<Report>;

/// The process that each open stream follows.
pub type Streams = Arc<Mutex<Vec<(UnboundedSender<Report>, u32)>>>;

pub fn follow(device: Device, request: AccessibilityQuiescenceRequest, all: Streams) -> Reports {
    let window =
        request.quiet_window.map_or(DEFAULT_WINDOW_MS, |QuietWindow::QuietWindowMs(ms)| ms);
    let (reports, stream) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        if let Err(status) = watch(&device, window.into(), &reports, &all).await {
            _ = reports.send(Err(status));
        }
        lock(&all).retain(|(other, _)| !other.same_channel(&reports));
    });
    Reports::new(stream)
}

/// The start of an animation is noticed only at the next poll, but its end is reported at once.
async fn watch(
    device: &Device,
    window: u64,
    reports: &UnboundedSender<Report>,
    all: &Streams,
) -> Result<(), Status> {
    let (mut reported, mut followed, mut quiet_at) = (State::Unspecified, None, 0);
    while !reports.is_closed() {
        let (phone, now) = (device.state()?.phone, now());
        let is_dead = |pid: &u32| *pid != HOME_SCREEN_PID && phone.running().all(|it| it.1 != *pid);
        let stuck_on = followed.filter(|pid| phone.profile.stream_sticks && is_dead(pid));
        let pid = stuck_on.unwrap_or(phone.front_pid(now));
        lock(all).retain(|(other, _)| !other.is_closed() && !other.same_channel(reports));
        lock(all).push((reports.clone(), pid));
        let send = |event| {
            let report = AccessibilityQuiescenceResponse { pid: pid.into(), event: Some(event) };
            _ = reports.send(Ok(report));
        };
        if followed.replace(pid).is_some_and(|old| old != pid) {
            send(Event::TargetChanged(TargetChanged {}));
            reported = State::Unspecified;
        }
        let (state, due) = match reported {
            _ if lock(all).len() > 1 => (State::Busy, None),
            _ if stuck_on.is_some() => (State::Quiet, None),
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
        sleep(Duration::from_millis(due.map_or(POLL_MS, |due| POLL_MS.min(due - now)))).await;
    }
    Ok(())
}
