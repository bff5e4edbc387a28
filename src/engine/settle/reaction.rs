//! One wait for the screen to react: it turns reads and signals into what the settling table asks.

use super::limits::SettleLimits;
use super::table::{BUSY_HOLD, Policy, SAFE_WAIT, Sight, Signal, USUAL_HOLD};
use crate::common::prelude::*;
use crate::device::{Activity, Button, Input};
use crate::engine::driver::observation::Observation;
use crate::engine::report::Change;
use crate::screen::{Diff, Direction};

/// A page that never stops changing is not watched for a sequel any longer than this.
const LONGEST_WATCH: Duration = Duration::from_secs(2);
/// A back end asks the app this often whether it is busy.
pub const SIGNAL_PERIOD: Duration = Duration::from_millis(50);
/// The system waits for a second press of Home, and a rotation takes as long.
const LATE_REACTION: Duration = Duration::from_millis(1500);
/// Others have measured locking at 1.9 s on a real simulator.
const BUTTON_REACTION: Duration = Duration::from_millis(2500);
/// Others have measured 2.9 s from a flick until the list is at rest.
const LONGEST_COAST: Duration = Duration::from_secs(3);
/// With `--fast` a push takes about 50 ms, and the reads that see it begin and end take the rest.
const SHORT_SLIDE: Duration = Duration::from_millis(100);
/// The time that slow reads take is not held against the screen, up to this.
const MOST_UNWATCHED: Duration = Duration::from_secs(6);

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

pub struct Reaction {
    pub before: Option<Arc<Observation>>,
    /// When the input ended.
    pub since: Instant,
    pub patience: Duration,
    /// Takes the place of `patience` for as long as nothing has changed.
    pub patience_with_silence: Duration,
    pub options: SettleOptions,
    /// Whether the app was asked for short animations, which it may have ignored.
    pub is_fast: bool,
    /// Whether a lack of effect is a sign of dead input.
    pub counts_as_input: bool,
    /// Whether content may have been set sliding, which no signal tells of.
    pub may_coast: bool,
    /// When the screen was first seen to differ from `before`.
    first_change: Option<Instant>,
    /// When the latest run of differing reads began, and whether it goes on.
    motion_began: Option<Instant>,
    is_moving: bool,
    has_prompt_change: bool,
    has_prompt_answer: bool,
    /// Whether something has appeared, even if it has left again, as a short toast does.
    has_shown_more: bool,
    /// The last usable read, and when the first read ended that was equal to it.
    streak: Option<(Arc<Observation>, Instant)>,
    unwatched: Duration,
}

/// Whether the app had long been busy at that moment, which makes its signal useless.
pub fn is_restless(activity: &Activity, at: Instant) -> bool {
    !activity.quiet && activity.since + BUSY_HOLD < at
}

impl Reaction {
    /// With no screen `before`, any screen is a new page.
    pub fn new(before: Option<Arc<Observation>>, options: SettleOptions) -> Reaction {
        Reaction {
            before,
            since: Instant::now(),
            patience: SAFE_WAIT,
            patience_with_silence: SAFE_WAIT,
            options,
            is_fast: false,
            counts_as_input: true,
            may_coast: false,
            first_change: None,
            motion_began: None,
            is_moving: false,
            has_prompt_change: false,
            has_prompt_answer: false,
            has_shown_more: false,
            streak: None,
            unwatched: Duration::ZERO,
        }
    }

    /// A change that is already under way, as `seen` shows.
    pub fn under_way(seen: Arc<Observation>, options: SettleOptions) -> Reaction {
        Reaction {
            counts_as_input: false,
            may_coast: true,
            streak: Some((seen.clone(), seen.ended)),
            ..Reaction::new(None, SettleOptions { settle_ms: None, ..options })
        }
    }

