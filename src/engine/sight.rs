//! Reading the screen, sending input, and waiting out what lies between the two.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::time::Instant;

use super::Engine;
use super::settle::{self, Reaction, SAFE_WAIT, Verdict};
use crate::device::{Device, Input, Reader};
use crate::failure::Result;
use crate::screen::{Screen, Snapshot, Tree};

/// An app gives an empty tree for about a second while it starts.
const EMPTY_FOR_AT_MOST: Duration = Duration::from_secs(2);
pub const RETRY: Duration = Duration::from_millis(50);

/// One read of the screen.
pub struct Sight {
    pub snapshot: Snapshot,
    pub began: Instant,
    pub ended: Instant,
    pub reader: Reader,
}

impl Sight {
    pub fn screen(&self) -> &Screen {
        &self.snapshot.screen
    }
}

impl<D: Device> Engine<D> {
    /// The screen as it is now. An empty tree is waited out, then treated, then an error.
    pub(super) async fn look(&mut self) -> Result<Arc<Sight>> {
        self.device.connect().await?;
        let mut deadline = Instant::now() + EMPTY_FOR_AT_MOST;
        loop {
            let is_last_try = Instant::now() >= deadline;
            if let Some(sight) = self.glance().await? {
                return Ok(sight);
            }
            if is_last_try {
                deadline = Instant::now() + self.device.revive().await?;
            }
            self.pause(RETRY * 2).await?;
        }
    }

    /// One read, which is `None` if the tree is empty.
    pub(super) async fn glance(&mut self) -> Result<Option<Arc<Sight>>> {
        let abilities = self.device.connect().await?;
        let began = Instant::now();
        let mut reader = Reader::Usual;
        let snapshot = loop {
            let json = self.device.read(reader).await?;
            let snapshot = Snapshot::of(self.masked_tree(&json)?, abilities.display);
            let has_gaps = snapshot.as_ref().is_none_or(|it| !it.screen.gaps.is_empty());
            if !(has_gaps && abilities.has_thorough_reader && reader == Reader::Usual) {
                break snapshot;
            }
            reader = Reader::Thorough;
        };
        self.latest = snapshot
            .map(|snapshot| Arc::new(Sight { snapshot, began, ended: Instant::now(), reader }));
        if let Some(sight) = &self.latest {
            self.policy.note_read(began.elapsed());
            sight.screen().title().inspect(|title| self.journal().note_title(title));
        }
        Ok(self.latest.clone())
    }

    /// Secrets are masked as a tree comes in, so nothing made from it can hold one.
    pub(super) fn masked_tree(&self, json: &str) -> Result<Tree> {
        let mut tree = Tree::parse(json)?;
        let journal = self.journal();
        if journal.has_secrets() {
            tree.rewrite_text(|text| journal.mask(text));
        }
        Ok(tree)
    }

    /// The screen once it is at rest and takes touches: the one to aim by.
    pub(super) async fn ready_screen(&mut self) -> Result<Arc<Sight>> {
        self.settle().await?;
        self.pause_until(self.no_input_before).await?;
        let sight = self.current_screen().await?;
        self.pause_until(self.no_input_before).await?;
        Ok(sight)
    }

    /// The cached screen if nothing can have happened since, else a new look.
    async fn current_screen(&mut self) -> Result<Arc<Sight>> {
        let activity = *self.device.activity().borrow();
        let is_current = |cached: &Arc<Sight>| {
            cached.ended.elapsed() <= self.policy.freshness()
                && cached.began >= self.last_pause_ended
                && activity.is_none_or(|activity| activity.since <= cached.began)
        };
        match self.latest.clone().filter(is_current) {
            Some(cached) => Ok(cached),
            None => self.steady_look().await,
        }
    }

    /// A look that waits if the app is in the middle of moving on by itself.
    pub(super) async fn steady_look(&mut self) -> Result<Arc<Sight>> {
        let cached = self.latest.clone();
        let sight = self.look().await?;
        let activity = *self.device.activity().borrow();
        let is_busy = activity.is_some_and(|it| !it.quiet) && !settle::is_restless(activity);
        let has_moved_on = cached.is_some_and(|it| !it.screen().same_layout(sight.screen()));
        if is_busy || has_moved_on { self.come_to_rest(sight).await } else { Ok(sight) }
    }

    /// Sends input once, and leaves its effect to be waited for by [`Engine::settle`].
    pub(super) async fn send(&mut self, input: Input) -> Result<()> {
        self.pause_until(self.no_input_before).await?;
        let began = self.before_acting();
        let sent = self.device.send(&input).await;
        self.after_acting(began);
        sent
    }

