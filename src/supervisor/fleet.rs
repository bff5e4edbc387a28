//! The registry of booted simulators, kept in step with the platforms.

use std::sync::MutexGuard;

use dashmap::{DashMap, DashSet};
use futures_util::future::join_all;
use tokio::sync::watch;

use super::actors::handle::SimulatorHandle;
use super::actors::simulator::ActorSetup;
use super::choosing::Choice;
use super::claims::table::Claims;
use super::log::LogFilter;
use super::platforms::{Inventory, Platforms};
use super::pool::record::Pool;
use crate::common::RuntimeDir;
use crate::common::prelude::*;
use crate::device::{Platform, Simulator, System};
use crate::engine::{Secrets, SharedJournal};
use crate::verbs::{History, UndoList};

const DISCOVERY_INTERVAL: Duration = Duration::from_secs(3);
/// How long a supervisor with no warm simulator stays, unless the idle setting is shorter.
const IDLE_EXIT: Duration = Duration::from_secs(300);
const SHUT_DOWN: &str = "the simulator was shut down";

pub struct Fleet {
    pub dir: RuntimeDir,
    pub platforms: Platforms,
    pub pool: Pool,
    pub claims: Mutex<Claims>,
    /// Counts up whenever a simulator has an event or changes its state.
    pub changes: watch::Sender<u64>,
    inventory: Mutex<Arc<Inventory>>,
    /// The physical devices that a request has named. No other gets an actor.
    named: DashSet<String>,
    handles: DashMap<String, Arc<SimulatorHandle>>,
    log_filter: LogFilter,
    /// When the last list was asked for. Its lock lets one refresh run at a time.
    listed_at: tokio::sync::Mutex<Instant>,
    needed_until: Mutex<Instant>,
}

impl Fleet {
    /// `storage` is for what must outlast a restart of the machine.
    pub async fn start(
        dir: RuntimeDir,
        platforms: Platforms,
        storage: PathBuf,
        log_filter: LogFilter,
    ) -> Result<Arc<Fleet>> {
        let began = Instant::now();
        let inventory = Arc::new(list(&platforms, &[]).await);
        inventory.ensure_usable()?;
        let fleet = Arc::new(Fleet {
            claims: Mutex::new(Claims::load(dir.path().join("claims.json"))),
            pool: Pool::new(storage, dir.path().into(), platforms.0[0].conventions().sdk.into()),
            dir,
            platforms,
            changes: watch::Sender::default(),
            inventory: Mutex::new(inventory.clone()),
            named: DashSet::new(),
            handles: DashMap::new(),
            log_filter,
            listed_at: began.into(),
            needed_until: Mutex::new(Instant::now() + IDLE_EXIT),
        });
        fleet.follow(&inventory, None).await;
        let followed = fleet.clone();
        tokio::spawn(async move {
            loop {
                sleep(DISCOVERY_INTERVAL).await;
                followed.list_again().await;
            }
        });
        Ok(fleet)
    }

    pub fn inventory(&self) -> Arc<Inventory> {
        lock(&self.inventory).clone()
    }

    /// Every simulator, from a list that was asked for after this call began. It fails if the
    /// platform that is meant does not answer.
    pub async fn refresh(&self, choice: Choice<'_>) -> Result<Vec<Simulator>> {
        let mut inventory = self.list_again().await;
        while self.note_wanted(choice, &inventory) {
            inventory = self.list_again().await;
        }
        let failure = inventory.failure_of(self.system_of(choice));
        failure.cloned().map_or(Ok(inventory.simulators.clone()), Err)
    }

    /// The platform that a request is for.
    pub fn system_of(&self, choice: Choice) -> System {
        let Inventory { simulators, usual, .. } = &*self.inventory();
        let named = choice.among(simulators, *usual).map(|it| it.platform.system);
        choice.platform.or(named.ok()).unwrap_or(*usual)
    }

    async fn list_again(&self) -> Arc<Inventory> {
        let asked = Instant::now();
        let mut listed_at = self.listed_at.lock().await;
        let (began, old) = (Instant::now(), self.inventory());
        if *listed_at > asked {
            return old;
        }
        let new = Arc::new(list(&self.platforms, &old.simulators).await);
        if let Some(fault) = new.fault().filter(|it| old.fault() != Some(it)) {
            warn!("{fault}");
        }
        self.follow(&new, Some(Instant::now())).await;
        (*listed_at, *lock(&self.inventory)) = (began, new.clone());
        new
    }

    /// Says whether asking for this brings devices to light that were left alone until now.
    fn note_wanted(&self, choice: Choice, inventory: &Inventory) -> bool {
        let found = choice.among(&inventory.simulators, inventory.usual);
        let is_unknown = choice.name.is_some() && found.is_err();
        let is_wanted = |system| choice.platform.map_or(is_unknown, |it| it == system);
        let wanted = self.platforms.0.iter().filter(|it| is_wanted(it.conventions().system));
        wanted.filter(|it| it.note_wanted()).count() > 0
            || found.is_ok_and(|it| it.is_physical && self.named.insert(it.udid.to_lowercase()))
    }

