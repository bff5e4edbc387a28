//! `ps` and `claim` across several machines.

use std::cmp::Reverse;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::timeout;

use super::requests::Caller;
use crate::client::Host;
use crate::failure::{Code, Failure, Result, bail};
use crate::wire::{
    Body, ClaimTerms, Command, FleetStatus, HostStatus, Progress, Reply, SimulatorState,
    SimulatorStatus,
};

/// After this a claim stops waiting for its turn, at the risk of an uneven spread.
const TURN_DEADLINE: Duration = Duration::from_secs(10);

impl Caller {
    pub async fn ps(&self, progress: Progress<'_>) -> Result<Reply> {
        match &self.route.to_machines()?[..] {
            hosts @ [_, _, ..] => Ok(Body::Hosts(self.survey(hosts).await).into()),
            one => Ok(self.deliver(one.first(), self.operation(None, Command::Ps), progress).await),
        }
    }

    pub async fn claim(&self, claim: ClaimTerms, progress: Progress<'_>) -> Result<Reply> {
        if self.route.hosts.len() < 2 || self.route.pin()?.is_some() {
            return Ok(self.ask(Command::Claim(claim), progress).await);
        }
        progress("asking the hosts");
        let (mut reachable, mut refusals) = (Vec::new(), Vec::new());
        for (host, status) in self.route.hosts.iter().zip(self.survey(&self.route.hosts).await) {
            match status.fleet {
                Ok(_) => reachable.push(host.clone()),
                Err(failure) => refusals.push(failure.prefixed(host)),
            }
        }
        // Claims made at the same moment would all find the same host least busy, so they take
        // turns. Only the hosts that answered are asked again, which keeps a turn short.
        let turn = timeout(TURN_DEADLINE, self.local.claim_turn()).await.ok().transpose()?;
        let mut ranked: Vec<_> = self.survey(&reachable).await.into_iter().zip(reachable).collect();
        ranked.sort_by_key(|(status, _)| status.fleet.as_ref().map(load).map_err(drop));
        let ranked: Vec<Host> = ranked.into_iter().map(|(_, host)| host).collect();
        let mut claimed =
            self.claim_first(&ranked, ClaimTerms { boot: false, ..claim.clone() }, progress).await;
        drop(turn);
        if claimed.is_err() && claim.boot {
            claimed = self.claim_first(&ranked, claim, progress).await;
        }
        claimed.map_err(|more| summary([more, refusals].concat()))
    }

    /// Asks all at once.
    async fn survey(&self, hosts: &[Host]) -> Vec<HostStatus> {
        // Several prompts at once could not be answered.
        let caller = Caller { may_prompt: false, ..self.clone() };
        let status = async |host: &Host| {
            let ps = self.operation(None, Command::Ps);
            let reply = caller.remote(host).run(ps, Vec::new(), &|_| {}).await;
            let fleet = reply.body.and_then(|body| match body {
                Body::Fleet(fleet) => Ok(fleet),
                _ => bail!(Supervisor, "the supervisor gave the wrong kind of answer"),
            });
            HostStatus { host: host.to_string(), fleet }
        };
        join_all(hosts.iter().map(status)).await
    }

    async fn claim_first(
        &self,
        hosts: &[Host],
        claim: ClaimTerms,
        progress: Progress<'_>,
    ) -> Result<Reply, Vec<Failure>> {
        let mut refusals = Vec::new();
        for host in hosts {
            let operation =
                self.operation(self.route.simulator.clone(), Command::Claim(claim.clone()));
            match self.deliver(Some(host), operation, progress).await {
                Reply { body: Err(failure), .. } => refusals.push(failure),
                claimed => return Ok(claimed),
            }
        }
        Err(refusals)
    }
}

/// The simulators that are held or at work, and then the room that is left.
fn load(fleet: &FleetStatus) -> (usize, Reverse<usize>) {
    let is_taken = |it: &&SimulatorStatus| it.holder.is_some() || it.state == SimulatorState::Busy;
    let taken = fleet.simulators.iter().filter(is_taken).count();
    (taken, Reverse(fleet.simulators.len() - taken))
}

fn summary(refusals: Vec<Failure>) -> Failure {
    let code = refusals.iter().map(|it| it.code).min_by_key(|code| *code != Code::NoneFree);
    let reasons: String = refusals.iter().map(|failure| format!("\n{failure}")).collect();
    code.unwrap_or(Code::NoneFree).with(format!("no host has a simulator to give{reasons}"))
}
