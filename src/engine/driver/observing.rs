//! Gets a screen that can be trusted. A step observes, acts, or waits until a condition holds.

use super::observation::Observation;
use super::point_reads::Effort;
use super::reader::{POLL, RETRY};
use super::state::Driver;
use crate::common::prelude::*;
use crate::device::Input;
use crate::engine::settle::reaction::{Expected, Reaction};
use crate::engine::settle::table::LATE_EFFECT;
use crate::screen::{Element, Hit, Node, Point};

/// An app gives an empty tree for about a second while it starts.
const EMPTY_FOR_AT_MOST: Duration = Duration::from_secs(2);
/// After acting on a screen that cannot be read, reads go on failing until that screen has left.
const UNREADABLE_FOR_AT_MOST: Duration = Duration::from_secs(3);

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
    /// Ready, with every point read repeated, however long that takes.
    Rechecked,
    /// One read, in the middle of a step whose input is still to be waited for.
    Now,
}

impl Driver {
    /// If the tree is empty, this waits, then tries to recover the device, and then fails.
    pub async fn observe(&mut self, look: Look) -> Result<Arc<Observation>> {
        let seen = self.look(look).await;
        self.unless_crashed(seen).await
    }

    /// As [`Look::Ready`], for actions that need no element and may be the way out of a screen
    /// that cannot be read.
    pub async fn observe_if_readable(&mut self) -> Result<Option<Arc<Observation>>> {
        self.request.is_best_effort = true;
        let seen = match self.look(Look::Ready).await {
            Err(failure) if failure.code == Code::Cancelled => Err(failure),
            seen => Ok(seen.ok()),
        };
        self.request.is_best_effort = false;
        self.unless_crashed(seen).await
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
        let seen = match self.await_effect(&expected).await {
            Ok(_) => self.observe(Look::Settled).await?,
            Err(failure) => self.unless_crashed(Err(failure)).await?,
        };
        if expected(&seen) {
            return Ok(seen);
        }
        if self.until(&expected, deadline).await?.is_some_and(|seen| expected(&seen)) {
            self.note_unlisted_effect();
        }
        self.observe(Look::Settled).await
    }

    /// After input, gives the first read within `patience` that shows `expected`. The screen may
    /// not be at rest then, so the next observation still waits for the input's effect.
    pub async fn read_until_shown(
        &mut self,
        patience: Duration,
        expected: impl Fn(&Observation) -> bool + Send + Sync,
    ) -> Result<Option<Arc<Observation>>> {
        let (deadline, options) = (Instant::now() + patience, self.options());
        // This shortcut is not taken if the caller has asked for its own wait after each input.
        while options.settle_ms.is_none() && !options.confirm {
            let seen = self.observe(Look::Now).await?;
            if expected(&seen) && !self.reader.is_too_old(&seen) {
                return Ok(Some(seen));
            } else if Instant::now() >= deadline {
                break;
            }
            self.sleep_until(seen.began + POLL).await?;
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
            let seen = match self.try_once(&holds).await {
                // An app that hangs may come back.
                Err(why) if why.code == Code::Unreadable && Instant::now() < deadline => Ok(None),
                seen => seen,
            };
            if is_last_try || !seen.as_ref().is_ok_and(|it| !it.as_deref().is_some_and(&holds)) {
                self.request.apps_checked_at = None;
                return self.unless_crashed(seen).await;
            }
            self.unless_crashed(Ok(())).await?;
            // An app that goes quiet has most likely just shown what is awaited.
            let (mut activity, was_busy) = (self.reader.device.activity(), self.is_app_busy());
            let goes_quiet =
                async { activity.wait_for(|it| it.is_some_and(|it| it.quiet)).await.is_ok() };
            tokio::select! {
                slept = self.sleep_until(Instant::now() + RETRY) => slept?,
                true = goes_quiet, if was_busy => {}
            }
            self.sleep_and_invalidate(Instant::now()).await?;
        }
    }

    /// An earlier step's input that has had no clear effect may still open another page. This waits
    /// for that before the element, or a bare point, is touched. Says whether it had to wait.
    pub async fn await_late_page(
        &mut self,
        seen: &Observation,
        at: Option<&Element>,
    ) -> Result<bool> {
        let Some((before, deadline)) = self.request.late_response.take() else { return Ok(false) };
        let was_there = at.is_none_or(|at| before.snapshot.everything().any(|it| it.is(at)));
        let must_wait = was_there && Instant::now() < deadline;
        if must_wait {
            self.until(|now| now.since(seen).page, deadline).await?;
        }
        Ok(must_wait)
    }

    /// What is on top at a point, even if it is another process's. Without point reads, it is the
    /// last node of the tree that is there.
    pub async fn node_at(&mut self, at: Point, seen: &Observation) -> Result<Option<Node>> {
        if !self.conventions().has_point_reads {
            return Ok(seen
                .tree()
                .nodes
                .iter()
                .rfind(|it| it.frame.contains(at) && it.is_named())
                .cloned());
        }
        self.reader.read_point(at, seen).await
    }

