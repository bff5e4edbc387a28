//! Decides when a screen has settled. It is given reads and signals, and does no I/O.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::observation::Observation;
use crate::device::{Activity, Button, Input, QUIET_WINDOW};
use crate::screen::{Direction, Screen};

/// The wait after which the Node tool never caught a transition. It bounds both how late a
/// reaction can begin and how long an unsignalled animation can swallow touches.
pub const SAFE_WAIT: Duration = Duration::from_millis(500);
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
const POLL: Duration = Duration::from_millis(20);
/// Once only the signal is awaited, a read in flight would just delay the one that counts.
const BUSY_POLL: Duration = Duration::from_millis(400);

/// How the caller wants settling done.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct SettleOptions {
    /// A fixed wait, instead of the adaptive one.
    pub settle_ms: Option<u64>,
    pub confirm: bool,
}

/// Limits that follow how long this device takes over a read.
#[derive(Default)]
pub struct SettleLimits {
    typical_read: Option<Duration>,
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
    /// Whether a lack of effect is a sign of dead input.
    pub counts_as_input: bool,
    /// Whether content may have been set sliding, which no signal tells of.
    pub may_coast: bool,
    first_change: Option<Instant>,
    last: Option<Streak>,
}

struct Streak {
    seen: Arc<Observation>,
    /// When the first read of the present substance ended, and the first of the present layout.
    substance_since: Instant,
    layout_since: Instant,
}

/// Each comes with its reason, for the log.
#[derive(Debug, PartialEq)]
pub enum Verdict {
    /// The device said so, and so it takes touches again.
    Quiet(&'static str),
    /// The trees suggest so, but an animation may still be running.
    Still(&'static str),
    /// The caller's fixed wait is over.
    Waited,
    ReadAgain(Instant, &'static str),
    GiveUp(&'static str),
}

impl SettleLimits {
    pub fn note_read(&mut self, took: Duration) {
        self.typical_read =
            Some(self.typical_read.map_or(took, |typical| (typical * 3 + took) / 4));
    }

    /// How old a read may be and still be aimed by.
    pub fn freshness(&self) -> Duration {
        (self.read() / 2).max(Duration::from_millis(200))
    }

    /// How long a label that is not there yet is awaited.
    pub fn label_wait(&self) -> Duration {
        self.read().max(Duration::from_millis(1200))
    }

    /// How long a screen may take to come to rest, and a read to answer.
    pub fn cap(&self) -> Duration {
        (self.read() * 5).max(Duration::from_secs(3))
    }

    fn read(&self) -> Duration {
        self.typical_read.unwrap_or_default()
    }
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
            counts_as_input: true,
            may_coast: false,
            first_change: None,
            last: None,
        }
    }

    /// A change that is already under way, as `seen` shows.
    pub fn under_way(
        seen: Arc<Observation>,
        options: SettleOptions,
        is_restless: bool,
    ) -> Reaction {
        let last =
            Streak { substance_since: seen.ended, layout_since: seen.ended, seen: seen.clone() };
        Reaction {
            patience: Duration::ZERO,
            counts_as_input: false,
            may_coast: true,
            first_change: Some(seen.ended),
            last: Some(last),
            ..Reaction::to_input(None, SettleOptions { settle_ms: None, ..options }, is_restless)
        }
    }

    /// Allows for input that is answered late, or that may rightly change nothing.
    pub fn expect_answer_to(&mut self, input: &Input) {
        self.may_coast = matches!(input, Input::Swipe { .. } | Input::Drag { .. });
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

    /// `seen` is `None` for an empty tree. `activity` is the signal as the read ended.
    pub fn judge(
        &mut self,
        seen: Option<Arc<Observation>>,
        activity: Option<Activity>,
        limits: &SettleLimits,
    ) -> Verdict {
        let now = Instant::now();
        let cap = limits.cap() + if self.may_coast { LONGEST_COAST } else { Duration::ZERO };
        let cap = self.since + self.patience + cap;
        let again = |at, why| match now >= cap {
            true => Verdict::GiveUp(why),
            false => Verdict::ReadAgain(at, why),
        };
        let previous = self.last.take();
        let Some(seen) = seen else { return again(now + POLL, "the tree is empty") };
        let screen = &seen.snapshot.screen;
        let before = self.before.as_ref().map(|before| &before.snapshot.screen);
        let waited_out = seen.began >= self.since + self.patience;
        if screen.elements.is_empty() {
            let was_blank = before.is_some_and(|before| before.elements.is_empty());
            let why = "the app names nothing on screen";
            return if was_blank && waited_out {
                Verdict::GiveUp(why)
            } else {
                again(now + POLL, why)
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
        let substance_since =
            held(Screen::same_in_substance).map_or(seen.ended, |it| it.substance_since);
        let layout_since = held(Screen::same_layout).map_or(seen.ended, |it| it.layout_since);
        let is_confirmed = !self.options.confirm || held(Screen::same_as).is_some();
        let has_reacted = before.is_none_or(|before| !before.same_in_substance(screen));
        if has_reacted {
            self.first_change.get_or_insert(seen.ended);
        }
        self.last = Some(Streak { seen: seen.clone(), substance_since, layout_since });

        let is_unmoved = !has_reacted && self.first_change.is_none();
        let verdict = match activity {
            _ if !(has_reacted || waited_out) => Err("nothing has changed yet"),
            _ if self.may_coast && !is_unmoved && seen.began < layout_since + COAST_SPAN => {
                Err("the content may be coasting")
            }
            Some(Activity { quiet: true, since }) if since <= seen.began => {
                // A quiet signal from before the reaction means nothing.
                if self.first_change.is_some_and(|change| change + QUIET_WINDOW <= since) {
                    Ok(Verdict::Quiet("the app went quiet after the change"))
                } else if is_unmoved {
                    Ok(Verdict::Quiet("nothing changed, and the app is quiet"))
                } else if seen.began >= substance_since + SIGNAL_LAG {
                    Ok(Verdict::Quiet("the tree has held, and the app stayed quiet"))
                } else {
                    Err("the quiet signal may be from before the change")
                }
            }
            Some(Activity { quiet: true, .. }) => Err("the app went quiet during the read"),
            Some(_) if !self.is_restless => Err("the app is busy"),
            _ if is_unmoved => Ok(Verdict::Still("nothing changed")),
            _ if seen.ended >= substance_since + EQUAL_SPAN => {
                Ok(Verdict::Still("successive trees are equal"))
            }
            _ => Err("the tree has just changed"),
        };
        let is_endless = seen.began >= layout_since + ENDLESS_AFTER && waited_out;
        let awaits_signal =
            has_reacted && !self.is_restless && activity.is_some_and(|it| !it.quiet);
        match verdict {
            Ok(verdict) if is_confirmed => verdict,
            Ok(_) => again(seen.began + POLL, "two equal reads were asked for"),
            Err(_) if is_endless && !self.options.confirm => {
                Verdict::Still("the layout has held, though the app never goes quiet")
            }
            Err(why) if awaits_signal => again(now + BUSY_POLL, why),
            Err(why) => again(seen.began + POLL, why),
        }
    }
}

impl Verdict {
    pub fn log(&self, since: Instant) {
        let (verdict, reason) = match *self {
            Verdict::Quiet(reason) => ("quiet", reason),
            Verdict::Still(reason) => ("still", reason),
            Verdict::Waited => ("waited", "the caller fixed the wait"),
            Verdict::ReadAgain(_, reason) => ("read again", reason),
            Verdict::GiveUp(reason) => ("not settled", reason),
        };
        tracing::debug!(verdict, reason, ms = since.elapsed().as_millis(), "settle");
    }
}
