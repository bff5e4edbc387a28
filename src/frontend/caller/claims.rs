//! Claims a simulator, on the least busy machine if there are several.

use std::cmp::Reverse;

use futures_util::StreamExt;

use super::requests::Caller;
use crate::common::prelude::*;
use crate::common::variables;
use crate::device::{ModelFilter, System};
use crate::supervisor::{
    Body, ClaimTerms, Command, FleetStatus, Reply, SimulatorState, SimulatorStatus,
};
use crate::transport::client::Host;

const DEFAULT_TTL: Duration = Duration::from_secs(30 * 60);
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 3600);
const DEFAULT_POOL_SIZE: u64 = 8;
const LARGEST_POOL: u64 = 64;
/// After this a claim stops waiting for its turn, at the risk of an uneven spread over the hosts.
const TURN_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a claim lasts if its caller does not say that it has heard of it, here and through ssh.
const LOCAL_FIRST_TTL: Duration = Duration::from_secs(5);
const REMOTE_FIRST_TTL: Duration = Duration::from_secs(20);
const LONGEST_NAME: usize = 256;
const RELEASE_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default, clap::Args)]
pub struct ClaimOptions {
    /// Boot one if no booted simulator is free
    #[arg(long)]
    pub boot: bool,
    /// An erased simulator of simfast's own, created if need be
    #[arg(long)]
    pub fresh: bool,
    /// Only this model, as in "iPhone SE"
    #[arg(long, value_name = "NAME")]
    pub device: Option<String>,
    /// Only this version of iOS or Android, as in 26 or 18.5
    #[arg(long, value_name = "VERSION")]
    pub runtime: Option<String>,
    /// Queue for this long if none is free
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    pub wait: Option<f64>,
    /// For MCP, whose calls have no global flags.
    #[arg(skip)]
    pub platform: Option<System>,
}

/// The reply that granted a claim, or each host's reason for refusing it.
type ClaimResult = Result<Reply, Vec<Failure>>;

impl ClaimOptions {
    pub fn terms(&self, holder: String, simulator: Option<&str>) -> Result<ClaimTerms> {
        let ClaimOptions { boot, fresh, ref device, ref runtime, wait, platform } = *self;
        let (seconds, most) = (wait.unwrap_or_default(), LONGEST_WAIT.as_secs());
        let wait = Duration::try_from_secs_f64(seconds).ok().filter(|it| *it <= LONGEST_WAIT);
        let Some(wait) = wait else {
            bail!(Usage, [flag("wait"), " takes seconds, from 0 to {most}, not {seconds}"]);
        };
        if fresh && let Some(name) = simulator.map(quoted) {
            let why = "erases only simfast's own simulators, so it cannot be given";
            bail!(Usage, [flag("fresh"), " {why} {name}; choose a model with ", flag("device")]);
        }
        let mut wanted = ModelFilter::new(device.as_deref(), runtime.as_deref())?;
        wanted.system = platform.or(wanted.system);
        let size = fresh.then(|| variables::number("SIMFAST_POOL_SIZE", LARGEST_POOL));
        let pool_size = size.transpose()?.map(|size| size.unwrap_or(DEFAULT_POOL_SIZE) as usize);
        if holder.chars().count() > LONGEST_NAME {
            bail!(Limit, "the holder's name is over the limit of {LONGEST_NAME} characters");
        }
        let (id, ttl) = (fastrand::u64(1..), DEFAULT_TTL);
        Ok(ClaimTerms {
            id,
            holder,
            ttl,
            first_ttl: ttl,
            may_reuse: false,
            wait,
            boot,
            wanted,
            pool_size,
        })
    }
}

