//! Makes the caller's requests, and sends each to the right machine.

use std::io::{self, IsTerminal};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::time::timeout_at;

use super::route::Route;
use super::{outputs, terminal};
use crate::common::prelude::*;
use crate::common::{RuntimeDir, variables};
use crate::engine::{Report, SettleOptions};
use crate::platform::ios;
use crate::supervisor::{Body, Command, Reply, Request, Sender, Settings, Work};
use crate::transport::client::{Host, Local, Remote};
use crate::transport::{Operation, Progress};
use crate::verbs::{Action, ClientOptions, MAX_WAIT_MS, Step};

/// Once a holder is found, how long the other hosts have to show a namesake. One may be down.
const OTHER_HOSTS: Duration = Duration::from_millis(500);
const MAX_VIRTUAL: u64 = 64;

#[derive(Clone)]
pub struct Caller {
    pub route: Route,
    pub sender: Sender,
    pub settings: Settings,
    pub options: ClientOptions,
    pub(super) local: Local,
    /// Whether a person is there to answer ssh.
    pub(super) may_prompt: bool,
}

impl Caller {
    /// The arguments are the flags, which win over the variables.
    pub fn from_env(udid: Option<&str>, host: Option<&str>, is_virtual: bool) -> Result<Caller> {
        let hosts = host.map(String::from).or(variables::text("SIMFAST_HOST"));
        let route = Route {
            hosts: hosts.map_or(Ok(Vec::new()), |list| Host::parse_list(&list))?,
            hosts_are_strict: host.is_some(),
            simulator: udid.map(String::from).or(variables::text("SIMFAST_UDID")),
        };
        let idle = variables::text("SIMFAST_IDLE_MIN").unwrap_or("30".into());
        let settings = Settings {
            settle: SettleOptions {
                settle_ms: variables::number("SIMFAST_SETTLE_MS", MAX_WAIT_MS)?,
                confirm: variables::switch("SIMFAST_CONFIRM")?,
                lists_each_step: false,
            },
            idle: variables::parse_minutes("SIMFAST_IDLE_MIN", &idle)?,
            fallback_only: variables::switch("SIMFAST_NO_SIMGADGET")?
                | variables::switch("SIMFAST_NO_COMPANION")?,
        };
        Ok(Caller {
            route,
            sender: Sender { name: variables::text("SIMFAST_AGENT"), origin: terminal::origin() },
            settings,
            options: ClientOptions {
                launches_fast: variables::switch("SIMFAST_FAST")?,
                updates_shots: false,
                // The library's error would repeat a value that is not UTF-8.
                variable: |name| std::env::var(name).ok(),
                app_variables: ios::client::app_variables,
                check_app: ios::client::check_app,
            },
            local: Local { dir: runtime_dir(is_virtual.into())? },
            may_prompt: io::stdin().is_terminal() && io::stderr().is_terminal(),
        })
    }

    pub async fn ask(&self, command: Command, progress: Progress<'_>) -> Reply {
        match self.locate().await {
            Ok((host, name)) => {
                self.deliver(host.as_ref(), self.operation(name, command), progress).await
            }
            Err(failure) => failure.into(),
        }
    }

    pub async fn run(&self, mut steps: Vec<Step>, progress: Progress<'_>) -> Reply {
        if let Err(failure) = steps.iter_mut().try_for_each(|step| step.complete(&self.options)) {
            return failure.into();
        }
        let mut reply = self.ask(Command::Work(Work::Steps(steps.clone())), progress).await;
        if let Ok(Body::Report(report)) = &mut reply.body {
            outputs::save_all(report, &steps);
        }
        reply
    }

    /// Runs one step that must succeed, with no listing after it.
    pub async fn run_unlisted(&self, action: Action) -> Result<Report> {
        self.run(vec![Step { no_see: true, ..action.into() }], &|_| {}).await.into_success()
    }

    pub async fn stop_supervisor(&self, progress: Progress<'_>) -> Result<Reply> {
        self.ask_machine(Operation::StopSupervisor, progress).await
    }

    pub async fn prune(&self, progress: Progress<'_>) -> Result<Reply> {
        self.ask_machine(self.operation(None, Command::Prune), progress).await
    }

    /// The same caller as an agent of this name, at the simulator that it has claimed.
    pub fn as_holder(&self, holder: &str, claimed: &Reply) -> Result<Caller> {
        let hosts = claimed.host.as_deref().map(Host::parse).transpose()?.into_iter().collect();
        let route = Route { hosts, hosts_are_strict: false, simulator: Some(holder.into()) };
        let sender = Sender { name: Some(holder.into()), ..self.sender.clone() };
        Ok(Caller { route, sender, may_prompt: false, ..self.clone() })
    }

