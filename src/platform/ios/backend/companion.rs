//! The fast back end: the calls to one `idb_companion`, and what it turns out to be able to do.

use tonic::Code::{Cancelled, InvalidArgument, Unavailable, Unimplemented};

use super::fault::Fault;
use super::hid::{self, Gesture, TapStream};
use super::quiescence::QuietSignal;
use super::{Backend, PendingInput, Reader};
use crate::common::prelude::*;
use crate::device::{Abilities, Detail, HeldTap, Input, Orientation};
use crate::platform::ios::idb::accessibility_action_request::{self as action, Action};
use crate::platform::ios::idb::accessibility_info_request::{Backend as IdbReader, Format};
use crate::platform::ios::idb::{self, get_orientation_response};
use crate::platform::ios::machine::{
    CompanionProcess, StartFailure, StartProgress, Target, wait_for_exit,
};
use crate::platform::ios::redactor::Redactor;
use crate::platform::ios::tree::is_childless;
use crate::screen::{Point, Rect};

/// The companion takes 10 s to report that an app is hung, so the deadline has to be longer.
const DEADLINE: Duration = Duration::from_secs(15);
const BEFORE_RETRY: Duration = Duration::from_millis(100);
/// The first read starts a process in the simulator, and the first gesture waits for its HID daemon.
const FIRST_USE_DEADLINE: Duration = Duration::from_secs(45);
/// On a small machine, a simulator that has just booted can take this long over its first read.
pub const FIRST_READ_AFTER_BOOT: Duration = Duration::from_secs(180);
const QUIESCENCE_START: Duration = Duration::from_secs(2);

/// A companion reports no version, so it is probed. A probe that fails leaves its answer `None`,
/// and is made again when the answer is next needed.
pub struct Companion {
    pub process: Arc<dyn CompanionProcess>,
    redactor: Redactor,
    pub started: Instant,
    description: Option<Description>,
    has_actions: Option<bool>,
    bridge: Bridge,
    pub signal: QuietSignal,
    first_read_deadline: Duration,
    has_read: bool,
    has_sent: bool,
    held_tap: Option<TapStream>,
}

trait Call<T, E = tonic::Status>: Future<Output = Result<T, E>> {}
impl<T, E, F: Future<Output = Result<T, E>>> Call<T, E> for F {}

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

#[async_trait]
impl Backend for Companion {
    async fn abilities(&mut self) -> Abilities {
        // If the companion is lost, the next call reports that.
        _ = self.probe().await;
        Abilities {
            backend: "companion",
            display: self.display(),
            has_actions: self.has_actions(),
            has_thorough_read: self.bridge == Bridge::Slow,
            longest_gesture: Duration::from_millis(500),
        }
    }

    fn rotates_touches(&self) -> bool {
        self.description.is_some_and(|it| it.knows_displays)
    }

    async fn read(&mut self, reader: Reader, at: Option<Point>) -> Result<String, Fault> {
        let reader = self.reader(reader);
        let json = match self.read_with(self.read_request(reader, at)).await {
            Err(Fault::NoGuestReader) => {
                self.bridge = Bridge::Absent;
                self.read_with(self.read_request(IdbReader::Ax, at)).await?
            }
            json => json?,
        };
        if !self.has_read && self.bridge == Bridge::Warm && json.contains("\"axbridge-persistent\"")
        {
            self.bridge = Bridge::Slow;
        }
        self.has_read = true;
        // On Xcode 27, asking the host-side reader for traits can empty the tree.
        if reader == IdbReader::Ax && at.is_none() && is_childless(&json) {
            let mut request = self.read_request(reader, at);
            request.keys.retain(|key| key != "traits");
            return self.read_with(request).await;
        }
        Ok(json)
    }

    async fn send(&mut self, input: &Input, reader: Reader) -> Result<(), Fault> {
        // The release that added accessibility actions also added pinching and rotating.
        let is_old = !self.has_actions();
        let (at, action) = match input.clone() {
            Input::Press { at } => (at, Action::Tap(action::Tap {})),
            Input::SetValue { at, value } => (at, Action::SetValue(action::SetValue { value })),
            Input::Pinch { .. } if is_old => return Err(Fault::Unsupported("pinching")),
            Input::Rotate(_) if is_old => return Err(Fault::Unsupported("rotating")),
            Input::Rotate(to) => return self.rotate(to).await,
            Input::Back => return Err(Fault::Unsupported("a back button")),
            _ => return self.perform(input.into(), Gesture::of(input)).await,
        };
        let request = idb::AccessibilityActionRequest {
            target: Some(action::Target::Point(hid::point(at))),
            action: Some(action),
            backend: self.reader(reader).into(),
        };
        let act = || self.process.accessibility_action(request.clone());
        let written = self.write(input.into(), DEADLINE, act()).await;
        let Err(Fault::NothingWritten { may_retry: true, .. }) = written else { return written };
        sleep(BEFORE_RETRY).await;
        self.write(input.into(), DEADLINE, act()).await
    }

    async fn lift(&mut self, pending: &PendingInput) -> Result<(), Fault> {
        let release = Gesture::release(pending);
        if release.events.is_empty() { Ok(()) } else { self.perform("lift", release).await }
    }