impl Caller {
    /// The claim lapses in a moment unless [`Caller::keep_claim`] follows. So it cannot leak, even if this
    /// process is killed or its link drops before the answer has been passed on.
    pub async fn claim(&self, mut claim: ClaimTerms) -> Result<Reply> {
        let is_local = self.route.to_machines()?.is_empty();
        claim.first_ttl = if is_local { LOCAL_FIRST_TTL } else { REMOTE_FIRST_TTL };
        if self.route.hosts.len() < 2 || self.route.pin()?.is_some() {
            return Ok(self.ask(Command::Claim(claim)).await);
        }
        (self.progress)("asking the hosts");
        let (mut reachable, mut refusals) = (Vec::new(), Vec::new());
        for (host, status) in self.route.hosts.iter().zip(self.statuses(&self.route.hosts).await) {
            match status.fleet {
                Ok(_) => reachable.push(host.clone()),
                Err(failure) => refusals.push(failure.prefixed(host)),
            }
        }
        // Claims made at the same moment would all find the same host least busy, so they take
        // turns. Only the hosts that answered are asked again, which keeps a turn short.
        let turn = timeout(TURN_TIMEOUT, self.local.claim_turn()).await.ok().transpose()?;
        let mut ranked = self.statuses(&reachable).await.into_iter().zip(reachable).collect_vec();
        let is_fresh = claim.pool_size.is_some();
        // A fresh claim shows in `ps` only after its boot, so those are spread at random.
        if is_fresh {
            fastrand::shuffle(&mut ranked);
        }
        let is_own = |it: &SimulatorStatus| {
            claim.may_reuse && it.holder.as_deref().map(folded) == Some(folded(&claim.holder))
        };
        let rank = |fleet: &FleetStatus| (!fleet.simulators.iter().any(is_own), load(fleet));
        ranked.sort_by_key(|(status, _)| status.fleet.as_ref().map(rank).map_err(drop));
        let ranked = ranked.into_iter().map(|(_, host)| host).collect_vec();
        let at_once = ClaimTerms { wait: Duration::ZERO, ..claim.clone() };
        // Nothing is booted during the turn, as that would keep the other claims waiting.
        let mut claimed = match is_fresh {
            true => Err(Vec::new()),
            false => self.claim_first(&ranked, ClaimTerms { boot: false, ..at_once.clone() }).await,
        };
        drop(turn);
        if claimed.is_err() && (claim.boot || is_fresh) {
            claimed = self.claim_first(&ranked, at_once).await;
        }
        if claimed.is_err() && !claim.wait.is_zero() {
            claimed = self.wait_on_all(&ranked, claim).await;
        }
        claimed.map_err(|more| all_refused([more, refusals].concat()))
    }

    /// `granted` is the answer to [`Caller::claim`]. These two do nothing if that was a refusal.
    pub async fn keep_claim(&self, granted: &Reply) -> Result<()> {
        self.ask_about_claim(granted, Command::RenewClaim).await
    }

    pub async fn end_claim(&self, granted: &Reply) -> Result<()> {
        self.ask_about_claim(granted, Command::EndClaim).await
    }

    async fn ask_about_claim(&self, granted: &Reply, command: fn(u64) -> Command) -> Result<()> {
        let Ok(Body::Claimed { id, .. }) = granted.body else { return Ok(()) };
        let host = granted.host.as_deref().map(Host::parse).transpose()?;
        self.deliver(host.as_ref(), self.operation(None, command(id))).await.body.map(drop)
    }

    async fn claim_first(&self, hosts: &[Host], claim: ClaimTerms) -> ClaimResult {
        let mut refusals = Vec::new();
        for host in hosts {
            let (name, command) = (self.route.simulator.clone(), Command::Claim(claim.clone()));
            match self.deliver(Some(host), self.operation(name, command)).await {
                Reply { body: Err(failure), .. } => refusals.push(failure),
                claimed => return Ok(claimed),
            }
        }
        Err(refusals)
    }

    /// Queues on every host, and takes the first simulator that comes free.
    async fn wait_on_all(&self, hosts: &[Host], claim: ClaimTerms) -> ClaimResult {
        let (id, mut refusals) = (claim.id, Vec::new());
        let mut answers = self.ask_each(hosts, Command::Claim(claim), &*self.progress);
        while let Some((host, reply)) = answers.next().await {
            if let Err(failure) = reply.body {
                refusals.push(failure.prefixed(host));
                continue;
            }
            drop(answers);
            // Another host may have granted the claim at the same moment.
            let others = hosts.iter().filter(|it| *it != host).cloned().collect_vec();
            let releases = self.ask_each(&others, Command::EndClaim(id), &|_| {});
            _ = timeout(RELEASE_TIMEOUT, releases.count()).await;
            return Ok(Reply { host: Some(host.to_string()), ..reply });
        }
        Err(refusals)
    }
}

/// Sorts first the host with the fewest held or busy simulators, and then with the most free ones.
fn load(fleet: &FleetStatus) -> (usize, Reverse<usize>) {
    let is_taken = |it: &&SimulatorStatus| it.holder.is_some() || it.state == SimulatorState::Busy;
    let taken = fleet.simulators.iter().filter(is_taken).count();
    (taken, Reverse(fleet.simulators.len() - taken))
}

fn all_refused(refusals: Vec<Failure>) -> Failure {
    let code = refusals.iter().map(|it| it.code).min_by_key(|code| *code != Code::NoneFree);
    let reasons: String = refusals.iter().map(|failure| format!("\n{failure}")).collect();
    code.unwrap_or(Code::NoneFree).with(format!("no host has a simulator to give{reasons}"))
}
