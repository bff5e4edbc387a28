//! Reads the screen after input until the settling table says to stop.

use super::observation::Observation;
use super::point_reads::Effort;
use super::reader::POLL;
use super::state::Driver;
use crate::common::prelude::*;
use crate::engine::report::Change;
use crate::engine::settle::reaction::{Expected, Reaction, Response, SIGNAL_PERIOD};
use crate::engine::settle::table::{
    Decision, LATE_EFFECT, LATE_HOLD, LATEST_RESPONSE, SAFE_WAIT, Signal,
};
use crate::screen::ElementsByName;

/// Two reads of one screen differ in length by about this much.
const READ_JITTER: Duration = Duration::from_millis(4);
/// For a screen at rest that has outlasted any usual reaction.
const SLOW_POLL: Duration = Duration::from_millis(100);
/// Reads are rare while the app is busy, so that none is running when it goes idle.
const BUSY_POLL: Duration = Duration::from_millis(400);
/// How long a point read takes, as others have measured.
const POINT_READ: Duration = Duration::from_millis(10);

impl Driver {
    /// Waits for input that the step left pending, and says what that changed. In a batch it waits
    /// longer when little or nothing has changed, as the next step depends on the effect.
    pub async fn await_step(&mut self, is_in_batch: bool) -> Result<Option<Change>> {
        let response = if is_in_batch { self.settle_in_batch().await } else { self.settle().await };
        let response = self.unless_crashed(response).await?;
        let risk = self.request.tap_risk.take();
        if let (Some(risk), Some(response), Some(now)) = (risk, response, self.latest()) {
            risk.rule_out(&now, response.change == Change::Clear || response.is_prompt)?;
        }
        Ok(response.map(|it| it.change))
    }

    /// Waits for the effect of pending input, if there is any.
    pub(in crate::engine) async fn settle(&mut self) -> Result<Option<Response>> {
        self.await_effect(&|_| false).await
    }

    async fn settle_in_batch(&mut self) -> Result<Option<Response>> {
        let pending = self.input.pending.as_mut();
        let awaited = pending.filter(|it| it.expects_change && it.options.settle_ms.is_none());
        let late_response = awaited.and_then(|reaction| {
            reaction.patience_without_change = LATE_EFFECT;
            Some((reaction.before.clone()?, reaction.since + LATEST_RESPONSE))
        });
        let response = self.settle().await?;
        if response.is_none_or(|it| it.change != Change::Clear) {
            self.request.late_response = late_response.or(self.request.late_response.take());
        }
        Ok(response)
    }

    /// As [`Driver::settle`], but it need not watch for more once the screen is as expected.
    pub(super) async fn await_effect(&mut self, effect: Expected<'_>) -> Result<Option<Response>> {
        let Some(mut reaction) = self.input.pending.take() else { return Ok(None) };
        let seen = async {
            match reaction.options.settle_ms {
                Some(ms) => self.wait_fixed_time(&reaction, Duration::from_millis(ms)).await?,
                None => self.read_until_settled(&mut reaction, effect).await?,
            }
            if self.latest().is_none() {
                self.read_until_nonempty().await?;
            }
            self.reader.resolve_overlaps(Effort::Usual).await
        };
        let response = match seen.await {
            Ok(seen) => reaction.response_in(&seen, effect),
            Err(failure) => {
                // The next request must not touch a screen that is still moving.
                self.input.pending = Some(reaction).filter(|_| Code::Unreadable != failure.code);
                return Err(failure);
            }
        };
        let has_changed = response.change != Change::None;
        let is_from_request = self.request.acted_at.is_some() && reaction.before.is_some();
        self.request.summary.saw_effect |= has_changed && is_from_request;
        if reaction.expects_change {
            if let Some(last) = &mut self.input.last {
                last.has_effect =
                    response.change == Change::Clear || reaction.options.settle_ms.is_some();
            }
            self.input.without_effect = if has_changed { 0 } else { self.input.without_effect + 1 };
        }
        Ok(Some(response))
    }