    /// Whether a touch at the element's point would reach it.
    pub async fn hit_test(&mut self, seen: &Observation, element: &Element) -> Result<Hit> {
        self.reader.hit_test(seen, element).await
    }

    /// Whether the app says that it is animating or working.
    pub fn is_app_busy(&self) -> bool {
        self.reader.activity().is_some_and(|it| !it.quiet)
    }

    /// Sleeps. Nothing that was read before the pause is used again after it.
    pub async fn pause_until(&mut self, end: Instant) -> Result<()> {
        self.sleep_and_invalidate(end).await?;
        self.request.apps_checked_at = None;
        Ok(())
    }

    /// As [`Driver::pause_until`], but it reads for watchers while that cannot make it late.
    pub async fn pause_open_to_watchers(&mut self, end: Instant) -> Result<()> {
        let (seen, last_call) = (self.journal.seen.clone(), end - self.reader.limits().cap());
        while Instant::now() < last_call {
            tokio::select! {
                slept = self.sleep_until(last_call) => slept?,
                () = seen.read_is_wanted() => drop(self.reader.read(true).await),
            }
        }
        self.pause_until(end).await
    }

    async fn sleep_and_invalidate(&mut self, end: Instant) -> Result<()> {
        self.sleep_until(end).await?;
        self.request.may_type_now = false;
        self.reader.invalidate();
        Ok(())
    }

    async fn look(&mut self, look: Look) -> Result<Arc<Observation>> {
        match (look, self.latest()) {
            (Look::Now, _) => return self.read_until_nonempty().await,
            (Look::ForKeys, Some(seen)) if self.request.may_type_now => return Ok(seen),
            _ => {}
        }
        let is_for_aiming = matches!(look, Look::Ready | Look::ForKeys | Look::Rechecked);
        let mut seen = self.settle().await?.and(self.latest());
        if is_for_aiming && self.ready_at() > Some(Instant::now()) {
            self.await_readiness().await?;
            seen = None;
        }
        if seen.or(self.reader.cached().filter(|_| look != Look::Fresh)).is_none() {
            self.read_until_nonempty().await?;
        }
        let effort = if look == Look::Rechecked { Effort::Full } else { Effort::Usual };
        let seen = self.at_rest(effort).await?;
        if is_for_aiming {
            self.await_readiness().await?;
        }
        Ok(seen)
    }

    /// Gives the last read, which is at rest if `holds` is true of it.
    async fn try_once(&mut self, holds: Expected<'_>) -> Result<Option<Arc<Observation>>> {
        self.settle().await?;
        let seen = match self.reader.cached() {
            Some(cached) => Some(cached),
            None => self.read_while_waiting().await?,
        };
        // It may hold only in passing, or on a page that is still sliding in.
        if seen.as_ref().is_some_and(|seen| holds(seen) || !self.reader.recent.is_moving) {
            return self.at_rest(Effort::Usual).await.map(Some);
        }
        Ok(seen)
    }

    /// The last read. If that caught a change that we did not cause, the change is waited out.
    async fn at_rest(&mut self, effort: Effort) -> Result<Arc<Observation>> {
        if let Some(seen) = self.latest().filter(|_| self.reader.recent.is_moving) {
            let reaction = Reaction::under_way(seen, self.options());
            self.input.pending = Some(match self.request.launched_at.take() {
                Some(at) => reaction.of_launch(at),
                None => reaction,
            });
            self.settle().await?;
        }
        self.reader.resolve_overlaps(effort).await
    }

    pub(in crate::engine) async fn read_until_nonempty(&mut self) -> Result<Arc<Observation>> {
        self.abilities().await?;
        let mut deadline = Instant::now() + EMPTY_FOR_AT_MOST;
        loop {
            let is_last_try = Instant::now() >= deadline;
            if let Some(seen) = self.reader.read(self.request.is_best_effort).await? {
                return Ok(seen);
            } else if is_last_try && self.request.is_best_effort {
                bail!(Unreadable, "the screen cannot be read");
            } else if is_last_try {
                deadline = Instant::now() + self.reader.device.recover().await?;
            }
            self.sleep_until(Instant::now() + RETRY * 2).await?;
        }
    }

    pub(super) async fn read_while_waiting(&mut self) -> Result<Option<Arc<Observation>>> {
        let acted_blind_at = self.request.acted_blind_at;
        let may_fail = acted_blind_at.is_some_and(|at| at.elapsed() < UNREADABLE_FOR_AT_MOST);
        self.reader.read(self.request.is_best_effort).await.or_else(|failure| match failure.code {
            Code::Limit | Code::Unreadable | Code::Device if may_fail => Ok(None),
            _ => Err(failure),
        })
    }
}
