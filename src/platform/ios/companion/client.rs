//! The calls that are made to one companion, and what it turns out to be able to do.

use std::sync::Weak;

use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;
use tracing::instrument::WithSubscriber;

use super::held_tap::TapStream;
use super::hid::{self, Gesture};
use super::quiescence;
use crate::common::prelude::*;
use crate::device::{Abilities, Activity, Detail, HeldTap, Input, Orientation};
use crate::platform::ios::fault::Fault;
use crate::platform::ios::idb::accessibility_action_request::{self as action, Action};
use crate::platform::ios::idb::accessibility_info_request::{Backend, Format};
use crate::platform::ios::idb::{self, get_orientation_response};
use crate::platform::ios::machine::CompanionProcess;
use crate::platform::ios::redactor::Redactor;
use crate::platform::ios::rotation::TouchCoordinates;
use crate::platform::ios::tree::is_childless;
use crate::screen::{Point, Rect};

/// The companion takes 10 s to say that an app is hung, and must get the chance.
const DEADLINE: Duration = Duration::from_secs(15);
const BEFORE_RETRY: Duration = Duration::from_millis(100);
/// The first read starts a process in the simulator, and the first gesture waits for its HID daemon.
const FIRST_USE_DEADLINE: Duration = Duration::from_secs(45);
const QUIESCENCE_START: Duration = Duration::from_secs(2);
const BRIDGE_KEYS: [&str; 7] =
    ["AXLabel", "AXValue", "AXUniqueId", "type", "frame", "pid", "traits"];
const HOST_ONLY_KEYS: [&str; 3] = ["subrole", "role_description", "enabled"];

/// A companion reports no version, so it is probed. A probe that fails leaves its answer `None`,
/// and is made again when the answer is next needed.
pub struct Companion {
    process: Arc<dyn CompanionProcess>,
    redactor: Redactor,
    started: Instant,
    description: Option<Description>,
    has_actions: Option<bool>,
    bridge: Bridge,
    activity: watch::Receiver<Option<Activity>>,
    _follower: AbortOnDropHandle<()>,
    has_read: bool,
    has_sent: bool,
    held_tap: Option<TapStream>,
}

trait Rpc<T>: Future<Output = Result<T, tonic::Status>> {}
impl<T, F: Future<Output = Result<T, tonic::Status>>> Rpc<T> for F {}

#[derive(Clone, Copy, Debug)]
struct Description {
    display: Option<Rect>,
    knows_displays: bool,
}

/// The state of the reader inside the simulator.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Bridge {
    Warm,
    /// Rebuilt for every read, which takes about 300 ms.
    Slow,
    Absent,
}

impl Companion {
    pub async fn connect(
        process: Arc<dyn CompanionProcess>,
        redactor: Redactor,
    ) -> Result<Companion> {
        let (publish, activity) = watch::channel(None);
        let follower = quiescence::follow(process.clone(), publish).with_current_subscriber();
        let mut companion = Companion {
            _follower: AbortOnDropHandle::new(tokio::spawn(follower)),
            process,
            redactor,
            started: Instant::now(),
            description: None,
            has_actions: None,
            bridge: Bridge::Warm,
            activity,
            has_read: false,
            has_sent: false,
            held_tap: None,
        };
        match companion.warm_up().await {
            Err(Fault::Lost(why)) => Err(Code::Device.with(format!("{why} just after it started"))),
            // Anything else is about the simulator, and the next read meets it again.
            _ => Ok(companion),
        }
    }

    async fn warm_up(&mut self) -> Result<(), Fault> {
        self.probe().await?;
        let first_read = self.read(Detail::Usual, None).await;
        // The quiet signal comes from the guest reader too, so without that none will come.
        if self.bridge != Bridge::Absent || !self.has_actions() {
            _ = timeout(QUIESCENCE_START, self.activity.wait_for(Option::is_some)).await;
        }
        let Companion { description, has_actions, bridge, .. } = self;
        info!(?description, ?has_actions, ?bridge, "probed the companion");
        first_read.map(drop)
    }

    /// Asks whatever has had no answer yet. It fails only if the companion is lost.
    async fn probe(&mut self) -> Result<(), Fault> {
        if self.description.is_none() {
            self.describe().await?;
        }
        if self.has_actions.is_none() {
            let nothing = self.process.accessibility_action(Default::default());
            let answer = async {
                match nothing.await {
                    Err(status) if status.code() == tonic::Code::InvalidArgument => Ok(true),
                    Err(status) if status.code() == tonic::Code::Unimplemented => Ok(false),
                    answer => answer.map(|()| true),
                }
            };
            self.has_actions = unless_lost(self.call("probe actions", DEADLINE, answer).await)?;
            if !self.has_actions() {
                self.bridge = Bridge::Absent;
            }
        }
        Ok(())
    }

    async fn describe(&mut self) -> Result<(), Fault> {
        let described = self.call("describe", DEADLINE, self.process.describe()).await;
        if let Some(target) = unless_lost(described)?.and_then(|it| it.target_description) {
            let display = (target.screen_dimensions)
                .map(|size| Rect::sized(size.width_points as f64, size.height_points as f64))
                .filter(|size| !size.is_empty());
            let knows_displays = !target.displays.is_empty();
            self.description = Some(Description { display, knows_displays });
        }
        Ok(())
    }

