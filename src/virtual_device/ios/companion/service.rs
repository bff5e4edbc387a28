//! The companion's gRPC methods.

use std::convert::Infallible;
use std::fmt::Debug;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use futures_util::Stream;
use tokio::sync::Mutex;
use tokio::time::sleep_until;
use tonic::{Request, Response, Status, Streaming};
use tonic_types::{ErrorDetails, StatusExt};

use super::{hid, quiescence};
use crate::common::prelude::*;
use crate::platform::ios::idb::accessibility_action_request::{Action, Target};
use crate::platform::ios::idb::accessibility_info_request::{Backend, Format};
use crate::platform::ios::idb::companion_service_server::CompanionService;
use crate::platform::ios::idb::screenshot_request::Scale;
use crate::platform::ios::idb::{self, get_orientation_response};
use crate::virtual_device::apps::{Orientation, SCALE};
use crate::virtual_device::ios::accessibility::{self, Query, Reader};
use crate::virtual_device::phone::{CallError, Generation, Profile};
use crate::virtual_device::shared::Device;
use crate::virtual_device::shared::clock::{now, pause};

/// How long a read through the bridge takes when the bridge has to be started first.
const COLD_READ_MS: u64 = 300;
/// How long the companion waits for an app before it says that the app is hung.
const HUNG_APP_MS: u64 = 10_050;

type Rpc<T> = Result<T, Status>;
type Reply<T> = Rpc<Response<T>>;

pub struct Service {
    device: Device,
    write_stderr: fn(&str),
    exit: Box<dyn Fn(i32) + Send + Sync>,
    reading: Mutex<()>,
    touching: Mutex<()>,
    has_read: AtomicBool,
    streams: quiescence::Streams,
}

impl Service {
    /// `exit` ends the companion's process with a status.
    pub fn new(
        device: Device,
        write_stderr: fn(&str),
        exit: impl Fn(i32) + Send + Sync + 'static,
    ) -> Service {
        let (reading, touching, has_read, streams) = Default::default();
        Service { device, write_stderr, exit: Box::new(exit), reading, touching, has_read, streams }
    }

    pub async fn play_events(
        &self,
        events: impl Stream<Item = Rpc<idb::HidEvent>> + Unpin,
    ) -> Rpc<()> {
        self.begin("hid", &(), Generation::A)?;
        let _lock = self.touching.lock().await;
        hid::play(&self.device, self.crash(), events).await
    }

    /// Logs the call with its arguments, including users' text, as the real companion does.
    /// It fails if the companion is older than `since`, the first generation to have the method.
    fn begin(&self, method: &str, request: &dyn Debug, since: Generation) -> Rpc<Arc<Profile>> {
        let arguments = format!("{request:?}").replace("value:", "\n  value:");
        (self.write_stderr)(&format!("{method} called with: [{arguments}]\n"));
        let profile = self.device.profile()?;
        if profile.fails_probes && matches!(method, "describe" | "accessibility_action") {
            return Err(Status::internal("The simulator did not report its displays"));
        }
        if profile.generation < since {
            return Err(Status::unimplemented(format!("unknown method {method}")));
        }
        Ok(profile)
    }

    /// Exits with the status of a trap, and leaves the socket file behind.
    async fn crash(&self) -> Infallible {
        (self.exit)(133);
        std::future::pending().await
    }

    fn permit(&self, change: &str, bundle: &str, permissions: &[i32]) -> Rpc<()> {
        self.begin("approve", &(bundle, permissions), Generation::A)?;
        if permissions != [i32::from(idb::approve_request::Permission::Notification)] {
            return Err(Status::invalid_argument("The virtual companion sets only notifications"));
        }
        Ok(self
            .device
            .with_phone(|phone, now| phone.permit(change, "notifications", bundle, now))?)
    }

    fn info(&self) -> Option<idb::CompanionInfo> {
        Some(idb::CompanionInfo { udid: self.device.udid.clone(), is_local: true })
    }
}

#[tonic::async_trait]
impl CompanionService for Service {
    async fn connect(&self, _: Request<idb::ConnectRequest>) -> Reply<idb::ConnectResponse> {
        self.begin("connect", &(), Generation::A)?;
        Ok(idb::ConnectResponse { companion: self.info() }.into())
    }

    async fn describe(
        &self,
        _: Request<idb::TargetDescriptionRequest>,
    ) -> Reply<idb::TargetDescriptionResponse> {
        let profile = self.begin("describe", &(), Generation::A)?;
        let has_displays = profile.rotates() && !profile.hides_displays;
        let display = profile.display();
        let target = idb::TargetDescription {
            udid: self.device.udid.clone(),
            name: profile.name().into(),
            screen_dimensions: Some(idb::ScreenDimensions {
                width: (display.width * SCALE) as u64,
                height: (display.height * SCALE) as u64,
                density: SCALE,
                width_points: display.width as u64,
                height_points: display.height as u64,
            }),
            state: self.device.state()?.power_state().into(),
            target_type: "simulator".into(),
            os_version: "iOS 26.0".into(),
            displays: has_displays.then_some(idb::Display { active: true }).into_iter().collect(),
        };
        let (target_description, companion) = (Some(target), self.info());
        Ok(idb::TargetDescriptionResponse { target_description, companion }.into())
    }

