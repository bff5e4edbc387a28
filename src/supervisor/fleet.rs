//! The registry of booted simulators, kept in step with the platforms.

use std::sync::MutexGuard;

use dashmap::DashMap;
use futures_util::future::join_all;
use tokio::sync::watch;

use super::actors::handle::SimulatorHandle;
use super::actors::simulator::ActorSetup;
use super::claims::table::Claims;
use super::log::LogFilter;
use super::platforms::Platforms;
use super::pool::record::Pool;
use crate::common::RuntimeDir;
use crate::common::prelude::*;
use crate::device::{Platform, Simulator};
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
    pub discovery_error: Mutex<Option<String>>,
    handles: DashMap<String, Arc<SimulatorHandle>>,
    log_filter: LogFilter,
    /// The last list, and when it was asked for. Its lock lets one refresh run at a time.
    listed: tokio::sync::Mutex<Option<(Instant, Result<Vec<Simulator>>)>>,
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
        let fleet = Arc::new(Fleet {
            claims: Mutex::new(Claims::load(dir.path().join("claims.json"))),
            pool: Pool::new(storage, dir.path().into(), platforms.sdk_names()),
            dir,
            platforms,
            changes: watch::Sender::default(),
            discovery_error: Mutex::default(),
            handles: DashMap::new(),
            log_filter,
            listed: tokio::sync::Mutex::default(),
            needed_until: Mutex::new(Instant::now() + IDLE_EXIT),
        });
        fleet.refresh().await?;
        let followed = fleet.clone();
        tokio::spawn(async move {
            loop {
                sleep(DISCOVERY_INTERVAL).await;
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
        let (list, failure) = self.platforms.list(&self.booted()).await;
        if let Ok(simulators) = &list {
            self.follow(simulators, listed.is_some().then(Instant::now)).await;
        }
        let error = failure.map(|it| it.to_string());
        let mut last_error = lock(&self.discovery_error);
        if let Some(error) = error.as_ref().filter(|_| *last_error != error) {
            warn!("{error}");
        }
        *last_error = error;
        listed.insert((began, list)).1.clone()
    }

    /// Stops and starts actors to match a new list. `booted` is when the new simulators came up.
    async fn follow(&self, simulators: &[Simulator], booted: Option<Instant>) {
        self.claims().follow(simulators);
        let running = || simulators.iter().filter(|simulator| simulator.is_booted);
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
            let Simulator { platform, udid, short_id, model, runtime, .. } = simulator;
            info!(udid, runtime, "booted");
            let file = |ending: &str| self.dir.path().join(format!("{udid}.{ending}"));
            let setup = ActorSetup {
                platform: self.platforms.with(platform).clone(),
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

    pub async fn find_afresh(&self, name: Option<&str>) -> Result<Arc<SimulatorHandle>> {
        let all = self.refresh().await?;
        let found = self.find_known(name);
        if let (Err(_), Some(Ok(it))) = (&found, name.map(|_| choose(&all, name))) {
            let boot = Advice::BootThis(it.udid.clone());
            bail!(NoSimulator, [one_line(&it.name), " is not booted; ", boot]);
        }
        found
    }

    pub fn find_known(&self, name: Option<&str>) -> Result<Arc<SimulatorHandle>> {
        let handle = self.handle(&choose(&self.booted(), name)?.udid);
        handle.ok_or_else(|| Code::NoSimulator.with(SHUT_DOWN))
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

/// The simulator that a UDID, a name or a prefix of a UDID means. A prefix is tried last.
pub fn choose<'a>(simulators: &'a [Simulator], name: Option<&str>) -> Result<&'a Simulator> {
    let wanted = name.unwrap_or_default().trim().to_lowercase();
    let is_exact =
        |it: &&Simulator| [it.udid.to_lowercase(), it.name.to_lowercase()].contains(&wanted);
    let mut matches = simulators.iter().filter(is_exact).collect_vec();
    if matches.is_empty() {
        matches.extend(simulators.iter().filter(|it| it.udid.to_lowercase().starts_with(&wanted)));
    }
    let shown = match matches[..] {
        [only] => return Ok(only),
        [] => rows(&simulators.iter().collect_vec(), |it| &it.name),
        _ => rows(&matches, |it| &it.name),
    };
    let hint = "no holder has that name; a claim ends with disuse or a shutdown";
    match (matches.len(), name.map(quoted)) {
        (0, None) => bail!(NoSimulator, ["no simulator is booted; ", Advice::BootAny]),
        (0, Some(name)) => bail!(NoSimulator, "no simulator matches {name}, and {hint}{shown}"),
        (_, None) => bail!(AmbiguousSimulator, [Advice::NameSimulator, ":{shown}"]),
        (_, Some(name)) => {
            bail!(AmbiguousSimulator, "{name} matches several simulators; use a UDID:{shown}")
        }
    }
}

/// One line for each simulator, for the end of a message.
pub fn rows(simulators: &[&Simulator], label: fn(&Simulator) -> &str) -> String {
    let row = |it: &&Simulator| format!("\n  {} {} ({})", it.udid, one_line(label(it)), it.runtime);
    simulators.iter().map(row).collect()
}
