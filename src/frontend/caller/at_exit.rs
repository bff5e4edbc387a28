//! Ends this process's claims and recordings when it exits, even if it is killed.
//!
//! A killed process cannot clean up. So it writes the cleanup requests to a small child through a
//! pipe, and the child sends them when the kernel closes that pipe.

use std::io;
use std::process::Stdio;

use tokio::io::AsyncWriteExt;
use tokio::process::Child;

use super::requests::Caller;
use crate::common::prelude::*;
use crate::supervisor::{Command, Reply, Sender, Work};

const TRIES: u32 = 4;
const FINISH_TIMEOUT: Duration = Duration::from_secs(30);

/// The default starts its child process when the first request is added.
#[derive(Default)]
pub struct ExitCleanup(tokio::sync::Mutex<Option<Child>>);

/// Sending it twice does no harm.
#[derive(Serialize, Deserialize)]
struct CleanupRequest {
    host: Option<String>,
    simulator: Option<String>,
    sender: Sender,
    command: Command,
}

impl ExitCleanup {
    pub fn start(caller: &Caller) -> Result<ExitCleanup> {
        Ok(ExitCleanup(Some(spawn_child(caller)?).into()))
    }

    /// At exit, `command` goes to the machine that gave the `earlier` reply.
    pub async fn add(&self, command: Command, earlier: &Reply, caller: &Caller) -> Result<()> {
        let (simulator, sender) = (caller.route.simulator.clone(), caller.sender.clone());
        let request = CleanupRequest { host: earlier.host.clone(), simulator, sender, command };
        let mut slot = self.0.lock().await;
        let child = match &mut *slot {
            Some(child) => child,
            None => slot.insert(spawn_child(caller)?),
        };
        let line = format!("{}\n", json!(request));
        let pipe = child.stdin.as_mut().ok_or(io::Error::from(io::ErrorKind::BrokenPipe));
        let written = async { pipe?.write_all(line.as_bytes()).await }.await;
        if written.is_err() {
            _ = request.send(caller).await;
        }
        written.context(Code::Supervisor, "the process that releases claims has gone")
    }

    /// Closes the pipe, and returns once the child has sent the requests.
    pub async fn finish(&self) {
        if let Some(child) = self.0.lock().await.as_mut() {
            _ = timeout(FINISH_TIMEOUT, child.wait()).await;
        }
    }

    pub async fn run_in_child(caller: &Caller) {
        let lines = io::stdin().lines().map_while(io::Result::ok);
        let requests = lines.flat_map(|line| serde_json::from_str::<CleanupRequest>(&line));
        for request in requests.collect_vec().into_iter().rev() {
            _ = request.send(caller).await;
        }
    }
}

impl CleanupRequest {
    /// Retries after a failure, unless the simulator has gone.
    async fn send(self, caller: &Caller) -> Result<()> {
        let mut caller = caller.unattended(self.host.as_deref())?;
        (caller.route.simulator, caller.sender) = (self.simulator, self.sender);
        for tries in 1..=TRIES {
            let reply = match self.command.clone() {
                Command::Work(Work::Steps(steps)) => caller.run(steps).await,
                command => caller.ask(command).await,
            };
            if reply.body.err().is_none_or(|it| it.code == Code::NoSimulator) {
                break;
            }
            sleep(Duration::from_millis(250) * tries).await;
        }
        Ok(())
    }
}

fn spawn_child(caller: &Caller) -> Result<Child> {
    let spawned = std::env::current_exe().and_then(|program| {
        let mut command = tokio::process::Command::new(program);
        command.arg("release-at-end-of-input").envs(caller.virtual_variable());
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        // Signals that are meant for us must not end it.
        command.process_group(0).spawn()
    });
    spawned.context(Code::Supervisor, "cannot start the process that releases claims")
}
