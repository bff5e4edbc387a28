//! What each agent has been shown of one simulator, so that each has its own indexes.

use crate::common::prelude::*;
use crate::engine::report::Crash;
use crate::screen::Snapshot;

const MAX_AGENTS: usize = 1024;
/// Past these, the listings that were shown longest ago are dropped.
const MAX_LISTINGS: usize = 64;
const MAX_NODES: usize = 200_000;

/// Tells one agent from another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AgentId(pub u64);

impl AgentId {
    /// For a peek. It changes no agent's indexes, and uses up no agent's notice of a crash.
    pub const WATCHER: AgentId = AgentId(u64::MAX);
}

#[derive(Default)]
pub struct AgentViews {
    /// The agent whose request is being served.
    asking: AgentId,
    /// In the order in which they were last shown a listing.
    views: VecDeque<AgentView>,
}

#[derive(Default)]
struct AgentView {
    agent: AgentId,
    /// An agent whose listing was dropped must not get another's in its place.
    listing: Option<Arc<Snapshot>>,
    /// Whether the agent lacks the lines of that listing.
    is_unread: bool,
    /// A crash that another agent's request found, and that this agent has not been told of.
    unheard_crash: Option<Crash>,
}

impl AgentViews {
    pub fn serve(&mut self, agent: AgentId) {
        self.asking = agent;
    }

    pub fn asking(&self) -> AgentId {
        self.asking
    }

    /// The listing that an index refers to. An agent that has had none gets the simulator's last.
    pub fn listing(&self) -> Option<Arc<Snapshot>> {
        let own = self.views.iter().find(|view| view.agent == self.asking);
        own.or(self.views.back())?.listing.clone()
    }

    /// Notes that the agent is shown a listing. Gives the previous one, if it can remember that.
    pub fn show(&mut self, listing: Arc<Snapshot>) -> Option<Arc<Snapshot>> {
        if self.asking == AgentId::WATCHER {
            return None;
        }
        let at = self.views.iter().position(|view| view.agent == self.asking);
        let earlier = at.and_then(|at| self.views.remove(at));
        let view = AgentView { agent: self.asking, listing: Some(listing), ..AgentView::default() };
        push_bounded(&mut self.views, view, MAX_AGENTS);
        let mut nodes = 0;
        for (later, view) in self.views.iter_mut().rev().enumerate() {
            let is_too_many = later >= MAX_LISTINGS || nodes > MAX_NODES;
            nodes += view.listing.as_ref().map_or(0, |it| it.tree.nodes.len());
            view.listing.take_if(|_| is_too_many);
        }
        earlier.filter(|view| !view.is_unread)?.listing
    }

    pub fn note_unread(&mut self) {
        self.views.iter_mut().for_each(|view| view.is_unread |= view.agent == self.asking);
    }

    /// A crash is found once, by whoever looks first, and every agent at the simulator is told.
    /// Gives what this one is to be told now.
    pub fn share_crash(&mut self, found: Option<Crash>, has_launched: bool) -> Option<Crash> {
        let mut own = found.clone();
        for view in &mut self.views {
            let unheard = view.unheard_crash.take();
            let is_told = unheard.as_ref().is_none_or(|it| it.is_earlier);
            let new = found.clone().map(|it| Crash { is_earlier: it.is_earlier && is_told, ..it });
            match view.agent == self.asking {
                true => own = new.or(unheard),
                false => view.unheard_crash = new.or(unheard.filter(|_| !has_launched)),
            }
        }
        own
    }

    /// A new holder may use the last one's name, but has not seen its listings.
    pub fn begin_claim(&mut self) {
        for view in &mut self.views {
            (view.is_unread, view.unheard_crash) = (true, None);
        }
    }
}
