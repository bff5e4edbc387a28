//! Ends this process's claims and recordings when it ends, however it does.
//!
//! A killed process cannot give anything back. So a small child reads a pipe from it, which the
//! kernel closes, and then makes the requests that it was told of.

use std::io;
use std::process::Stdio;

use tokio::io::AsyncWriteExt;
use tokio::process::Child;

use super::requests::Caller;
use super::route::Route;
use crate::common::prelude::*;
use crate::supervisor::{Command, Reply, Sender, Work};
use crate::transport::client::Host;

const TRIES: u32 = 4;
const DEADLINE: Duration = Duration::from_secs(30);

/// A request for later, to the machine that answered an earlier one. Making it twice does no harm.
#[derive(Serialize, Deserialize)]
pub struct FollowUp {
    host: Option<String>,
    simulator: Option<String>,
    sender: Sender,
    command: Command,
}

pub struct ExitReleaser(Child);

impl FollowUp {
    pub fn to(earlier: &Reply, caller: &Caller, command: Command) -> FollowUp {
        let (simulator, sender) = (caller.route.simulator.clone(), caller.sender.clone());
        FollowUp { host: earlier.host.clone(), simulator, sender, command }
    }

    pub async fn send(&self, caller: &Caller) -> Result<()> {
        let hosts = self.host.as_deref().map(Host::parse).transpose()?.into_iter().collect();
        let route = Route { hosts, hosts_are_strict: false, simulator: self.simulator.clone() };
        let unattended =
            Caller { route, sender: self.sender.clone(), may_prompt: false, ..caller.clone() };
        let reply = match self.command.clone() {
            Command::Work(Work::Steps(steps)) => unattended.run(steps, &|_| {}).await,
            command => unattended.ask(command, &|_| {}).await,
        };
        reply.body.map(drop)
    }

    /// It is tried again if the answer is lost.
    async fn insist(&self, caller: &Caller) {
        for tries in 1..=TRIES {
            match self.send(caller).await {
                Err(failure) if failure.code != Code::NoSimulator => {
                    sleep(Duration::from_millis(250) * tries).await
                }
                _ => return,
            }
        }
    }
}

impl ExitReleaser {
    pub fn start(caller: &Caller) -> Result<ExitReleaser> {
        let spawned = std::env::current_exe().and_then(|program| {
            tokio::process::Command::new(program)
                .arg("release-at-end-of-input")
                .envs(caller.virtual_variable())
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                // Signals that are meant for us must not end it.
                .process_group(0)
                .spawn()
        });
        spawned
            .map(ExitReleaser)
            .context(Code::Supervisor, "cannot start the process that releases claims")
    }

    pub async fn add(&mut self, request: &FollowUp, caller: &Caller) -> Result<()> {
        let line = format!("{}\n", serde_json::json!(request));
        let pipe = self.0.stdin.as_mut().ok_or(io::Error::from(io::ErrorKind::BrokenPipe));
        let told = async { pipe?.write_all(line.as_bytes()).await }.await;
        if told.is_err() {
            request.insist(caller).await;
        }
        told.context(Code::Supervisor, "the process that releases claims has gone")
    }

    /// Returns once the requests have been made.
    pub async fn finish(&mut self) {
        _ = timeout(DEADLINE, self.0.wait()).await;
    }

    /// The child's side.
    pub async fn serve(caller: &Caller) {
        let lines: Vec<String> = io::stdin().lines().map_while(io::Result::ok).collect();
        let requests: Vec<FollowUp> =
            lines.iter().filter_map(|line| serde_json::from_str(line).ok()).collect();
        for request in requests.iter().rev() {
            request.insist(caller).await;
        }
    }
}
