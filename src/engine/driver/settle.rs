//! Decides when a screen has settled. It is given reads and signals, and does no I/O.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::limits::SettleLimits;
use super::observation::Observation;
use crate::device::{Activity, Button, Input, QUIET_WINDOW};
use crate::screen::{Change, Direction, Screen};

/// The wait after which the Node tool never caught a transition. It bounds both how late a
/// reaction can begin and how long an unsignalled animation can swallow touches.
pub const SAFE_WAIT: Duration = Duration::from_millis(500);
/// How long an effect is awaited when other input would follow it, or a step has to report on it.
pub const LATE_EFFECT: Duration = Duration::from_secs(3);
/// A page that never stops changing is not watched for a sequel any longer than this.
const LONGEST_WATCH: Duration = Duration::from_secs(2);
/// The companion notices a busy app up to 70 ms late, so a fresh change gets this long to be announced.
const SIGNAL_LAG: Duration = Duration::from_millis(120);
/// Without a signal, equal trees must span this, as an easing curve barely moves at its ends.
const EQUAL_SPAN: Duration = Duration::from_millis(60);
/// An app that stays busy with a still layout for longer than any transition is showing a spinner.
const ENDLESS_AFTER: Duration = Duration::from_millis(1300);
/// iOS waits for a second press of Home, and a rotation takes as long.
const LATE_REACTION: Duration = Duration::from_millis(1500);
/// Others have measured locking at 1.9 s on a real simulator.
const BUTTON_REACTION: Duration = Duration::from_millis(2500);
/// At the end of its coasting, a list moves about a point in this time.
const COAST_SPAN: Duration = Duration::from_millis(100);
/// Others have measured 2.9 s from a flick until the list is at rest.
const LONGEST_COAST: Duration = Duration::from_secs(3);
/// With `--fast` a push takes about 50 ms, and the reads that see it begin and end take the rest.
const SHORT_SLIDE: Duration = Duration::from_millis(100);
const MOST_SLOW_READS: usize = 3;
pub const POLL: Duration = Duration::from_millis(20);
/// For waits that have outlasted any usual reaction.
const SLOW_POLL: Duration = Duration::from_millis(100);
/// Once only the signal is awaited, a read in flight would just delay the one that counts.
const BUSY_POLL: Duration = Duration::from_millis(400);

/// Whether a screen shows the effect that a step expects of its input.
pub type Expected<'a> = &'a (dyn Fn(&Observation) -> bool + Sync);

/// How the caller wants settling done.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct SettleOptions {
    /// A fixed wait, instead of the adaptive one.
    pub settle_ms: Option<u64>,
    pub confirm: bool,
    /// For a test's report.
    pub lists_each_step: bool,
}

/// One wait for the screen to react and come to rest.
pub struct Reaction {
    pub before: Option<Arc<Observation>>,
    /// When the input ended.
    pub since: Instant,
    /// How long silence means nothing.
    pub patience: Duration,
    pub options: SettleOptions,
    /// Whether the app had long been busy already, which makes its signal useless.
    pub is_restless: bool,
    /// Whether the app was asked for short animations, which it may have ignored.
    pub is_fast: bool,
    pub is_tap: bool,
    /// Whether a lack of effect is a sign of dead input.
    pub counts_as_input: bool,
    /// Whether content may have been set sliding, which no signal tells of.
    pub may_coast: bool,
    /// When the app was first seen to react.
    pub first_change: Option<Instant>,
    /// Whether something has appeared, even if it has left again, as a short toast does.
    pub has_shown_more: bool,
    /// The last read that began soon enough for a change in it to be put down to the input.
    prompt_read: Option<Arc<Observation>>,
    /// When the difference from `before` that still stands was first seen, clear or not.
    first_sign: Option<Instant>,
    /// When the old page was first seen to have gone, with nothing in its place.
    blank_at: Option<Instant>,
    last: Option<Streak>,
    /// How long each read took that was left unjudged.
    slow_reads: Vec<Duration>,
}

struct Streak {
    seen: Arc<Observation>,
    /// When the first read ended that had the present text, substance and layout.
    text_since: Instant,
    substance_since: Instant,
    layout_since: Instant,
}