    async fn screenshot(&mut self) -> Result<Vec<u8>, Fault> {
        self.call("screenshot", DEADLINE, self.process.screenshot(Default::default())).await
    }
}

impl Companion {
    /// `is_first` says that no companion has served this boot yet.
    pub async fn start(
        target: &Target,
        is_first: bool,
        progress: StartProgress<'_>,
    ) -> Result<Self, StartFailure> {
        let Target { machine, udid, redactor, .. } = target;
        let process = machine.start_companion(udid, redactor.clone(), progress).await?;
        *lock(&target.companion) = Some(Arc::downgrade(&process));
        let mut companion = Companion {
            signal: QuietSignal::start(process.clone()),
            process,
            redactor: redactor.clone(),
            started: Instant::now(),
            description: None,
            has_actions: None,
            bridge: Bridge::Warm,
            first_read_deadline: if is_first { FIRST_READ_AFTER_BOOT } else { FIRST_USE_DEADLINE },
            has_read: false,
            has_sent: false,
            held_tap: None,
        };
        match companion.warm_up().await {
            Err(Fault::Lost(why)) => {
                Err(Code::Device.with(format!("{why} just after it started")))?
            }
            // This is the last chance before a `launch`, after which the cure would end an app.
            Err(Fault::ServiceHung) => _ = target.restart_backboard().await,
            // Any other fault is the simulator's, and the next read will report it.
            _ => {}
        }
        Ok(companion)
    }

    async fn warm_up(&mut self) -> Result<(), Fault> {
        self.probe().await?;
        let first_read = self.read(Reader::Best(Detail::Usual), None).await;
        // The quiet signal also comes from the reader inside the simulator, so it needs that reader.
        let is_due = self.bridge != Bridge::Absent || !self.has_actions();
        if let Some(mut activity) = self.signal.activity().filter(|_| is_due) {
            _ = timeout(QUIESCENCE_START, activity.wait_for(Option::is_some)).await;
        }
        let Companion { description, has_actions, bridge, .. } = self;
        info!(?description, ?has_actions, ?bridge, "probed the companion");
        first_read.map(drop)
    }

