//! The driver. A step gets a screen in three ways: it observes, acts, or waits until.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures_util::future::BoxFuture;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::app_watch::{self, AppWatch};
use super::observation::Observation;
use super::reads::{RETRY, Reads};
use super::settle::{self, Reaction, SAFE_WAIT, SettleOptions, Verdict};
use crate::device::{
    Abilities, AppControl, ConnectionId, Device, Input, LaunchOptions, Mask, Trouble,
};
use crate::engine::journal::SharedJournal;
use crate::engine::report::{Crash, Timing};
use crate::failure::{Code, Result, bail};
use crate::screen::{Element, Hit, Tree};

/// An app gives an empty tree for about a second while it starts.
const EMPTY_FOR_AT_MOST: Duration = Duration::from_secs(2);
/// After acting on a screen that cannot be read, reads go on failing until that screen has left.
const UNREADABLE_FOR_AT_MOST: Duration = Duration::from_secs(3);
const CONFIRMING_READS: u32 = 10;

/// Every observation has its secrets masked, and comes after a check that the app is alive.
pub struct Driver {
    device: Box<dyn Device>,
    journal: SharedJournal,
    reads: Reads,
    /// Input whose effect has not been waited for yet.
    pending: Option<Reaction>,
    no_input_before: Instant,
    /// The back end that gave the last read or point read.
    checked_on: Option<ConnectionId>,
    /// Inputs in a row that changed nothing.
    futile_inputs: u32,
    request: RequestState,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    /// At rest, with the effect of earlier input: the one to report on.
    Settled,
    /// Settled, and taking touches again: the one to aim by.
    Ready,
    /// Settled, and not from the cache.
    Fresh,
    /// One read, in the middle of a step whose input is still to be waited for.
    Now,
}

#[derive(Default)]
struct RequestState {
    options: SettleOptions,
    cancel: CancellationToken,
    watch: AppWatch,
    /// In a request without steps, the app's death is news but no failure.
    has_steps: bool,
    step_has_acted: bool,
    acted_blind_at: Option<Instant>,
    summary: RequestSummary,
}

/// What happened in the course of a request, for its report.
#[derive(Default)]
pub struct RequestSummary {
    /// The screen before the first input.
    pub baseline: Option<Arc<Observation>>,
    pub timing: Timing,
    pub has_launched: bool,
    pub not_settled: bool,
    pub heard_quiet: bool,
    pub futile_inputs: u32,
    pub crash: Option<Crash>,
}

/// What steps use.
impl Driver {
    /// An empty tree is waited out, then treated, and then an error.
    pub async fn observe(&mut self, look: Look) -> Result<Arc<Observation>> {
        let seen = self.look(look, true).await;
        self.checked(seen).await
    }

    /// As [`Look::Ready`], for actions that need no element and may be the way out of a screen
    /// that cannot be read.
    pub async fn observe_if_readable(&mut self) -> Result<Option<Arc<Observation>>> {
        let seen = match self.look(Look::Ready, false).await {
            Err(failure) if failure.code == Code::Cancelled => Err(failure),
            seen => Ok(seen.ok()),
        };
        self.checked(seen).await
    }

    /// Sends each input once, and gives the screen that shows `expected`, or else the last one.
    ///
    /// A fixed wait or an unrelated change can end the settling early, so the effect gets longer.
    pub async fn act(
        &mut self,
        inputs: impl IntoIterator<Item = Input, IntoIter: Send> + Send,
        expected: impl Fn(&Observation) -> bool + Send + Sync,
    ) -> Result<Arc<Observation>> {
        for input in inputs {
            self.send(input).await?;
        }
        let deadline = Instant::now() + SAFE_WAIT * 2;
        let seen = self.observe(Look::Settled).await?;
        if expected(&seen) {
            return Ok(seen);
        }
        self.until(expected, deadline).await?;
        self.observe(Look::Settled).await
    }

    /// Reads until `holds` is true of a screen at rest. At the deadline it gives the last read,
    /// which is `None` if the tree was empty.
    pub async fn until(
        &mut self,
        holds: impl Fn(&Observation) -> bool + Send + Sync,
        deadline: Instant,
    ) -> Result<Option<Arc<Observation>>> {
        let seen = self.poll(holds, deadline).await;
        self.request.watch.doubt();
        self.checked(seen).await
    }

    /// Sends input once, and leaves its effect to the next observation.
    pub async fn send(&mut self, input: Input) -> Result<()> {
        self.sleep_until(self.no_input_before).await?;
        let (began, at) = (Instant::now(), SystemTime::now());
        let sent =
            self.device.send(&input, self.checked_on.filter(|_| input.rests_on_a_read())).await;
        if sent.as_ref().is_err_and(|failure| failure.code != Code::OutcomeUnknown) {
            return sent;
        }
        let reaction = self.note_action(began, at);
        reaction.expect_answer_to(&input);
        reaction.counts_as_input &= sent.is_ok();
        sent
    }

