//! Sends input through the driver, and notes that it was sent.

use super::control::Driver;
use super::observation::Observation;
use crate::common::prelude::*;
use crate::device::{BETWEEN_TAPS, HeldTap, Input};
use crate::engine::settle::table::SAFE_WAIT;
use crate::engine::timeline::events::TouchMark;
use crate::engine::touch::doubt::TouchDoubt;

pub struct FingerLook {
    /// `None` if the read failed or came too late.
    pub seen: Option<Arc<Observation>>,
    pub has_slid_away: bool,
}

impl Driver {
    /// Sends input once, and leaves its effect to the next observation. Long input goes in
    /// pieces, between which the request can be cancelled.
    pub async fn send(&mut self, input: Input) -> Result<()> {
        let mut pieces = input.in_pieces(self.abilities().await?.longest_gesture).into_iter();
        let Some(first) = pieces.next() else { return Ok(()) };
        self.send_gesture(first).await?;
        for piece in pieces {
            if let Input::Tap { .. } = piece {
                self.observer.sleep_until(Instant::now() + BETWEEN_TAPS).await?;
            }
            self.send_gesture(piece).await.map_err(|failure| match failure.code {
                Code::Cancelled | Code::OutcomeUnknown => failure,
                _ => Code::OutcomeUnknown.with(format!(
                    "only a part of the input was sent, so the outcome is unknown: {failure}"
                )),
            })?;
        }
        Ok(())
    }

    /// Taps, and reads the screen while the finger is down. If that `is_wrong`, the finger slides
    /// to `escape` before it lifts. `None` means that there can be no such read, and nothing was sent.
    pub async fn tap_and_look(
        &mut self,
        tap @ HeldTap { at, hold, escape }: HeldTap,
        is_wrong: impl Fn(&Observation) -> bool + Send,
    ) -> Result<Option<FingerLook>> {
        self.observer.await_readiness().await?;
        let began = (Instant::now(), SystemTime::now());
        let Some(seen) = self.observer.look_under_finger(tap).await? else {
            return Ok(None);
        };
        let has_slid_away = seen.as_deref().is_some_and(is_wrong);
        let sent = self.observer.device.end_tap(has_slid_away).await;
        let input = match has_slid_away {
            true => Input::Drag { from: at, to: escape },
            false => Input::Tap { at, hold, count: 1, may_press: false },
        };
        self.note_gesture(&input, began, sent)?;
        Ok(Some(FingerLook { seen, has_slid_away }))
    }

    /// For a step that checks no effect of its own, the doubt is settled when the step ends.
    pub fn note_doubt(&mut self, doubt: Option<TouchDoubt>) {
        // What had changed before the finger lifted is not the tap's effect.
        if let (Some(TouchDoubt::Disturbed(_, under_finger)), Some(reaction)) =
            (&doubt, &mut self.observer.pending)
        {
            reaction.before = Some(under_finger.clone());
        }
        self.request.touch_doubt = doubt;
    }

    /// Runs a call that changes the apps, and may change the screen up to `patience` later.
    pub async fn change_apps<T>(
        &mut self,
        patience: Duration,
        change: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        self.observe_if_readable().await?;
        let began = (Instant::now(), SystemTime::now());
        let outcome = change.await?;
        let reaction = self.note_action(began);
        (reaction.patience, reaction.counts_as_input) = (patience.max(SAFE_WAIT), false);
        Ok(outcome)
    }

    async fn send_gesture(&mut self, input: Input) -> Result<()> {
        // Animations swallow only touches.
        let is_keys = matches!(input, Input::Text(..) | Input::Key { .. } | Input::CaretToEnd);
        match is_keys {
            true => self.observer.sleep_until(Instant::now()).await?,
            false => self.observer.await_readiness().await?,
        }
        let began = (Instant::now(), SystemTime::now());
        let sent = self.observer.send(&input).await;
        self.note_gesture(&input, began, sent)
    }

    fn note_gesture(
        &mut self,
        input: &Input,
        began: (Instant, SystemTime),
        sent: Result<()>,
    ) -> Result<()> {
        if sent.as_ref().is_err_and(|failure| failure.code != Code::OutcomeUnknown) {
            return sent;
        }
        let mark = TouchMark::of(input).filter(|it| self.request.touches.last() != Some(it));
        self.request.touches.extend(mark);
        let reaction = self.note_action(began);
        reaction.expect_answer_to(input);
        reaction.counts_as_input &= sent.is_ok();
        sent
    }
}
