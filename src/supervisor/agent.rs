//! Who a request is from, as far as that can be told.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};

use super::{Origin, Sender, Shell};
use crate::common::prelude::*;
use crate::engine::AgentId;

#[derive(Clone)]
pub struct Agent {
    /// Folded, so that it can be compared.
    pub name: Option<String>,
    origin: Origin,
    shell: Option<Shell>,
    pub is_forced: bool,
    /// How it named the simulator, which is all that tells apart the agents of one MCP session.
    simulator: String,
}

impl Agent {
    pub fn new(sender: Sender, simulator: Option<&str>) -> Agent {
        let Sender { name, origin, shell, is_forced } = sender;
        let name = name.as_deref().map(folded);
        Agent { name, origin, shell, is_forced, simulator: folded(simulator.unwrap_or_default()) }
    }

    /// An agent with no name of its own, which names a simulator by its holder, counts as that holder.
    pub fn adopt_holder_name(&mut self) {
        self.name.get_or_insert(self.simulator.clone());
    }

    /// What a claim stores to recognise the agent that made it.
    pub fn signature(&self) -> String {
        match (&self.name, &self.origin) {
            (Some(name), _) => format!("name {name}"),
            (None, Origin::Mcp(session)) => format!("mcp {session}"),
            (None, Origin::Terminal(terminal)) => format!("terminal {terminal}"),
            (None, Origin::Unknown) => "nameless".into(),
        }
    }

    /// Its shell, if nothing better identifies it.
    pub fn nameless_shell(&self) -> Option<Shell> {
        self.shell.clone().filter(|_| self.name.is_none() && matches!(self.origin, Origin::Unknown))
    }

    /// Many agents start a new shell for each command. So once a shell has ended, any other on its
    /// machine may be its successor. Whether one on another machine has ended is not known.
    pub fn may_be_in(&self, shell: &Shell) -> bool {
        let leader =
            Pid::from_raw(shell.session.max(0)).filter(|_| shell.machine == Shell::ours().machine);
        let is_alive = || leader.is_some_and(|pid| test_kill_process(pid) != Err(Errno::SRCH));
        self.shell
            .as_ref()
            .is_some_and(|own| own == shell || own.machine == shell.machine && !is_alive())
    }

    /// The name that watchers are shown.
    pub fn label(&self) -> Option<String> {
        self.name.clone().or(match self.origin {
            Origin::Mcp(_) => Some("mcp".into()),
            Origin::Terminal(_) => Some("terminal".into()),
            Origin::Unknown => None,
        })
    }

    pub fn id(&self) -> AgentId {
        let is_shared_session = self.name.is_none() && matches!(self.origin, Origin::Mcp(_));
        let simulator = is_shared_session.then_some(&self.simulator);
        AgentId(FixedState::default().hash_one((self.signature(), simulator)))
    }
}