    /// Asks the device what is on top at the element's point.
    pub async fn hit_test(&mut self, seen: &Observation, element: &Element) -> Result<Hit> {
        let nodes = self.device.read_point(element.point).await?.into_iter().collect();
        self.checked_on = Some(self.device.connection());
        let mut found = Tree { nodes, app: seen.tree().app.clone(), ..Tree::default() };
        self.journal.lock().secrets.mask_tree(&mut found);
        Ok(seen.snapshot.judge(element, found.nodes.first()))
    }

    /// Launches an app and watches it from here on. Gives its process id.
    pub async fn launch(&mut self, options: &LaunchOptions) -> Result<u32> {
        let (began, at) = (Instant::now(), SystemTime::now());
        let pid = self.device.apps().launch(options).await?;
        self.note_action(began, at);
        self.request.watch.note_launch(&options.bundle, pid, at, &self.journal);
        (self.pending, self.futile_inputs, self.request.summary.has_launched) = (None, 0, true);
        Ok(pid)
    }

    /// Runs a call that changes the apps, and may change the screen up to `patience` later.
    pub async fn change_apps<T>(
        &mut self,
        patience: Duration,
        change: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        self.observe_if_readable().await?;
        let (began, at) = (Instant::now(), SystemTime::now());
        let outcome = change.await?;
        let reaction = self.note_action(began, at);
        (reaction.patience, reaction.counts_as_input) = (patience.max(SAFE_WAIT), false);
        Ok(outcome)
    }

    /// After a change that may end an app. Says whether the launched app ended, which is no crash.
    pub async fn excuse_exit(&mut self, bundle: &str) -> bool {
        self.request.watch.excuse_exit(bundle, &*self.device.apps(), &self.journal).await
    }

    /// Lets time pass, after which earlier reads are void.
    pub async fn pause_until(&mut self, end: Instant) -> Result<()> {
        self.sleep_until(end).await?;
        self.reads.void();
        self.request.watch.doubt();
        Ok(())
    }

    pub fn is_watching_app(&self) -> bool {
        app_watch::watched(&self.journal).is_some()
    }

    /// Whether this request has found the launched app dead.
    pub fn has_app_died(&self) -> bool {
        self.request.watch.has_died()
    }

    /// How long a target that is not usable yet is awaited.
    pub fn target_wait(&self) -> Duration {
        self.reads.limits().label_wait()
    }

    pub fn options(&self) -> SettleOptions {
        self.request.options
    }

    pub async fn abilities(&mut self) -> Result<Abilities> {
        self.device.connect().await
    }

    pub fn advice(&self, trouble: Trouble) -> String {
        self.device.advice(trouble)
    }

    pub fn apps(&self) -> Arc<dyn AppControl> {
        self.device.apps()
    }

    pub fn journal(&self) -> &SharedJournal {
        &self.journal
    }
}

/// What the engine uses around the steps.
impl Driver {
    pub fn new(device: Box<dyn Device>, journal: SharedJournal) -> Driver {
        Driver {
            device,
            journal,
            reads: Reads::new(),
            pending: None,
            no_input_before: Instant::now(),
            checked_on: None,
            futile_inputs: 0,
            request: RequestState::default(),
        }
    }

    /// Cancelling takes effect between gestures, never inside one.
    pub async fn begin_request(
        &mut self,
        options: SettleOptions,
        fallback_only: bool,
        cancel: CancellationToken,
    ) {
        self.request = RequestState { options, cancel, ..RequestState::default() };
        self.device.begin_request(fallback_only).await;
    }

    pub async fn begin_step(&mut self, options: SettleOptions) -> Result<()> {
        (self.request.options, self.request.has_steps, self.request.step_has_acted) =
            (options, true, false);
        self.sleep_until(Instant::now()).await
    }

    /// Waits for input that the step left pending, and says whether that changed the screen.
    pub async fn await_step(&mut self) -> Result<Option<bool>> {
        let changed = self.settle().await;
        self.checked(changed).await
    }

    /// Says whether the step did anything to the device.
    pub fn step_has_acted(&self) -> bool {
        self.request.step_has_acted
    }

    pub fn end_request(&mut self) -> RequestSummary {
        let summary = std::mem::take(&mut self.request.summary);
        RequestSummary {
            futile_inputs: self.futile_inputs,
            crash: self.request.watch.take_crash(),
            ..summary
        }
    }

    pub async fn await_readable(&mut self) -> Result<()> {
        self.read_patiently(true).await.map(drop)
    }

