//! `ps` and `claim` across several machines.

use std::cmp::Reverse;

use futures_util::StreamExt;

use super::requests::Caller;
use crate::common::prelude::*;
use crate::supervisor::{
    Body, ClaimTerms, Command, FleetStatus, HostStatus, Reply, SimulatorState, SimulatorStatus,
};
use crate::transport::Progress;
use crate::transport::client::Host;

/// After this a claim stops waiting for its turn, at the risk of an uneven spread.
const TURN_DEADLINE: Duration = Duration::from_secs(10);
const GIVING_BACK: Duration = Duration::from_secs(10);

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
        let is_fresh = claim.pool_size.is_some();
        // A fresh claim shows in `ps` only after its boot, so chance has to spread those.
        if is_fresh {
            fastrand::shuffle(&mut ranked);
        }
        ranked.sort_by_key(|(status, _)| status.fleet.as_ref().map(load).map_err(drop));
        let ranked: Vec<Host> = ranked.into_iter().map(|(_, host)| host).collect();
        let at_once = ClaimTerms { wait: Duration::ZERO, ..claim.clone() };
        // A boot would make the turn too long.
        let mut claimed = match is_fresh {
            true => Err(Vec::new()),
            false => {
                self.claim_first(&ranked, ClaimTerms { boot: false, ..at_once.clone() }, progress)
                    .await
            }
        };
        drop(turn);
        if claimed.is_err() && (claim.boot || is_fresh) {
            claimed = self.claim_first(&ranked, at_once, progress).await;
        }
        if claimed.is_err() && !claim.wait.is_zero() {
            claimed = self.wait_on_all(&ranked, claim, progress).await;
        }
        claimed.map_err(|more| summary([more, refusals].concat()))
    }

    /// Stands in every host's line, and takes the first simulator that comes free.
    async fn wait_on_all(
        &self,
        hosts: &[Host],
        claim: ClaimTerms,
        progress: Progress<'_>,
    ) -> Result<Reply, Vec<Failure>> {
        let (id, mut refusals) = (claim.id, Vec::new());
        let mut answers = self.ask_each(hosts, Command::Claim(claim), progress);
        while let Some((host, reply)) = answers.next().await {
            if let Err(failure) = reply.body {
                refusals.push(failure.prefixed(host));
                continue;
            }
            drop(answers);
            // Another host may have given one at the same moment.
            let others: Vec<Host> = hosts.iter().filter(|it| *it != host).cloned().collect();
            _ = timeout(
                GIVING_BACK,
                self.ask_each(&others, Command::EndClaim(id), &|_| {}).count(),
            )
            .await;
            return Ok(Reply { host: Some(host.to_string()), ..reply });
        }
        Err(refusals)
    }

    async fn survey(&self, hosts: &[Host]) -> Vec<HostStatus> {
        let mut answers: Vec<_> = self.ask_each(hosts, Command::Ps, &|_| {}).collect().await;
        answers.sort_by_key(|(host, _)| hosts.iter().position(|it| it == *host));
        let status = |(host, reply): (&Host, Reply)| {
            let fleet = reply.body.and_then(|body| match body {
                Body::Fleet(fleet) => Ok(fleet),
                _ => bail!(Supervisor, "the supervisor gave the wrong kind of answer"),
            });
            HostStatus { host: host.to_string(), fleet }
        };
        answers.into_iter().map(status).collect()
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
