//! Gets a screen that can be trusted: it waits out pending input and motion, and settles doubts
//! about what is on top.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::observation::Observation;
use super::reads::{RETRY, Reads};
use super::settle::{self, Expected, LATE_EFFECT, Reaction, SAFE_WAIT, SettleOptions, Verdict};
use super::survey::{self, Effort};
use crate::device::{ConnectionId, Device, Input};
use crate::engine::journal::SharedJournal;
use crate::failure::{Code, Result, bail};
use crate::screen::{Change, Element, Hit, Question};

/// An app gives an empty tree for about a second while it starts.
const EMPTY_FOR_AT_MOST: Duration = Duration::from_secs(2);
/// After acting on a screen that cannot be read, reads go on failing until that screen has left.
const UNREADABLE_FOR_AT_MOST: Duration = Duration::from_secs(3);
/// What is left of an animation that no signal tells of, once its change has been read.
const UNSEEN_ANIMATION: Duration = Duration::from_millis(400);
const CONFIRMING_READS: u32 = 10;

pub struct Observer {
    pub device: Box<dyn Device>,
    journal: SharedJournal,
    reads: Reads,
    /// Input whose effect has not been waited for yet.
    pending: Option<Reaction>,
    no_input_before: Instant,
    /// The screen before a step's input that may still be answered, and until when.
    unanswered: Option<(Arc<Observation>, Instant)>,
    /// The back end that gave the last read or point read.
    checked_on: Option<ConnectionId>,
    /// Inputs in a row that changed nothing.
    futile_inputs: u32,
    acted_blind_at: Option<Instant>,
    /// Set while the screen is wanted only if it comes easily.
    is_glancing: bool,
    /// Whether keys may follow the pending input at once. Animations swallow only touches.
    pub takes_keys: bool,
    cancel: CancellationToken,
    pub options: SettleOptions,
    waits: Waits,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    /// At rest, with the effect of earlier input: the one to report on.
    Settled,
    /// Settled, and taking touches again: the one to aim by.
    Ready,
    /// Ready, unless a field has just been seen to take the focus under a keyboard that was up.
    ForKeys,
    /// Settled, and not from the cache.
    Fresh,
    /// Ready, with everything about what is on top asked anew, however long that takes.
    Closer,
    /// One read, in the middle of a step whose input is still to be waited for.
    Now,
}

/// How a request's waits ended.
#[derive(Default)]
pub struct Waits {
    pub not_settled: bool,
    pub heard_quiet: bool,
    /// Whether any of its actions changed the screen, even if a later one changed it back.
    pub saw_effect: bool,
    has_acted: bool,
    pub futile_inputs: u32,
}

impl Observer {
    pub fn new(device: Box<dyn Device>, journal: SharedJournal) -> Observer {
        journal.live.update(|it| it.camera = Some(device.camera()));
        Observer {
            device,
            journal,
            reads: Reads::new(),
            pending: None,
            no_input_before: Instant::now(),
            unanswered: None,
            checked_on: None,
            futile_inputs: 0,
            acted_blind_at: None,
            is_glancing: false,
            takes_keys: false,
            cancel: CancellationToken::new(),
            options: SettleOptions::default(),
            waits: Waits::default(),
        }
    }

    pub fn begin_request(&mut self, options: SettleOptions, cancel: CancellationToken) {
        (self.options, self.cancel, self.waits) = (options, cancel, Waits::default());
        (self.acted_blind_at, self.unanswered, self.is_glancing) = (None, None, false);
        self.takes_keys = false;
    }

    pub fn end_request(&mut self) -> Waits {
        Waits { futile_inputs: self.futile_inputs, ..std::mem::take(&mut self.waits) }
    }

    /// Ends the back end, and drops what was learned through it.
    pub async fn release(&mut self) {
        self.device.release().await;
        let camera = Some(self.device.camera());
        self.journal.live.update(|it| (it.camera, it.read) = (camera, None));
        (self.reads, self.pending, self.futile_inputs) = (Reads::new(), None, 0);
    }

    pub fn latest(&self) -> Option<&Arc<Observation>> {
        self.reads.latest()
    }