    /// For answers that do not read the screen.
    pub async fn check_app(&mut self) {
        _ = self.request.watch.check(None, &*self.device.apps(), &self.journal).await;
    }

    pub async fn read_raw(&mut self) -> Result<String> {
        self.settle().await?;
        let secrets = self.journal.lock().secrets.clone();
        self.device.read_raw(&secrets).await
    }

    pub async fn screenshot(&mut self) -> Result<Vec<u8>> {
        self.device.screenshot().await
    }

    pub fn needs_healing(&self) -> BoxFuture<'static, ()> {
        self.device.needs_healing()
    }

    pub async fn heal(&mut self) {
        self.device.heal().await;
    }

    /// Ends the back end, and drops what was learned through it.
    pub async fn release(&mut self) {
        self.device.release().await;
        (self.reads, self.pending, self.futile_inputs) = (Reads::new(), None, 0);
    }
}

impl Driver {
    async fn look(&mut self, look: Look, may_recover: bool) -> Result<Arc<Observation>> {
        if look == Look::Now {
            return self.read_patiently(may_recover).await;
        }
        let mut seen = self.settle().await?.and(self.reads.latest().cloned());
        if look == Look::Ready && self.no_input_before > Instant::now() {
            self.sleep_until(self.no_input_before).await?;
            seen = None;
        }
        let cached = self.reads.current(&*self.device).filter(|_| look != Look::Fresh);
        let seen = match seen.or(cached) {
            Some(seen) => seen,
            None => self.read_patiently(may_recover).await?,
        };
        let seen = self.at_rest(seen).await?;
        if look == Look::Ready {
            self.sleep_until(self.no_input_before).await?;
        }
        Ok(seen)
    }

    async fn poll(
        &mut self,
        holds: impl Fn(&Observation) -> bool + Send + Sync,
        deadline: Instant,
    ) -> Result<Option<Arc<Observation>>> {
        self.settle().await?;
        let mut cached = self.reads.current(&*self.device);
        loop {
            let is_last_try = Instant::now() >= deadline;
            let mut seen = match cached.take() {
                Some(cached) => Some(cached),
                None => self.read_while_waiting().await?,
            };
            if let Some(passing) = seen.take_if(|seen| holds(seen)) {
                // It may hold only in passing, or on a page that is still sliding in.
                seen = Some(self.at_rest(passing).await?);
            }
            if is_last_try || seen.as_deref().is_some_and(&holds) {
                return Ok(seen);
            }
            self.checked(Ok(())).await?;
            self.sleep_until(Instant::now() + RETRY).await?;
        }
    }

    /// A death explains whatever else went wrong, so it comes first.
    async fn checked<T>(&mut self, result: Result<T>) -> Result<T> {
        if result.as_ref().is_err_and(|it| matches!(it.code, Code::Cancelled | Code::AppCrashed)) {
            return result;
        }
        let (latest, apps) = (self.reads.latest().map(Arc::as_ref), self.device.apps());
        let has_died = self.request.watch.check(latest, &*apps, &self.journal).await;
        match has_died {
            _ if !self.request.has_steps => result,
            Ok(true) => bail!(AppCrashed, "the app died"),
            Ok(false) => result,
            Err(doubt) => result.and(Err(doubt)),
        }
    }

    async fn read(&mut self) -> Result<Option<Arc<Observation>>> {
        self.checked_on = None;
        let seen = self.reads.read(&mut *self.device, &self.journal).await?;
        if let Some(seen) = &seen {
            self.checked_on = Some(seen.connection);
            self.request.watch.note_read(seen, &self.journal);
        }
        Ok(seen)
    }

    async fn read_while_waiting(&mut self) -> Result<Option<Arc<Observation>>> {
        let may_fail =
            self.request.acted_blind_at.is_some_and(|at| at.elapsed() < UNREADABLE_FOR_AT_MOST);
        match self.read().await {
            Err(why)
                if may_fail
                    && matches!(why.code, Code::Limit | Code::Unreadable | Code::Device) =>
            {
                Ok(None)
            }
            seen => seen,
        }
    }

    async fn read_patiently(&mut self, may_recover: bool) -> Result<Arc<Observation>> {
        self.device.connect().await?;
        let mut deadline = Instant::now() + EMPTY_FOR_AT_MOST;
        loop {
            let is_last_try = Instant::now() >= deadline;
            match self.read().await? {
                Some(seen) => return Ok(seen),
                None if is_last_try && may_recover => {
                    deadline = Instant::now() + self.device.recover().await?
                }
                None if is_last_try => bail!(Unreadable, "the screen cannot be read"),
                None => {}
            }
            self.sleep_until(Instant::now() + RETRY * 2).await?;
        }
    }

