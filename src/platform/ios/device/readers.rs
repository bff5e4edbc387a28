//! Chooses between a companion's two readers. No I/O.
//!
//! The one inside the simulator is quicker and sees more, but it stops at 50 levels, above the
//! controls of a large React Native app. Either can also fail while the other works.

use crate::common::prelude::*;
use crate::device::Detail;
use crate::platform::ios::backend::Reader;
use crate::screen::Tree;

/// An app that is starting is unreadable for about a second, whichever reader is asked.
const LONGEST_START: Duration = Duration::from_millis(1500);
/// A reader that took long to fail is not asked first for this long.
const REST: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Readers {
    /// The apps of which a read was cut short. All their pages are read from the host side, so that
    /// two reads can be compared.
    deep_apps: BTreeSet<String>,
    is_deep_app_in_front: bool,
    /// Since when the reader that is asked first has given nothing.
    empty_since: Option<Instant>,
    host_only_until: Option<Instant>,
}

impl Readers {
    pub fn first(&self, detail: Detail) -> Reader {
        match self.is_deep_app_in_front || self.is_resting() {
            true => Reader::Host,
            false => Reader::Best(detail),
        }
    }

    /// Whether to ask the other reader too, now that a read that `began` then has given `tree`.
    pub fn needs_other(&mut self, first: Reader, began: Instant, tree: Option<&Tree>) -> bool {
        let Some(tree) = tree else {
            return self.empty_since.get_or_insert(began).elapsed() >= LONGEST_START;
        };
        self.empty_since = None;
        self.is_deep_app_in_front = self.is_deep(tree);
        match first {
            Reader::Host => !self.is_deep_app_in_front && !self.is_resting(),
            Reader::Best(_) => self.is_deep_app_in_front || tree.truncated,
        }
    }

    /// The `other` reader has given `tree`, where the first took so long to give `first_tree`.
    pub fn note_switch(
        &mut self,
        other: Reader,
        tree: &Tree,
        first_tree: Option<&Tree>,
        took: Duration,
    ) {
        if other == Reader::Host
            && first_tree.is_some_and(|it| it.truncated && it.pid == tree.pid)
            && !self.is_deep(tree)
        {
            info!("the tree was cut short, so this app is read from the host side");
            self.deep_apps.extend(tree.app.clone());
        }
        let must_rest = other == Reader::Host && first_tree.is_none() && took > LONGEST_START;
        self.host_only_until = must_rest.then(|| Instant::now() + REST);
        self.is_deep_app_in_front = self.is_deep(tree);
    }

    fn is_deep(&self, tree: &Tree) -> bool {
        tree.app.as_ref().is_some_and(|app| self.deep_apps.contains(app))
    }

    fn is_resting(&self) -> bool {
        self.host_only_until.is_some_and(|until| Instant::now() < until)
    }
}
