//! The claims that are waiting for a simulator, first come first served.

use tokio::sync::watch;

use crate::device::Simulator;
use crate::supervisor::ClaimTerms;
use crate::supervisor::choosing::Choice;

#[derive(Default)]
pub struct WaitingLine {
    pub requests: Vec<ClaimRequest>,
    /// Wakes the requests when a claim ends, or one of them leaves the line.
    pub changed: watch::Sender<()>,
}

#[derive(Clone)]
pub struct ClaimRequest {
    pub number: u64,
    /// Set if only this simulator will do.
    pub udid: Option<String>,
    pub terms: ClaimTerms,
}

impl ClaimRequest {
    pub fn choice(&self) -> Choice<'_> {
        Choice { name: self.udid.as_deref(), platform: self.terms.wanted.system }
    }

    /// A fresh claim accepts none. It waits for any room in the pool, whose simulators can be replaced.
    pub fn accepts(&self, simulator: &Simulator) -> bool {
        let ClaimRequest { udid, terms, .. } = self;
        terms.pool_size.is_none()
            && udid
                .as_ref()
                .map_or(simulator.claim_rank.is_some(), |udid| simulator.has_or_had(udid))
            && terms.wanted.admits(simulator)
            && (simulator.is_booted || terms.boot && simulator.is_shut_down)
    }
}

impl WaitingLine {
    pub fn leave(&mut self, number: u64) {
        self.requests.retain(|it| it.number != number);
        self.changed.send_replace(());
    }

    /// A request that is not in the line comes after all that are.
    pub fn ahead_of(&self, number: u64) -> impl Iterator<Item = &ClaimRequest> {
        self.requests.iter().take_while(move |it| it.number != number)
    }
}