    pub(super) fn before_acting(&mut self) -> Instant {
        if self.pending.is_none() {
            self.journal().last_action = Some(SystemTime::now());
        }
        self.request.baseline = self.request.baseline.take().or(self.latest.clone());
        Instant::now()
    }

    pub(super) fn after_acting(&mut self, began: Instant) {
        self.request.timing.act += began.elapsed();
        let before = self.pending.take().map_or(self.latest.take(), |earlier| earlier.before);
        let is_restless = settle::is_restless(*self.device.activity().borrow());
        self.pending = Some(Reaction::to_input(before, self.request.pace, is_restless));
    }

    /// For input that iOS is known to answer late.
    pub(super) fn expect_reaction_within(&mut self, patience: Duration) {
        self.pending.iter_mut().for_each(|reaction| reaction.patience = patience);
    }

    /// Waits out a change that was not our doing, or whose start has been seen already.
    pub(super) async fn come_to_rest(&mut self, seen: Arc<Sight>) -> Result<Arc<Sight>> {
        let is_restless = settle::is_restless(*self.device.activity().borrow());
        self.pending = Some(Reaction::under_way(seen, self.request.pace, is_restless));
        self.settle().await?;
        self.last_read().await
    }

    pub(super) async fn settled_screen(&mut self) -> Result<Arc<Sight>> {
        if self.pending.is_none()
            && self.latest.as_ref().is_none_or(|it| it.began < self.last_pause_ended)
        {
            return self.steady_look().await;
        }
        self.settle().await?;
        self.last_read().await
    }

    async fn last_read(&mut self) -> Result<Arc<Sight>> {
        match self.latest.clone() {
            Some(sight) => Ok(sight),
            None => self.look().await,
        }
    }

    /// Like [`Engine::settled_screen`], but gives an expected effect a second to show, as a fixed
    /// wait or an unrelated change can end the settling before it.
    pub(super) async fn screen_showing(
        &mut self,
        effect: impl Fn(&Snapshot) -> bool + Send,
    ) -> Result<Arc<Sight>> {
        let deadline = Instant::now() + SAFE_WAIT * 2;
        let mut sight = self.settled_screen().await?;
        while !effect(&sight.snapshot) && sight.began < deadline {
            self.pause(RETRY).await?;
            sight = self.steady_look().await?;
        }
        Ok(sight)
    }

    /// Waits for the effect of pending input, and says whether the screen changed.
    pub(super) async fn settle(&mut self) -> Result<Option<bool>> {
        let Some(mut reaction) = self.pending.take() else { return Ok(None) };
        let verdict = match self.await_verdict(&mut reaction).await {
            Ok(verdict) => verdict,
            Err(failure) => {
                // The next request must not touch a screen that is still moving.
                self.pending = Some(reaction);
                return Err(failure);
            }
        };
        let sight = self.last_read().await?;
        self.request.not_settled = verdict == Some(Verdict::GiveUp);
        self.request.heard_quiet |= verdict == Some(Verdict::Quiet);
        let before = reaction.before.as_ref().map(|before| before.screen());
        if verdict == Some(Verdict::Still)
            && before.is_none_or(|before| !before.same_in_substance(sight.screen()))
        {
            self.no_input_before = reaction.since + SAFE_WAIT;
        }
        let changed = before.map(|before| !before.same_as(sight.screen()));
        if reaction.counts_as_input {
            self.futile_inputs = if changed == Some(false) { self.futile_inputs + 1 } else { 0 };
        }
        Ok(changed)
    }

    /// `None` means that the caller's fixed wait took the place of a verdict.
    async fn await_verdict(&mut self, reaction: &mut Reaction) -> Result<Option<Verdict>> {
        if let Some(ms) = reaction.pace.settle_ms {
            self.pause_until(reaction.since + Duration::from_millis(ms)).await?;
            let mut sight = self.look().await?;
            for _ in 0..if reaction.pace.confirm { 10 } else { 0 } {
                self.pause(RETRY * 2).await?;
                if std::mem::replace(&mut sight, self.look().await?)
                    .screen()
                    .same_as(sight.screen())
                {
                    return Ok(None);
                }
            }
            return Ok(reaction.pace.confirm.then_some(Verdict::GiveUp));
        }
        // After `--no-see`, the time to judge by may have gone by long ago.
        reaction.since = reaction.since.max(Instant::now() - reaction.patience);
        loop {
            let sight = self.glance().await?;
            let mut activity = self.device.activity();
            let signal = *activity.borrow_and_update();
            let at = match reaction.judge(sight, signal, &self.policy) {
                Verdict::ReadAgainAt(at) => at,
                verdict => return Ok(Some(verdict)),
            };
            tokio::select! {
                biased;
                paused = self.pause_until(at) => paused?,
                Ok(()) = activity.changed() => {}
            }
        }
    }
}
