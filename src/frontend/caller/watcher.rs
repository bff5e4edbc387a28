//! Follows one machine's simulators, with many requests over one ssh session.

use super::requests::Caller;
use crate::common::prelude::*;
use crate::engine::{KeptScreen, ScreenId};
use crate::supervisor::{Body, Command, SharedThumbnail, UpdateCursor, Updates};
use crate::transport::Operation;
use crate::transport::client::{Host, OpenRelay};

/// This pause lets events that happen close together arrive in one batch.
const BETWEEN_BATCHES: Duration = Duration::from_millis(50);
/// Long enough for a newer simfast to start its own supervisor first.
const AFTER_OUTAGE: Duration = Duration::from_secs(3);

pub struct Watcher {
    caller: Caller,
    host: Option<Host>,
    /// The simulator to follow. `None` follows all of them.
    simulator: Option<String>,
    relay: Option<OpenRelay>,
    cursor: UpdateCursor,
    has_failed: bool,
}

impl Caller {
    /// One for the simulator that is named, or else one for each machine.
    pub async fn watchers(&self) -> Result<Vec<Watcher>> {
        if self.route.simulator.is_none() {
            return self.watchers_of_all();
        }
        let (host, simulator) = self.locate().await?;
        Ok(vec![Watcher { simulator, ..self.watcher(host) }])
    }

    pub fn watchers_of_all(&self) -> Result<Vec<Watcher>> {
        let hosts = self.route.to_machines()?;
        // Several prompts at once could not be answered.
        let caller = Caller { may_prompt: self.may_prompt && hosts.len() == 1, ..self.clone() };
        Ok(match hosts.is_empty() {
            true => vec![caller.watcher(None)],
            false => hosts.into_iter().map(|host| caller.watcher(Some(host))).collect(),
        })
    }

    fn watcher(&self, host: Option<Host>) -> Watcher {
        let (caller, cursor) = (self.clone(), UpdateCursor::default());
        Watcher { caller, host, simulator: None, relay: None, cursor, has_failed: false }
    }
}

impl Watcher {
    /// A new watcher of the same machine. It starts from the beginning, and never prompts.
    pub fn another(&self) -> Watcher {
        Caller { may_prompt: false, ..self.caller.clone() }.watcher(self.host.clone())
    }

    pub fn host_name(&self) -> Option<&str> {
        self.host.as_ref().map(Host::as_str)
    }

    /// The first call gives all kept events, and later ones give what is new within about a second.
    /// After a failure the next call waits, and then starts a supervisor if there is none.
    pub async fn updates(&mut self) -> Result<Updates> {
        let is_connected = self.cursor.changes.is_some();
        if self.has_failed || is_connected {
            sleep(if is_connected { BETWEEN_BATCHES } else { AFTER_OUTAGE }).await;
        }
        let command = Command::Updates(self.cursor.clone());
        let answer = self.ask(self.simulator.clone(), command, !is_connected).await;
        (self.cursor.changes, self.has_failed) = (None, true);
        let Body::Updates(updates) = answer? else { return Err(supervisor_has_gone()) };
        let events = updates.events.iter().map(|(udid, batch)| (udid.clone(), batch.cursor));
        self.cursor = UpdateCursor { changes: Some(updates.changes), events: events.collect() };
        self.has_failed = false;
        Ok(*updates)
    }

    pub async fn kept_screen(
        &mut self,
        udid: &str,
        id: ScreenId,
        with_raw: bool,
    ) -> Result<Option<KeptScreen>> {
        match self.ask(Some(udid.into()), Command::KeptScreen { id, with_raw }, false).await? {
            Body::KeptScreen(kept) => Ok(kept.map(|it| *it)),
            _ => Err(supervisor_has_gone()),
        }
    }

    pub async fn thumbnail(&mut self, udid: &str, known: Option<u64>) -> Result<SharedThumbnail> {
        match self.ask(Some(udid.into()), Command::Thumbnail(known), false).await? {
            Body::Thumbnail(thumbnail) => Ok(thumbnail),
            _ => Err(supervisor_has_gone()),
        }
    }

    pub async fn tool_versions(&mut self) -> Result<Vec<(String, String)>> {
        match self.ask(None, Command::ToolVersions, false).await? {
            Body::Versions(versions) => Ok(versions),
            _ => Err(supervisor_has_gone()),
        }
    }

    /// A watcher changes nothing, so a request that was cut off leaves no outcome in doubt.
    async fn ask(
        &mut self,
        simulator: Option<String>,
        command: Command,
        may_start: bool,
    ) -> Result<Body> {
        let request = self.caller.request(simulator, command);
        let operation =
            if may_start { Operation::Ask(request) } else { Operation::AskIfRunning(request) };
        let is_cut_off = |failure: &Failure| failure.code == Code::OutcomeUnknown;
        let reply = match self.host.as_ref().map(|host| self.caller.remote(host)) {
            None => self.caller.local.run(operation, &|_| {}).await,
            Some(remote) => {
                match remote.run_on(&mut self.relay, operation, vec![], &|_| {}).await {
                    Err(failure) if is_cut_off(&failure) => bail!(Remote, "the link dropped"),
                    reply => reply?,
                }
            }
        };
        reply.body.map_err(|it| if is_cut_off(&it) { supervisor_has_gone() } else { it })
    }
}

fn supervisor_has_gone() -> Failure {
    Code::Supervisor.with("the supervisor has gone")
}