    pub fn show_latest(&self) {
        self.reads.show_latest(&*self.device, &self.journal);
    }

    /// Whether a read was made since `moment`, or would have been used then in place of a new one.
    pub fn is_as_of(&self, seen: &Observation, moment: Instant) -> bool {
        seen.began + self.reads.limits().freshness() >= moment
    }

    /// One read, for an onlooker's sake. It tries no cure, and its failure is nobody's.
    pub async fn read_for_onlooker(&mut self) {
        self.is_glancing = true;
        _ = self.read().await;
        self.is_glancing = false;
    }

    /// As [`Observer::pause_until`], but it reads for onlookers while that cannot make it late.
    pub async fn pause_open_to_onlookers(&mut self, end: Instant) -> Result<()> {
        let (live, last_call) = (self.journal.live.clone(), end - self.reads.limits().cap());
        while Instant::now() < last_call {
            tokio::select! {
                slept = self.sleep_until(last_call) => slept?,
                () = live.read_is_wanted() => self.read_for_onlooker().await,
            }
        }
        self.pause_until(end).await
    }

    pub fn target_wait(&self) -> Duration {
        self.reads.limits().label_wait()
    }

    /// Whether a read is too old to touch the screen by, as it or a point read was slow.
    pub fn is_too_old(&self, seen: &Observation) -> bool {
        seen.began.elapsed() > self.reads.limits().longest_aim()
    }

    /// Until when an earlier step's input may still take away the element's page, or that of a bare point.
    pub fn take_doubt_about(&mut self, element: Option<&Element>) -> Option<Instant> {
        let (before, until) = self.unanswered.take()?;
        let was_there =
            element.is_none_or(|element| before.snapshot.everything().any(|it| it.is(element)));
        (was_there && Instant::now() < until).then_some(until)
    }

    pub async fn look(&mut self, look: Look) -> Result<Arc<Observation>> {
        if look == Look::Now {
            return self.read_patiently().await;
        }
        if let Some(seen) =
            self.reads.latest().cloned().filter(|_| look == Look::ForKeys && self.takes_keys)
        {
            return Ok(seen);
        }
        let is_for_aiming = matches!(look, Look::Ready | Look::ForKeys | Look::Closer);
        let mut seen = self.settle().await?.and(self.reads.latest().cloned());
        if is_for_aiming && self.ready_at() > Instant::now() {
            self.await_readiness().await?;
            seen = None;
        }
        let cached = self.reads.current(&*self.device).filter(|_| look != Look::Fresh);
        if seen.or(cached).is_none() {
            self.read_patiently().await?;
        }
        let seen =
            self.at_rest(if look == Look::Closer { Effort::Full } else { Effort::Usual }).await?;
        if is_for_aiming {
            self.await_readiness().await?;
        }
        Ok(seen)
    }

    /// As [`Look::Ready`], but it tries no cure, and does not wait for a read that hangs.
    pub async fn glance(&mut self) -> Result<Arc<Observation>> {
        self.is_glancing = true;
        let seen = self.look(Look::Ready).await;
        self.is_glancing = false;
        seen
    }

    /// One try at a condition. It gives the last read, which is at rest if `holds` is true of it.
    pub async fn try_for(&mut self, holds: Expected<'_>) -> Result<Option<Arc<Observation>>> {
        self.settle().await?;
        let seen = match self.reads.current(&*self.device) {
            Some(cached) => Some(cached),
            None => self.read_while_waiting().await?,
        };
        match seen {
            // It may hold only in passing, or on a page that is still sliding in.
            Some(seen) if holds(&seen) || !self.reads.is_moving() => {
                self.at_rest(Effort::Usual).await.map(Some)
            }
            seen => Ok(seen),
        }
    }

    /// Sends input once, when the screen takes it.
    pub async fn send(&mut self, input: &Input) -> Result<()> {
        // Noted before it too, as a picture can be taken in mid-gesture.
        self.journal.live.note_input();
        self.device.send(input, self.checked_on.filter(|_| input.rests_on_a_read())).await
    }