    async fn read_until_settled(
        &mut self,
        reaction: &mut Reaction,
        expected: Expected<'_>,
    ) -> Result<()> {
        // After `--no-see`, the input may be so old that its limits would have run out already.
        reaction.since = reaction.since.max(Instant::now() - reaction.patience);
        loop {
            let (began, earlier) = (Instant::now(), reaction.last_read());
            let seen = self.read_while_waiting().await?;
            let mut activity = self.reader.device.activity();
            let mut heard = *activity.borrow_and_update();
            let (mut policy, mut sample) =
                reaction.note_read(seen.as_ref(), heard, self.reader.limits(), expected);
            if matches!(sample.signal, Signal::Ending | Signal::Ended)
                && !policy.is_at_rest(&sample)
                && let (Some(earlier), Some(seen), Some(quiet)) = (earlier, &seen, heard)
                && self.stays_until(&earlier, seen, quiet.since + SIGNAL_PERIOD).await?
            {
                heard = *activity.borrow_and_update();
                (policy, sample) =
                    reaction.note_read(Some(seen), heard, self.reader.limits(), expected);
            }
            let is_at_rest = sample.is_usable && policy.is_at_rest(&sample);
            // Only point reads can show that a page has come over one that stays in the tree.
            if is_at_rest && reaction.has_seen_change() {
                let seen = self.reader.resolve_overlaps(Effort::Usual).await?;
                sample.has_effect = reaction.revise_last_read(seen, expected);
            }
            let decision = policy.decide(&sample);
            let (signal, ms) = (sample.signal, sample.at.as_millis());
            debug!(verdict = ?decision, ?signal, ms, "settle");
            if !matches!(decision, Decision::ReadAgain(_)) {
                self.note_end_of_wait(decision, signal, reaction);
                return Ok(());
            }
            let is_busy = signal == Signal::Busy && heard.is_some_and(|it| !it.quiet);
            let last_start = reaction.since + SAFE_WAIT.saturating_sub(sample.took);
            let next = if is_at_rest && sample.at >= SAFE_WAIT / 2 {
                (began + SLOW_POLL).min(reaction.since + policy.patience)
            } else if is_busy && reaction.has_seen_change() {
                Instant::now() + BUSY_POLL
            } else if signal == Signal::Unknown && Instant::now() + sample.took > last_start {
                // Without a signal no touch may follow sooner, so a read is timed to end just then,
                // or once the hold is over: one that ends a moment early would need another.
                let hold_left = LATE_HOLD.saturating_sub(sample.still_for.unwrap_or_default());
                last_start
                    .max(began + if began < last_start { hold_left + READ_JITTER } else { POLL })
            } else {
                began + POLL
            };
            tokio::select! {
                biased;
                slept = self.sleep_until(next) => slept?,
                Ok(()) = activity.changed() => {}
            }
        }
    }

    /// A second look that costs less than a read: a point read of the element that moved last.
    async fn stays_until(
        &mut self,
        earlier: &Observation,
        seen: &Observation,
        end: Instant,
    ) -> Result<bool> {
        if !seen.since(earlier).is_still() {
            let olds = ElementsByName::among(earlier.snapshot.everything());
            let mut elements = seen.screen().elements.iter();
            let moved =
                elements.rfind(|it| olds.nearest_to(it).is_none_or(|old| old.frame != it.frame));
            let Some(moved) = moved else { return Ok(false) };
            self.sleep_until(end - POINT_READ).await?;
            let hit = self.node_at(moved.point, seen).await?;
            if hit.is_none_or(|hit| hit.frame.quantized() != moved.frame.quantized()) {
                return Ok(false);
            }
        }
        self.sleep_until(end).await.map(|()| true)
    }

    fn note_end_of_wait(&mut self, decision: Decision, signal: Signal, reaction: &Reaction) {
        self.reader.recent.is_moving = false;
        self.request.summary.not_settled = decision == Decision::NotSettled;
        self.request.summary.heard_quiet |= self.reader.is_app_quiet();
        if signal == Signal::Ended {
            self.reader.recent.change_began = None;
        }
        if signal == Signal::Unknown && reaction.may_have_changed() && reaction.before.is_some() {
            self.input.no_touch_before = Some(reaction.since + SAFE_WAIT);
        }
    }

    /// The caller's own wait, in place of the table.
    async fn wait_fixed_time(&mut self, reaction: &Reaction, wait: Duration) -> Result<()> {
        self.sleep_until(reaction.since + wait).await?;
        let seen = self.read_until_nonempty().await?;
        self.request.summary.not_settled = false;
        self.reader.recent.change_began = None;
        // A fixed wait says nothing of when a list stops.
        self.reader.recent.is_moving = reaction.may_coast;
        if reaction.options.confirm {
            let mut confirming = Reaction::under_way(seen, reaction.options);
            self.read_until_settled(&mut confirming, &|_| true).await?;
        }
        Ok(())
    }
}
