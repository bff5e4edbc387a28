//! The fast back end: a long-lived `idb_companion`, over gRPC on a private socket.

mod process;
mod quiescence;
mod hid;

use std::path::Path;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, timeout};
use tokio_util::task::AbortOnDropHandle;
use tonic::transport::{Channel, Endpoint};

use self::hid::Gesture;
use self::process::Process;
pub use self::process::is_companion_socket;
use super::{Abilities, Activity, Fault, Input, Reader, Tools, TouchSpace};
use crate::failure::{Code, Context, Result};
use crate::idb::accessibility_action_request::{self as action, Action};
use crate::idb::accessibility_info_request::{Backend, Format};
use crate::idb::companion_service_client::CompanionServiceClient;
use crate::idb::{self, get_orientation_response};
use crate::screen::{Point, Rect, Tree};
use crate::step::Orientation;

type Client = CompanionServiceClient<Channel>;

const DEADLINE: Duration = Duration::from_secs(10);
/// The first read starts a process in the simulator, and the first gesture waits for its HID daemon.
const FIRST_USE_DEADLINE: Duration = Duration::from_secs(45);
const QUIESCENCE_START: Duration = Duration::from_secs(2);
const MAX_REPLY_BYTES: usize = 64 << 20;
const BRIDGE_KEYS: [&str; 7] =
    ["AXLabel", "AXValue", "AXUniqueId", "type", "frame", "pid", "traits"];
const HOST_ONLY_KEYS: [&str; 3] = ["subrole", "role_description", "enabled"];

pub struct Companion {
    process: Process,
    client: Client,
    started: Instant,
    display: Option<Rect>,
    knows_displays: bool,
    has_actions: bool,
    bridge: Bridge,
    activity: watch::Receiver<Option<Activity>>,
    _follower: AbortOnDropHandle<()>,
    has_read: bool,
    has_sent: bool,
}

/// The state of the reader inside the simulator.
#[derive(Clone, Copy, PartialEq)]
enum Bridge {
    Warm,
    /// Rebuilt for every read, which takes about 300 ms.
    Slow,
    Absent,
}

impl Companion {
    /// Starts a companion and probes what it can do, as it reports no version.
    pub async fn start(
        tools: &Tools,
        program: &Path,
        udid: &str,
        folder: &Path,
    ) -> Result<Companion> {
        let process = Process::start(tools, program, udid, folder).await?;
        let endpoint = Endpoint::from_shared(format!("unix://{}", process.socket.display()));
        let channel = endpoint.context(Code::Device, "bad companion socket")?.connect_lazy();
        let client = Client::new(channel).max_decoding_message_size(MAX_REPLY_BYTES);
        let (publish, activity) = watch::channel(None);
        let mut companion = Companion {
            _follower: AbortOnDropHandle::new(tokio::spawn(quiescence::follow(
                client.clone(),
                publish,
            ))),
            process,
            client,
            started: Instant::now(),
            display: None,
            knows_displays: false,
            has_actions: true,
            bridge: Bridge::Warm,
            activity,
            has_read: false,
            has_sent: false,
        };
        match companion.probe().await {
            Err(Fault::Lost(why)) => Err(Code::Device.with(format!("{why} just after it started"))),
            // Anything else is about the simulator, and the next read meets it again.
            _ => Ok(companion),
        }
    }

    async fn probe(&mut self) -> Result<(), Fault> {
        let mut client = self.client.clone();
        let described =
            self.call(DEADLINE, client.describe(idb::TargetDescriptionRequest {})).await?;
        let target = described.target_description.unwrap_or_default();
        self.knows_displays = !target.displays.is_empty();
        self.display = (target.screen_dimensions)
            .map(|size| Rect::sized(size.width_points as f64, size.height_points as f64))
            .filter(|size| !size.is_empty());
        let no_action = client.accessibility_action(idb::AccessibilityActionRequest::default());
        if let Err(Fault::Unsupported(_)) = self.call(DEADLINE, no_action).await {
            (self.has_actions, self.bridge) = (false, Bridge::Absent);
        }
        let first_read = self.read(Reader::Usual, None).await;
        // The quiet signal comes from the guest reader too, so without that none will come.
        if self.bridge != Bridge::Absent || !self.has_actions {
            _ = timeout(QUIESCENCE_START, self.activity.wait_for(Option::is_some)).await;
        }
        first_read.map(drop)
    }

    pub fn abilities(&self) -> Abilities {
        Abilities {
            backend: "companion",
            display: self.display,
            has_actions: self.has_actions,
            has_thorough_reader: self.bridge == Bridge::Slow,
            touch_space: match (self.knows_displays, self.has_quiescence()) {
                (true, _) => TouchSpace::AsPointReads,
                (false, true) => TouchSpace::Unknown,
                (false, false) => TouchSpace::Portrait,
            },
        }
    }