    async fn accessibility_info(
        &self,
        request: Request<idb::AccessibilityInfoRequest>,
    ) -> Reply<idb::AccessibilityInfoResponse> {
        let profile = self.begin("accessibility_info", request.get_ref(), Generation::A)?;
        let Profile { generation, timing, .. } = *profile;
        // Generation B crashes if a read arrives while another is running.
        if generation == Generation::B && self.reading.try_lock().is_err() {
            match self.crash().await {}
        }
        let _lock = self.reading.lock().await;
        self.device.hang_while(|profile| profile.hang_reads).await;
        let is_bridge = reader(request.get_ref().backend()) == Reader::Bridge;
        let stalls = [
            (profile.app_hangs, "The application did not answer in time"),
            (profile.backboard_wedged, "The accessibility service did not answer"),
            (profile.bridge_stalls && is_bridge, "The guest did not answer within 10 seconds"),
        ];
        if let Some((_, why)) = stalls.into_iter().find(|it| it.0) {
            pause(HUNG_APP_MS).await;
            return Err(Status::internal(why));
        }
        if !self.has_read.swap(true, Relaxed) {
            pause(timing.first_read_ms).await;
        }
        if profile.stream_sticks {
            let front = self.device.state()?.phone.front_pid(now());
            if !lock(&self.streams).iter().any(|(_, pid)| *pid == front) {
                return Err(Status::internal(format!(
                    "The runtime has no application with pid {front}"
                )));
            }
        }
        if let Some(error) = &profile.read_error {
            self.device.clear_faults(&["read_error"])?;
            return Err(status(error));
        }
        let (started, request) = (Instant::now(), request.into_inner());
        let backend = request.backend();
        let query = match (generation, request.format()) {
            (Generation::A, Format::Complete) => Query::new(Reader::Host, Format::Legacy),
            (Generation::A, format) => Query::new(Reader::Host, format),
            (_, format) => Query { reader: reader(backend), format, keys: request.keys },
        };
        let is_cold = generation == Generation::B || backend == Backend::Axbridge;
        let latency = match request.point {
            _ if query.reader == Reader::Bridge && is_cold => COLD_READ_MS,
            Some(_) => timing.point_ms,
            None => {
                let (_, root) = self.device.state()?.phone.shown(now());
                timing.read_ms_for(root.map_or(0, |root| root.count()))
            }
        };
        // The tree is taken early, so it is stale on arrival and building it adds no latency.
        pause(latency * timing.read_taken_at / 100).await;
        let state = self.device.state()?;
        let at = request.point.map(|at| hid::upright(&state.phone, (at.x, at.y)));
        let json = accessibility::read(&state, &query, at, now());
        let odds = profile.slow_read_one_in.filter(|_| at.is_none());
        let is_slow = odds.is_some() && self.device.with_phone(|phone, _| phone.one_in(odds))?;
        let latency = if is_slow { timing.slow_read_ms } else { latency };
        // Wait a millisecond less, because tokio's timer rounds up to the next one.
        sleep_until(started + Duration::from_millis(latency.saturating_sub(1))).await;
        if profile.records_point_reads && at.is_some() {
            self.device.record("point_read", json!({}))?;
        }
        if profile.exit_after_point_read && at.is_some() {
            self.device.clear_faults(&["exit_after_point_read"])?;
            (self.exit)(0);
        }
        Ok(idb::AccessibilityInfoResponse { json: json.map_err(Status::internal)? }.into())
    }

    async fn accessibility_action(
        &self,
        request: Request<idb::AccessibilityActionRequest>,
    ) -> Reply<idb::AccessibilityActionResponse> {
        let request = request.into_inner();
        let profile = self.begin("accessibility_action", &request, Generation::B)?;
        let (reader, error) = (reader(request.backend()), &profile.action_error);
        let (Some(Target::Point(at)), Some(action)) = (request.target, request.action) else {
            let why = "accessibility_action needs a target and an action";
            return Err(Status::invalid_argument(why));
        };
        let _lock = self.reading.lock().await;
        self.device.hang_while(|profile| profile.hang_reads).await;
        if let Some(error) = error {
            self.device.clear_faults(&["action_error"])?;
            error.lands.then_some(()).ok_or_else(|| status(error))?;
        }
        let outcome = self.device.update(|state, now| {
            accessibility::check(state, reader)?;
            let at = hid::upright(&state.phone, (at.x, at.y));
            match action {
                Action::Tap(_) => state.phone.press(at, now),
                Action::SetValue(set) => state.phone.set_value(at, &set.value, now),
            }
        });
        outcome?.map_err(Status::internal)?;
        error.as_ref().map_or(Ok(idb::AccessibilityActionResponse {}.into()), |it| Err(status(it)))
    }