    pub async fn await_readiness(&mut self) -> Result<()> {
        self.sleep_until(self.ready_at()).await
    }

    /// Notes that something was done to the device.
    pub fn note_action(&mut self) -> &mut Reaction {
        let latest = self.reads.latest().cloned();
        self.reads.void();
        self.journal.live.note_input();
        self.reads.tickers.note_input();
        (self.unanswered, self.waits.has_acted) = (None, true);
        self.acted_blind_at = latest.is_none().then(Instant::now);
        let earlier = self.pending.take();
        let before = earlier.map_or(latest, |earlier| earlier.before);
        let is_fast = before.as_ref().is_some_and(|it| self.journal.lock().apps.is_fast(it.tree()));
        let mut reaction = Reaction::to_input(before, self.options, self.is_restless());
        (reaction.is_fast, self.takes_keys) = (is_fast, false);
        self.pending.insert(reaction)
    }

    pub fn note_late_effect(&mut self) {
        (self.waits.saw_effect, self.futile_inputs) = (true, 0);
    }

    pub fn forget_reads(&mut self) {
        self.reads.void();
    }

    pub fn excuse_silence(&mut self) {
        self.futile_inputs = 0;
    }

    /// For a step that does its own waiting.
    pub fn drop_pending(&mut self) {
        (self.pending, self.futile_inputs) = (None, 0);
    }

    pub async fn hit_test(&mut self, seen: &Observation, element: &Element) -> Result<Hit> {
        let (node, at) = (element.node, element.point);
        let found = survey::read_point(at, seen, &mut *self.device, &self.journal).await?;
        self.checked_on = Some(self.device.connection());
        let hit = seen.snapshot.judge(element, found.as_ref());
        // What the tree lacks may be a banner, which goes without a change of layout.
        if matches!(&hit, Hit::Other(obstacle) if obstacle.node.is_some()) {
            self.reads.surveys.note(&seen.snapshot, Question::Depth { node, at }, found);
            self.reads.void();
        }
        Ok(hit)
    }

    /// Lets time pass, after which earlier reads are void.
    pub async fn pause_until(&mut self, end: Instant) -> Result<()> {
        self.sleep_until(end).await?;
        self.takes_keys = false;
        self.reads.void();
        Ok(())
    }

    pub async fn read_patiently(&mut self) -> Result<Arc<Observation>> {
        self.device.connect().await?;
        let mut deadline = Instant::now() + EMPTY_FOR_AT_MOST;
        loop {
            let is_last_try = Instant::now() >= deadline;
            match self.read().await? {
                Some(seen) => return Ok(seen),
                None if is_last_try && self.is_glancing => {
                    bail!(Unreadable, "the screen cannot be read")
                }
                None if is_last_try => deadline = Instant::now() + self.device.recover().await?,
                None => {}
            }
            self.sleep_until(Instant::now() + RETRY * 2).await?;
        }
    }

    /// Waits for the effect of pending input, and says whether the screen changed.
    pub async fn settle(&mut self) -> Result<Option<bool>> {
        self.await_effect(&|_| false).await
    }

    /// As [`Observer::settle`], for input that other steps depend on.
    pub async fn settle_patiently(&mut self) -> Result<Option<bool>> {
        if let Some(reaction) = self.pending.as_mut().filter(|it| it.counts_as_input) {
            reaction.patience = reaction.patience.max(LATE_EFFECT);
        }
        self.settle().await
    }

