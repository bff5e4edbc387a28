//! What a client asks of the machine where the supervisor is.

use crate::common::prelude::*;
use crate::supervisor::{Command, Request, Work};
use crate::verbs::CallerFile;

/// One message to a relay. An archive follows it for each of the operation's files.
#[derive(Serialize, Deserialize)]
pub struct Relayed {
    pub virtual_count: u32,
    pub operation: Operation,
}

#[derive(Serialize, Deserialize)]
pub enum Operation {
    Ask(Request),
    /// Starts no supervisor.
    AskIfRunning(Request),
    /// It is refused if this request, made first, finds that others hold simulators.
    StopSupervisor(Option<Request>),
}

impl Operation {
    /// The caller's files that it needs.
    pub fn files(&mut self) -> impl Iterator<Item = &mut CallerFile> {
        let steps = match self {
            Operation::Ask(Request { command: Command::Work(Work::Steps(it)), .. }) => &mut it[..],
            _ => &mut [],
        };
        steps.iter_mut().flat_map(|step| step.action.files_mut())
    }
}