    /// For a child of ours, which must reach the same simulators.
    pub fn virtual_variable(&self) -> Option<(&'static str, String)> {
        self.local.dir.virtual_count.map(|count| ("SIMFAST_VIRTUAL", count.to_string()))
    }

    async fn ask_machine(&self, operation: Operation, progress: Progress<'_>) -> Result<Reply> {
        match &self.route.to_machines()?[..] {
            [_, _, ..] => bail!(Usage, "this command is for one machine; name it with --host"),
            host => Ok(self.deliver(host.first(), operation, progress).await),
        }
    }

    /// Asks all the hosts at once, and gives their answers as they come.
    pub(super) fn ask_each<'a>(
        &'a self,
        hosts: &'a [Host],
        command: Command,
        progress: Progress<'a>,
    ) -> FuturesUnordered<impl Future<Output = (&'a Host, Reply)>> {
        let ask = move |host: &'a Host| {
            let operation = self.operation(self.route.simulator.clone(), command.clone());
            // Several prompts at once could not be answered.
            let remote = Remote { may_prompt: false, ..self.remote(host) };
            async move { (host, remote.run(operation, Vec::new(), progress).await) }
        };
        hosts.iter().map(ask).collect()
    }

    /// The simulator's host, and its name there. Several hosts are asked which of them has the holder.
    pub async fn locate(&self) -> Result<(Option<Host>, Option<String>)> {
        let (route, hosts) = (&self.route, &self.route.hosts);
        let holder = route.simulator.as_ref().or(self.sender.name.as_ref());
        let (Some(holder), [_, _, ..], None) = (holder, &hosts[..], route.pin()?) else {
            return route.to_simulator();
        };
        let mut answers = self.ask_each(hosts, Command::Holdings, &|_| {});
        let (mut found, mut troubles, mut deadline) = (Vec::new(), String::new(), None);
        while let Some((host, reply)) = match deadline {
            Some(deadline) => timeout_at(deadline, answers.next()).await.ok().flatten(),
            None => answers.next().await,
        } {
            match reply.body {
                Ok(Body::Fleet(held)) => {
                    found.extend(held.simulators.into_iter().map(|it| (host, it.udid)))
                }
                Err(failure) => troubles += &format!("\n{}", failure.prefixed(host)),
                Ok(_) => {}
            }
            deadline = deadline.or((!found.is_empty()).then(|| Instant::now() + OTHER_HOSTS));
        }
        match &found[..] {
            [(host, _)] => Ok((Some((*host).clone()), route.simulator.clone())),
            [] if !troubles.is_empty() => {
                bail!(
                    Remote,
                    "{} holds no simulator on the hosts that answered{troubles}",
                    quoted(holder)
                )
            }
            [] => bail!(
                Usage,
                [
                    quoted(holder),
                    " is on none of the hosts: no holder has that name. Claim a simulator, or name its host, as in ",
                    Advice::HostAndUdid
                ]
            ),
            several => {
                let pins: String =
                    several.iter().map(|(host, udid)| format!("\n  {host}/{udid}")).collect();
                bail!(
                    AmbiguousSimulator,
                    "{} holds several simulators; name one of these:{pins}",
                    quoted(holder)
                )
            }
        }
    }

    pub(super) fn request(&self, simulator: Option<String>, command: Command) -> Request {
        Request { simulator, sender: self.sender.clone(), settings: self.settings, command }
    }

    pub(super) fn operation(&self, simulator: Option<String>, command: Command) -> Operation {
        let request = self.request(simulator, command);
        match request.command {
            Command::Stop => Operation::AskIfRunning(request),
            _ => Operation::Ask(request),
        }
    }

    pub(super) async fn deliver(
        &self,
        host: Option<&Host>,
        mut operation: Operation,
        progress: Progress<'_>,
    ) -> Reply {
        let Some(host) = host else { return self.local.run(operation, progress).await };
        let files = operation.files().map(|file| file.path.clone()).collect();
        let reply = self.remote(host).run(operation, files, progress).await;
        Reply {
            host: Some(host.to_string()),
            body: reply.body.map_err(|failure| failure.prefixed(host)),
            ..reply
        }
    }

    pub(super) fn remote<'a>(&'a self, host: &'a Host) -> Remote<'a> {
        Remote { host, dir: &self.local.dir, may_prompt: self.may_prompt }
    }
}

/// With at least that many virtual simulators. Without any, it is the real ones' folder.
pub fn runtime_dir(least_virtual: u32) -> Result<RuntimeDir> {
    let count = variables::number("SIMFAST_VIRTUAL", MAX_VIRTUAL)?.unwrap_or(0) as u32;
    let count = Some(count.max(least_virtual)).filter(|count| *count > 0);
    RuntimeDir::new(variables::text("SIMFAST_RUNTIME_DIR").map(PathBuf::from), count)
}
