//! The platforms that one supervisor serves, and what they list.

use futures_util::future::join_all;

use crate::common::prelude::*;
use crate::device::{Platform, Simulator, System};

/// In the order in which a request that names none prefers them.
#[derive(Clone)]
pub struct Platforms(pub Vec<Arc<dyn Platform>>);

/// What all the platforms said when they were last asked.
#[derive(Clone)]
pub struct Inventory {
    /// A platform that has failed keeps those that it listed before.
    pub simulators: Vec<Simulator>,
    /// The platform of a request that names neither one nor a device.
    pub usual: System,
    failures: Vec<(System, Failure)>,
    has_any_answer: bool,
}

impl Platforms {
    pub fn with(&self, system: System) -> Result<&Arc<dyn Platform>> {
        let found = self.0.iter().find(|it| it.conventions().system == system);
        found.ok_or_else(|| Code::Unsupported.with(format!("{system} is not served here")))
    }

    pub fn of(&self, simulator: &Simulator) -> &Arc<dyn Platform> {
        self.with(simulator.platform.system).expect("a device is listed by its own platform")
    }

    pub async fn list(&self, known: &[Simulator]) -> Inventory {
        let lists = join_all(self.0.iter().map(|it| it.list())).await;
        let (mut simulators, mut failures) = (Vec::new(), Vec::new());
        let (mut in_use, mut answered) = (None, None);
        for (system, list) in self.0.iter().map(|it| it.conventions().system).zip(lists) {
            // A platform whose tool fails may well have simulators, and no other takes its place.
            let has_failed = list.as_ref().is_err_and(|it| it.code != Code::ToolMissing);
            answered = list.is_ok().then_some(system).or(answered);
            let own = list.unwrap_or_else(|failure| {
                failures.push((system, failure));
                known.iter().filter(|it| it.platform.system == system).cloned().collect()
            });
            let has_any = own.iter().any(|it| !it.is_physical);
            in_use = in_use.or((has_failed || has_any).then_some(system));
            simulators.extend(own);
        }
        let usual = in_use.or(answered).unwrap_or(self.0[0].conventions().system);
        Inventory { simulators, usual, failures, has_any_answer: answered.is_some() }
    }
}

impl Inventory {
    pub fn failure_of(&self, system: System) -> Option<&Failure> {
        self.failures.iter().find(|it| it.0 == system).map(|it| &it.1)
    }

    /// Why the list may be out of date. A platform whose tools are not installed is no cause.
    pub fn fault(&self) -> Option<&Failure> {
        let is_fault = |(system, failure): &&(System, Failure)| {
            failure.code != Code::ToolMissing || *system == self.usual
        };
        self.failures.iter().find(is_fault).map(|it| &it.1)
    }

    /// Fails if a supervisor that was started here could do nothing, or would keep a sandbox's limits.
    pub fn ensure_usable(&self) -> Result<()> {
        match self.fault() {
            Some(_)
                if self.failures.iter().all(|it| it.1.code == Code::ToolMissing)
                    && !self.has_any_answer =>
            {
                let all = self.failures.iter().map(|it| it.1.clone());
                all.reduce(|all, next| all.followed_by(message!["\n", next.message]))
                    .map_or(Ok(()), Err)
            }
            Some(fault) if !self.has_any_answer || fault.code == Code::Sandbox => {
                Err(fault.clone())
            }
            _ => Ok(()),
        }
    }
}
