//! The companion's gRPC methods.

use std::fmt::Debug;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures_util::Stream;
use serde_json::json;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};
use tonic::{Request, Response, Status, Streaming};
use tonic_types::{ErrorDetails, StatusExt};

use super::hooks::ProcessHooks;
use super::{hid, quiescence};
use crate::platform::ios::idb::accessibility_action_request::{Action, Target};
use crate::platform::ios::idb::accessibility_info_request::{Backend, Format};
use crate::platform::ios::idb::companion_service_server::CompanionService;
use crate::platform::ios::idb::screenshot_request::Scale;
use crate::platform::ios::idb::{self, get_orientation_response};
use crate::virtual_device::clock::{now, pause};
use crate::virtual_device::device::VirtualDevice;
use crate::virtual_device::orientation::{PORTRAIT, SCALE, Turn};
use crate::virtual_device::profile::{CallError, Generation, Profile};
use crate::virtual_device::tree::{Query, TreeReader};
use crate::virtual_device::{picture, reading};

/// What a bridge read costs when the reader has to be started for it.
const COLD_READ_MS: u64 = 300;
/// How long the companion waits for an app before it says that the app is hung.
const HUNG_APP_MS: u64 = 10_050;

type RpcReply<T> = Result<Response<T>, Status>;

pub struct Service {
    device: VirtualDevice,
    hooks: ProcessHooks,
    reading: Mutex<()>,
    touching: Mutex<()>,
}

impl Service {
    pub fn new(device: VirtualDevice, hooks: ProcessHooks) -> Service {
        Service { device, hooks, reading: Mutex::new(()), touching: Mutex::new(()) }
    }

    pub async fn play_events(
        &self,
        events: impl Stream<Item = Result<idb::HidEvent, Status>> + Unpin,
    ) -> Result<(), Status> {
        self.begin("hid", &(), Generation::A)?;
        let _turn = self.touching.lock().await;
        hid::perform(&self.device, &self.hooks, events).await
    }

    /// Logs the call with its arguments, users' text included, as the real one does.
    fn begin(
        &self,
        method: &str,
        request: &dyn Debug,
        since: Generation,
    ) -> Result<Arc<Profile>, Status> {
        let arguments = format!("{request:?}").replace("value:", "\n  value:");
        (self.hooks.write_stderr)(&format!("{method} called with: [{arguments}]\n"));
        let profile = self.device.profile()?;
        if profile.fails_probes && matches!(method, "describe" | "accessibility_action") {
            return Err(Status::internal("The simulator did not report its displays"));
        }
        if profile.generation < since {
            return Err(Status::unimplemented(format!("unknown method {method}")));
        }
        Ok(profile)
    }

    fn info(&self) -> Option<idb::CompanionInfo> {
        Some(idb::CompanionInfo { udid: self.device.udid.clone(), is_local: true })
    }
}

#[tonic::async_trait]
impl CompanionService for Service {
    async fn connect(&self, _: Request<idb::ConnectRequest>) -> RpcReply<idb::ConnectResponse> {
        self.begin("connect", &(), Generation::A)?;
        Ok(Response::new(idb::ConnectResponse { companion: self.info() }))
    }

    async fn describe(
        &self,
        _: Request<idb::TargetDescriptionRequest>,
    ) -> RpcReply<idb::TargetDescriptionResponse> {
        let profile = self.begin("describe", &(), Generation::A)?;
        let has_displays = profile.rotates() && !profile.hides_displays;
        let target = idb::TargetDescription {
            udid: self.device.udid.clone(),
            name: profile.name().into(),
            screen_dimensions: Some(idb::ScreenDimensions {
                width: (PORTRAIT.width * SCALE) as u64,
                height: (PORTRAIT.height * SCALE) as u64,
                density: SCALE,
                width_points: PORTRAIT.width as u64,
                height_points: PORTRAIT.height as u64,
            }),
            state: if self.device.state()?.is_booted() { "Booted" } else { "Shutdown" }.into(),
            target_type: "simulator".into(),
            os_version: "iOS 26.0".into(),
            displays: has_displays.then_some(idb::Display { active: true }).into_iter().collect(),
        };
        Ok(Response::new(idb::TargetDescriptionResponse {
            target_description: Some(target),
            companion: self.info(),
        }))
    }

