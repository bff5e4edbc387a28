//! The claims that are waiting for a simulator, first come first served.

use tokio::sync::watch;

use crate::device::{ModelFilter, Simulator};

#[derive(Default)]
pub struct WaitingLine {
    /// Each with its request's number.
    waiting: Vec<(u64, Need)>,
    changed: watch::Sender<()>,
}

/// The simulators that would do for a claim.
#[derive(Clone)]
pub enum Need {
    Existing {
        udid: Option<String>,
        wanted: ModelFilter,
        may_boot: bool,
    },
    /// Any room in the pool will do, as a simulator of another model can be replaced.
    FromPool,
}

impl Need {
    pub fn is_met_by(&self, simulator: &Simulator) -> bool {
        let Need::Existing { udid, wanted, may_boot } = self else { return false };
        udid.as_ref().map_or(simulator.claim_rank.is_some(), |udid| *udid == simulator.udid)
            && wanted.admits(simulator)
            && (simulator.is_booted || *may_boot && simulator.is_shut_down)
    }
}

impl WaitingLine {
    pub fn join(&mut self, request: u64, need: Need) {
        self.waiting.push((request, need));
    }

    pub fn leave(&mut self, request: u64) {
        self.waiting.retain(|(waiting, _)| *waiting != request);
        self.wake();
    }

    /// A request that is not in the line comes after all who are.
    pub fn ahead_of(&self, request: u64) -> impl Iterator<Item = &Need> {
        self.waiting
            .iter()
            .take_while(move |(waiting, _)| *waiting != request)
            .map(|(_, need)| need)
    }

    /// What is left of the free simulators once those who came earlier have each had one.
    pub fn left_for<'a>(&self, request: u64, mut free: Vec<&'a Simulator>) -> Vec<&'a Simulator> {
        for need in self.ahead_of(request) {
            free.iter().position(|it| need.is_met_by(it)).map(|at| free.remove(at));
        }
        free
    }

    /// Hears of each [`WaitingLine::wake`] from now on.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    pub fn wake(&self) {
        self.changed.send_replace(());
    }
}
