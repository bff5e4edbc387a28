//! The registry of booted simulators, kept in step with the platform.

use std::sync::MutexGuard;

use dashmap::DashMap;
use futures_util::future::join_all;
use tokio::sync::watch;

use super::actors::handle::SimulatorHandle;
use super::actors::simulator::ActorSetup;
use super::agent::Agent;
use super::choosing::{choose, rows};
use super::claims::table::{Claim, Claims, InUse, PendingClaim};
use super::log::LogFilter;
use super::platforms::Platforms;
use super::pool::record::Pool;
use crate::common::RuntimeDir;
use crate::common::prelude::*;
use crate::device::{Platform, Simulator};
use crate::engine::SharedJournal;

const DISCOVERY_INTERVAL: Duration = Duration::from_secs(3);
/// How long a supervisor with no warm simulator stays, unless the idle setting is shorter.
const LINGER: Duration = Duration::from_secs(300);

pub struct Fleet {
    pub dir: RuntimeDir,
    pub platforms: Platforms,
    pub pool: Pool,
    /// Held by whoever is choosing among the pool's simulators, creating one or deleting one.
    pub pool_turn: tokio::sync::Mutex<()>,
    /// Counts up whenever a simulator has an event or changes its state.
    pub changes: watch::Sender<u64>,
    handles: DashMap<String, Arc<SimulatorHandle>>,
    claims: Mutex<Claims>,
    log_filter: LogFilter,
    /// The last list, and when it was asked for. Holding this is what makes a refresh the only one.
    listed: tokio::sync::Mutex<Option<(Instant, Result<Vec<Simulator>>)>>,
    discovery_error: watch::Sender<Option<String>>,
    needed_until: watch::Sender<Instant>,
}

