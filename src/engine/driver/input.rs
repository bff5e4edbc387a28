//! Sends input, and notes that its effect has to be waited for.

use super::observation::Observation;
use super::state::{Driver, LastInput};
use crate::common::prelude::*;
use crate::device::{BETWEEN_TAPS, HeldTap, Input, LONGEST_HOLD};
use crate::engine::settle::reaction::Reaction;
use crate::engine::timeline::events::TouchMark;
use crate::engine::touch::risk::TapRisk;
use crate::screen::Element;

/// How long an animation that gives no signal may go on after its change has been read.
const UNSEEN_ANIMATION: Duration = Duration::from_millis(400);

const MOST_SCROLLED_SCREENS: usize = 64;

/// By our own clock, and by the one that an app's log uses.
pub type Moment = (Instant, SystemTime);

pub struct WatchedTap {
    /// The screen while the finger was down. `None` if the read failed or came too late.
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
            let pause = match piece {
                Input::Tap { .. } => BETWEEN_TAPS,
                Input::Text(_, pace) => pace.interval(),
                _ => Duration::ZERO,
            };
            self.sleep_until(Instant::now() + pause).await?;
            let partly_sent = "only a part of the input was sent, so the outcome is unknown";
            self.send_gesture(piece).await.map_err(|failure| match failure.code {
                Code::Cancelled | Code::OutcomeUnknown => failure,
                _ => Code::OutcomeUnknown.with(format!("{partly_sent}: {failure}")),
            })?;
        }
        Ok(())
    }

    /// Taps, and reads the screen while the finger is down. If that `is_wrong`, the finger slides
    /// away before it lifts. `None` means that there can be no such read, and nothing was sent.
    pub async fn tap_and_watch(
        &mut self,
        tap @ HeldTap { at, hold, escape }: HeldTap,
        is_wrong: impl Fn(&Observation) -> bool + Send,
    ) -> Result<Option<WatchedTap>> {
        self.await_readiness().await?;
        let (began, reader) = ((Instant::now(), SystemTime::now()), &mut self.reader);
        let read = reader.limits().quickest_read();
        self.journal.seen.note_input();
        if read * 2 > LONGEST_HOLD || !reader.device.begin_tap(tap, reader.read_connection).await? {
            return Ok(None);
        }
        // The read is timed to end about when the finger is due to lift. Lifting takes as long to
        // reach the device as putting it down did.
        let down_at = Instant::now();
        tokio::time::sleep_until(began.0 + hold.saturating_sub(read + read / 4)).await;
        let seen = reader.read_aside().await.filter(|_| down_at.elapsed() < LONGEST_HOLD);
        let has_slid_away = seen.as_deref().is_some_and(is_wrong);
        let sent = reader.device.end_tap(has_slid_away).await;
        let input = match has_slid_away {
            true => Input::Drag { from: at, to: escape },
            false => Input::Tap { at, hold, count: 1 },
        };
        self.note_gesture(&input, began, sent)?;
        Ok(Some(WatchedTap { seen, has_slid_away }))
    }

    /// For a step that checks no effect of its own, the risk is checked when the step ends.
    pub fn note_tap(&mut self, element: &Element, risk: Option<TapRisk>) {
        self.input.last.iter_mut().for_each(|last| last.tapped = Some(element.clone()));
        // What had changed before the finger lifted is not the tap's effect.
        if let (Some(TapRisk::Lost(_, seen)), Some(reaction)) = (&risk, &mut self.input.pending) {
            reaction.before = Some(seen.clone());
        }
        self.request.tap_risk = risk;
    }

    /// The step's input only scrolls, so what it takes out of the tree still exists.
    pub fn note_scrolling(&mut self) {
        self.request.step_scrolls = true;
    }

    /// The last reads differed only as the content slid, which swallows no touch.
    pub fn note_sliding(&mut self) {
        self.reader.recent.change_began = None;
    }

    /// The screens that were scrolled from, if other input has followed and has had no clear effect.
    pub fn scrolled_from(&self) -> &[Arc<Observation>] {
        let was_in_vain = self.input.last.iter().any(|it| !it.has_effect && !it.is_scroll);
        if was_in_vain { &self.input.scrolled_from } else { &[] }
    }

    /// For an effect that was seen, though not in the tree.
    pub fn note_unlisted_effect(&mut self) {
        (self.request.summary.saw_effect, self.input.without_effect) = (true, 0);
        self.input.last.iter_mut().for_each(|last| last.has_effect = true);
    }

    /// For input that had no way to show an effect, and so is no sign of dead input.
    pub fn note_no_effect_expected(&mut self) {
        self.input.without_effect = 0;
    }

    /// When the screen takes touches again, if anything has held them up.
    pub(super) fn ready_at(&self) -> Option<Instant> {
        let change_began = self.reader.recent.change_began.filter(|_| !self.reader.is_app_quiet());
        self.input.no_touch_before.max(change_began.map(|at| at + UNSEEN_ANIMATION))
    }

    pub(super) async fn await_readiness(&mut self) -> Result<()> {
        self.sleep_until(self.ready_at().unwrap_or_else(Instant::now)).await
    }

    /// Notes that something was done to the device, and gives the wait that is now pending.
    pub(super) fn note_action(&mut self, (began, at): Moment) -> &mut Reaction {
        let (latest, now) = (self.latest(), Instant::now());
        self.request.step_baseline = self.step_screen();
        self.request.summary.baseline = self.first_screen();
        let request = &mut self.request;
        request.summary.timing.act += now - began;
        request.step_has_acted = true;
        (request.apps_checked_at, request.tap_risk, request.late_response) = (None, None, None);
        request.acted_blind_at = latest.is_none().then_some(now);
        (request.may_type_now, request.launched_at) = (false, None);
        self.reader.invalidate();
        self.reader.recent.clocks.note_input();
        self.journal.seen.note_input();

        let mut journal = self.journal.lock();
        (journal.apps.is_death_on_screen, journal.apps.is_exit_on_screen) = (false, false);
        if request.acted_at.replace(now).is_none() {
            journal.last_action = Some(at);
        }
        let before = self.input.pending.take().map_or(latest, |earlier| earlier.before);
        let is_scroll = request.step_scrolls;
        if self.input.last.as_ref().is_some_and(|it| it.has_effect && !it.is_scroll) {
            self.input.scrolled_from.clear();
        }
        if is_scroll && self.input.scrolled_from.len() < MOST_SCROLLED_SCREENS {
            self.input.scrolled_from.extend(before.clone());
        }
        self.input.last = Some(LastInput {
            at: now,
            before: before.clone(),
            has_effect: true,
            tapped: None,
            is_scroll,
            expected: Vec::new(),
        });
        let is_fast = before.as_ref().is_some_and(|it| journal.apps.is_fast(it.tree()));
        self.input.pending.insert(Reaction { is_fast, ..Reaction::new(before, request.options) })
    }

    async fn send_gesture(&mut self, input: Input) -> Result<()> {
        match input {
            // Animations swallow only touches.
            Input::Text(..) | Input::Key { .. } | Input::CaretToEnd => self.check_cancelled()?,
            _ => self.await_readiness().await?,
        }
        let began = (Instant::now(), SystemTime::now());
        // Noted before it too, as a picture can be taken in mid-gesture.
        self.journal.seen.note_input();
        let read_connection = self.reader.read_connection.filter(|_| input.depends_on_last_read());
        let sent = self.reader.device.send(&input, read_connection).await;
        self.note_gesture(&input, began, sent)
    }

    fn note_gesture(&mut self, input: &Input, began: Moment, sent: Result<()>) -> Result<()> {
        if sent.as_ref().is_err_and(|failure| failure.code != Code::OutcomeUnknown) {
            return sent;
        }
        let mark = TouchMark::of(input).filter(|it| self.request.touches.last() != Some(it));
        self.request.touches.extend(mark);
        let reaction = self.note_action(began);
        reaction.allow_for(input);
        reaction.expects_change &= sent.is_ok();
        sent
    }
}