/// Each comes with its reason, for the log.
#[derive(Debug, PartialEq)]
pub enum Verdict {
    /// The device said so, and so it takes touches again.
    Quiet(&'static str),
    /// A short animation was seen to end, so it takes touches again too.
    SlideEnded,
    /// The trees suggest so, but an animation may still be running.
    Still(&'static str),
    /// The caller's fixed wait is over.
    Waited,
    ReadAgain(Instant, &'static str),
    GiveUp(&'static str),
}

pub fn is_restless(activity: Option<Activity>) -> bool {
    activity.is_some_and(|activity| !activity.quiet && activity.since.elapsed() > ENDLESS_AFTER)
}

impl Reaction {
    pub fn to_input(
        before: Option<Arc<Observation>>,
        options: SettleOptions,
        is_restless: bool,
    ) -> Reaction {
        let since = Instant::now();
        Reaction {
            before,
            since,
            patience: SAFE_WAIT,
            options,
            is_restless,
            is_fast: false,
            is_tap: false,
            counts_as_input: true,
            may_coast: false,
            first_change: None,
            has_shown_more: false,
            prompt_read: None,
            first_sign: None,
            blank_at: None,
            last: None,
            slow_reads: Vec::new(),
        }
    }

    /// A change that is already under way, as `seen` shows.
    pub fn under_way(
        seen: Arc<Observation>,
        options: SettleOptions,
        is_restless: bool,
    ) -> Reaction {
        let at = seen.ended;
        let last = Streak { text_since: at, substance_since: at, layout_since: at, seen };
        Reaction {
            patience: Duration::ZERO,
            counts_as_input: false,
            may_coast: true,
            first_change: Some(at),
            last: Some(last),
            ..Reaction::to_input(None, SettleOptions { settle_ms: None, ..options }, is_restless)
        }
    }

    /// Allows for input that is answered late, or that may rightly change nothing.
    pub fn expect_answer_to(&mut self, input: &Input) {
        self.is_tap = matches!(input, Input::Tap { .. } | Input::Press { .. });
        self.may_coast = matches!(
            input,
            Input::Swipe { .. } | Input::Drag { .. } | Input::Carry { .. } | Input::Pinch { .. }
        );
        match input {
            Input::Button(Button::Home) | Input::Rotate(_) => self.patience = LATE_REACTION,
            Input::Button(_) => self.patience = BUTTON_REACTION,
            // Pulling at the end of a list is no sign of dead input.
            Input::Drag { from, to } => {
                let beyond = |it: &Arc<Observation>| {
                    it.screen().off_screen.towards(Direction::between(*to, *from))
                };
                self.counts_as_input = self.before.as_ref().is_some_and(|it| beyond(it) > 0);
            }
            _ => {}
        }
    }

    /// With no screen to compare it with, any screen is a new page.
    pub fn change_in(&self, seen: &Observation) -> Change {
        self.before.as_ref().map_or(Change::Page, |it| seen.screen().change_from(it.screen()))
    }

    /// Whether the screen shows an answer to the input after which nothing more is to be expected.
    /// A late change to the same page may as well have had another cause.
    pub fn is_answered_by(&self, seen: &Observation) -> bool {
        match self.change_in(seen) {
            Change::Page => true,
            Change::Content => self.prompt_read.as_ref().is_some_and(|prompt| {
                match self.change_in(prompt) {
                    Change::Content => true,
                    // A toast and a small change after it do not add up to an answer.
                    Change::Notice => false,
                    _ => seen.screen().change_from(prompt.screen()) < Change::Content,
                }
            }),
            Change::None | Change::Unclear | Change::Notice => false,
        }
    }

    /// `seen` is `None` for an empty tree. `activity` is the signal as the read ended.
    pub fn judge(
        &mut self,
        seen: Option<Arc<Observation>>,
        activity: Option<Activity>,
        limits: &SettleLimits,
        expected: Expected,
    ) -> Verdict {
        let now = Instant::now();
        let took = seen.as_ref().map_or(Duration::ZERO, |it| it.ended - it.began);
        // Its picture is of a moment that is long past.
        if took > limits.longest_aim() && self.slow_reads.len() < MOST_SLOW_READS {
            self.slow_reads.push(took);
            self.last = None;
            return Verdict::ReadAgain(now, "the read was slow");
        }
        let cap = limits.cap() + if self.may_coast { LONGEST_COAST } else { Duration::ZERO };
        let unwatched: Duration = self.slow_reads.iter().sum();
        let cap = self.since + self.patience + cap + unwatched;
        let again = |at, why| match now >= cap {
            true => Verdict::GiveUp(why),
            false => Verdict::ReadAgain(at, why),
        };
        let previous = self.last.take();
        let Some(seen) = seen else { return again(now + POLL, "the tree is empty") };
        let screen = &seen.snapshot.screen;
        let before = self.before.as_ref().map(|before| &before.snapshot.screen);
        let waited_out = seen.began >= self.since + self.patience;
        let awaits_signal = !self.is_restless && activity.is_some_and(|it| !it.quiet);
        if screen.elements.is_empty() {
            let was_blank = before.is_some_and(|before| before.elements.is_empty());
            let why = "the app names nothing on screen";
            self.blank_at = self.blank_at.or((!was_blank).then_some(seen.ended));
            return if was_blank && waited_out {
                Verdict::GiveUp(why)
            } else {
                again(now + if awaits_signal { BUSY_POLL } else { POLL }, why)
            };
        }

        let is_starting =
            before.is_some_and(|before| before.app != screen.app) && screen.is_splash();
        if is_starting {
            return again(now + POLL, "the app shows only its splash");
        }
        self.may_coast |= before.is_some_and(|before| screen.has_slid_from(before));

        let held = |test: fn(&_, &_) -> bool| {
            previous.as_ref().filter(|it| test(&it.seen.snapshot.screen, screen))
        };
        let is_unchanged = |old: &Screen, new: &Screen| new.change_from(old) == Change::None;
        let substance_since =
            held(Screen::same_in_substance).map_or(seen.ended, |it| it.substance_since);
        let layout_since = held(Screen::same_layout).map_or(seen.ended, |it| it.layout_since);
        let is_confirmed = !self.options.confirm || held(is_unchanged).is_some();
        let text_since = held(is_unchanged).map_or(seen.ended, |it| it.text_since);
        let change = self.change_in(&seen);
        self.first_sign = self.first_sign.or(Some(seen.began)).filter(|_| change != Change::None);
        let has_effect = expected(&seen)
            && (change > Change::Unclear || !self.before.as_deref().is_some_and(expected));
        let has_reacted = has_effect || change > Change::Unclear;
        if has_reacted {
            self.first_change.get_or_insert(seen.ended);
        }
        self.has_shown_more |= change > Change::Unclear
            && before.is_some_and(|before| screen.elements.len() > before.elements.len());
        if seen.began <= self.since + SAFE_WAIT {
            self.prompt_read = Some(seen.clone());
        }
        self.last = Some(Streak { seen: seen.clone(), text_since, substance_since, layout_since });

        // A toast or a spinner is often only the beginning.
        let may_have_sequel = !has_effect
            && change != Change::Page
            && self.first_change.is_some_and(|first| {
                seen.began < (text_since + SAFE_WAIT).min(first + LONGEST_WATCH + unwatched)
            });
        let may_be_a_clock = !has_reacted
            && change == Change::Unclear
            && self.first_sign.is_some_and(|at| seen.began < at + LONGEST_WATCH + unwatched);
        let poll = if seen.began < self.since + SAFE_WAIT { POLL } else { SLOW_POLL };
        if !(has_reacted || waited_out) {
            return again(
                (seen.began + poll).min(self.since + self.patience),
                "nothing has changed yet",
            );
        } else if may_be_a_clock {
            return again(seen.began + poll, "a text has changed, which may be a clock");
        } else if may_have_sequel {
            let end = (text_since + SAFE_WAIT).max(seen.began + POLL);
            return again(
                end.min(seen.began + SLOW_POLL),
                "the page has changed, and more may follow",
            );
        }

        let is_unmoved = !has_reacted && self.first_change.is_none();
        // Only a page that was seen both sliding and at rest proves that the setting works. A
        // keyboard takes its usual time.
        let has_slid_briefly = self.is_fast
            && change == Change::Page
            && !(screen.keyboard || before.is_some_and(|it| it.keyboard))
            && self
                .first_change
                .is_some_and(|first| first < layout_since && layout_since <= first + SHORT_SLIDE)
            && seen.began >= substance_since;
        let verdict = match activity {
            _ if self.may_coast && !is_unmoved && seen.began < layout_since + COAST_SPAN => {
                Err("the content may be coasting")
            }
            Some(Activity { quiet: true, since }) if since <= seen.began => {
                // A quiet signal from before the reaction means nothing.
                let began_to_change = self
                    .blank_at
                    .filter(|_| change == Change::Page)
                    .into_iter()
                    .chain(self.first_change)
                    .min();
                if began_to_change.is_some_and(|change| change + QUIET_WINDOW <= since) {
                    Ok(Verdict::Quiet("the app went quiet after the change"))
                } else if is_unmoved {
                    Ok(Verdict::Quiet("nothing changed, and the app is quiet"))
                } else if seen.ended >= substance_since + SIGNAL_LAG {
                    Ok(Verdict::Quiet("the tree has held, and the app stayed quiet"))
                } else if has_slid_briefly {
                    Ok(Verdict::SlideEnded)
                } else {
                    Err("the quiet signal may be from before the change")
                }
            }
            Some(Activity { quiet: true, .. }) => Err("the app went quiet during the read"),
            Some(_) if !self.is_restless => Err("the app is busy"),
            _ if is_unmoved => Ok(Verdict::Still("nothing changed")),
            _ if has_slid_briefly => Ok(Verdict::SlideEnded),
            _ if seen.ended >= substance_since + EQUAL_SPAN => {
                Ok(Verdict::Still("successive trees are equal"))
            }
            _ => Err("the tree has just changed"),
        };
        let is_endless = seen.began >= layout_since + ENDLESS_AFTER;
        match verdict {
            Ok(verdict) if is_confirmed => verdict,
            Ok(_) => again(seen.began + POLL, "two equal reads were asked for"),
            Err(_) if is_endless && !self.options.confirm => {
                Verdict::Still("the layout has held, though the app never goes quiet")
            }
            Err(why) if has_reacted && awaits_signal => again(now + BUSY_POLL, why),
            Err(why) => again(seen.began + POLL, why),
        }
    }
}

impl Verdict {
    pub fn log(&self, since: Instant) {
        let (verdict, reason) = match *self {
            Verdict::Quiet(reason) => ("quiet", reason),
            Verdict::SlideEnded => ("still", "a short slide was seen to end"),
            Verdict::Still(reason) => ("still", reason),
            Verdict::Waited => ("waited", "the caller fixed the wait"),
            Verdict::ReadAgain(_, reason) => ("read again", reason),
            Verdict::GiveUp(reason) => ("not settled", reason),
        };
        tracing::debug!(verdict, reason, ms = since.elapsed().as_millis(), "settle");
    }
}