    /// Stops and starts actors to match a new list. `booted` is when the new simulators came up.
    async fn follow(&self, Inventory { simulators, .. }: &Inventory, booted: Option<Instant>) {
        self.claims().follow(simulators);
        let may_use = |it: &Simulator| {
            !it.is_physical
                || self.named.contains(&it.udid.to_lowercase())
                || self.claims().get(&it.udid).is_some()
        };
        let running = || simulators.iter().filter(|it| it.is_booted && may_use(it));
        self.handles.retain(|udid, handle| {
            let boot_id = &handle.simulator.boot_id;
            let is_same_boot = running().any(|it| it.udid == *udid && it.may_be_same_boot(boot_id));
            if !is_same_boot {
                info!(udid, "shut down");
                handle.close(Code::NoSimulator.with(SHUT_DOWN));
            }
            is_same_boot && !handle.has_stopped()
        });
        for simulator in running().filter(|it| !self.handles.contains_key(&it.udid)).collect_vec() {
            let Simulator { udid, udid_when_off, short_id, model, runtime, .. } = simulator;
            info!(udid, runtime, "booted");
            // An identifier that is given at boot may have been another device's.
            let stem = [udid].into_iter().chain(udid_when_off).join(".");
            let file = |ending: &str| self.dir.path().join(format!("{stem}.{ending}"));
            let setup = ActorSetup {
                platform: self.platforms.of(simulator).clone(),
                simulator: simulator.clone(),
                booted,
                journal: SharedJournal::new(
                    model,
                    Secrets::load(file("fields.json")),
                    self.changes.clone(),
                ),
                history: Arc::new(History::new(UndoList::load(file("undo.json")))),
                log: self.log_filter.to_file(self.dir.path().join(format!("{short_id}.log"))),
                panic_marker: file("panic"),
            };
            match SimulatorHandle::start(setup).await {
                Ok(handle) => _ = self.handles.insert(udid.clone(), Arc::new(handle)),
                Err(failure) => warn!(udid, "{failure}"),
            }
        }
    }

    pub async fn find_afresh(&self, choice: Choice<'_>) -> Result<Arc<SimulatorHandle>> {
        let mut all = self.refresh(choice).await?;
        let found = self.find_known(choice);
        if found.is_err()
            && let (Some(_), Ok(it)) = (choice.name, self.choose(&all, choice))
        {
            let boot = Advice::BootThis(it.udid.clone());
            bail!(NoSimulator, [one_line(&it.name), " is not booted; ", boot]);
        }
        // This error also lists the physical devices, which have no actor.
        all.retain(|it| it.is_booted);
        found.or_else(|failure| self.choose(&all, choice).and(Err(failure)))
    }

    pub fn find_known(&self, choice: Choice) -> Result<Arc<SimulatorHandle>> {
        let handle = self.handle(&self.choose(&self.booted(), choice)?.udid);
        handle.ok_or_else(|| Code::NoSimulator.with(SHUT_DOWN))
    }

    pub fn choose<'a>(&self, among: &'a [Simulator], choice: Choice) -> Result<&'a Simulator> {
        choice.among(among, self.inventory().usual)
    }

    pub fn platform_of(&self, simulator: &Simulator) -> &dyn Platform {
        &**self.platforms.of(simulator)
    }

    pub fn booted(&self) -> Vec<Simulator> {
        self.handles().iter().map(|handle| handle.simulator.clone()).collect()
    }

    pub fn handle(&self, udid: &str) -> Option<Arc<SimulatorHandle>> {
        self.handles.get(udid).map(|handle| handle.clone())
    }

    pub fn handles(&self) -> Vec<Arc<SimulatorHandle>> {
        let handles = self.handles.iter().map(|handle| handle.clone());
        handles.sorted_by(|a, b| a.simulator.udid.cmp(&b.simulator.udid)).collect()
    }

    pub fn claims(&self) -> MutexGuard<'_, Claims> {
        lock(&self.claims)
    }

    pub fn note_request(&self, idle: Duration) {
        *lock(&self.needed_until) = Instant::now() + idle.min(IDLE_EXIT);
    }

    pub fn has_nothing_to_do(&self) -> bool {
        *lock(&self.needed_until) <= Instant::now()
            && self.handles.iter().all(|handle| handle.queue_status().in_use.is_none())
    }

    pub async fn close(&self, why: &str) {
        let handles = self.handles();
        handles.iter().for_each(|handle| handle.close(Code::Cancelled.with(why)));
        join_all(handles.iter().map(|handle| handle.release_backend())).await;
    }
}

async fn list(platforms: &Platforms, known: &[Simulator]) -> Inventory {
    let inventory = platforms.list(known).await;
    match platforms.with(inventory.usual).is_ok_and(|it| it.note_wanted()) {
        true => platforms.list(known).await,
        false => inventory,
    }
}
