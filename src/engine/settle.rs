//! Decides when a screen has settled. It is given reads and signals, and does no I/O.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::Pace;
use super::sight::Sight;
use crate::device::{Activity, QUIET_WINDOW};
use crate::screen::Screen;

/// The wait after which the Node tool never caught a transition. It bounds both how late a
/// reaction can begin and how long an unsignalled animation can swallow touches.
pub const SAFE_WAIT: Duration = Duration::from_millis(500);
/// The companion notices a busy app up to 70 ms late, so a fresh change gets this long to be announced.
const SIGNAL_LAG: Duration = Duration::from_millis(120);
/// Without a signal, equal trees must span this, as an easing curve barely moves at its ends.
const EQUAL_SPAN: Duration = Duration::from_millis(60);
/// An app that stays busy with a still layout for longer than any transition is showing a spinner.
const ENDLESS_AFTER: Duration = Duration::from_millis(1300);
const POLL: Duration = Duration::from_millis(20);
/// Once only the signal is awaited, a read in flight would just delay the one that counts.
const BUSY_POLL: Duration = Duration::from_millis(400);

/// Limits that follow how long this device takes over a read.
#[derive(Default)]
pub struct Policy {
    typical_read: Option<Duration>,
}

/// One wait for the screen to react and come to rest.
pub struct Reaction {
    pub before: Option<Arc<Sight>>,
    /// When the input ended.
    pub since: Instant,
    /// How long silence means nothing.
    pub patience: Duration,
    pub pace: Pace,
    /// Whether the app had long been busy already, which makes its signal useless.
    pub is_restless: bool,
    /// Whether a lack of effect is a sign of dead input.
    pub counts_as_input: bool,
    first_change: Option<Instant>,
    last: Option<Streak>,
}

struct Streak {
    sight: Arc<Sight>,
    /// When the first read of the present substance ended, and the first of the present layout.
    substance_since: Instant,
    layout_since: Instant,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    /// The device said so, and so it takes touches again.
    Quiet,
    /// The trees suggest so, but an animation may still be running.
    Still,
    ReadAgainAt(Instant),
    GiveUp,
}

impl Policy {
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

    fn cap(&self) -> Duration {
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
    pub fn to_input(before: Option<Arc<Sight>>, pace: Pace, is_restless: bool) -> Reaction {
        let since = Instant::now();
        Reaction {
            before,
            since,
            patience: SAFE_WAIT,
            pace,
            is_restless,
            counts_as_input: true,
            first_change: None,
            last: None,
        }
    }

    /// A change that is already under way, as `seen` shows.
    pub fn under_way(seen: Arc<Sight>, pace: Pace, is_restless: bool) -> Reaction {
        let last =
            Streak { substance_since: seen.ended, layout_since: seen.ended, sight: seen.clone() };
        Reaction {
            patience: Duration::ZERO,
            counts_as_input: false,
            first_change: Some(seen.ended),
            last: Some(last),
            ..Reaction::to_input(None, Pace { settle_ms: None, ..pace }, is_restless)
        }
    }

    /// `sight` is `None` for an empty tree. `activity` is the signal as the read ended.
    pub fn judge(
        &mut self,
        sight: Option<Arc<Sight>>,
        activity: Option<Activity>,
        policy: &Policy,
    ) -> Verdict {
        let now = Instant::now();
        let again = |at| match now >= self.since + self.patience + policy.cap() {
            true => Verdict::GiveUp,
            false => Verdict::ReadAgainAt(at),
        };
        let previous = self.last.take();
        let Some(sight) = sight else { return again(now + POLL) };
        let screen = &sight.snapshot.screen;
        let before = self.before.as_ref().map(|before| &before.snapshot.screen);
        let waited_out = sight.began >= self.since + self.patience;
        if screen.elements.is_empty() {
            let was_blank = before.is_some_and(|before| before.elements.is_empty());
            return if was_blank && waited_out { Verdict::GiveUp } else { again(now + POLL) };
        }

        let held = |test: fn(&_, &_) -> bool| {
            previous.as_ref().filter(|it| test(&it.sight.snapshot.screen, screen))
        };
        let substance_since =
            held(Screen::same_in_substance).map_or(sight.ended, |it| it.substance_since);
        let layout_since = held(Screen::same_layout).map_or(sight.ended, |it| it.layout_since);
        let is_confirmed = !self.pace.confirm || held(Screen::same_as).is_some();
        let has_reacted = before.is_none_or(|before| !before.same_in_substance(screen));
        if has_reacted {
            self.first_change.get_or_insert(sight.ended);
        }
        self.last = Some(Streak { sight: sight.clone(), substance_since, layout_since });

        let is_unmoved = !has_reacted && self.first_change.is_none();
        let verdict = match activity {
            _ if !(has_reacted || waited_out) => None,
            Some(Activity { quiet: true, since }) if since <= sight.began => {
                // A quiet signal from before the reaction means nothing.
                let follows_change =
                    self.first_change.is_some_and(|change| change + QUIET_WINDOW <= since);
                (follows_change || is_unmoved || sight.began >= substance_since + SIGNAL_LAG)
                    .then_some(Verdict::Quiet)
            }
            Some(Activity { quiet: true, .. }) => None,
            Some(_) if !self.is_restless => None,
            _ => (is_unmoved || sight.ended >= substance_since + EQUAL_SPAN)
                .then_some(Verdict::Still),
        };
        let is_endless = sight.began >= layout_since + ENDLESS_AFTER && waited_out;
        match verdict
            .filter(|_| is_confirmed)
            .or((is_endless && !self.pace.confirm).then_some(Verdict::Still))
        {
            Some(verdict) => verdict,
            None if has_reacted && !self.is_restless && activity.is_some_and(|it| !it.quiet) => {
                again(now + BUSY_POLL)
            }
            None => again(sight.began + POLL),
        }
    }
}