    /// Why this is not the fastest path, if it is not.
    pub fn shortcoming(&self) -> Option<&'static str> {
        match self.bridge {
            Bridge::Absent if !self.has_actions => Some(
                "this companion is 1.1.8 or older: it has only the host-side reader, no actions and no quiet signal",
            ),
            Bridge::Absent => Some(
                "the companion's Resources folder is missing, so it has only the host-side reader",
            ),
            Bridge::Slow => Some(
                "this companion is a 1.5.0 beta: its full reader is slow and it has no quiet signal",
            ),
            Bridge::Warm if !self.has_quiescence() => Some(
                "this companion is older than 1.6.3: it has no quiet signal, so settling compares trees",
            ),
            Bridge::Warm => None,
        }
    }

    pub async fn read(&mut self, reader: Reader, at: Option<Point>) -> Result<String, Fault> {
        let backend = self.backend(reader);
        let json = match self.read_keys(backend, at, true).await {
            Err(Fault::NoGuestReader) => {
                self.bridge = Bridge::Absent;
                self.read_keys(Backend::Ax, at, true).await?
            }
            json => json?,
        };
        if !self.has_read && self.bridge == Bridge::Warm && json.contains("\"axbridge-persistent\"")
        {
            self.bridge = Bridge::Slow;
        }
        self.has_read = true;
        // On Xcode 27, asking the host-side reader for traits can empty the tree.
        let is_childless =
            || json.len() < 2000 && Tree::parse(&json).is_ok_and(|tree| tree.nodes.len() <= 2);
        if backend == Backend::Ax && at.is_none() && is_childless() {
            return self.read_keys(backend, at, false).await;
        }
        Ok(json)
    }

    async fn read_keys(
        &self,
        backend: Backend,
        at: Option<Point>,
        traits: bool,
    ) -> Result<String, Fault> {
        let format = match at {
            Some(_) => Format::Legacy,
            None if self.has_actions => Format::Complete,
            None => Format::Nested,
        };
        let extra_keys = HOST_ONLY_KEYS.iter().filter(|_| backend == Backend::Ax);
        let keys = BRIDGE_KEYS.iter().filter(|key| traits || **key != "traits").chain(extra_keys);
        let request = idb::AccessibilityInfoRequest {
            point: at.map(hid::point),
            format: format.into(),
            keys: keys.map(|key| key.to_string()).collect(),
            backend: backend.into(),
        };
        let deadline = if self.has_read { DEADLINE } else { FIRST_USE_DEADLINE };
        Ok(self.call(deadline, self.client.clone().accessibility_info(request)).await?.json)
    }

    pub async fn send(&mut self, input: &Input) -> Result<(), Fault> {
        let (at, reader, action) = match input {
            Input::Press { at, reader } => (at, reader, Action::Tap(action::Tap {})),
            Input::SetValue { at, reader, value } => {
                (at, reader, Action::SetValue(action::SetValue { value: value.clone() }))
            }
            _ => return self.perform(Gesture::of(input)).await,
        };
        let request = idb::AccessibilityActionRequest {
            target: Some(action::Target::Point(hid::point(*at))),
            action: Some(action),
            backend: self.backend(*reader).into(),
        };
        self.call(DEADLINE, self.client.clone().accessibility_action(request)).await.map(drop)
    }

    /// Lifts whatever the input could have left down.
    pub async fn lift(&mut self, input: &Input) -> Result<(), Fault> {
        let release = Gesture::of(input).release();
        if release.events.is_empty() { Ok(()) } else { self.perform(release).await }
    }

    async fn perform(&mut self, gesture: Gesture) -> Result<(), Fault> {
        let deadline = gesture.duration + if self.has_sent { DEADLINE } else { FIRST_USE_DEADLINE };
        self.call(deadline, self.client.clone().hid(tokio_stream::iter(gesture.events))).await?;
        self.has_sent = true;
        Ok(())
    }

    pub async fn screenshot(&self) -> Result<Vec<u8>, Fault> {
        Ok(self
            .call(DEADLINE, self.client.clone().screenshot(idb::ScreenshotRequest {}))
            .await?
            .image_data)
    }

    pub async fn orientation(&self) -> Option<Orientation> {
        use get_orientation_response::Orientation as Device;
        let reply = self
            .call(DEADLINE, self.client.clone().get_orientation(idb::GetOrientationRequest {}))
            .await;
        match reply.ok()?.orientation() {
            Device::Portrait => Some(Orientation::Portrait),
            Device::PortraitUpsideDown => Some(Orientation::UpsideDown),
            Device::LandscapeLeft => Some(Orientation::LandscapeRight),
            Device::LandscapeRight => Some(Orientation::LandscapeLeft),
            Device::Unknown | Device::FaceUp | Device::FaceDown => None,
        }
    }

    pub fn activity(&self) -> watch::Receiver<Option<Activity>> {
        self.activity.clone()
    }

    pub fn process(&self) -> &Process {
        &self.process
    }

    pub fn uptime(&self) -> Duration {
        self.started.elapsed()
    }

    fn has_quiescence(&self) -> bool {
        self.activity.has_changed().is_ok()
    }

    fn backend(&self, reader: Reader) -> Backend {
        match (self.bridge, reader) {
            (Bridge::Warm, _) | (Bridge::Slow, Reader::Thorough) => Backend::AxbridgePersistent,
            _ => Backend::Ax,
        }
    }

    /// Status codes do not tell a slow companion from a dead one, so we watch the clock and the process.
    async fn call<T>(
        &self,
        deadline: Duration,
        call: impl Future<Output = Result<tonic::Response<T>, tonic::Status>>,
    ) -> Result<T, Fault> {
        let status = tokio::select! {
            biased;
            reply = timeout(deadline, call) => match reply {
                Ok(Ok(reply)) => return Ok(reply.into_inner()),
                Ok(Err(status)) => status,
                Err(_) => return Err(Fault::Lost(format!("the companion gave no answer in {} s", deadline.as_secs()))),
            },
            ending = self.process.exited() => return Err(Fault::Lost(ending)),
        };
        // Only an error of the transport has a source. The rest are the companion's own words.
        let is_transport = std::error::Error::source(&status).is_some();
        Err(match status.code() {
            tonic::Code::Unimplemented => Fault::Unsupported("this"),
            code if is_transport
                || matches!(code, tonic::Code::Unavailable | tonic::Code::Cancelled) =>
            {
                let ending = timeout(Duration::from_millis(100), self.process.exited()).await;
                Fault::Lost(ending.unwrap_or("the connection to the companion broke".into()))
            }
            _ => Fault::from_message(status.message()),
        })
    }
}
