//! The driver's state, and the beginning and end of a request or a step.

use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::observation::Observation;
use super::reader::Reader;
use crate::common::prelude::*;
use crate::device::{
    Abilities, AppControl, Conventions, Device, Orientation, Recorder, StateControl, Trouble,
};
use crate::engine::memory::journal::SharedJournal;
use crate::engine::pictures::covered::CoveredPicture;
use crate::engine::report::{Crash, FileRole, OutputFile, Timing};
use crate::engine::settle::reaction::{Reaction, SettleOptions};
use crate::engine::timeline::events::TouchMark;
use crate::engine::touch::risk::TapRisk;
use crate::screen::{Element, Finding, Snapshot};

/// Its longer side, in pixels.
const SMALL_PICTURE: u32 = 900;

/// Every observation has its secrets masked, and comes after a check that the app is alive.
pub struct Driver {
    pub journal: SharedJournal,
    /// It is here and not in the journal, so that a panic ends the recording.
    pub recorder: Option<Box<dyn Recorder>>,
    pub(in crate::engine) reader: Reader,
    pub(in crate::engine) request: RequestState,
    pub(in crate::engine) input: InputState,
    /// That of a flow which is between two of its requests.
    paused: Option<Box<RequestState>>,
}

/// What earlier input has left to do or to know. It carries over to the next request.
#[derive(Default)]
pub struct InputState {
    /// Input whose effect has not been waited for yet.
    pub pending: Option<Reaction>,
    pub last: Option<LastInput>,
    pub no_touch_before: Option<Instant>,
    /// How many inputs in a row changed nothing.
    pub without_effect: u32,
    /// The screens that were scrolled from, since other input last had a clear effect.
    pub scrolled_from: Vec<Arc<Observation>>,
}

pub struct LastInput {
    pub at: Instant,
    pub before: Option<Arc<Observation>>,
    /// False if it should have changed the screen, and has changed little or nothing.
    pub has_effect: bool,
    pub tapped: Option<Element>,
    pub is_scroll: bool,
    /// The new elements that checks have found since.
    pub expected: Vec<Element>,
}

#[derive(Default)]
pub struct RequestState {
    pub began: Option<Instant>,
    pub options: SettleOptions,
    pub cancel: CancellationToken,
    /// In a request without steps, a crash is reported but is not a failure.
    pub has_steps: bool,
    /// While this is set, no recovery is attempted, and a read that hangs is abandoned.
    pub is_best_effort: bool,
    /// Whether keys may follow the pending input at once. Animations swallow only touches.
    pub may_type_now: bool,
    pub acted_at: Option<Instant>,
    /// When an app was launched whose first screen has yet to settle.
    pub launched_at: Option<Instant>,
    /// When the last action was, if the screen could not be read before it.
    pub acted_blind_at: Option<Instant>,
    /// The screen before a step's input that the app may still respond to, and until when.
    pub late_response: Option<(Arc<Observation>, Instant)>,
    /// Whether a watched app has been seen in front.
    pub has_seen_app: bool,
    /// When the system last said which apps run. An action or a wait clears it.
    pub apps_checked_at: Option<Instant>,
    pub is_optional: bool,
    /// Whether the step uses the screen, and so fails even for a crash from before this request.
    pub needs_app: bool,
    pub step_has_acted: bool,
    pub step_scrolls: bool,
    /// The screen before the step's first input.
    pub step_baseline: Option<Arc<Observation>>,
    /// The step's touches, for watchers.
    pub touches: Vec<TouchMark>,
    pub tap_risk: Option<TapRisk>,
    pub filled: Vec<Filled>,
    pub entries: VecDeque<Entry>,
    /// Whether the keyboard's layout suits the step's text, asked while its field was tapped.
    pub layout_check: Option<AbortOnDropHandle<Option<bool>>>,
    /// The screen on which a test typed text that did not show, until a check finds something new.
    pub unseen_text: Option<Arc<Observation>>,
    pub files: Vec<OutputFile>,
    pub exhibits: Exhibits,
    pub summary: RequestSummary,
}

/// What a step shows besides its sentence, even if it fails.
#[derive(Default)]
pub struct Exhibits {
    pub picture: Option<CoveredPicture>,
    pub findings: Vec<Finding>,
}

/// A field that was filled and may still have the focus.
pub struct Filled {
    pub field: Element,
    /// Unmasked.
    pub text: String,
    /// The field until it was filled. A form that is reset goes back to that, or to nothing.
    pub before: Element,
}

/// A field or a control as a step left it, in a form that has not been sent yet.
pub struct Entry {
    pub element: Element,
    pub seen: Arc<Observation>,
    /// For a control whose value is spread over several elements.
    pub reading: Option<Reading>,
}

/// Says what a control is set to, if the screen shows that.
pub type Reading = Box<dyn Fn(&Snapshot) -> Option<String> + Send + Sync>;

/// What happened in the course of a request, for its report.
#[derive(Default)]
pub struct RequestSummary {
    /// The screen before the first input.
    pub baseline: Option<Arc<Observation>>,
    pub timing: Timing,
    pub has_launched: bool,
    /// Whether any of its actions changed the screen, even if a later one changed it back.
    pub saw_effect: bool,
    pub not_settled: bool,
    pub heard_quiet: bool,
    pub crash: Option<Crash>,
    pub hints: Vec<Message>,
}