    /// As [`Observer::settle`], but it need not watch for more once the screen is as expected.
    pub async fn await_effect(&mut self, expected: Expected<'_>) -> Result<Option<bool>> {
        let Some(mut reaction) = self.pending.take() else { return Ok(None) };
        let outcome = async {
            let verdict = self.await_verdict(&mut reaction, expected).await?;
            if self.reads.latest().is_none() {
                self.read_patiently().await?;
            }
            Ok((verdict, self.reads.survey(Effort::Usual, &mut *self.device, &self.journal).await?))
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
        // A fixed wait says nothing of when a list stops.
        self.reads.note_motion(verdict == Verdict::Waited && reaction.may_coast);
        self.waits.not_settled = matches!(verdict, Verdict::GiveUp(_));
        self.waits.heard_quiet |= matches!(verdict, Verdict::Quiet(_));
        if let (Verdict::Still(_), Some(first_change)) = (&verdict, reaction.first_change) {
            self.no_input_before =
                (reaction.since + SAFE_WAIT).max(first_change + UNSEEN_ANIMATION);
        }
        if verdict == Verdict::SlideEnded {
            self.reads.note_animation_ended();
        }
        let has_effect = expected(&seen) && !reaction.before.as_deref().is_some_and(expected);
        // At its usual speed, a switch's animation outlasts what follows it, such as rows being
        // sorted. That must not pass for the answer to the next touch.
        let is_fast_tap = reaction.is_fast && reaction.is_tap;
        if is_fast_tap && has_effect && reaction.change_in(&seen) != Change::Page {
            self.no_input_before = self.no_input_before.max(reaction.since + SAFE_WAIT);
        }
        let changed =
            has_effect || reaction.has_shown_more || reaction.change_in(&seen) != Change::None;
        if let Some(before) = reaction.before.clone() {
            self.waits.saw_effect |= changed && self.waits.has_acted;
            let is_open = reaction.patience >= LATE_EFFECT
                && verdict != Verdict::Waited
                && !reaction.is_answered_by(&seen);
            self.unanswered = is_open.then_some((before, reaction.since + LATE_EFFECT));
        }
        if reaction.counts_as_input {
            self.futile_inputs = if changed { 0 } else { self.futile_inputs + 1 };
        }
        Ok(Some(changed))
    }

    pub async fn sleep_until(&mut self, end: Instant) -> Result<()> {
        if end > Instant::now() {
            self.cancel.run_until_cancelled(sleep_until(end)).await;
        }
        match self.cancel.is_cancelled() {
            true => Err(Code::Cancelled.with("the caller went away")),
            false => Ok(()),
        }
    }

    async fn read(&mut self) -> Result<Option<Arc<Observation>>> {
        self.checked_on = None;
        self.device.connect().await?;
        let most = self.reads.limits().cap();
        let read = self.reads.read(&mut *self.device, &self.journal);
        let seen = match self.is_glancing {
            true => {
                timeout(most, read).await.unwrap_or(Err(Code::Unreadable.with("the read hangs")))
            }
            false => read.await,
        }?;
        self.checked_on = seen.as_ref().map(|seen| seen.connection);
        Ok(seen)
    }

    async fn read_while_waiting(&mut self) -> Result<Option<Arc<Observation>>> {
        let may_fail = self.acted_blind_at.is_some_and(|at| at.elapsed() < UNREADABLE_FOR_AT_MOST);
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

    /// The last read, after any change that was not our doing and that it may have caught.
    async fn at_rest(&mut self, effort: Effort) -> Result<Arc<Observation>> {
        if let Some(seen) = self.reads.latest().cloned().filter(|_| self.reads.is_moving()) {
            self.pending = Some(Reaction::under_way(seen, self.options, self.is_restless()));
            self.settle().await?;
        }
        self.reads.survey(effort, &mut *self.device, &self.journal).await
    }

    async fn await_verdict(
        &mut self,
        reaction: &mut Reaction,
        expected: Expected<'_>,
    ) -> Result<Verdict> {
        if let Some(ms) = reaction.options.settle_ms {
            self.sleep_until(reaction.since + Duration::from_millis(ms)).await?;
            let seen = self.read_patiently().await?;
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
            let verdict = reaction.judge(seen, signal, self.reads.limits(), expected);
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
            let later = self.read_patiently().await?;
            if later.screen().change_from(earlier.screen()) == Change::None {
                return Ok(true);
            }
            earlier = later;
        }
        Ok(false)
    }

    /// When the screen takes touches again.
    fn ready_at(&self) -> Instant {
        let after_change = self.reads.unsignalled_change().map(|at| at + UNSEEN_ANIMATION);
        after_change.map_or(self.no_input_before, |at| at.max(self.no_input_before))
    }

    fn is_restless(&self) -> bool {
        settle::is_restless(*self.device.activity().borrow())
    }
}
