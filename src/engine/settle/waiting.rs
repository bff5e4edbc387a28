//! Reads the screen after input until the settling table has a verdict.

use super::reaction::{Expected, Reaction, SIGNAL_PERIOD};
use super::table::{LATE_EFFECT, SAFE_WAIT, Signal, Verdict};
use crate::common::prelude::*;
use crate::engine::driver::observation::Observation;
use crate::engine::driver::observer::Observer;
use crate::engine::driver::survey::{self, Effort};
use crate::engine::report::Change;
use crate::screen::Namesakes;

/// Touching the old page too early does harm, so for that an answer is awaited longer than for a report.
const LATEST_ANSWER: Duration = Duration::from_secs(5);
pub const POLL: Duration = Duration::from_millis(20);
/// For a screen at rest that has outlasted any usual reaction.
const SLOW_POLL: Duration = Duration::from_millis(100);
/// Once only the signal is awaited, a read in flight would just delay the one that counts.
const BUSY_POLL: Duration = Duration::from_millis(400);
/// What others have measured.
const POINT_READ: Duration = Duration::from_millis(10);

impl Observer {
    /// Waits for the effect of pending input, and says what it was.
    pub async fn settle(&mut self) -> Result<Option<Change>> {
        self.await_effect(&|_| false).await
    }

    /// As [`Observer::settle`], for input that other steps depend on.
    pub async fn settle_patiently(&mut self) -> Result<Option<Change>> {
        let pending = self.pending.as_mut();
        let awaited = pending.filter(|it| it.counts_as_input && it.options.settle_ms.is_none());
        let doubt = awaited.and_then(|reaction| {
            reaction.patience_with_silence = LATE_EFFECT;
            Some((reaction.before.clone()?, reaction.since + LATEST_ANSWER))
        });
        let change = self.settle().await?;
        self.unanswered =
            doubt.filter(|_| change != Some(Change::Clear)).or(self.unanswered.take());
        Ok(change)
    }

    /// As [`Observer::settle`], but it need not watch for more once the screen is as expected.
    pub async fn await_effect(&mut self, expected: Expected<'_>) -> Result<Option<Change>> {
        let Some(mut reaction) = self.pending.take() else { return Ok(None) };
        let outcome = async {
            match reaction.options.settle_ms {
                Some(ms) => self.wait_as_told(&reaction, Duration::from_millis(ms)).await?,
                None => self.await_verdict(&mut reaction, expected).await?,
            }
            if self.reads.latest().is_none() {
                self.read_patiently().await?;
            }
            self.reads.survey(Effort::Usual, &mut *self.device).await
        };
        let seen = match outcome.await {
            Ok(seen) => seen,
            Err(failure) => {
                // The next request must not touch a screen that is still moving.
                self.pending = Some(reaction).filter(|_| Code::Unreadable != failure.code);
                return Err(failure);
            }
        };
        let change = reaction.change_in(&seen, expected);
        self.has_prompt_change = reaction.has_prompt_change();
        let has_changed = change != Change::None;
        self.waits.saw_effect |= has_changed && self.waits.has_acted && reaction.before.is_some();
        if reaction.counts_as_input {
            self.futile_inputs = if has_changed { 0 } else { self.futile_inputs + 1 };
        }
        Ok(Some(change))
    }