impl Driver {
    pub fn new(device: Box<dyn Device>, journal: SharedJournal) -> Driver {
        let reader = Reader::new(device, journal.clone());
        let (request, input) = Default::default();
        Driver { journal, recorder: None, reader, request, input, paused: None }
    }

    pub fn begin_request(&mut self, options: SettleOptions, cancel: CancellationToken) {
        let last = std::mem::take(&mut self.request);
        if last.options.part.goes_on {
            self.paused = Some(last.into());
        }
        if self.paused.is_none() {
            self.journal.lock().apps.end_watches_of_flow();
        }
        let flow = *self.paused.take_if(|_| options.part.continues).unwrap_or_default();
        self.request = RequestState {
            began: flow.began.or(Some(Instant::now())),
            options,
            cancel,
            acted_at: flow.acted_at,
            late_response: flow.late_response,
            has_seen_app: flow.has_seen_app,
            filled: flow.filled,
            entries: flow.entries,
            unseen_text: flow.unseen_text,
            ..RequestState::default()
        };
        // A new claim forgets the last holder's recording.
        self.recorder.take_if(|_| self.journal.lock().recording.is_none());
    }

    pub fn begin_step(
        &mut self,
        options: SettleOptions,
        is_optional: bool,
        needs_app: bool,
    ) -> Result<()> {
        // Any other step of the holder's shows that the flow was given up.
        if self.paused.take_if(|_| !options.is_onlooker).is_some() {
            self.journal.lock().apps.end_watches_of_flow();
        }
        let request = &mut self.request;
        (request.is_optional, request.needs_app) = (is_optional, needs_app);
        (request.options, request.has_steps) = (options, true);
        (request.step_has_acted, request.step_baseline) = (false, None);
        (request.step_scrolls, request.layout_check) = (false, None);
        self.check_cancelled()
    }

    /// Leaves a file for the caller, even if the step then fails.
    pub fn add_output_file(&mut self, role: FileRole, path: &Path, stored: PathBuf) {
        self.request.files.push(OutputFile { step: 0, path: path.into(), stored, role });
    }

    pub fn exhibits(&mut self) -> &mut Exhibits {
        &mut self.request.exhibits
    }

    pub fn take_files(&mut self, step: usize) -> Vec<OutputFile> {
        self.request.files.drain(..).map(|file| OutputFile { step, ..file }).collect()
    }

    /// Adds a warning for a step that succeeded, but may not have done what the caller meant.
    pub fn hint(&mut self, hint: impl Into<Message>) {
        self.request.summary.hints.push(hint.into());
    }

    /// The last read, however old.
    pub fn latest(&self) -> Option<Arc<Observation>> {
        self.reader.latest()
    }

    /// The screen before the request's first input, or else the last read.
    pub fn first_screen(&self) -> Option<Arc<Observation>> {
        self.request.summary.baseline.clone().or_else(|| self.latest())
    }

    /// The screen on which the step found its target.
    pub fn step_screen(&self) -> Option<Arc<Observation>> {
        self.request.step_baseline.clone().or_else(|| self.latest())
    }

    pub fn step_has_acted(&self) -> bool {
        self.request.step_has_acted
    }

    pub fn request_has_acted(&self) -> bool {
        self.request.acted_at.is_some()
    }

    /// The listing that an index refers to.
    pub fn shown_listing(&self) -> Option<Arc<Snapshot>> {
        self.journal.seen.lock().agents.listing()
    }

    pub fn options(&self) -> SettleOptions {
        self.request.options
    }

    pub async fn abilities(&mut self) -> Result<Abilities> {
        self.reader.device.connect().await
    }

    pub fn conventions(&self) -> &'static Conventions {
        self.reader.device.conventions()
    }

    pub fn advice(&self, trouble: Trouble) -> Message {
        (self.conventions().advice)(trouble)
    }

    pub fn apps(&self) -> Arc<dyn AppControl> {
        self.reader.device.apps()
    }

    pub fn state(&self) -> Arc<dyn StateControl> {
        self.reader.device.state()
    }

    pub async fn orientation(&mut self) -> Option<Orientation> {
        self.reader.device.orientation().await
    }

    /// Says, once, that the device has been cured of something that lasts until an app is relaunched.
    pub fn take_need_to_relaunch(&mut self) -> bool {
        self.reader.device.take_need_to_relaunch()
    }

    pub async fn screenshot(&mut self) -> Result<Vec<u8>> {
        self.reader.device.screenshot().await
    }

    /// A picture that is good enough to show a change, and quicker than a screenshot.
    pub async fn small_picture(&mut self) -> Result<Vec<u8>> {
        self.reader.device.camera().take(Some(SMALL_PICTURE)).await
    }

    pub(super) async fn sleep_until(&mut self, end: Instant) -> Result<()> {
        if end > Instant::now() {
            self.request.cancel.run_until_cancelled(tokio::time::sleep_until(end)).await;
        }
        self.check_cancelled()
    }

    pub(super) fn check_cancelled(&self) -> Result<()> {
        if self.request.cancel.is_cancelled() {
            bail!(Cancelled, "the caller went away");
        }
        Ok(())
    }
}
