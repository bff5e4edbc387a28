//! Reads the device, and knows when the last read can be used again.

use super::observation::Observation;
use crate::common::prelude::*;
use crate::device::{Activity, ConnectionId, Detail, Device, Mask};
use crate::engine::memory::journal::SharedJournal;
use crate::engine::settle::limits::SettleLimits;
use crate::engine::settle::reaction::is_always_busy;
use crate::engine::settle::ticking_text::Clocks;
use crate::screen::{Findings, Snapshot, Tree};

/// The pause between two tries at something that may soon hold.
pub const RETRY: Duration = Duration::from_millis(50);
/// How often a screen that is changing is read.
pub const POLL: Duration = Duration::from_millis(20);
/// When reads take longer than this, optional ones are left out.
pub const QUICK_READ: Duration = Duration::from_millis(200);

pub struct Reader {
    pub device: Box<dyn Device>,
    pub journal: SharedJournal,
    /// The back end that gave the last read or point read.
    pub read_connection: Option<ConnectionId>,
    pub recent: RecentReads,
}

/// What has been learned through the present back end.
#[derive(Default)]
pub struct RecentReads {
    was_empty: bool,
    /// Whether the last read may have caught the screen in the middle of a change.
    pub is_moving: bool,
    /// Whether the last read differed from the one before it.
    has_moved: bool,
    /// When a change was last seen to begin, unless its animation is known to be over.
    pub change_began: Option<Instant>,
    /// Reads that began before this say nothing about the present.
    valid_from: Option<Instant>,
    limits: SettleLimits,
    pub layouts: VecDeque<Layout>,
    pub clocks: Clocks,
}

/// What point reads have found on screens with one layout.
#[derive(Default)]
pub struct Layout {
    pub key: u64,
    pub findings: Findings,
    /// Point reads ran out of time. More would change the listing of a screen that has not changed.
    pub has_timed_out: bool,
}

impl Reader {
    pub fn new(device: Box<dyn Device>, journal: SharedJournal) -> Reader {
        journal.seen.lock().live.camera = Some(device.camera());
        journal.seen.lock().latest = None;
        Reader { device, journal, read_connection: None, recent: RecentReads::default() }
    }

    /// Ends the back end, and drops what was learned through it.
    pub async fn release(&mut self) {
        self.device.release().await;
        self.recent = RecentReads::default();
        let mut seen = self.journal.seen.lock();
        (seen.latest, seen.live.read) = (None, None);
        seen.live.camera = Some(self.device.camera());
    }

    /// One read, which is `None` if the tree is empty. A best-effort read is abandoned if it hangs.
    pub async fn read(&mut self, is_best_effort: bool) -> Result<Option<Arc<Observation>>> {
        self.read_connection = None;
        self.device.connect().await?;
        let (cap, read) = (self.limits().cap(), self.read_and_compare());
        let seen = if is_best_effort { timeout(cap, read).await } else { Ok(read.await) };
        let Ok(seen) = seen else { bail!(Unreadable, "the read hangs") };
        seen.inspect(|seen| self.read_connection = seen.as_ref().map(|it| it.connection))
    }

    /// One read that leaves the last one in its place. Errors are ignored.
    pub async fn read_aside(&mut self) -> Option<Arc<Observation>> {
        let (latest, has_moved) = (self.latest(), self.recent.has_moved);
        let seen = self.read_and_compare().await.ok().flatten();
        (self.journal.seen.lock().latest, self.recent.has_moved) = (latest, has_moved);
        seen
    }

    pub fn latest(&self) -> Option<Arc<Observation>> {
        self.journal.seen.lock().latest.clone()
    }

    /// The last read, if nothing can have happened since.
    pub fn cached(&self) -> Option<Arc<Observation>> {
        self.latest().filter(|cached| {
            cached.began.elapsed() <= self.limits().freshness()
                && self.recent.valid_from.is_none_or(|from| from <= cached.began)
                && cached.connection == self.device.connection()
                && self.activity().is_none_or(|activity| activity.since <= cached.began)
        })
    }

