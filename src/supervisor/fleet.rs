//! The registry of booted simulators, kept in step with simctl.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use dashmap::DashMap;
use futures_util::future::join_all;
use ractor::{Actor, ActorRef};
use tokio::sync::watch;
use tokio::time::Instant;
use tracing::{info, warn};

use super::claims::{self, Claims, InUse};
use super::keeper::{Keeper, StartActor};
use super::slot::Slot;
use crate::device::{Simctl, Simulator, Tools};
use crate::failure::{Code, Context, Result, bail};
use crate::screen::text::{one_line, quoted};
use crate::wire::RuntimeDir;

const DISCOVERY_INTERVAL: Duration = Duration::from_secs(3);
/// How long a supervisor with no warm simulator stays, unless the idle setting is shorter.
const LINGER: Duration = Duration::from_secs(300);

pub struct Fleet {
    pub dir: RuntimeDir,
    pub simctl: Simctl,
    slots: DashMap<String, Arc<Slot>>,
    claims: Mutex<Claims>,
    keeper: ActorRef<StartActor>,
    /// The last list, and when it was asked for. Holding this is what makes a refresh the only one.
    listed: tokio::sync::Mutex<Option<(Instant, Result<Vec<Simulator>>)>>,
    discovery_error: watch::Sender<Option<String>>,
    needed_until: watch::Sender<Instant>,
}

impl Fleet {
    pub async fn start(dir: RuntimeDir, tools: Tools) -> Result<Arc<Fleet>> {
        let (keeper, _) = Actor::spawn(None, Keeper, ())
            .await
            .context(Code::Supervisor, "cannot start the actors")?;
        let fleet = Arc::new(Fleet {
            claims: Mutex::new(Claims::load(dir.path().join("claims.json"))),
            dir,
            simctl: Simctl { tools: Arc::new(tools) },
            slots: DashMap::new(),
            keeper,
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
        let list = self.simctl.list().await;
        let booted = listed.is_some().then(Instant::now);
        let error = list
            .as_ref()
            .map(|simulators| self.follow(simulators, booted))
            .err()
            .map(ToString::to_string);
        if let Some(error) = error.as_ref().filter(|_| *self.discovery_error.borrow() != error) {
            warn!("{error}");
        }
        self.discovery_error.send_replace(error);
        listed.insert((began, list)).1.clone()
    }

    fn follow(&self, simulators: &[Simulator], newcomers_booted: Option<Instant>) {
        self.claims().follow(simulators);
        let booted = || simulators.iter().filter(|simulator| simulator.is_booted());
        self.slots.retain(|udid, slot| {
            let is_same_boot = booted()
                .any(|it| it.udid == *udid && it.last_booted_at == slot.simulator.last_booted_at);
            if !is_same_boot {
                info!(udid, "shut down");
                slot.close(Code::NoSimulator.with("the simulator was shut down"));
            }
            is_same_boot
        });
        for simulator in booted().filter(|simulator| !self.slots.contains_key(&simulator.udid)) {
            info!(udid = simulator.udid, "booted");
            let slot = Arc::new(Slot::new(
                simulator.clone(),
                newcomers_booted,
                self.simctl.clone(),
                self.dir.clone(),
            ));
            self.slots.insert(simulator.udid.clone(), slot.clone());
            _ = self.keeper.cast(StartActor(slot));
        }
    }

    /// The booted simulator that a request means. simctl runs only if the registry has no answer.
    pub async fn find(&self, name: Option<&str>) -> Result<Arc<Slot>> {
        match self.find_known(name) {
            Ok(slot) => Ok(slot),
            Err(_) => self.find_afresh(name).await,
        }
    }

    pub async fn find_afresh(&self, name: Option<&str>) -> Result<Arc<Slot>> {
        let all = self.refresh().await?;
        match (self.find_known(name), name.and_then(|_| choose(&all, name).ok())) {
            (Err(_), Some(Simulator { name, udid, .. })) => {
                bail!(NoSimulator, "{} is not booted; run `simfast boot {udid}`", one_line(name))
            }
            (found, _) => found,
        }
    }

    /// Like [`Fleet::find`], among those that are shut down too.
    pub async fn find_any(&self, name: Option<&str>) -> Result<Simulator> {
        let all = self.refresh().await?;
        self.find_known(name)
            .map(|slot| slot.simulator.clone())
            .or_else(|_| choose(&all, name).cloned())
    }

    fn find_known(&self, name: Option<&str>) -> Result<Arc<Slot>> {
        let slots = self.slots();
        let booted: Vec<Simulator> = slots.iter().map(|slot| slot.simulator.clone()).collect();
        let chosen = choose(&booted, name)?;
        self.slot(&chosen.udid).ok_or_else(|| Code::NoSimulator.with("the simulator was shut down"))
    }

    pub fn slot(&self, udid: &str) -> Option<Arc<Slot>> {
        self.slots.get(udid).map(|slot| slot.clone())
    }

    pub fn slots(&self) -> Vec<Arc<Slot>> {
        let mut slots: Vec<_> = self.slots.iter().map(|slot| slot.clone()).collect();
        slots.sort_by(|a, b| a.simulator.udid.cmp(&b.simulator.udid));
        slots
    }

    pub fn claims(&self) -> MutexGuard<'_, Claims> {
        claims::lock(&self.claims)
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
            && self.slots.iter().all(|slot| slot.in_use().is_none())
    }

    pub async fn close(&self) {
        let slots = self.slots();
        slots
            .iter()
            .for_each(|slot| slot.turn_away(Code::Cancelled.with("the supervisor was stopped")));
        join_all(slots.iter().map(|slot| slot.release_companion())).await;
    }
}

/// A whole UDID or a name beats a prefix.
fn choose<'a>(simulators: &'a [Simulator], name: Option<&str>) -> Result<&'a Simulator> {
    let wanted = name.unwrap_or_default().trim().to_lowercase();
    let having = |test: &dyn Fn(&Simulator) -> bool| {
        simulators.iter().filter(|it| test(it)).collect::<Vec<_>>()
    };
    let mut matches =
        having(&|it| it.udid.to_lowercase() == wanted || it.name.to_lowercase() == wanted);
    if matches.is_empty() {
        matches = having(&|it| it.udid.to_lowercase().starts_with(&wanted));
    }
    let rows = |list: &[&Simulator]| -> String {
        list.iter()
            .map(|it| format!("\n  {} {} ({})", it.udid, one_line(&it.name), it.runtime))
            .collect()
    };
    match (&matches[..], name) {
        ([only], _) => Ok(only),
        ([], None) => bail!(
            NoSimulator,
            "no simulator is booted; run `simfast boot NAME` or `simfast claim --boot`"
        ),
        ([], Some(name)) => {
            bail!(NoSimulator, "no simulator matches {}{}", quoted(name), rows(&having(&|_| true)))
        }
        (several, None) => bail!(
            AmbiguousSimulator,
            "name a simulator with --udid or SIMFAST_UDID:{}",
            rows(several)
        ),
        (several, Some(name)) => bail!(
            AmbiguousSimulator,
            "{} matches several simulators; use a UDID:{}",
            quoted(name),
            rows(several)
        ),
    }
}
