//! One wait for the screen to react: it turns reads and signals into the settling table's inputs.

use super::limits::SettleLimits;
use super::table::{BUSY_HOLD, Policy, SAFE_WAIT, Sample, Signal, USUAL_HOLD};
use crate::common::prelude::*;
use crate::device::{Activity, Button, Input};
use crate::engine::driver::observation::Observation;
use crate::engine::report::Change;
use crate::screen::{Diff, Direction};

/// A page that never stops changing is not watched for further changes any longer than this.
const LONGEST_WATCH: Duration = Duration::from_secs(2);
/// A back end asks the app this often whether it is busy.
pub const SIGNAL_PERIOD: Duration = Duration::from_millis(50);
/// The system waits for a second press of Home, and a rotation takes as long.
const LATE_REACTION: Duration = Duration::from_millis(1500);
/// Others have measured locking at 1.9 s on a real simulator.
const BUTTON_REACTION: Duration = Duration::from_millis(2500);
/// Others have measured 2.9 s from a flick until the list is at rest.
const LONGEST_COAST: Duration = Duration::from_secs(3);
/// With `--fast` a page slides in within about 50 ms. The rest is for the reads around that.
const SHORT_SLIDE: Duration = Duration::from_millis(100);
/// The time that slow reads take is added to the limits, up to this.
const MOST_SLOW_READS: Duration = Duration::from_secs(6);

/// Whether a screen shows the effect that a step expects of its input.
pub type Expected<'a> = &'a (dyn Fn(&Observation) -> bool + Sync);

/// How the caller wants settling done.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct SettleOptions {
    /// A fixed wait, instead of the adaptive one.
    pub settle_ms: Option<u64>,
    pub confirm: bool,
    /// No agent reads a test's answers, so its steps complete no label, and wait longer.
    pub is_test: bool,
    /// For a test's report.
    pub lists_each_step: bool,
    /// Somebody else holds the simulator, and these steps are no part of that agent's history.
    pub is_onlooker: bool,
    /// What a suite's set-up changes stays for its flows.
    pub is_setup: bool,
    /// Whether an error that follows a flow's last step fails it, whatever that step is.
    pub watches_last_screen: bool,
    /// In a test, how long a step waits for its target.
    pub target_wait_ms: Option<u64>,
    pub is_condition: bool,
    pub part: FlowPart,
}

/// A flow can take several requests, which then count as one.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct FlowPart {
    pub continues: bool,
    pub goes_on: bool,
    /// Lets a caller that gives up on the request find its steps on the timeline.
    pub id: u32,
}

pub struct Reaction {
    pub before: Option<Arc<Observation>>,
    /// When the input ended.
    pub since: Instant,
    pub patience: Duration,
    /// Takes the place of `patience` for as long as nothing has changed.
    pub patience_without_change: Duration,
    pub options: SettleOptions,
    /// Whether the app was asked for short animations, which it may have ignored.
    pub is_fast: bool,
    /// If so, a lack of change counts towards the warning that the device ignores input.
    pub expects_change: bool,
    /// Whether content may have been set sliding, which no signal tells of.
    pub may_coast: bool,
    pub history: History,
}

/// What the reads since the input have shown.
#[derive(Default)]
pub struct History {
    /// When the screen was first seen to differ from `before`.
    first_change: Option<Instant>,
    /// When the latest run of differing reads began, and whether it goes on.
    motion_began: Option<Instant>,
    is_moving: bool,
    /// Whether anything changed soon after the input, and whether a control did.
    has_changed_soon: bool,
    have_controls_changed_soon: bool,
    /// Whether something has appeared, even if it has left again, as a short toast does.
    has_shown_more: bool,
    /// The last usable read, and when the first read ended that was equal to it.
    streak: Option<(Arc<Observation>, Instant)>,
    in_slow_reads: Duration,
}

#[derive(Clone, Copy)]
pub struct Response {
    pub change: Change,
    /// Whether the screen changed soon after the input.
    pub is_prompt: bool,
}

/// Whether the app had long been busy at that moment, which makes its signal useless.
pub fn is_always_busy(activity: &Activity, at: Instant) -> bool {
    !activity.quiet && activity.since + BUSY_HOLD < at
}

impl Reaction {
    /// With no screen `before`, any screen is a new page.
    pub fn new(before: Option<Arc<Observation>>, options: SettleOptions) -> Reaction {
        Reaction {
            before,
            since: Instant::now(),
            patience: SAFE_WAIT,
            patience_without_change: SAFE_WAIT,
            options,
            is_fast: false,
            expects_change: true,
            may_coast: false,
            history: History::default(),
        }
    }

