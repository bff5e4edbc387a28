//! Reading the screen, and knowing when the last read still serves.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::Engine;
use super::settle::{self, SAFE_WAIT};
use crate::device::{Device, Reader};
use crate::failure::{Code, Result};
use crate::screen::{Screen, Snapshot, Tree};

/// An app gives an empty tree for about a second while it starts.
const EMPTY_FOR_AT_MOST: Duration = Duration::from_secs(2);
pub const RETRY: Duration = Duration::from_millis(50);

/// One read of the screen.
pub struct Sight {
    pub snapshot: Snapshot,
    pub began: Instant,
    pub ended: Instant,
    pub reader: Reader,
}

impl Sight {
    pub fn screen(&self) -> &Screen {
        &self.snapshot.screen
    }
}

impl<D: Device> Engine<D> {
    /// The screen as it is now. An empty tree is waited out, then treated, then an error.
    pub(super) async fn look(&mut self) -> Result<Arc<Sight>> {
        self.device.connect().await?;
        let mut deadline = Instant::now() + EMPTY_FOR_AT_MOST;
        loop {
            let is_last_try = Instant::now() >= deadline;
            if let Some(sight) = self.glance().await? {
                return Ok(sight);
            }
            if is_last_try {
                deadline = Instant::now() + self.device.revive().await?;
            }
            self.pause(RETRY * 2).await?;
        }
    }

    /// One read, which is `None` if the tree is empty.
    pub(super) async fn glance(&mut self) -> Result<Option<Arc<Sight>>> {
        let abilities = self.device.connect().await?;
        let began = Instant::now();
        let mut reader = Reader::Usual;
        let snapshot = loop {
            let json = self.device.read(reader).await?;
            let snapshot = Snapshot::of(self.masked_tree(&json)?, abilities.display);
            let has_gaps = snapshot.as_ref().is_none_or(|it| !it.screen.gaps.is_empty());
            if !(has_gaps && abilities.has_thorough_reader && reader == Reader::Usual) {
                break snapshot;
            }
            reader = Reader::Thorough;
        };
        self.latest = snapshot
            .map(|snapshot| Arc::new(Sight { snapshot, began, ended: Instant::now(), reader }));
        if let Some(sight) = &self.latest {
            self.policy.note_read(began.elapsed());
            sight.screen().title().inspect(|title| self.journal().note_title(title));
        }
        Ok(self.latest.clone())
    }

    /// Secrets are masked as a tree comes in, so nothing made from it can hold one.
    pub(super) fn masked_tree(&self, json: &str) -> Result<Tree> {
        let mut tree = Tree::parse(json)?;
        let journal = self.journal();
        if !journal.secrets.is_empty() {
            tree.rewrite_text(|text| journal.secrets.mask(text));
        }
        Ok(tree)
    }

    /// The screen once it is at rest and takes touches: the one to aim by.
    pub(super) async fn ready_screen(&mut self) -> Result<Arc<Sight>> {
        self.settle().await?;
        self.pause_until(self.no_input_before).await?;
        let sight = self.current_screen().await?;
        self.pause_until(self.no_input_before).await?;
        Ok(sight)
    }

    /// For actions that need no element, and that may be the way out of an unreadable screen.
    pub(super) async fn glance_before_acting(&mut self) -> Result<()> {
        match self.settle().await {
            Err(failure) if failure.code != Code::Unreadable => return Err(failure),
            _ => {}
        }
        self.pause_until(self.no_input_before).await?;
        if self.latest.as_ref().is_none_or(|sight| sight.ended.elapsed() > self.policy.freshness())
        {
            self.glance().await?;
        }
        Ok(())
    }

    /// The cached screen if nothing can have happened since, else a new look.
    async fn current_screen(&mut self) -> Result<Arc<Sight>> {
        let activity = *self.device.activity().borrow();
        let is_current = |cached: &Arc<Sight>| {
            cached.ended.elapsed() <= self.policy.freshness()
                && cached.began >= self.last_pause_ended
                && activity.is_none_or(|activity| activity.since <= cached.began)
        };
        match self.latest.clone().filter(is_current) {
            Some(cached) => Ok(cached),
            None => self.steady_look().await,
        }
    }

    /// A look that waits if the app is in the middle of moving on by itself.
    pub(super) async fn steady_look(&mut self) -> Result<Arc<Sight>> {
        let cached = self.latest.clone();
        let sight = self.look().await?;
        let activity = *self.device.activity().borrow();
        let is_busy = activity.is_some_and(|it| !it.quiet) && !settle::is_restless(activity);
        let has_moved_on = cached.is_some_and(|it| !it.screen().same_layout(sight.screen()));
        if is_busy || has_moved_on { self.come_to_rest(sight).await } else { Ok(sight) }
    }

    /// The screen that the last input left: the one to report on.
    pub(super) async fn settled_screen(&mut self) -> Result<Arc<Sight>> {
        if self.pending.is_none()
            && self.latest.as_ref().is_none_or(|it| it.began < self.last_pause_ended)
        {
            return self.steady_look().await;
        }
        self.settle().await?;
        self.last_read().await
    }

    pub(super) async fn last_read(&mut self) -> Result<Arc<Sight>> {
        match self.latest.clone() {
            Some(sight) => Ok(sight),
            None => self.look().await,
        }
    }

    /// Like [`Engine::settled_screen`], but gives an expected effect a second to show, as a fixed
    /// wait or an unrelated change can end the settling before it.
    pub(super) async fn screen_showing(
        &mut self,
        effect: impl Fn(&Snapshot) -> bool + Send,
    ) -> Result<Arc<Sight>> {
        let deadline = Instant::now() + SAFE_WAIT * 2;
        let mut sight = self.settled_screen().await?;
        while !effect(&sight.snapshot) && sight.began < deadline {
            self.pause(RETRY).await?;
            sight = self.steady_look().await?;
        }
        Ok(sight)
    }
}
