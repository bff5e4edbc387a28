//! Who a request is from, as far as that can be told.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::{Origin, Sender};
use crate::common::prelude::*;
use crate::engine::AgentId;

#[derive(Clone)]
pub struct Agent {
    /// In the form in which names are compared.
    pub name: Option<String>,
    origin: Origin,
    /// How it named the simulator, which is all that tells apart the agents of one MCP session.
    pin: String,
}

impl Agent {
    pub fn new(sender: Sender, pin: Option<&str>) -> Agent {
        let name = sender.name.as_deref().map(folded);
        Agent { name, origin: sender.origin, pin: folded(pin.unwrap_or_default()) }
    }

    /// For one that named its simulator by the holder.
    pub fn take_pin_as_name(&mut self) {
        self.name.get_or_insert(self.pin.clone());
    }

    /// What a claim keeps of the agent that made it.
    pub fn signature(&self) -> String {
        match (&self.name, &self.origin) {
            (Some(name), _) => format!("name {name}"),
            (None, Origin::Mcp(session)) => format!("mcp {session}"),
            (None, Origin::Terminal(terminal)) => format!("terminal {terminal}"),
            (None, Origin::Unknown) => "nameless".into(),
        }
    }

    /// Whether it is surely not the maker of a claim that it does not match. A shell's agent with
    /// no name may be, from another terminal.
    pub fn is_identified(&self) -> bool {
        self.name.is_some() || matches!(self.origin, Origin::Mcp(_))
    }

    /// What watchers know it by.
    pub fn label(&self) -> Option<String> {
        self.name.clone().or(match self.origin {
            Origin::Mcp(_) => Some("mcp".into()),
            Origin::Terminal(_) => Some("terminal".into()),
            Origin::Unknown => None,
        })
    }

    pub fn id(&self) -> AgentId {
        let pin = (self.name.is_none() && self.is_identified()).then_some(&self.pin);
        AgentId(FixedState::default().hash_one((self.signature(), pin)))
    }
}