    type accessibility_quiescenceStream = quiescence::Reports;

    async fn accessibility_quiescence(
        &self,
        request: Request<idb::AccessibilityQuiescenceRequest>,
    ) -> Reply<quiescence::Reports> {
        if self.begin("accessibility_quiescence", &(), Generation::D)?.no_resources {
            accessibility::check(&self.device.state()?, Reader::Bridge)
                .map_err(Status::internal)?;
        }
        Ok(quiescence::follow(self.device.clone(), request.into_inner(), self.streams.clone())
            .into())
    }

    async fn hid(&self, request: Request<Streaming<idb::HidEvent>>) -> Reply<idb::HidResponse> {
        self.play_events(request.into_inner()).await?;
        Ok(idb::HidResponse {}.into())
    }

    async fn screenshot(
        &self,
        request: Request<idb::ScreenshotRequest>,
    ) -> Reply<idb::ScreenshotResponse> {
        let has_options = self.begin("screenshot", &(), Generation::A)?.generation >= Generation::C;
        let state = self.device.state()?;
        if !state.is_booted() {
            let why = "Cannot take a screenshot of the simulator as it is not booted";
            return Err(Status::internal(why));
        }
        if state.phone.profile.no_screenshots {
            return Err(Status::internal("No Image available to encode"));
        }
        let (scale, now) = (request.into_inner().scale.filter(|_| has_options), now());
        let max_height = scale.map(|Scale::Fit(fit)| fit.max_height);
        self.device.record("screenshot", json!({"is_scaled": max_height.is_some()}))?;
        let drawn = tokio::task::spawn_blocking(move || state.phone.screenshot(max_height, now));
        let image_data = drawn.await.map_err(io::Error::other)??;
        Ok(idb::ScreenshotResponse { image_data }.into())
    }

    async fn get_orientation(
        &self,
        _: Request<idb::GetOrientationRequest>,
    ) -> Reply<idb::GetOrientationResponse> {
        use get_orientation_response::Orientation as Physical;
        // Before generation D, only the last build of generation C has this method.
        if self.begin("get_orientation", &(), Generation::D)?.hides_orientation {
            return Err(Status::internal("The orientation service is unavailable"));
        }
        // This names the device's rotation, so left and right are the opposite of the interface's.
        let physical = match self.device.state()?.phone.scene.orientation {
            Orientation::Portrait => Physical::Portrait,
            Orientation::UpsideDown => Physical::PortraitUpsideDown,
            Orientation::LandscapeLeft => Physical::LandscapeRight,
            Orientation::LandscapeRight => Physical::LandscapeLeft,
        };
        Ok(idb::GetOrientationResponse { orientation: physical.into() }.into())
    }

    async fn set_orientation(
        &self,
        request: Request<idb::SetOrientationRequest>,
    ) -> Reply<idb::SetOrientationResponse> {
        self.begin("set_orientation", request.get_ref(), Generation::D)?;
        let to = hid::orientation(request.get_ref().orientation()).mirrored();
        self.device.with_phone(|phone, now| phone.rotate(to, now))?;
        Ok(idb::SetOrientationResponse {}.into())
    }

    async fn approve(&self, request: Request<idb::ApproveRequest>) -> Reply<idb::ApproveResponse> {
        let idb::ApproveRequest { bundle_id, permissions } = request.into_inner();
        self.permit("grant", &bundle_id, &permissions).map(|()| idb::ApproveResponse {}.into())
    }

    async fn revoke(&self, request: Request<idb::RevokeRequest>) -> Reply<idb::RevokeResponse> {
        let idb::RevokeRequest { bundle_id, permissions } = request.into_inner();
        self.permit("reset", &bundle_id, &permissions).map(|()| idb::RevokeResponse {}.into())
    }
}

fn status(error: &CallError) -> Status {
    let Some((retry, reason)) = error.verdict.clone() else {
        return Status::internal(&error.message);
    };
    let verdict = [("retry".into(), retry), ("retry_reason".into(), reason)];
    let details = ErrorDetails::with_error_info("UI_AUTOMATION_FAILURE", "idb", verdict);
    Status::with_error_details(tonic::Code::Internal, &error.message, details)
}

fn reader(backend: Backend) -> Reader {
    match backend {
        Backend::Axbridge | Backend::AxbridgePersistent => Reader::Bridge,
        Backend::Unspecified | Backend::Ax => Reader::Host,
    }
}