    pub async fn abilities(&mut self) -> Abilities {
        // The call that follows finds out if the companion is lost.
        _ = self.probe().await;
        Abilities {
            backend: "companion",
            display: self.display(),
            has_actions: self.has_actions(),
            has_thorough_read: self.bridge == Bridge::Slow,
            longest_gesture: Duration::from_millis(500),
        }
    }

    pub async fn touch_coordinates(&mut self) -> TouchCoordinates {
        let knows_displays = |it: &Companion| it.description.is_some_and(|it| it.knows_displays);
        // Just after a boot the displays can be missing from an answer that is otherwise whole.
        if !knows_displays(self) && self.has_quiescence() {
            _ = self.describe().await;
        }
        match (knows_displays(self), self.has_quiescence()) {
            (true, _) => TouchCoordinates::AsPointReads,
            (false, true) => TouchCoordinates::Unknown,
            (false, false) => TouchCoordinates::Portrait,
        }
    }

    pub fn display(&self) -> Option<Rect> {
        self.description?.display
    }

    /// Why this is not the fastest path, if it is not.
    pub fn shortcoming(&self) -> Option<&'static str> {
        match self.bridge {
            Bridge::Absent if !self.has_actions() => Some(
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

    pub async fn read(&mut self, detail: Detail, at: Option<Point>) -> Result<String, Fault> {
        let backend = self.backend(detail);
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
        if backend == Backend::Ax && at.is_none() && is_childless(&json) {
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
            None if self.has_actions() => Format::Complete,
            None => Format::Nested,
        };
        let extra_keys = HOST_ONLY_KEYS.iter().filter(|_| backend == Backend::Ax);
        let keys = BRIDGE_KEYS.iter().filter(|key| traits || **key != "traits").chain(extra_keys);
        // It costs a round trip for each node, so only point reads ask for it.
        let keys =
            keys.chain(["placeholder"].iter().filter(|_| backend == Backend::Ax && at.is_some()));
        let request = idb::AccessibilityInfoRequest {
            point: at.map(hid::point),
            format: format.into(),
            keys: keys.map(|key| key.to_string()).collect(),
            backend: backend.into(),
        };
        let deadline = if self.has_read { DEADLINE } else { FIRST_USE_DEADLINE };
        let name = if at.is_some() { "read point" } else { "read" };
        self.call(name, deadline, self.process.accessibility_info(request)).await
    }

    pub async fn send(&mut self, input: &Input, detail: Detail) -> Result<(), Fault> {
        let (at, action) = match input {
            Input::Press { at } => (at, Action::Tap(action::Tap {})),
            Input::SetValue { at, value } => {
                (at, Action::SetValue(action::SetValue { value: value.clone() }))
            }
            // These two came with the actions.
            Input::Pinch { .. } if !self.has_actions() => {
                return Err(Fault::Unsupported("pinching"));
            }
            Input::Rotate(_) if !self.has_actions() => return Err(Fault::Unsupported("rotating")),
            Input::Back => return Err(Fault::Unsupported("a back button")),
            _ => return self.perform(input.into(), Gesture::of(input)).await,
        };
        let request = idb::AccessibilityActionRequest {
            target: Some(action::Target::Point(hid::point(*at))),
            action: Some(action),
            backend: self.backend(detail).into(),
        };
        let write = || {
            self.write(input.into(), DEADLINE, self.process.accessibility_action(request.clone()))
        };
        match write().await {
            Err(Fault::NothingWritten { may_retry: true, .. }) => {
                sleep(BEFORE_RETRY).await;
                write().await
            }
            written => written,
        }
    }

    /// Older companions take a read during a gesture slowly, or not at all.
    pub fn reads_during_touches(&self) -> bool {
        self.bridge == Bridge::Warm
    }

    pub fn begin_tap(&mut self, tap: HeldTap) {
        self.held_tap = Some(TapStream::begin(self.process.clone(), tap));
    }

    /// `None` if it began no tap.
    pub async fn end_tap(&mut self, slides_away: bool) -> Option<Result<(), Fault>> {
        let ending = self.held_tap.take()?.end(slides_away);
        Some(self.finish_gesture("tap", Duration::ZERO, ending).await)
    }

    /// Lifts whatever the input could have left down.
    pub async fn lift(&mut self, input: &Input) -> Result<(), Fault> {
        let release = Gesture::of(input).release();
        if release.events.is_empty() { Ok(()) } else { self.perform("lift", release).await }
    }

    pub async fn lift_all(&mut self) -> Result<(), Fault> {
        self.perform("lift", Gesture::release_of_anything()).await
    }

    async fn perform(&mut self, name: &str, gesture: Gesture) -> Result<(), Fault> {
        let (process, takes) = (self.process.clone(), gesture.duration);
        let events = gesture.into_stream().1;
        self.finish_gesture(name, takes, process.hid(events)).await
    }

    async fn finish_gesture(
        &mut self,
        name: &str,
        takes: Duration,
        call: impl Rpc<()>,
    ) -> Result<(), Fault> {
        self.write(name, takes + if self.has_sent { DEADLINE } else { FIRST_USE_DEADLINE }, call)
            .await?;
        self.has_sent = true;
        Ok(())
    }

    pub async fn screenshot(&self) -> Result<Vec<u8>, Fault> {
        self.call("screenshot", DEADLINE, self.process.screenshot(Default::default())).await
    }

    pub async fn orientation(&self) -> Option<Orientation> {
        let reply = self.call("get_orientation", DEADLINE, self.process.get_orientation()).await;
        interface_orientation(reply.ok()?)
    }

    pub fn process(&self) -> Weak<dyn CompanionProcess> {
        Arc::downgrade(&self.process)
    }

    pub fn activity(&self) -> watch::Receiver<Option<Activity>> {
        self.activity.clone()
    }

    pub fn pid(&self) -> u32 {
        self.process.pid()
    }

    /// How the process ended, if it has.
    pub fn ending(&self) -> Option<String> {
        self.process.exit().borrow().clone()
    }

    pub fn exited(&self) -> impl Future<Output = String> + use<> {
        let mut exit = self.process.exit();
        async move {
            exit.wait_for(Option::is_some).await.ok().and_then(|it| it.clone()).unwrap_or_default()
        }
    }

    pub fn uptime(&self) -> Duration {
        self.started.elapsed()
    }

    /// Until the probe answers, the companion is taken to be a current one.
    fn has_actions(&self) -> bool {
        self.has_actions.unwrap_or(true)
    }

    fn has_quiescence(&self) -> bool {
        self.activity.has_changed().is_ok()
    }

    fn backend(&self, detail: Detail) -> Backend {
        match (self.bridge, detail) {
            (Bridge::Warm, Detail::Usual) | (Bridge::Warm | Bridge::Slow, Detail::Thorough) => {
                Backend::AxbridgePersistent
            }
            _ => Backend::Ax,
        }
    }

    async fn call<T>(&self, name: &str, deadline: Duration, call: impl Rpc<T>) -> Result<T, Fault> {
        self.logged(name, self.await_answer(deadline, call, false)).await
    }

    async fn write(&self, name: &str, deadline: Duration, call: impl Rpc<()>) -> Result<(), Fault> {
        self.logged(name, self.await_answer(deadline, call, true)).await
    }

    async fn logged<T>(
        &self,
        name: &str,
        answer: impl Future<Output = Result<T, Fault>>,
    ) -> Result<T, Fault> {
        let began = Instant::now();
        let answer = answer.await;
        let ms = began.elapsed().as_millis();
        match answer.as_ref().map_err(|fault| (fault.is_routine(), format!("{fault}"))) {
            Ok(_) => debug!(call = name, ms, ok = true, "device call"),
            Err((true, why)) => {
                debug!(call = name, ms, "device call: {}", self.redactor.redacted(&why))
            }
            Err((false, why)) => {
                warn!(call = name, ms, "device call failed: {}", self.redactor.redacted(&why))
            }
        }
        answer
    }

    /// Status codes do not tell a slow companion from a dead one, so we watch the clock and the process.
    async fn await_answer<T>(
        &self,
        deadline: Duration,
        call: impl Rpc<T>,
        is_write: bool,
    ) -> Result<T, Fault> {
        let status = tokio::select! {
            biased;
            reply = timeout(deadline, call) => match reply {
                Ok(Ok(reply)) => return Ok(reply),
                Ok(Err(status)) => status,
                Err(_) => return Err(Fault::Lost(format!("the companion gave no answer in {} s", deadline.as_secs()))),
            },
            ending = self.exited() => return Err(Fault::Lost(ending)),
        };
        // Only an error of the transport has a source. The rest are the companion's own words.
        let is_transport = std::error::Error::source(&status).is_some();
        Err(match status.code() {
            tonic::Code::Unimplemented => Fault::Unsupported("this"),
            code if is_transport
                || matches!(code, tonic::Code::Unavailable | tonic::Code::Cancelled) =>
            {
                let ending = timeout(Duration::from_millis(100), self.exited()).await;
                Fault::Lost(ending.unwrap_or("the connection to the companion broke".into()))
            }
            _ => Fault::from_status(&status, is_write),
        })
    }
}

pub fn interface_orientation(reply: idb::GetOrientationResponse) -> Option<Orientation> {
    use get_orientation_response::Orientation as Device;
    match reply.orientation() {
        Device::Portrait => Some(Orientation::Portrait),
        Device::PortraitUpsideDown => Some(Orientation::UpsideDown),
        Device::LandscapeLeft => Some(Orientation::LandscapeRight),
        Device::LandscapeRight => Some(Orientation::LandscapeLeft),
        Device::Unknown | Device::FaceUp | Device::FaceDown => None,
    }
}

fn unless_lost<T>(answer: Result<T, Fault>) -> Result<Option<T>, Fault> {
    match answer {
        Err(lost @ Fault::Lost(_)) => Err(lost),
        answer => Ok(answer.ok()),
    }
}
