//! The driver. A step gets a screen in three ways: it observes, acts, or waits until.

use tokio_util::sync::CancellationToken;

use super::observation::Observation;
use super::observer::{Look, Observer, Waits};
use super::reads::RETRY;
use super::survey;
use crate::common::prelude::*;
use crate::device::{
    Abilities, AppControl, Conventions, Device, Input, LaunchOptions, Recorder, StateControl,
    Trouble,
};
use crate::engine::apps::crashes::AppWatch;
use crate::engine::memory::journal::SharedJournal;
use crate::engine::report::Change;
use crate::engine::report::{Crash, FileRole, OutputFile, Timing};
use crate::engine::settle::reaction::{Reaction, SettleOptions};
use crate::engine::settle::table::LATE_EFFECT;
use crate::engine::settle::waiting::POLL;
use crate::engine::timeline::events::TouchMark;
use crate::engine::touch::doubt::TouchDoubt;
use crate::screen::{Element, Node, Point, Snapshot};

/// Every observation has its secrets masked, and comes after a check that the app is alive.
pub struct Driver {
    pub(in crate::engine) observer: Observer,
    pub(in crate::engine) request: RequestState,
    pub journal: SharedJournal,
    /// It is here and not in the journal, so that a panic ends the recording.
    pub recorder: Option<Box<dyn Recorder>>,
}

#[derive(Default)]
pub struct RequestState {
    watch: AppWatch,
    /// In a request without steps, the app's death is news but no failure.
    has_steps: bool,
    step_has_acted: bool,
    files: Vec<OutputFile>,
    /// The step's, for watchers.
    pub touches: Vec<TouchMark>,
    pub touch_doubt: Option<TouchDoubt>,
    /// The screen before the step's first input.
    step_baseline: Option<Arc<Observation>>,
    acted_at: Option<Instant>,
    summary: RequestSummary,
}

/// What happened in the course of a request, for its report.
#[derive(Default)]
pub struct RequestSummary {
    /// The screen before the first input.
    pub baseline: Option<Arc<Observation>>,
    pub timing: Timing,
    pub has_launched: bool,
    pub waits: Waits,
    pub crash: Option<Crash>,
    pub hints: Vec<Message>,
}

/// What steps use.
impl Driver {
    /// An empty tree is waited out, then treated, and then an error.
    pub async fn observe(&mut self, look: Look) -> Result<Arc<Observation>> {
        let seen = self.observer.look(look).await;
        self.checked(seen).await
    }

    /// As [`Look::Ready`], for actions that need no element and may be the way out of a screen
    /// that cannot be read.
    pub async fn observe_if_readable(&mut self) -> Result<Option<Arc<Observation>>> {
        let seen = match self.observer.glance().await {
            Err(failure) if failure.code == Code::Cancelled => Err(failure),
            seen => Ok(seen.ok()),
        };
        self.checked(seen).await
    }

    /// Sends each input once, and gives the screen that shows `expected`, or else the last one.
    pub async fn act(
        &mut self,
        inputs: impl IntoIterator<Item = Input, IntoIter: Send> + Send,
        expected: impl Fn(&Observation) -> bool + Send + Sync,
    ) -> Result<Arc<Observation>> {
        for input in inputs {
            self.send(input).await?;
        }
        let deadline = Instant::now() + LATE_EFFECT;
        let seen = match self.observer.await_effect(&expected).await {
            Ok(_) => self.observer.look(Look::Settled).await,
            Err(failure) => Err(failure),
        };
        let seen = self.checked(seen).await?;
        if expected(&seen) {
            return Ok(seen);
        }
        if self.until(&expected, deadline).await?.is_some_and(|seen| expected(&seen)) {
            self.note_unlisted_effect();
        }
        self.observe(Look::Settled).await
    }

    /// After input, gives the first read within `patience` that shows `expected`. The screen may
    /// not be at rest then, so the input's effect is left to the next observation all the same.
    pub async fn glimpse(
        &mut self,
        patience: Duration,
        expected: impl Fn(&Observation) -> bool + Send + Sync,
    ) -> Result<Option<Arc<Observation>>> {
        let (deadline, options) = (Instant::now() + patience, self.options());
        // The caller has asked for a wait of its own after each input.
        while options.settle_ms.is_none() && !options.confirm {
            let seen = self.observe(Look::Now).await?;
            if expected(&seen) && !self.is_too_old(&seen) {
                return Ok(Some(seen));
            } else if Instant::now() >= deadline {
                break;
            }
            self.observer.sleep_until(seen.began + POLL).await?;
        }
        Ok(None)
    }

