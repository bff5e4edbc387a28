//! Sending input, and waiting out its effect.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::time::Instant;

use super::Engine;
use super::settle::{self, Reaction, SAFE_WAIT, Verdict};
use super::sight::{RETRY, Sight};
use crate::device::{Device, Input};
use crate::failure::Result;

const CONFIRMING_READS: u32 = 10;

impl<D: Device> Engine<D> {
    /// Sends input once, and leaves its effect to be waited for by [`Engine::settle`].
    pub(super) async fn send(&mut self, input: Input) -> Result<()> {
        self.pause_until(self.no_input_before).await?;
        let began = self.before_acting();
        let sent = self.device.send(&input).await;
        self.after_acting(began);
        if sent.is_err() {
            self.excuse_no_change();
        }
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

    /// For an action that says nothing about dead input if the screen stays as it is.
    pub(super) fn excuse_no_change(&mut self) {
        self.pending.iter_mut().for_each(|reaction| reaction.counts_as_input = false);
    }

    /// Waits out a change that was not our doing, or whose start has been seen already.
    pub(super) async fn come_to_rest(&mut self, seen: Arc<Sight>) -> Result<Arc<Sight>> {
        let is_restless = settle::is_restless(*self.device.activity().borrow());
        self.pending = Some(Reaction::under_way(seen, self.request.pace, is_restless));
        self.settle().await?;
        self.last_read().await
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
            let sight = self.look().await?;
            let is_accepted = !reaction.pace.confirm || self.finds_equal_reads(sight).await?;
            return Ok((!is_accepted).then_some(Verdict::GiveUp));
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

    async fn finds_equal_reads(&mut self, mut earlier: Arc<Sight>) -> Result<bool> {
        for _ in 0..CONFIRMING_READS {
            self.pause(RETRY * 2).await?;
            let later = self.look().await?;
            if earlier.screen().same_as(later.screen()) {
                return Ok(true);
            }
            earlier = later;
        }
        Ok(false)
    }
}
