//! One request: who sent it, which simulator it means, and what several commands do on its behalf.

use tokio_util::sync::CancellationToken;

use super::actors::handle::SimulatorHandle;
use super::actors::messages::Job;
use super::agent::Agent;
use super::choosing::{Choice, rows};
use super::fleet::Fleet;
use super::state::SupervisorState;
use super::{Body, ProgressSender, Settings, Work};
use crate::common::prelude::*;
use crate::device::{Simulator, System};

#[derive(Clone)]
pub struct RequestContext<'a> {
    pub state: &'a SupervisorState,
    pub fleet: &'a Fleet,
    pub request: u64,
    /// How the request names its simulator.
    pub name: Option<&'a str>,
    pub platform: Option<System>,
    pub agent: Agent,
    pub settings: Settings,
    pub progress: &'a ProgressSender,
    /// The simulator that the reply is about, once that is known.
    pub subject: Option<Simulator>,
}

impl RequestContext<'_> {
    pub fn choice(&self) -> Choice<'_> {
        Choice { name: self.name, platform: self.platform }
    }

    /// The booted simulator that the request names, or that its agent holds, which becomes the
    /// subject. The platform is asked only if the registry has no answer.
    pub async fn find(&mut self) -> Result<Arc<SimulatorHandle>> {
        let handle = match (self.fleet.find_known(self.choice()), &self.holdings(self.name)[..]) {
            (Ok(known), held) if self.name.is_some() || held.is_empty() => known,
            (_, []) => self.fleet.find_afresh(self.choice()).await?,
            (_, [only]) => {
                self.agent.adopt_holder_name();
                only.clone()
            }
            (_, several) => {
                let holder = quoted(self.name.or(self.agent.name.as_deref()).unwrap_or_default());
                let simulators = several.iter().map(|it| &it.simulator).collect_vec();
                let rows = rows(&simulators, |it| &it.name);
                bail!(AmbiguousSimulator, "{holder} holds several simulators; use a UDID:{rows}")
            }
        };
        self.subject = Some(handle.simulator.clone());
        Ok(handle)
    }

    /// Like [`RequestContext::find`], but includes those that are shut down, and sets no subject.
    pub async fn find_any(&self) -> Result<Simulator> {
        let all = self.fleet.refresh(self.choice()).await?;
        let booted = self.clone().find().await.map(|it| it.simulator.clone());
        booted.or_else(|_| self.fleet.choose(&all, self.choice()).cloned())
    }

    /// The simulators that are held under a name, or else by the agent if that has one.
    pub fn holdings(&self, holder: Option<&str>) -> Vec<Arc<SimulatorHandle>> {
        let held = self.fleet.claims().confirmed(|claim| match holder {
            Some(holder) => folded(&claim.holder) == folded(holder),
            None => self.agent.name.is_some() && claim.is_of(&self.agent),
        });
        let suits = |it: &Arc<SimulatorHandle>| {
            self.platform.is_none_or(|system| system == it.simulator.platform.system)
        };
        held.iter().filter_map(|udid| self.fleet.handle(udid)).filter(suits).collect()
    }

    /// Who holds the simulator, if that is another agent.
    pub fn other_holder(&self, handle: &SimulatorHandle) -> Option<String> {
        self.fleet.claims().other_holder(&handle.simulator.udid, &self.agent)
    }

    pub fn tell(&self, note: impl Into<String>) {
        self.progress.send_replace(note.into());
    }

    pub async fn submit(&self, handle: &SimulatorHandle, work: Work) -> Result<Body> {
        handle.submit(self.job(work), self.progress).await
    }

    pub fn job(&self, work: Work) -> Job {
        let (agent, cancel) = (Some(Box::new(self.agent.clone())), CancellationToken::new());
        Job { request: self.request, agent, work, settings: self.settings, cancel }
    }

    /// Returns when its screen can be read.
    pub async fn boot(&self, simulator: &Simulator) -> Result<Arc<SimulatorHandle>> {
        self.tell(format!("booting {}", one_line(&simulator.name)));
        self.fleet.platform_of(simulator).boot(&simulator.udid).await?;
        let handle = self.fleet.find_afresh(Choice::named(&simulator.udid)).await?;
        self.submit(&handle, Work::Warm).await.map(|_| handle)
    }

    pub async fn shut_down(&self, simulator: &Simulator) -> Result<()> {
        let (udid, name) = (&simulator.udid, one_line(&simulator.name));
        self.tell(format!("shutting down {name}"));
        if let Some(handle) = self.fleet.handle(udid) {
            handle.release_backend().await;
        }
        self.fleet.platform_of(simulator).shut_down(udid).await?;
        self.fleet.refresh(Choice::on(simulator.platform.system)).await?;
        if self.fleet.handle(udid).is_some() {
            bail!(NotVerified, "{name} is still booted");
        }
        Ok(())
    }
}