    async fn accessibility_info(
        &self,
        request: Request<idb::AccessibilityInfoRequest>,
    ) -> RpcReply<idb::AccessibilityInfoResponse> {
        let profile = self.begin("accessibility_info", request.get_ref(), Generation::A)?;
        let Profile { generation, timing, exit_after_point_read, .. } = *profile;
        if generation == Generation::B && self.reading.try_lock().is_err() {
            match self.hooks.crash().await {}
        }
        let _turn = self.reading.lock().await;
        self.device.hang_while(|profile| profile.hang_reads).await;
        if profile.app_hangs {
            pause(HUNG_APP_MS).await;
            return Err(Status::internal("The application did not answer in time"));
        }
        if let Some(error) = &profile.read_error {
            self.device.cure(&["read_error"])?;
            return Err(status(error));
        }
        let (started, request) = (Instant::now(), request.into_inner());
        let query = match (generation, request.format()) {
            (Generation::A, Format::Complete) => Query::new(TreeReader::Host, Format::Legacy),
            (Generation::A, format) => Query::new(TreeReader::Host, format),
            (_, format) => {
                Query { reader: reader(request.backend()), format, keys: request.keys.clone() }
            }
        };
        let is_cold = generation == Generation::B || request.backend() == Backend::Axbridge;
        let latency = match request.point {
            _ if query.reader == TreeReader::Bridge && is_cold => COLD_READ_MS,
            Some(_) => timing.point_ms,
            None => timing.read_ms_for(self.device.state()?.phone.view_count(now())),
        };
        // The tree is already old when it arrives, and the cost of making it is hidden.
        pause(latency * timing.read_taken_at / 100).await;
        let state = self.device.state()?;
        let at = request.point.map(|at| state.phone.upright((at.x, at.y)));
        let json = reading::read(&state, &query, at, now());
        let is_slow = match profile.slow_read_one_in.filter(|_| at.is_none()) {
            Some(odds) => self.device.update(|state, _| state.phone.draw(odds.max(1)) == 0)?,
            None => false,
        };
        let latency = if is_slow { timing.slow_read_ms } else { latency };
        // The timer rounds up to the next millisecond.
        sleep_until(started + Duration::from_millis(latency.saturating_sub(1))).await;
        if exit_after_point_read && at.is_some() {
            self.device.cure(&["exit_after_point_read"])?;
            (self.hooks.exit)(0);
        }
        Ok(Response::new(idb::AccessibilityInfoResponse { json: json.map_err(Status::internal)? }))
    }

    async fn accessibility_action(
        &self,
        request: Request<idb::AccessibilityActionRequest>,
    ) -> RpcReply<idb::AccessibilityActionResponse> {
        let error = self
            .begin("accessibility_action", request.get_ref(), Generation::B)?
            .action_error
            .clone();
        let reader = reader(request.get_ref().backend());
        let request = request.into_inner();
        let (Some(Target::Point(at)), Some(action)) = (request.target, request.action) else {
            return Err(Status::invalid_argument(
                "accessibility_action needs a target and an action",
            ));
        };
        let _turn = self.reading.lock().await;
        self.device.hang_while(|profile| profile.hang_reads).await;
        if let Some(error) = &error {
            self.device.cure(&["action_error"])?;
            error.lands.then_some(()).ok_or_else(|| status(error))?;
        }
        let outcome = self.device.update(|state, now| {
            reading::check(state, reader)?;
            let at = state.phone.upright((at.x, at.y));
            match action {
                Action::Tap(_) => state.phone.press(at, now),
                Action::SetValue(set) => state.phone.set_value(at, &set.value, now),
            }
        });
        outcome?.map_err(Status::internal)?;
        error.map_or(Ok(Response::new(idb::AccessibilityActionResponse {})), |it| Err(status(&it)))
    }

    type accessibility_quiescenceStream = quiescence::QuietReports;

    async fn accessibility_quiescence(
        &self,
        request: Request<idb::AccessibilityQuiescenceRequest>,
    ) -> RpcReply<quiescence::QuietReports> {
        if self.begin("accessibility_quiescence", &(), Generation::D)?.no_resources {
            reading::check(&self.device.state()?, TreeReader::Bridge).map_err(Status::internal)?;
        }
        Ok(Response::new(quiescence::follow(self.device.clone(), request.into_inner())))
    }

    async fn hid(&self, request: Request<Streaming<idb::HidEvent>>) -> RpcReply<idb::HidResponse> {
        self.play_events(request.into_inner()).await?;
        Ok(Response::new(idb::HidResponse {}))
    }

    async fn screenshot(
        &self,
        request: Request<idb::ScreenshotRequest>,
    ) -> RpcReply<idb::ScreenshotResponse> {
        let has_options = self.begin("screenshot", &(), Generation::A)?.generation >= Generation::C;
        let state = self.device.state()?;
        if !state.is_booted() {
            return Err(Status::internal(
                "Cannot take a screenshot of the simulator as it is not booted",
            ));
        }
        let (scale, at) = (request.into_inner().scale.filter(|_| has_options), now());
        self.device.record("screenshot", json!({"is_scaled": scale.is_some()}))?;
        let drawn = tokio::task::spawn_blocking(move || match scale {
            Some(Scale::Fit(fit)) => picture::small_jpeg(&state.phone, at, fit.max_height),
            None => picture::screenshot(&state.phone, at),
        });
        let image_data = drawn.await.map_err(io::Error::other)?.map_err(io::Error::other)?;
        Ok(Response::new(idb::ScreenshotResponse { image_data }))
    }

    async fn get_orientation(
        &self,
        _: Request<idb::GetOrientationRequest>,
    ) -> RpcReply<idb::GetOrientationResponse> {
        use get_orientation_response::Orientation as Held;
        // Only the last build of generation C has it.
        self.begin("get_orientation", &(), Generation::D)?;
        let held = match self.device.state()?.phone.orientation() {
            Turn::Portrait => Held::Portrait,
            Turn::UpsideDown => Held::PortraitUpsideDown,
            Turn::LandscapeLeft => Held::LandscapeRight,
            Turn::LandscapeRight => Held::LandscapeLeft,
        };
        Ok(Response::new(idb::GetOrientationResponse { orientation: held.into() }))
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

fn reader(backend: Backend) -> TreeReader {
    match backend {
        Backend::Axbridge | Backend::AxbridgePersistent => TreeReader::Bridge,
        Backend::Unspecified | Backend::Ax => TreeReader::Host,
    }
}
