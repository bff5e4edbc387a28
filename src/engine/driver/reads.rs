//! Reads the device, and knows when the last read still serves.

use super::observation::Observation;
use super::survey::{Effort, QUICK_READ, Surveys};
use crate::common::prelude::*;
use crate::device::{Activity, Detail, Device, Mask};
use crate::engine::memory::journal::SharedJournal;
use crate::engine::settle::limits::SettleLimits;
use crate::engine::settle::reaction::is_restless;
use crate::engine::settle::tickers::Tickers;

/// The pause between two tries at something that may soon hold.
pub const RETRY: Duration = Duration::from_millis(50);

pub struct Reads {
    journal: SharedJournal,
    was_empty: bool,
    /// Whether the last read may have caught the screen in the middle of a change.
    pub is_moving: bool,
    /// Whether the last read differed from the one before it.
    has_moved: bool,
    /// When a change was last seen to begin, unless its animation is known to be over.
    pub change_began: Option<Instant>,
    /// Reads that began before this say nothing about the present.
    void_before: Instant,
    pub limits: SettleLimits,
    pub surveys: Surveys,
    pub tickers: Tickers,
}

impl Reads {
    pub fn new(journal: SharedJournal) -> Reads {
        journal.seen.lock().latest = None;
        Reads {
            journal,
            was_empty: false,
            is_moving: false,
            has_moved: false,
            change_began: None,
            void_before: Instant::now(),
            limits: SettleLimits::default(),
            surveys: Surveys::default(),
            tickers: Tickers::default(),
        }
    }

    /// One read, which is `None` if the tree is empty.
    pub async fn read(&mut self, device: &mut dyn Device) -> Result<Option<Arc<Observation>>> {
        // Taken first, so that it is gone even if this fails or is cancelled.
        let (previous, journal) = (self.replace_latest(None), self.journal.clone());
        let has_thorough_read = device.connect().await?.has_thorough_read;
        let (began, mut detail) = (Instant::now(), Detail::Usual);
        let seen = loop {
            let tree = device.read(detail).await?;
            let connection = device.connection();
            let seen = tree.map(|mut tree| {
                self.tickers.mark(&mut tree, began);
                let journal = journal.lock();
                journal.placeholders.restore(&mut tree);
                let snapshot_of = |tree| self.surveys.snapshot_of(tree);
                let mut seen =
                    Observation::new(tree, &journal.secrets, began, connection, snapshot_of);
                seen.raw = device.last_raw_read();
                seen
            });
            let has_gaps = seen.as_ref().is_none_or(|it| !it.screen().gaps.is_empty());
            if !(has_gaps && has_thorough_read && detail == Detail::Usual) {
                break seen;
            }
            detail = Detail::Thorough;
        };
        let was_empty = std::mem::replace(&mut self.was_empty, seen.is_none());
        let Some(seen) = seen.map(Arc::new) else { return Ok(None) };
        self.limits.note_read(began.elapsed(), seen.tree().nodes.len());
        journal.lock().apps.note_front(seen.tree());
        seen.screen().title().inspect(|title| journal.seen.lock().note_title(title));
        let is_busy = |it: Activity| !it.quiet && !is_restless(&it, seen.ended);
        let is_busy = device.activity().borrow().is_some_and(is_busy);
        // No signal tells of coasting, so only a second read can, where one is cheap.
        let may_move = match &previous {
            Some(previous) => self.note_difference(previous, &seen),
            None => began.elapsed() < QUICK_READ,
        };
        self.is_moving = was_empty || may_move || is_busy;
        self.replace_latest(Some(seen.clone()));
        self.show_latest(device);
        Ok(Some(seen))
    }

    /// One read that leaves the last one in its place. Errors are ignored.
    pub async fn read_aside(&mut self, device: &mut dyn Device) -> Option<Arc<Observation>> {
        let (latest, has_moved) = (self.latest(), self.has_moved);
        let seen = self.read(device).await.ok().flatten();
        self.replace_latest(latest);
        self.has_moved = has_moved;
        seen
    }

    /// Lets watchers have the last read.
    pub fn show_latest(&self, device: &dyn Device) {
        let knows_secrets = !self.journal.lock().secrets.is_empty();
        self.journal.seen.show_latest(device.camera(), knows_secrets);
    }

    /// Says whether there is one. An animation swallows touches even where no frame moves.
    fn note_difference(&mut self, previous: &Observation, seen: &Observation) -> bool {
        let has_moved = !seen.is_same_as(previous);
        let was_moving = std::mem::replace(&mut self.has_moved, has_moved);
        // During a slow read, one change can end and another begin.
        let is_continued = was_moving
            && seen.began < previous.ended + RETRY * 3
            && seen.ended <= previous.began + self.limits.longest_aim();
        if has_moved && !is_continued {
            self.change_began = Some(seen.ended);
        }
        has_moved
    }

    /// Settles the doubts about what is on top in the last read.
    pub async fn survey(
        &mut self,
        effort: Effort,
        device: &mut dyn Device,
    ) -> Result<Arc<Observation>> {
        let seen =
            self.replace_latest(None).ok_or(Code::Unreadable.with("the screen cannot be read"))?;
        let seen = self.surveys.survey(seen, effort, device, &self.journal).await?;
        self.journal.seen.lock().note_page(seen.screen().wording());
        self.replace_latest(Some(seen.clone()));
        self.show_latest(device);
        Ok(seen)
    }

    pub fn latest(&self) -> Option<Arc<Observation>> {
        self.journal.seen.lock().latest.clone()
    }

    fn replace_latest(&self, new: Option<Arc<Observation>>) -> Option<Arc<Observation>> {
        std::mem::replace(&mut self.journal.seen.lock().latest, new)
    }

    /// The last read, if nothing can have happened since.
    pub fn current(&self, device: &dyn Device) -> Option<Arc<Observation>> {
        let activity = *device.activity().borrow();
        self.latest().filter(|cached| {
            cached.began.elapsed() <= self.limits.freshness()
                && cached.began >= self.void_before
                && cached.connection == device.connection()
                && activity.is_none_or(|activity| activity.since <= cached.began)
        })
    }

    pub fn void(&mut self) {
        // The clock can stand still between a read and this.
        let after_latest = self.latest().map(|it| it.began + Duration::from_nanos(1));
        self.void_before = after_latest.unwrap_or_else(Instant::now);
    }
}
