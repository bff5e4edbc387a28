//! What a client asks of the machine where the supervisor is.

use crate::common::prelude::*;
use crate::supervisor::{Command, Request, Work};
use crate::verbs::CallerFile;

/// What a relay is sent, once or again after each reply. An archive follows for each of the operation's files.
#[derive(Serialize, Deserialize)]
pub struct Relayed {
    pub virtual_count: u32,
    pub operation: Operation,
}

/// What a client does on the machine where the supervisor is.
#[derive(Serialize, Deserialize)]
pub enum Operation {
    Ask(Request),
    /// Starts no supervisor.
    AskIfRunning(Request),
    StopSupervisor,
}

impl Operation {
    /// The caller's files that it needs.
    pub fn files(&mut self) -> impl Iterator<Item = &mut CallerFile> {
        let steps = match self {
            Operation::Ask(Request { command: Command::Work(Work::Steps(steps)), .. }) => {
                &mut steps[..]
            }
            _ => &mut [],
        };
        steps.iter_mut().flat_map(|step| step.action.files_mut())
    }
}
