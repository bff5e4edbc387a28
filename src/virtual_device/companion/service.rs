//! The companion's gRPC methods.

use std::io::{self, Write};
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};
use tonic::{Request, Response, Status, Streaming};

use super::{crash, hang_while, hid, quiescence};
use crate::idb::accessibility_action_request::{Action, Target};
use crate::idb::accessibility_info_request::{Backend, Format};
use crate::idb::companion_service_server::CompanionService;
use crate::idb::{self, get_orientation_response};
use crate::virtual_device::device::{Device, now};
use crate::virtual_device::orientation::{Orientation, PORTRAIT, SCALE};
use crate::virtual_device::profile::{Generation, Profile};
use crate::virtual_device::tree::{Query, Reader};
use crate::virtual_device::{picture, reading};

/// What a bridge read costs when the reader has to be started for it.
const COLD_READ_MS: u64 = 300;

type Reply<T> = Result<Response<T>, Status>;

pub struct Service {
    device: Device,
    reading: Mutex<()>,
    touching: Mutex<()>,
}

impl Service {
    pub fn new(device: Device) -> Service {
        Service { device, reading: Mutex::new(()), touching: Mutex::new(()) }
    }

    /// Logs the call, as a client that does not drain stderr must be made to suffer for it.
    fn begin(&self, method: &str, since: Generation) -> Result<Profile, Status> {
        _ = io::stderr()
            .write_all(format!("{} {method} called on {}\n", now(), self.device.udid).as_bytes());
        let profile = self.device.profile()?;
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
    async fn connect(&self, _: Request<idb::ConnectRequest>) -> Reply<idb::ConnectResponse> {
        self.begin("connect", Generation::A)?;
        Ok(Response::new(idb::ConnectResponse { companion: self.info() }))
    }

    async fn describe(
        &self,
        _: Request<idb::TargetDescriptionRequest>,
    ) -> Reply<idb::TargetDescriptionResponse> {
        let profile = self.begin("describe", Generation::A)?;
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
    ) -> Reply<idb::AccessibilityInfoResponse> {
        let Profile { generation, timing, .. } = self.begin("accessibility_info", Generation::A)?;
        if generation == Generation::B && self.reading.try_lock().is_err() {
            crash();
        }
        let _turn = self.reading.lock().await;
        hang_while(&self.device, |profile| profile.hang_reads).await;
        let (started, request) = (Instant::now(), request.into_inner());
        let query = match (generation, request.format()) {
            (Generation::A, Format::Complete) => Query::new(Reader::Host, Format::Legacy),
            (Generation::A, format) => Query::new(Reader::Host, format),
            (_, format) => {
                Query { reader: reader(request.backend()), format, keys: request.keys.clone() }
            }
        };
        let is_cold = generation == Generation::B || request.backend() == Backend::Axbridge;
        let latency = match request.point {
            _ if query.reader == Reader::Bridge && is_cold => COLD_READ_MS,
            Some(_) => timing.point_ms,
            None => timing.read_ms,
        };
        // The tree is taken first, so it is already old when it arrives and its cost is hidden.
        let state = self.device.state()?;
        let at = request.point.map(|at| state.phone.upright((at.x, at.y)));
        let json = reading::read(&state, &query, at, now());
        // The timer rounds up to the next millisecond.
        sleep_until(started + Duration::from_millis(latency.saturating_sub(1))).await;
        Ok(Response::new(idb::AccessibilityInfoResponse { json: json.map_err(Status::internal)? }))
    }

    async fn accessibility_action(
        &self,
        request: Request<idb::AccessibilityActionRequest>,
    ) -> Reply<idb::AccessibilityActionResponse> {
        self.begin("accessibility_action", Generation::B)?;
        let reader = reader(request.get_ref().backend());
        let request = request.into_inner();
        let (Some(Target::Point(at)), Some(action)) = (request.target, request.action) else {
            return Err(Status::invalid_argument(
                "accessibility_action needs a target and an action",
            ));
        };
        let _turn = self.reading.lock().await;
        hang_while(&self.device, |profile| profile.hang_reads).await;
        let outcome = self.device.update(|state, now| {
            reading::check(state, reader)?;
            let at = state.phone.upright((at.x, at.y));
            match action {
                Action::Tap(_) => state.phone.press(at, now),
                Action::SetValue(set) => state.phone.set_value(at, &set.value, now),
            }
        });
        outcome?.map_err(Status::internal)?;
        Ok(Response::new(idb::AccessibilityActionResponse {}))
    }

    type accessibility_quiescenceStream = quiescence::Reports;

    async fn accessibility_quiescence(
        &self,
        request: Request<idb::AccessibilityQuiescenceRequest>,
    ) -> Reply<quiescence::Reports> {
        if self.begin("accessibility_quiescence", Generation::D)?.no_resources {
            reading::check(&self.device.state()?, Reader::Bridge).map_err(Status::internal)?;
        }
        Ok(Response::new(quiescence::follow(self.device.clone(), request.into_inner())))
    }

    async fn hid(&self, request: Request<Streaming<idb::HidEvent>>) -> Reply<idb::HidResponse> {
        self.begin("hid", Generation::A)?;
        let _turn = self.touching.lock().await;
        hid::perform(&self.device, request.into_inner()).await?;
        Ok(Response::new(idb::HidResponse {}))
    }

    async fn screenshot(
        &self,
        _: Request<idb::ScreenshotRequest>,
    ) -> Reply<idb::ScreenshotResponse> {
        self.begin("screenshot", Generation::A)?;
        let state = self.device.state()?;
        if !state.is_booted() {
            return Err(Status::internal(
                "Cannot take a screenshot of the simulator as it is not booted",
            ));
        }
        let png = tokio::task::spawn_blocking(move || picture::screenshot(&state.phone, now()));
        let image_data = png.await.map_err(io::Error::other)?.map_err(io::Error::other)?;
        Ok(Response::new(idb::ScreenshotResponse { image_data }))
    }

    async fn get_orientation(
        &self,
        _: Request<idb::GetOrientationRequest>,
    ) -> Reply<idb::GetOrientationResponse> {
        use get_orientation_response::Orientation as Held;
        // Only the last build of generation C has it.
        self.begin("get_orientation", Generation::D)?;
        let held = match self.device.state()?.phone.orientation() {
            Orientation::Portrait => Held::Portrait,
            Orientation::UpsideDown => Held::PortraitUpsideDown,
            Orientation::LandscapeLeft => Held::LandscapeRight,
            Orientation::LandscapeRight => Held::LandscapeLeft,
        };
        Ok(Response::new(idb::GetOrientationResponse { orientation: held.into() }))
    }
}

fn reader(backend: Backend) -> Reader {
    match backend {
        Backend::Axbridge | Backend::AxbridgePersistent => Reader::Bridge,
        Backend::Unspecified | Backend::Ax => Reader::Host,
    }
}