    /// Reads until `holds` is true of a screen at rest. At the deadline it gives the last read,
    /// which is `None` if the tree was empty.
    pub async fn until(
        &mut self,
        holds: impl Fn(&Observation) -> bool + Send + Sync,
        deadline: Instant,
    ) -> Result<Option<Arc<Observation>>> {
        loop {
            let is_last_try = Instant::now() >= deadline;
            let seen = match self.observer.try_for(&holds).await {
                // An app that hangs may come back.
                Err(failure) if failure.code == Code::Unreadable && Instant::now() < deadline => {
                    Ok(None)
                }
                seen => seen,
            };
            if is_last_try || !seen.as_ref().is_ok_and(|it| !it.as_deref().is_some_and(&holds)) {
                self.request.watch.doubt();
                return self.checked(seen).await;
            }
            self.checked(Ok(())).await?;
            self.observer.pause_until(Instant::now() + RETRY).await?;
        }
    }

    /// An earlier step's input that has had no clear answer may still open another
    /// page. This waits for that before the old page is touched, and says whether it had to.
    pub async fn await_sequel(
        &mut self,
        seen: &Observation,
        element: Option<&Element>,
    ) -> Result<bool> {
        let Some(deadline) = self.observer.take_doubt_about(element) else { return Ok(false) };
        self.until(|now| now.since(seen).page, deadline).await?;
        Ok(true)
    }

    /// Whether a read is too old to touch the screen by, because it or a point read was slow.
    pub fn is_too_old(&self, seen: &Observation) -> bool {
        seen.began.elapsed() > self.observer.reads.limits.longest_aim()
    }

    /// What a field shows while it is empty, if the device can say.
    pub async fn placeholder_of(&mut self, field: &Element) -> Result<Option<String>> {
        match &field.placeholder {
            Some(known) => Ok(Some(known.clone())),
            None => self.observer.device.read_placeholder(field.point).await,
        }
    }

    /// What is on top at a point, even if it is another process's.
    pub async fn node_at(&mut self, at: Point, seen: &Observation) -> Result<Option<Node>> {
        survey::read_point(at, seen, &mut *self.observer.device, &self.journal).await
    }

    /// Leaves a file for the caller, even if the step then fails.
    pub fn hand_over(&mut self, role: FileRole, path: &Path, stored: PathBuf) {
        self.request.files.push(OutputFile { step: 0, path: path.into(), stored, role });
    }

    pub fn take_files(&mut self, step: usize) -> Vec<OutputFile> {
        self.request.files.drain(..).map(|file| OutputFile { step, ..file }).collect()
    }

    /// For a step that did what it says, which may not be what was meant.
    pub fn hint(&mut self, hint: impl Into<Message>) {
        self.request.summary.hints.push(hint.into());
    }

    /// Launches an app and watches it from here on. Gives its process id.
    pub async fn launch(&mut self, options: &LaunchOptions) -> Result<u32> {
        let (began, at) = (Instant::now(), SystemTime::now());
        let pid = self.apps().launch(options).await?;
        self.note_action((began, at));
        self.request.watch.note_launch(&options.app_id, pid, at, &self.journal);
        // `launch` does its own waiting.
        (self.observer.pending, self.observer.futile_inputs) = (None, 0);
        self.request.summary.has_launched = true;
        Ok(pid)
    }

    /// After a change that may end an app. Says whether a watched app ended, which is no crash.
    pub async fn excuse_exit(&mut self, app_id: &str) -> bool {
        AppWatch::excuse_exit(app_id, &*self.apps(), &self.journal).await
    }

    /// Lets time pass, after which earlier reads are void.
    pub async fn pause_until(&mut self, end: Instant) -> Result<()> {
        self.observer.pause_until(end).await?;
        self.request.watch.doubt();
        Ok(())
    }

    /// As [`Driver::pause_until`], for a long pause that watchers may want to see into.
    pub async fn pause_open_to_watchers(&mut self, end: Instant) -> Result<()> {
        self.observer.pause_open_to_watchers(end).await?;
        self.request.watch.doubt();
        Ok(())
    }

    /// For an effect that was seen, though not in the tree.
    pub fn note_unlisted_effect(&mut self) {
        (self.observer.waits.saw_effect, self.observer.futile_inputs) = (true, 0);
    }

    /// For input that had no way to show an effect, and so is no sign of dead input.
    pub fn excuse_silence(&mut self) {
        self.observer.futile_inputs = 0;
    }

    /// Whether the screen is what an app's death left.
    pub fn has_app_died(&self) -> bool {
        self.journal.lock().apps.is_death_on_screen
    }

    /// Until when a target that is not usable yet is awaited. After an earlier step's input, it
    /// may be a part of the effect.
    pub fn target_deadline(&self) -> Instant {
        let usual = Instant::now() + self.observer.reads.limits.label_wait();
        let after_input = self.request.acted_at.map(|at| at + LATE_EFFECT);
        let unanswered = self.observer.unanswered.as_ref().map(|(_, until)| *until);
        after_input.into_iter().chain(unanswered).fold(usual, Instant::max)
    }

    /// Whether the app says that it is animating or working.
    pub fn is_app_busy(&self) -> bool {
        self.observer.device.activity().borrow().is_some_and(|it| !it.quiet)
    }