    async fn await_verdict(
        &mut self,
        reaction: &mut Reaction,
        expected: Expected<'_>,
    ) -> Result<()> {
        // After `--no-see`, the time to judge by may have gone by long ago.
        reaction.since = reaction.since.max(Instant::now() - reaction.patience);
        loop {
            let (began, earlier) = (Instant::now(), reaction.last_read());
            let seen = self.read_while_waiting().await?;
            let mut activity = self.device.activity();
            let mut heard = *activity.borrow_and_update();
            let (mut policy, mut sight) =
                reaction.take_in(seen.as_ref(), heard, &self.reads.limits, expected);
            if matches!(sight.signal, Signal::Ending | Signal::Ended)
                && !policy.is_at_rest(&sight)
                && let (Some(earlier), Some(seen), Some(quiet)) = (earlier, &seen, heard)
                && self.has_stayed(&earlier, seen, quiet.since + SIGNAL_PERIOD).await?
            {
                heard = *activity.borrow_and_update();
                (policy, sight) = reaction.take_in(Some(seen), heard, &self.reads.limits, expected);
            }
            let is_at_rest = sight.is_usable && policy.is_at_rest(&sight);
            // Only point reads can show that a page has come over one that stays in the tree.
            if is_at_rest && reaction.has_seen_change() {
                let seen = self.reads.survey(Effort::Usual, &mut *self.device).await?;
                sight.has_effect = reaction.take_in_survey(seen, expected);
            }
            let verdict = policy.judge(&sight);
            debug!(?verdict, signal = ?sight.signal, ms = sight.at.as_millis(), "settle");
            let next = match verdict {
                Verdict::ReadAgain(_) if is_at_rest && sight.at >= SAFE_WAIT / 2 => {
                    (began + SLOW_POLL).min(reaction.since + policy.patience)
                }
                Verdict::ReadAgain(_)
                    if sight.signal == Signal::Busy
                        && heard.is_some_and(|it| !it.quiet)
                        && reaction.has_seen_change() =>
                {
                    Instant::now() + BUSY_POLL
                }
                Verdict::ReadAgain(_) => began + POLL,
                verdict => {
                    self.note_verdict(verdict, sight.signal, reaction);
                    return Ok(());
                }
            };
            tokio::select! {
                biased;
                slept = self.sleep_until(next) => slept?,
                Ok(()) = activity.changed() => {}
            }
        }
    }

    /// A second look that costs less than a read, and ends at `end`: a point read of what moved last.
    async fn has_stayed(
        &mut self,
        earlier: &Observation,
        seen: &Observation,
        end: Instant,
    ) -> Result<bool> {
        if !seen.since(earlier).is_still() {
            let olds = Namesakes::among(earlier.snapshot.everything());
            let mut elements = seen.screen().elements.iter().rev();
            let moved =
                elements.find(|it| olds.nearest_to(it).is_none_or(|old| old.frame != it.frame));
            let Some(moved) = moved else { return Ok(false) };
            self.sleep_until(end - POINT_READ).await?;
            let hit =
                survey::read_point(moved.point, seen, &mut *self.device, &self.journal).await?;
            if hit.is_none_or(|hit| hit.frame.quantized() != moved.frame.quantized()) {
                return Ok(false);
            }
        }
        self.sleep_until(end).await.map(|()| true)
    }

    fn note_verdict(&mut self, verdict: Verdict, signal: Signal, reaction: &Reaction) {
        self.reads.is_moving = false;
        self.waits.not_settled = verdict == Verdict::NotSettled;
        self.waits.heard_quiet |= self.device.activity().borrow().is_some_and(|it| it.quiet);
        match signal {
            Signal::Ended => self.reads.change_began = None,
            Signal::Unknown if reaction.has_seen_change() && reaction.before.is_some() => {
                self.no_input_before = reaction.since + SAFE_WAIT
            }
            _ => {}
        }
    }

    /// The caller's own wait, in place of the table.
    async fn wait_as_told(&mut self, reaction: &Reaction, wait: Duration) -> Result<()> {
        self.sleep_until(reaction.since + wait).await?;
        let seen = self.read_patiently().await?;
        self.waits.not_settled = false;
        self.reads.change_began = None;
        // A fixed wait says nothing of when a list stops.
        self.reads.is_moving = reaction.may_coast;
        if reaction.options.confirm {
            let mut confirming = Reaction::under_way(seen, reaction.options);
            self.await_verdict(&mut confirming, &|_| true).await?;
        }
        Ok(())
    }
}