    /// Allows for input that is answered late, or that may rightly change nothing.
    pub fn expect_answer_to(&mut self, input: &Input) {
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

    /// Takes in a read, which is `None` if the tree was empty, and the signal as the read ended.
    pub fn take_in(
        &mut self,
        seen: Option<&Arc<Observation>>,
        activity: Option<Activity>,
        limits: &SettleLimits,
        expected: Expected,
    ) -> (Policy, Sight) {
        let took = seen.map_or(Duration::ZERO, |it| it.ended - it.began);
        let is_slow = took > limits.longest_aim();
        if is_slow {
            self.unwatched = MOST_UNWATCHED.min(self.unwatched + took);
        }
        let began = seen.map_or_else(Instant::now, |it| it.began);
        let usable = seen.filter(|it| !is_slow && !self.is_starting(it));
        let diff = usable.map(|it| self.diff(it)).map(|it| (it.is_still(), it.unclear));
        let (is_as_before, is_unclear) = diff.unwrap_or((is_slow, false));
        if !is_as_before || is_unclear {
            self.first_change.get_or_insert(Instant::now());
        }
        self.has_prompt_change |= !is_as_before && began <= self.since + SAFE_WAIT;
        // What still moves while the app is quiet is moved by a script.
        let was_quiet = |it: &(Arc<Observation>, Instant)| {
            activity.is_some_and(|activity| activity.quiet && activity.since <= it.0.began)
        };
        let follows_quiet_read = self.streak.as_ref().is_some_and(was_quiet);
        let still_for = usable.and_then(|seen| self.follow(seen));
        let is_moving = still_for.is_none() && !is_as_before;
        if is_moving && (!self.is_moving || follows_quiet_read && !self.is_fast) {
            self.motion_began = Some(Instant::now());
        }
        self.is_moving = is_moving;
        let is_askew = usable.is_some_and(|it| it.snapshot.has_page_askew());
        let sight = Sight {
            at: began.saturating_duration_since(self.since),
            is_usable: usable.is_some(),
            still_for,
            signal: self.signal(usable.filter(|_| !is_askew), activity, began),
            has_effect: usable.is_some_and(|seen| self.has_effect(seen, expected)),
        };

        // A toast or a spinner is often only the beginning, and a clock takes time to be known.
        let watch_ends = self.first_change.map(|first| first + LONGEST_WATCH + self.unwatched);
        let sequel_ends = match (is_as_before, is_unclear, &self.streak) {
            (true, true, _) => watch_ends,
            (true, false, _) if !self.has_shown_more => {
                Some(self.since + self.patience_with_silence)
            }
            (.., streak) => streak.as_ref().map(|it| it.1 + SAFE_WAIT).min(watch_ends),
        };
        let patience =
            sequel_ends.map_or(Duration::ZERO, |end| end - self.since).max(self.patience);
        let coast = if self.may_coast { LONGEST_COAST } else { Duration::ZERO };
        let longest = self.patience.max(self.patience_with_silence);
        let cap = longest + limits.cap() + coast + self.unwatched;
        // A script that is short of time can leave a page half-way for several frames.
        let hold = if is_askew { SAFE_WAIT } else { USUAL_HOLD };
        (Policy { patience, hold, cap }, sight)
    }

    /// Takes in the last read again, once point reads have had their say. Says whether it has the effect.
    pub fn take_in_survey(&mut self, seen: Arc<Observation>, expected: Expected) -> bool {
        self.streak.iter_mut().for_each(|streak| streak.0 = seen.clone());
        self.has_effect(&seen, expected)
    }

    fn has_effect(&self, seen: &Observation, expected: Expected) -> bool {
        let diff = self.diff(seen);
        diff.page
            || expected(seen) && !(diff.is_still() && self.before.as_deref().is_some_and(expected))
    }

    pub fn last_read(&self) -> Option<Arc<Observation>> {
        self.streak.as_ref().map(|it| it.0.clone())
    }

    pub fn has_prompt_change(&self) -> bool {
        self.has_prompt_change
    }

    pub fn has_seen_change(&self) -> bool {
        self.motion_began.is_some()
    }

    /// What the screen at rest shows of the input.
    pub fn change_in(&self, seen: &Observation, expected: Expected) -> Change {
        let diff = self.diff(seen);
        let is_loading = diff.came.iter().any(|it| it.is_spinner());
        if diff.page
            || !self.counts_as_input && !diff.is_still()
            || expected(seen) && !self.before.as_deref().is_some_and(expected)
            || self.has_prompt_answer && diff.controls && !is_loading
            || self.may_coast && diff.moved
        {
            Change::Clear
        } else if self.has_shown_more || !diff.is_none() {
            Change::Small
        } else {
            Change::None
        }
    }

    fn diff<'a>(&'a self, seen: &'a Observation) -> Diff<'a> {
        self.before.as_ref().map_or(Diff { page: true, ..Diff::default() }, |it| seen.since(it))
    }

    /// Whether the app shows nothing yet, or only its splash.
    fn is_starting(&self, seen: &Observation) -> bool {
        let (screen, before) = (seen.screen(), self.before.as_ref().map(|it| it.screen()));
        screen.elements.is_empty() && before.is_none_or(|it| !it.elements.is_empty())
            || screen.is_splash() && before.is_some_and(|it| it.app != screen.app)
    }

    /// Says for how long the screen has been as this read shows it.
    fn follow(&mut self, seen: &Arc<Observation>) -> Option<Duration> {
        let is_equal = |earlier: &Observation| {
            let diff = seen.since(earlier);
            if self.options.confirm { diff.is_none() } else { diff.is_still() }
        };
        let equal_since = self.streak.take().filter(|it| is_equal(&it.0)).map(|it| it.1);
        self.streak = Some((seen.clone(), equal_since.unwrap_or(seen.ended)));
        let diff = self.diff(seen);
        // A number is known to be no clock only once it has held.
        let held_since = equal_since.unwrap_or(seen.began).min(seen.began);
        let is_prompt = diff.controls && held_since <= self.since + SAFE_WAIT;
        let shows_more = diff.came.len() > diff.gone.len();
        self.has_prompt_answer |= is_prompt;
        self.has_shown_more |= shows_more;
        equal_since.map(|since| seen.ended - since)
    }

    fn signal(
        &self,
        seen: Option<&Arc<Observation>>,
        activity: Option<Activity>,
        began: Instant,
    ) -> Signal {
        // Web content is drawn by another process, and a list coasts without animating.
        let is_heard = !self.may_coast && seen.is_some_and(|it| !it.tree().has_web_content());
        let changed_at = self.motion_began.filter(|_| is_heard);
        // Only a page that was seen both sliding and at rest proves that `--fast` works. A keyboard
        // takes its usual time.
        let has_slid_briefly = || {
            let Some(((now, since), first)) = self.streak.as_ref().zip(changed_at) else {
                return false;
            };
            let has_keyboard = self.before.iter().chain([now]).any(|it| it.screen().keyboard);
            first < *since && *since <= first + SHORT_SLIDE && !has_keyboard && self.diff(now).page
        };
        match activity.filter(|it| !is_restless(it, self.since)) {
            Some(Activity { quiet, since }) if !quiet || began < since => Signal::Busy,
            Some(Activity { since, .. }) if changed_at.is_some_and(|at| at <= since) => {
                if since.elapsed() < SIGNAL_PERIOD { Signal::Ending } else { Signal::Ended }
            }
            Some(Activity { since, .. }) if since.elapsed() < SIGNAL_PERIOD => Signal::Busy,
            _ if self.is_fast && has_slid_briefly() => Signal::Ended,
            Some(_) => Signal::Quiet,
            None => Signal::Unknown,
        }
    }
}