    /// Makes the probes that have had no answer yet. It fails only if the companion is lost.
    async fn probe(&mut self) -> Result<(), Fault> {
        if self.description.is_none() {
            self.describe().await?;
        }
        if self.has_actions.is_none() {
            // A companion that has actions rejects an empty one as invalid.
            let answer = async {
                match self.process.accessibility_action(Default::default()).await {
                    Err(status) if status.code() == InvalidArgument => Ok(true),
                    Err(status) if status.code() == Unimplemented => Ok(false),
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
        // A companion that has no description to give has answered too.
        let answer = async {
            match self.process.describe().await {
                Err(status) if status.code() == Unimplemented => Ok(Default::default()),
                answer => answer,
            }
        };
        if let Some(answer) = unless_lost(self.call("describe", DEADLINE, answer).await)? {
            let target = answer.target_description.unwrap_or_default();
            let size = target.screen_dimensions.unwrap_or_default();
            let size = Rect::sized(size.width_points as f64, size.height_points as f64);
            let display = Some(size).filter(|size| !size.is_empty());
            let knows_displays = !target.displays.is_empty();
            self.description = Some(Description { display, knows_displays });
        }
        Ok(())
    }

    pub fn display(&self) -> Option<Rect> {
        self.description?.display
    }

    /// Why this companion is slower than a current one, if it is.
    pub fn limitation(&self) -> Option<&'static str> {
        Some(match self.bridge {
            Bridge::Absent if !self.has_actions() => {
                "this companion is 1.1.8 or older: it has only the host-side reader, no actions and no quiet signal"
            }
            Bridge::Absent => {
                "the companion's Resources folder is missing, so it has only the host-side reader"
            }
            Bridge::Slow => {
                "this companion is a 1.5.0 beta: its full reader is slow and it has no quiet signal"
            }
            Bridge::Warm if self.signal.exists() => return None,
            Bridge::Warm => {
                "this companion is older than 1.6.3: it has no quiet signal, so settling compares trees"
            }
        })
    }

    fn read_request(&self, reader: IdbReader, at: Option<Point>) -> idb::AccessibilityInfoRequest {
        let format = match at {
            Some(_) => Format::Legacy,
            None if self.has_actions() => Format::Complete,
            None => Format::Nested,
        };
        let mut keys = vec!["AXLabel", "AXValue", "AXUniqueId", "type", "frame", "pid", "traits"];
        if reader == IdbReader::Ax {
            keys.extend(["subrole", "role_description", "enabled"]);
            // It costs a round trip for each node, so only point reads ask for it.
            keys.extend(at.map(|_| "placeholder"));
        }
        let (point, keys) = (at.map(hid::point), keys.into_iter().map_into().collect());
        idb::AccessibilityInfoRequest { point, keys, format: format.into(), backend: reader.into() }
    }

    async fn read_with(&self, request: idb::AccessibilityInfoRequest) -> Result<String, Fault> {
        let deadline = if self.has_read { DEADLINE } else { self.first_read_deadline };
        let name = if request.point.is_some() { "read point" } else { "read" };
        self.call(name, deadline, self.process.accessibility_info(request)).await
    }

    /// False, with nothing sent, on older companions: they read slowly or not at all during a touch.
    pub fn begin_tap(&mut self, tap: HeldTap) -> bool {
        if self.bridge == Bridge::Warm {
            self.held_tap = Some(TapStream::begin(self.process.clone(), tap));
        }
        self.bridge == Bridge::Warm
    }

    /// `None` if it began no tap.
    pub async fn end_tap(&mut self, slides_away: bool) -> Option<Result<(), Fault>> {
        let ending = self.held_tap.take()?.end(slides_away);
        Some(self.write("tap", self.hid_deadline(), ending).await.map(|()| self.has_sent = true))
    }

    /// The HID event swaps left and right on some runtimes, so it is used only where there is no call.
    async fn rotate(&mut self, to: Orientation) -> Result<(), Fault> {
        let request =
            idb::SetOrientationRequest { orientation: hid::orientation(to.mirrored()).into() };
        match self.write("rotate", self.hid_deadline(), self.process.set_orientation(request)).await
        {
            Err(Fault::Unsupported(_)) => {
                self.perform("rotate", Gesture::of(&Input::Rotate(to))).await
            }
            done => done,
        }
    }

    async fn perform(&mut self, name: &str, gesture: Gesture) -> Result<(), Fault> {
        let (deadline, events) = (gesture.duration + self.hid_deadline(), gesture.into_stream().1);
        self.write(name, deadline, self.process.hid(events)).await.map(|()| self.has_sent = true)
    }

    fn hid_deadline(&self) -> Duration {
        if self.has_sent { DEADLINE } else { FIRST_USE_DEADLINE }
    }

    pub async fn orientation(&self) -> Option<Orientation> {
        let reply = self.call("get_orientation", DEADLINE, self.process.get_orientation()).await;
        interface_orientation(reply.ok()?)
    }

    /// Until the probe answers, the companion is taken to be a current one.
    fn has_actions(&self) -> bool {
        self.has_actions.unwrap_or(true)
    }

    /// Whether [`Reader::Host`] is another reader than the best one for this detail.
    pub fn has_two_readers(&self, detail: Detail) -> bool {
        self.reader(Reader::Best(detail)) != IdbReader::Ax
    }

    fn reader(&self, wanted: Reader) -> IdbReader {
        match (self.bridge, wanted) {
            (Bridge::Warm, Reader::Best(_)) | (Bridge::Slow, Reader::Best(Detail::Thorough)) => {
                IdbReader::AxbridgePersistent
            }
            _ => IdbReader::Ax,
        }
    }

    async fn call<T>(&self, name: &str, limit: Duration, call: impl Call<T>) -> Result<T, Fault> {
        self.logged(name, self.await_answer(limit, call, false)).await
    }

    async fn write(&self, name: &str, limit: Duration, call: impl Call<()>) -> Result<(), Fault> {
        self.logged(name, self.await_answer(limit, call, true)).await
    }

    async fn logged<T>(&self, name: &str, call: impl Call<T, Fault>) -> Result<T, Fault> {
        let began = Instant::now();
        let answer = call.await;
        let ms = began.elapsed().as_millis();
        let why = |fault: &Fault| self.redactor.redacted(&fault.to_string());
        match &answer {
            Ok(_) => debug!(call = name, ms, ok = true, "device call"),
            Err(it) if it.is_routine() => debug!(call = name, ms, "device call: {}", why(it)),
            Err(it) => warn!(call = name, ms, "device call failed: {}", why(it)),
        }
        answer
    }

    /// Status codes do not tell a slow companion from a dead one, so we watch the clock and the process.
    async fn await_answer<T>(
        &self,
        limit: Duration,
        call: impl Call<T>,
        is_write: bool,
    ) -> Result<T, Fault> {
        let timed_out = |_| format!("the companion gave no answer in {} s", limit.as_secs());
        let exited = || wait_for_exit(self.process.exit());
        let reply = tokio::select! {
            biased;
            reply = timeout(limit, call) => reply.map_err(timed_out),
            why = exited() => Err(why),
        };
        let status = match reply.map_err(Fault::Lost)? {
            Ok(reply) => return Ok(reply),
            Err(status) => status,
        };
        // Only an error of the transport has a source. The rest come from the companion itself.
        let is_transport = std::error::Error::source(&status).is_some();
        Err(match status.code() {
            Unimplemented => Fault::Unsupported("this"),
            code if is_transport || matches!(code, Unavailable | Cancelled) => {
                let why = timeout(Duration::from_millis(100), exited()).await;
                Fault::Lost(why.unwrap_or("the connection to the companion broke".into()))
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

/// Only the loss of the companion is an error. Any other fault gives `None`.
fn unless_lost<T>(answer: Result<T, Fault>) -> Result<Option<T>, Fault> {
    match answer {
        Err(lost @ Fault::Lost(_)) => Err(lost),
        answer => Ok(answer.ok()),
    }
}