impl Fleet {
    /// `storage` is for what must outlast a restart of the machine.
    pub async fn start(
        dir: RuntimeDir,
        platforms: Platforms,
        storage: PathBuf,
        log_filter: LogFilter,
    ) -> Result<Arc<Fleet>> {
        let fleet = Arc::new(Fleet {
            claims: Mutex::new(Claims::load(dir.path().join("claims.json"))),
            pool: Pool::new(storage, dir.path().into(), platforms.sdk_names()),
            pool_turn: tokio::sync::Mutex::default(),
            dir,
            platforms,
            changes: watch::Sender::default(),
            handles: DashMap::new(),
            log_filter,
            listed: tokio::sync::Mutex::default(),
            discovery_error: watch::Sender::default(),
            needed_until: watch::Sender::new(Instant::now() + LINGER),
        });
        fleet.refresh().await?;
        let followed = fleet.clone();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(DISCOVERY_INTERVAL).await;
                _ = followed.refresh().await;
            }
        });
        Ok(fleet)
    }

    /// Every simulator, from a list that was asked for after this call began.
    pub async fn refresh(&self) -> Result<Vec<Simulator>> {
        let asked = Instant::now();
        let mut listed = self.listed.lock().await;
        if let Some((_, list)) = listed.as_ref().filter(|(began, _)| *began >= asked) {
            return list.clone();
        }
        let began = Instant::now();
        let answer = self.platforms.list(&self.booted()).await;
        let error = answer
            .as_ref()
            .map_or_else(Some, |(_, failure)| failure.as_ref())
            .map(ToString::to_string);
        let list = answer.map(|(simulators, _)| simulators);
        let booted = listed.is_some().then(Instant::now);
        if let Ok(simulators) = &list {
            self.follow(simulators, booted).await;
        }
        if let Some(error) = error.as_ref().filter(|_| *self.discovery_error.borrow() != error) {
            warn!("{error}");
        }
        self.discovery_error.send_replace(error);
        listed.insert((began, list)).1.clone()
    }

    async fn follow(&self, simulators: &[Simulator], newcomers_booted: Option<Instant>) {
        self.claims().follow(simulators);
        let booted = || simulators.iter().filter(|simulator| simulator.is_booted);
        self.handles.retain(|udid, handle| {
            let is_same_boot =
                booted().any(|it| it.udid == *udid && it.may_be_boot(&handle.simulator.boot_id));
            if !is_same_boot {
                info!(udid, "shut down");
                handle.close(Code::NoSimulator.with("the simulator was shut down"));
            }
            is_same_boot && !handle.has_stopped()
        });
        let newcomers: Vec<_> =
            booted().filter(|it| !self.handles.contains_key(&it.udid)).collect();
        for simulator in newcomers {
            info!(udid = simulator.udid, runtime = simulator.runtime, "booted");
            match SimulatorHandle::start(
                simulator.clone(),
                self.actor_setup(simulator, newcomers_booted),
            )
            .await
            {
                Ok(handle) => _ = self.handles.insert(simulator.udid.clone(), Arc::new(handle)),
                Err(failure) => warn!(udid = simulator.udid, "{failure}"),
            }
        }
    }

    fn actor_setup(
        &self,
        Simulator { platform, udid, short_id, model, .. }: &Simulator,
        booted: Option<Instant>,
    ) -> ActorSetup {
        ActorSetup {
            platform: self.platforms.with(platform).clone(),
            udid: udid.into(),
            booted,
            journal: SharedJournal::new(model, self.changes.clone()),
            history: Arc::default(),
            log: self.log_filter.to_file(self.dir.path().join(format!("{short_id}.log"))),
            panic_marker: self.dir.path().join(format!("{udid}.panic")),
        }
    }

    /// The booted simulator that a request means: the one that it names, or that its agent holds.
    /// The platform is asked only if the registry has no answer.
    pub async fn find(
        &self,
        name: Option<&str>,
        agent: &mut Agent,
    ) -> Result<Arc<SimulatorHandle>> {
        let known = self.find_known(name);
        if name.is_some() && known.is_ok() {
            return known;
        }
        let held = self.holdings(name, agent);
        match &held[..] {
            [] if known.is_ok() => known,
            [] => self.find_afresh(name).await,
            [only] => {
                agent.take_pin_as_name();
                Ok(only.clone())
            }
            several => bail!(
                AmbiguousSimulator,
                "{} holds several simulators; use a UDID:{}",
                quoted(name.or(agent.name.as_deref()).unwrap_or_default()),
                rows(&several.iter().map(|it| &it.simulator).collect::<Vec<_>>())
            ),
        }
    }

    /// The simulators that are held under a name, or else by the agent if that has one.
    pub fn holdings(&self, holder: Option<&str>, agent: &Agent) -> Vec<Arc<SimulatorHandle>> {
        let held = self.claims().confirmed(|claim| match holder {
            Some(holder) => folded(&claim.holder) == folded(holder),
            None => agent.name.is_some() && claim.is_of(agent),
        });
        held.iter().filter_map(|udid| self.handle(udid)).collect()
    }

    pub async fn find_afresh(&self, name: Option<&str>) -> Result<Arc<SimulatorHandle>> {
        let all = self.refresh().await?;
        match (self.find_known(name), name.and_then(|_| choose(&all, name).ok())) {
            (Err(_), Some(Simulator { name, udid, .. })) => {
                bail!(
                    NoSimulator,
                    [one_line(name), " is not booted; ", Advice::BootThis(udid.clone())]
                )
            }
            (found, _) => found,
        }
    }

    /// Like [`Fleet::find`], among those that are shut down too.
    pub async fn find_any(&self, name: Option<&str>, agent: &Agent) -> Result<Simulator> {
        let all = self.refresh().await?;
        match self.find(name, &mut agent.clone()).await {
            Ok(handle) => Ok(handle.simulator.clone()),
            Err(_) => choose(&all, name).cloned(),
        }
    }

    fn find_known(&self, name: Option<&str>) -> Result<Arc<SimulatorHandle>> {
        let booted = self.booted();
        let chosen = choose(&booted, name)?;
        self.handle(&chosen.udid)
            .ok_or_else(|| Code::NoSimulator.with("the simulator was shut down"))
    }

    pub fn platform_of(&self, simulator: &Simulator) -> &dyn Platform {
        &**self.platforms.with(simulator.platform)
    }

    pub fn booted(&self) -> Vec<Simulator> {
        self.handles().iter().map(|handle| handle.simulator.clone()).collect()
    }

    pub fn handle(&self, udid: &str) -> Option<Arc<SimulatorHandle>> {
        self.handles.get(udid).map(|handle| handle.clone())
    }

    pub fn handles(&self) -> Vec<Arc<SimulatorHandle>> {
        let mut handles: Vec<_> = self.handles.iter().map(|handle| handle.clone()).collect();
        handles.sort_by(|a, b| a.simulator.udid.cmp(&b.simulator.udid));
        handles
    }

    pub fn claims(&self) -> MutexGuard<'_, Claims> {
        lock(&self.claims)
    }

    pub fn take<'s>(
        &self,
        claim: Claim,
        choose: impl FnOnce(&Claims) -> Option<&'s Simulator>,
    ) -> Option<PendingClaim<'_>> {
        PendingClaim::take(&self.claims, claim, choose)
    }

    pub fn hold_claim(&self, udid: &str) -> InUse<'_> {
        InUse::new(&self.claims, udid)
    }

    pub fn discovery_error(&self) -> Option<String> {
        self.discovery_error.borrow().clone()
    }

    pub fn note_request(&self, idle: Duration) {
        self.needed_until.send_replace(Instant::now() + idle.min(LINGER));
    }

    pub fn has_nothing_to_do(&self) -> bool {
        *self.needed_until.borrow() <= Instant::now()
            && self.handles.iter().all(|handle| handle.queue_status().in_use.is_none())
    }

    pub async fn close(&self, why: &str) {
        let handles = self.handles();
        handles.iter().for_each(|handle| handle.close(Code::Cancelled.with(why)));
        join_all(handles.iter().map(|handle| handle.release_backend())).await;
    }
}
