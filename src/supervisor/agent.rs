//! Who a request is from, as far as that can be told.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::{Origin, Sender};
use crate::common::prelude::*;
use crate::engine::AgentId;

#[derive(Clone)]
pub struct Agent {
    /// Folded, so that it can be compared.
    pub name: Option<String>,
    origin: Origin,
    /// How it named the simulator, which is all that tells apart the agents of one MCP session.
    simulator: String,
}

impl Agent {
    pub fn new(sender: Sender, simulator: Option<&str>) -> Agent {
        let name = sender.name.as_deref().map(folded);
        Agent { name, origin: sender.origin, simulator: folded(simulator.unwrap_or_default()) }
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

    /// Whether a claim that does not match this agent is surely another's. An agent in a shell that
    /// gives no name could have made the claim from another terminal.
    pub fn is_identified(&self) -> bool {
        self.name.is_some() || matches!(self.origin, Origin::Mcp(_))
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
        let simulator = (self.name.is_none() && self.is_identified()).then_some(&self.simulator);
        AgentId(FixedState::default().hash_one((self.signature(), simulator)))
    }
}