    /// Keeps the last read from being used again.
    pub fn invalidate(&mut self) {
        // The clock can stand still between a read and this.
        let after_latest = self.latest().map(|it| it.began + Duration::from_nanos(1));
        self.recent.valid_from = Some(after_latest.unwrap_or_else(Instant::now));
    }

    /// Whether a read is too old to touch the screen by, because it or a point read was slow.
    pub fn is_too_old(&self, seen: &Observation) -> bool {
        seen.began.elapsed() > self.limits().longest_aim()
    }

    pub fn limits(&self) -> &SettleLimits {
        &self.recent.limits
    }

    pub fn activity(&self) -> Option<Activity> {
        *self.device.activity().borrow()
    }

    pub fn is_app_quiet(&self) -> bool {
        self.activity().is_some_and(|it| it.quiet)
    }

    /// Lets watchers have the last read.
    pub fn show_latest(&self) {
        let knows_secrets = !self.journal.lock().secrets.is_empty();
        self.journal.seen.show_latest(self.device.camera(), knows_secrets);
    }

    async fn read_and_compare(&mut self) -> Result<Option<Arc<Observation>>> {
        // Taken first, so that it is gone even if this fails or is cancelled.
        let previous = self.journal.seen.lock().latest.take();
        let has_thorough_read = self.device.connect().await?.has_thorough_read;
        let began = Instant::now();
        let mut seen = self.device.read(Detail::Usual).await?.map(|it| self.observe(it, began));
        if has_thorough_read && seen.as_ref().is_none_or(|it| !it.screen().gaps.is_empty()) {
            seen = self.device.read(Detail::Thorough).await?.map(|it| self.observe(it, began));
        }
        let was_empty = std::mem::replace(&mut self.recent.was_empty, seen.is_none());
        let Some(seen) = seen.map(Arc::new) else { return Ok(None) };
        self.recent.limits.note_read(began.elapsed(), seen.tree().nodes.len());
        self.journal.lock().apps.note_front(seen.tree());
        seen.screen().title().inspect(|title| self.journal.seen.lock().note_title(title));
        let is_busy = |it: Activity| !it.quiet && !is_always_busy(&it, seen.ended);
        // A coasting list gives no signal. Only a second read shows it, so ask for one if cheap.
        let may_move = match &previous {
            Some(previous) => self.note_difference(previous, &seen),
            None => began.elapsed() < QUICK_READ,
        };
        self.recent.is_moving = was_empty || may_move || self.activity().is_some_and(is_busy);
        self.journal.seen.lock().latest = Some(seen.clone());
        self.show_latest();
        Ok(Some(seen))
    }

    /// Masks a tree, and adds what earlier reads have shown of its clocks, fields and layout.
    fn observe(&mut self, mut tree: Tree, began: Instant) -> Observation {
        let connection = self.device.connection();
        self.recent.clocks.mark(&mut tree, began);
        let mut journal = self.journal.lock();
        journal.placeholders.restore(&mut tree);
        // The tree is normalised already, so masking cannot disturb a control's state.
        let unmasked = journal.secrets.note_read(&mut tree);
        if !unmasked.is_empty() {
            journal.note_secret_on_screen();
        }
        let key = (!self.recent.layouts.is_empty()).then(|| tree.layout_key());
        let snapshot = Arc::new(match self.recent.layouts.iter().find(|it| Some(it.key) == key) {
            Some(layout) => Snapshot::with(Arc::new(tree), &layout.findings),
            None => Snapshot::of(tree),
        });
        let (ended, raw) = (Instant::now(), self.device.last_raw_read());
        Observation { snapshot, began, ended, connection, has_point_reads: false, raw, unmasked }
    }

    /// Returns whether the reads differ, and records when the change began, as it may swallow touches.
    fn note_difference(&mut self, previous: &Observation, seen: &Observation) -> bool {
        let has_moved = !seen.is_same_as(previous);
        let was_moving = std::mem::replace(&mut self.recent.has_moved, has_moved);
        // During a slow read, one change can end and another begin.
        let is_continued = was_moving
            && seen.began < previous.ended + RETRY * 3
            && seen.ended <= previous.began + self.limits().longest_aim();
        if has_moved && !is_continued {
            self.recent.change_began = Some(seen.ended);
        }
        has_moved
    }
}