    /// A change that is already under way, as `seen` shows.
    pub fn under_way(seen: Arc<Observation>, options: SettleOptions) -> Reaction {
        let mut reaction = Reaction::new(None, SettleOptions { settle_ms: None, ..options });
        reaction.history.streak = Some((seen.clone(), seen.ended));
        Reaction { expects_change: false, may_coast: true, ..reaction }
    }

    /// A launch sets nothing coasting, so the signal tells when it ends, as for any transition.
    pub fn of_launch(mut self, began: Instant) -> Reaction {
        self.history.motion_began = Some(began);
        Reaction { may_coast: false, ..self }
    }

    /// Allows for input that is answered late, or that may rightly change nothing.
    pub fn allow_for(&mut self, input: &Input) {
        use Input::{Drag, DragAndDrop, Pinch, Swipe};
        self.may_coast =
            matches!(input, Swipe { .. } | Drag { .. } | DragAndDrop { .. } | Pinch { .. });
        match input {
            Input::Button(Button::Home) | Input::Rotate(_) => self.patience = LATE_REACTION,
            Input::Button(_) => self.patience = BUTTON_REACTION,
            // Pulling at the end of a list is no sign of dead input.
            Drag { from, to } => {
                let direction = Direction::between(*to, *from);
                let beyond = self.before.as_ref().map(|it| &it.screen().off_screen);
                self.expects_change = beyond.is_some_and(|it| it.towards(direction) > 0);
            }
            _ => {}
        }
    }

    /// Takes a read, which is `None` if the tree was empty, and the signal as the read ended.
    pub fn note_read(
        &mut self,
        seen: Option<&Arc<Observation>>,
        activity: Option<Activity>,
        limits: &SettleLimits,
        expected: Expected,
    ) -> (Policy, Sample) {
        let began = seen.map_or_else(Instant::now, |it| it.began);
        let took = seen.map_or(Duration::ZERO, |it| it.ended - it.began);
        let is_slow = took > limits.longest_aim();
        let usable = seen.filter(|it| !is_slow && !self.is_starting(it));
        let read = usable.map(|seen| (seen, diff(&self.before, seen)));
        let (is_as_before, is_unclear) =
            read.as_ref().map_or((is_slow, false), |(_, diff)| (diff.is_still(), diff.unclear));

        let (history, prompt_until) = (&mut self.history, self.since + SAFE_WAIT);
        if is_slow {
            history.in_slow_reads = MOST_SLOW_READS.min(history.in_slow_reads + took);
        }
        if !is_as_before || is_unclear {
            history.first_change.get_or_insert(Instant::now());
        }
        history.has_changed_soon |= !is_as_before && began <= prompt_until;
        // What still moves while the app is quiet is moved by a script.
        let last_read = history.streak.as_ref().zip(activity);
        let was_quiet = last_read.is_some_and(|((read, _), it)| it.quiet && it.since <= read.began);
        let mut still_for = None;
        if let Some((seen, diff)) = &read {
            let equal_since = history.extend_streak(seen, self.options.confirm);
            still_for = equal_since.map(|since| seen.ended - since);
            // A number is known not to be a clock only once it has held, so count from its start.
            let held_since = equal_since.unwrap_or(began).min(began);
            history.have_controls_changed_soon |= diff.controls && held_since <= prompt_until;
            history.has_shown_more |= diff.came.len() > diff.gone.len();
        }
        let is_moving = still_for.is_none() && !is_as_before;
        if is_moving && (!history.is_moving || was_quiet && !self.is_fast) {
            history.motion_began = Some(Instant::now());
        }
        history.is_moving = is_moving;

        // A script that is short of time can leave a page half-way for several frames.
        let is_half_way = usable.is_some_and(|it| it.snapshot.has_page_off_center());
        let is_new_page = read.as_ref().is_some_and(|(_, diff)| diff.page);
        let sample = Sample {
            at: began.saturating_duration_since(self.since),
            took,
            is_usable: usable.is_some(),
            still_for,
            signal: self.signal(usable.filter(|_| !is_half_way), is_new_page, activity, began),
            has_effect: read.is_some_and(|(seen, diff)| self.has_effect(seen, &diff, expected)),
        };
        let hold = if is_half_way { SAFE_WAIT } else { USUAL_HOLD };
        let patience = self.patience_now(is_as_before, is_unclear);
        let coast = if self.may_coast { LONGEST_COAST } else { Duration::ZERO };
        let longest = self.patience.max(self.patience_without_change);
        let cap = longest + limits.cap() + coast + self.history.in_slow_reads;
        (Policy { patience, hold, cap }, sample)
    }

    /// Replaces the last read with what point reads made of it. Says whether it shows the effect.
    pub fn revise_last_read(&mut self, seen: Arc<Observation>, expected: Expected) -> bool {
        self.history.streak.iter_mut().for_each(|streak| streak.0 = seen.clone());
        self.has_effect(&seen, &diff(&self.before, &seen), expected)
    }

