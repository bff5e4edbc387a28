//! Gets a screen that can be trusted: it waits out pending input and motion, and settles doubts
//! about what is on top.

use tokio::time::sleep_until;
use tokio_util::sync::CancellationToken;

use super::observation::Observation;
use super::reads::{RETRY, Reads};
use super::survey::{self, Effort};
use crate::common::prelude::*;
use crate::device::{ConnectionId, Device, HeldTap, Input, LONGEST_LOOK};
use crate::engine::memory::journal::SharedJournal;
use crate::engine::settle::reaction::{Expected, Reaction, SettleOptions};
use crate::screen::{Element, Hit, Question};

/// An app gives an empty tree for about a second while it starts.
const EMPTY_FOR_AT_MOST: Duration = Duration::from_secs(2);
/// After acting on a screen that cannot be read, reads go on failing until that screen has left.
const UNREADABLE_FOR_AT_MOST: Duration = Duration::from_secs(3);
/// What is left of an animation that no signal tells of, once its change has been read.
const UNSEEN_ANIMATION: Duration = Duration::from_millis(400);

pub struct Observer {
    pub device: Box<dyn Device>,
    pub journal: SharedJournal,
    pub reads: Reads,
    /// Input whose effect has not been waited for yet.
    pub pending: Option<Reaction>,
    pub no_input_before: Instant,
    /// The screen before a step's input that may still be answered, and until when.
    pub unanswered: Option<(Arc<Observation>, Instant)>,
    /// The back end that gave the last read or point read.
    checked_on: Option<ConnectionId>,
    /// Inputs in a row that changed nothing.
    pub futile_inputs: u32,
    /// Whether the screen changed soon after the last input that was waited for.
    pub has_prompt_change: bool,
    acted_blind_at: Option<Instant>,
    /// Set while the screen is wanted only if it comes easily.
    is_glancing: bool,
    /// Whether keys may follow the pending input at once. Animations swallow only touches.
    pub takes_keys: bool,
    cancel: CancellationToken,
    pub options: SettleOptions,
    pub waits: Waits,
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
    pub has_acted: bool,
    pub futile_inputs: u32,
}

impl Observer {
    pub fn new(device: Box<dyn Device>, journal: SharedJournal) -> Observer {
        journal.seen.lock().live.camera = Some(device.camera());
        Observer {
            device,
            reads: Reads::new(journal.clone()),
            journal,
            pending: None,
            no_input_before: Instant::now(),
            unanswered: None,
            checked_on: None,
            futile_inputs: 0,
            has_prompt_change: false,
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
        (self.reads, self.pending, self.futile_inputs) =
            (Reads::new(self.journal.clone()), None, 0);
        let live = &mut self.journal.seen.lock().live;
        (live.camera, live.read) = (Some(self.device.camera()), None);
    }

    /// One read, for a watcher. No recovery is attempted, and errors are ignored.
    pub async fn read_for_watcher(&mut self) {
        self.is_glancing = true;
        _ = self.read().await;
        self.is_glancing = false;
    }

    /// As [`Observer::pause_until`], but it reads for watchers while that cannot make it late.
    pub async fn pause_open_to_watchers(&mut self, end: Instant) -> Result<()> {
        let (live, last_call) = (self.journal.seen.clone(), end - self.reads.limits.cap());
        while Instant::now() < last_call {
            tokio::select! {
                slept = self.sleep_until(last_call) => slept?,
                () = live.read_is_wanted() => self.read_for_watcher().await,
            }
        }
        self.pause_until(end).await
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
        if let Some(seen) = self.reads.latest().filter(|_| look == Look::ForKeys && self.takes_keys)
        {
            return Ok(seen);
        }
        let is_for_aiming = matches!(look, Look::Ready | Look::ForKeys | Look::Closer);
        let mut seen = self.settle().await?.and(self.reads.latest());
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
            Some(seen) if holds(&seen) || !self.reads.is_moving => {
                self.at_rest(Effort::Usual).await.map(Some)
            }
            seen => Ok(seen),
        }
    }

    /// Sends input once, when the screen takes it.
    pub async fn send(&mut self, input: &Input) -> Result<()> {
        // Noted before it too, as a picture can be taken in mid-gesture.
        self.journal.seen.note_input();
        self.device.send(input, self.checked_on.filter(|_| input.rests_on_a_read())).await
    }

    /// Puts a finger down, and gives a read that ends about when it is due to lift. The outer `None`
    /// means that no such read can be had, and nothing was sent.
    pub async fn look_under_finger(
        &mut self,
        tap: HeldTap,
    ) -> Result<Option<Option<Arc<Observation>>>> {
        let read = self.reads.limits.quickest_read();
        self.journal.seen.note_input();
        if read * 2 > LONGEST_LOOK || !self.device.begin_tap(tap, self.checked_on).await? {
            return Ok(None);
        }
        let began = Instant::now();
        sleep_until(began + tap.hold.saturating_sub(read + read / 4)).await;
        let seen = self.reads.read_aside(&mut *self.device).await;
        Ok(Some(seen.filter(|_| began.elapsed() < LONGEST_LOOK)))
    }

    pub async fn await_readiness(&mut self) -> Result<()> {
        self.sleep_until(self.ready_at()).await
    }

    /// Notes that something was done to the device.
    pub fn note_action(&mut self) -> &mut Reaction {
        let latest = self.reads.latest();
        self.reads.void();
        self.journal.seen.note_input();
        self.reads.tickers.note_input();
        (self.unanswered, self.waits.has_acted) = (None, true);
        self.acted_blind_at = latest.is_none().then(Instant::now);
        let earlier = self.pending.take();
        let before = earlier.map_or(latest, |earlier| earlier.before);
        let is_fast = before.as_ref().is_some_and(|it| self.journal.lock().apps.is_fast(it.tree()));
        let mut reaction = Reaction::new(before, self.options);
        (reaction.is_fast, self.takes_keys) = (is_fast, false);
        self.pending.insert(reaction)
    }

    pub async fn hit_test(&mut self, seen: &Observation, element: &Element) -> Result<Hit> {
        if !self.device.conventions().has_point_reads {
            return Ok(Hit::Blind);
        }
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
        let most = self.reads.limits.cap();
        let read = self.reads.read(&mut *self.device);
        let seen = match self.is_glancing {
            true => {
                timeout(most, read).await.unwrap_or(Err(Code::Unreadable.with("the read hangs")))
            }
            false => read.await,
        }?;
        self.checked_on = seen.as_ref().map(|seen| seen.connection);
        Ok(seen)
    }

    pub async fn read_while_waiting(&mut self) -> Result<Option<Arc<Observation>>> {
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
        if let Some(seen) = self.reads.latest().filter(|_| self.reads.is_moving) {
            self.pending = Some(Reaction::under_way(seen, self.options));
            self.settle().await?;
        }
        self.reads.survey(effort, &mut *self.device).await
    }

    /// When the screen takes touches again.
    fn ready_at(&self) -> Instant {
        let is_quiet = self.device.activity().borrow().is_some_and(|it| it.quiet);
        let change = self.reads.change_began.filter(|_| !is_quiet);
        change.map_or(self.no_input_before, |at| self.no_input_before.max(at + UNSEEN_ANIMATION))
    }
}