    /// Waits out a change that was not our doing, if `seen` may be in the middle of one.
    async fn at_rest(&mut self, seen: Arc<Observation>) -> Result<Arc<Observation>> {
        if !self.reads.is_moving() {
            return Ok(seen);
        }
        self.pending = Some(Reaction::under_way(seen, self.request.options, self.is_restless()));
        self.settle().await?;
        self.reads.latest().cloned().ok_or(Code::Unreadable.with("the screen cannot be read"))
    }

    fn note_action(&mut self, began: Instant, at: SystemTime) -> &mut Reaction {
        let latest = self.reads.latest().cloned();
        self.reads.void();
        self.request.watch.doubt();
        self.request.step_has_acted = true;
        self.request.acted_blind_at = latest.is_none().then(Instant::now);
        let summary = &mut self.request.summary;
        summary.timing.act += began.elapsed();
        summary.baseline = summary.baseline.take().or(latest.clone());
        let before = match self.pending.take() {
            Some(earlier) => earlier.before,
            None => {
                self.journal.lock().last_action = Some(at);
                latest
            }
        };
        let reaction = Reaction::to_input(before, self.request.options, self.is_restless());
        self.pending.insert(reaction)
    }

    /// Waits for the effect of pending input, and says whether the screen changed.
    async fn settle(&mut self) -> Result<Option<bool>> {
        let Some(mut reaction) = self.pending.take() else { return Ok(None) };
        let outcome = async {
            let verdict = self.await_verdict(&mut reaction).await?;
            match self.reads.latest().cloned() {
                Some(seen) => Ok((verdict, seen)),
                None => Ok((verdict, self.read_patiently(true).await?)),
            }
        };
        let outcome: Result<_> = outcome.await;
        let (verdict, seen) = match outcome {
            Ok(outcome) => outcome,
            Err(failure) => {
                // The next request must not touch a screen that is still moving.
                self.pending = Some(reaction).filter(|_| Code::Unreadable != failure.code);
                return Err(failure);
            }
        };
        self.reads.note_settled();
        self.request.summary.not_settled = matches!(verdict, Verdict::GiveUp(_));
        self.request.summary.heard_quiet |= matches!(verdict, Verdict::Quiet(_));
        let before = reaction.before.as_ref().map(|before| before.screen());
        if matches!(verdict, Verdict::Still(_))
            && before.is_none_or(|before| !before.same_in_substance(seen.screen()))
        {
            self.no_input_before = reaction.since + SAFE_WAIT;
        }
        let changed = before.is_none_or(|before| !before.same_as(seen.screen()));
        if reaction.counts_as_input {
            self.futile_inputs = if changed { 0 } else { self.futile_inputs + 1 };
        }
        Ok(Some(changed))
    }

    async fn await_verdict(&mut self, reaction: &mut Reaction) -> Result<Verdict> {
        if let Some(ms) = reaction.options.settle_ms {
            self.sleep_until(reaction.since + Duration::from_millis(ms)).await?;
            let seen = self.read_patiently(true).await?;
            let verdict = match reaction.options.confirm && !self.finds_equal_reads(seen).await? {
                true => Verdict::GiveUp("no two reads were equal"),
                false => Verdict::Waited,
            };
            verdict.log(reaction.since);
            return Ok(verdict);
        }
        // After `--no-see`, the time to judge by may have gone by long ago.
        reaction.since = reaction.since.max(Instant::now() - reaction.patience);
        loop {
            let seen = self.read_while_waiting().await?;
            let mut activity = self.device.activity();
            let signal = *activity.borrow_and_update();
            let verdict = reaction.judge(seen, signal, self.reads.limits());
            verdict.log(reaction.since);
            let Verdict::ReadAgain(at, _) = verdict else { return Ok(verdict) };
            tokio::select! {
                biased;
                slept = self.sleep_until(at) => slept?,
                Ok(()) = activity.changed() => {}
            }
        }
    }

    async fn finds_equal_reads(&mut self, mut earlier: Arc<Observation>) -> Result<bool> {
        for _ in 0..CONFIRMING_READS {
            self.sleep_until(Instant::now() + RETRY * 2).await?;
            let later = self.read_patiently(true).await?;
            if earlier.screen().same_as(later.screen()) {
                return Ok(true);
            }
            earlier = later;
        }
        Ok(false)
    }

    fn is_restless(&self) -> bool {
        settle::is_restless(*self.device.activity().borrow())
    }

    async fn sleep_until(&mut self, end: Instant) -> Result<()> {
        if end > Instant::now() {
            self.request.cancel.run_until_cancelled(sleep_until(end)).await;
        }
        match self.request.cancel.is_cancelled() {
            true => Err(Code::Cancelled.with("the caller went away")),
            false => Ok(()),
        }
    }
}