    pub fn last_read(&self) -> Option<Arc<Observation>> {
        self.history.streak.as_ref().map(|it| it.0.clone())
    }

    pub fn has_seen_change(&self) -> bool {
        self.history.motion_began.is_some()
    }

    /// As [`Reaction::has_seen_change`], but a number that may be a clock counts too.
    pub fn may_have_changed(&self) -> bool {
        self.history.first_change.is_some()
    }

    /// What the input did, judged by the screen at rest.
    pub fn response_in(&self, seen: &Observation, expected: Expected) -> Response {
        let diff = diff(&self.before, seen);
        let is_loading = diff.came.iter().any(|it| it.is_spinner());
        let is_clear = diff.page
            || !self.expects_change && !diff.is_still()
            || expected(seen) && !self.before.as_deref().is_some_and(expected)
            || self.history.have_controls_changed_soon && diff.controls && !is_loading
            || self.may_coast && diff.moved;
        let change = match is_clear {
            true => Change::Clear,
            false if self.history.has_shown_more || !diff.is_none() => Change::Small,
            false => Change::None,
        };
        Response { change, is_prompt: self.history.has_changed_soon }
    }

    fn has_effect(&self, seen: &Observation, diff: &Diff, expected: Expected) -> bool {
        diff.page
            || expected(seen) && !(diff.is_still() && self.before.as_deref().is_some_and(expected))
    }

    /// Waits longer after a small change: more may follow a toast, and finding a clock takes several reads.
    fn patience_now(&self, is_as_before: bool, is_unclear: bool) -> Duration {
        let History { first_change, in_slow_reads, has_shown_more, streak, .. } = &self.history;
        let watch_ends = first_change.map(|first| first + LONGEST_WATCH + *in_slow_reads);
        let end = match (is_as_before, is_unclear) {
            (true, true) => watch_ends,
            (true, false) if !has_shown_more => Some(self.since + self.patience_without_change),
            _ => streak.as_ref().map(|it| it.1 + SAFE_WAIT).min(watch_ends),
        };
        end.map_or(Duration::ZERO, |end| end - self.since).max(self.patience)
    }

    /// Whether the app shows nothing yet, or only its splash.
    fn is_starting(&self, seen: &Observation) -> bool {
        let (screen, before) = (seen.screen(), self.before.as_ref().map(|it| it.screen()));
        screen.elements.is_empty() && before.is_none_or(|it| !it.elements.is_empty())
            || screen.is_splash() && before.is_some_and(|it| it.app != screen.app)
    }

    fn signal(
        &self,
        seen: Option<&Arc<Observation>>,
        is_new_page: bool,
        activity: Option<Activity>,
        began: Instant,
    ) -> Signal {
        // Web content is drawn by another process, and a list coasts without animating.
        let is_signalled = !self.may_coast && seen.is_some_and(|it| !it.tree().has_web_content());
        let changed_at = self.history.motion_began.filter(|_| is_signalled);
        // Only a page that was seen both sliding and at rest proves that `--fast` works. A keyboard
        // takes its usual time.
        let slide = self.history.streak.as_ref().zip(changed_at);
        let has_slid_briefly = slide.is_some_and(|((now, stopped), started)| {
            let has_keyboard = self.before.iter().chain([now]).any(|it| it.screen().keyboard);
            started < *stopped && *stopped <= started + SHORT_SLIDE && !has_keyboard && is_new_page
        });
        match activity.filter(|it| !is_always_busy(it, self.since)) {
            Some(Activity { quiet, since }) if !quiet || began < since => Signal::Busy,
            Some(Activity { since, .. }) if changed_at.is_some_and(|at| at <= since) => {
                if since.elapsed() < SIGNAL_PERIOD { Signal::Ending } else { Signal::Ended }
            }
            Some(Activity { since, .. }) if since.elapsed() < SIGNAL_PERIOD => Signal::Busy,
            _ if self.is_fast && has_slid_briefly => Signal::Ended,
            Some(_) => Signal::Quiet,
            None => Signal::Unknown,
        }
    }
}

impl History {
    /// Says since when the screen has been as this read shows it, unless it has just changed.
    fn extend_streak(&mut self, seen: &Arc<Observation>, is_strict: bool) -> Option<Instant> {
        let is_equal = |diff: Diff| if is_strict { diff.is_none() } else { diff.is_still() };
        let streak = self.streak.take().filter(|(earlier, _)| is_equal(seen.since(earlier)));
        let equal_since = streak.map(|(_, since)| since);
        self.streak = Some((seen.clone(), equal_since.unwrap_or(seen.ended)));
        equal_since
    }
}

fn diff<'a>(before: &'a Option<Arc<Observation>>, seen: &'a Observation) -> Diff<'a> {
    before.as_ref().map_or(Diff { page: true, ..Diff::default() }, |it| seen.since(it))
}