    pub fn options(&self) -> SettleOptions {
        self.observer.options
    }

    pub async fn abilities(&mut self) -> Result<Abilities> {
        self.observer.device.connect().await
    }

    pub fn conventions(&self) -> &'static Conventions {
        self.observer.device.conventions()
    }

    pub fn advice(&self, trouble: Trouble) -> Message {
        (self.conventions().advice)(trouble)
    }

    pub fn apps(&self) -> Arc<dyn AppControl> {
        self.observer.device.apps()
    }

    pub fn state(&self) -> Arc<dyn StateControl> {
        self.observer.device.state()
    }

    pub async fn screenshot(&mut self) -> Result<Vec<u8>> {
        self.observer.device.screenshot().await
    }

    /// The listing that an index refers to.
    pub fn shown_listing(&self) -> Option<Arc<Snapshot>> {
        self.journal.seen.lock().agents.listing()
    }
}

/// What is used around the steps.
impl Driver {
    pub fn new(device: Box<dyn Device>, journal: SharedJournal) -> Driver {
        Driver {
            observer: Observer::new(device, journal.clone()),
            journal,
            request: RequestState::default(),
            recorder: None,
        }
    }

    /// Cancelling takes effect between gestures, never inside one.
    pub async fn begin_request(
        &mut self,
        options: SettleOptions,
        fallback_only: bool,
        cancel: CancellationToken,
    ) {
        self.request = RequestState::default();
        // A new claim forgets the last holder's recording.
        self.recorder.take_if(|_| self.journal.lock().recording.is_none());
        self.observer.begin_request(options, cancel);
        self.observer.device.begin_request(fallback_only).await;
    }

    pub async fn begin_step(&mut self, options: SettleOptions) -> Result<()> {
        (self.observer.options, self.request.has_steps, self.request.step_has_acted) =
            (options, true, false);
        self.request.step_baseline = None;
        self.observer.sleep_until(Instant::now()).await
    }

    /// Waits for input that the step left pending, and says what that changed. In a batch, silence
    /// and small changes are not taken for the app's last word.
    pub async fn await_step(&mut self, is_in_batch: bool) -> Result<Option<Change>> {
        let change = match is_in_batch {
            true => self.observer.settle_patiently().await,
            false => self.observer.settle().await,
        };
        let change = self.checked(change).await?;
        let doubt = self.request.touch_doubt.take().filter(|_| change.is_some());
        let is_answered = change == Some(Change::Clear) || self.observer.has_prompt_change;
        doubt.zip(self.latest()).map_or(Ok(()), |(doubt, now)| doubt.settle(&now, is_answered))?;
        Ok(change)
    }

    /// The last read, however old.
    pub fn latest(&self) -> Option<Arc<Observation>> {
        self.observer.reads.latest()
    }

    /// The screen before the request's first input, or else the last read.
    pub fn first_screen(&self) -> Option<Arc<Observation>> {
        self.request.summary.baseline.clone().or_else(|| self.latest())
    }

    /// The screen on which the step found its target.
    pub fn step_screen(&self) -> Option<Arc<Observation>> {
        self.request.step_baseline.clone().or_else(|| self.latest())
    }

    /// Says whether the step did anything to the device.
    pub fn step_has_acted(&self) -> bool {
        self.request.step_has_acted
    }

    pub fn end_request(&mut self) -> RequestSummary {
        RequestSummary {
            waits: self.observer.end_request(),
            crash: self.request.watch.take_crash(&*self.apps(), &self.journal),
            ..std::mem::take(&mut self.request.summary)
        }
    }

    /// A death explains whatever else went wrong, so it comes first.
    async fn checked<T>(&mut self, result: Result<T>) -> Result<T> {
        if result.as_ref().is_err_and(|it| matches!(it.code, Code::Cancelled | Code::AppCrashed)) {
            return result;
        }
        let (latest, apps) = (self.latest(), self.apps());
        let has_died = self.request.watch.check(latest.as_deref(), &*apps, &self.journal).await;
        match has_died {
            _ if !self.request.has_steps => result,
            Ok(true) => bail!(AppCrashed, "the app died"),
            Ok(false) => result,
            Err(doubt) => result.and(Err(doubt)),
        }
    }

    pub fn note_action(&mut self, (began, at): (Instant, SystemTime)) -> &mut Reaction {
        self.request.watch.doubt();
        self.request.touch_doubt = None;
        self.request.step_baseline = self.step_screen();
        let is_first = self.request.acted_at.is_none();
        (self.request.step_has_acted, self.request.acted_at) = (true, Some(Instant::now()));
        let summary = &mut self.request.summary;
        summary.timing.act += began.elapsed();
        summary.baseline = summary.baseline.take().or(self.observer.reads.latest());
        let reaction = self.observer.note_action();
        let mut journal = self.journal.lock();
        journal.apps.is_death_on_screen = false;
        if is_first {
            journal.last_action = Some(at);
        }
        reaction
    }
}
