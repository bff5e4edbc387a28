//! Makes the caller's requests, and sends each to the right machine.

use std::io::{self, IsTerminal};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::time::timeout_at;

use super::route::Route;
use crate::common::prelude::*;
use crate::common::{RuntimeDir, variables};
use crate::device::System;
use crate::engine::SettleOptions;
use crate::platform::{android, ios};
use crate::supervisor::{
    Body, Command, HostStatus, Origin, Reply, Request, Sender, Settings, Shell, Work,
};
use crate::transport::client::{Host, Local, Remote};
use crate::transport::{Operation, Progress};
use crate::verbs::{ClientOptions, MAX_WAIT_MS};

/// Once one host has the holder, wait only this long for the others, as one of them may be down.
const OTHER_HOSTS_WAIT: Duration = Duration::from_millis(500);
const MAX_VIRTUAL: u64 = 64;

#[derive(Clone)]
pub struct Caller {
    pub route: Route,
    pub sender: Sender,
    pub settings: Settings,
    pub options: ClientOptions,
    /// Receives notes on what a slow request is waiting for.
    pub progress: Arc<dyn Fn(&str) + Send + Sync>,
    pub(super) local: Local,
    /// Whether a person is there to answer ssh's prompts.
    pub(super) may_prompt: bool,
}

impl Caller {
    /// The arguments are the flags, which win over the variables.
    pub fn from_env(
        udid: Option<&str>,
        host: Option<&str>,
        platform: Option<&str>,
        is_virtual: bool,
    ) -> Result<Caller> {
        let of_variable =
            || variables::text("SIMFAST_PLATFORM").map(|it| System::named(&it, "SIMFAST_PLATFORM"));
        let platform =
            platform.map(|it| System::named(it, "--platform")).or_else(of_variable).transpose()?;
        let hosts = host.map(String::from).or(variables::text("SIMFAST_HOST"));
        let route = Route {
            hosts: hosts.map_or(Ok(Vec::new()), |list| Host::parse_list(&list))?,
            hosts_are_strict: host.is_some(),
            simulator: udid.map(String::from).or(variables::text("SIMFAST_UDID")),
            platform,
        };
        let idle = variables::text("SIMFAST_IDLE_MIN").unwrap_or("30".into());
        let settings = Settings {
            settle: SettleOptions {
                settle_ms: variables::number("SIMFAST_SETTLE_MS", MAX_WAIT_MS)?,
                confirm: variables::switch("SIMFAST_CONFIRM")?,
                ..SettleOptions::default()
            },
            idle: variables::parse_minutes("SIMFAST_IDLE_MIN", &idle)?,
            fallback_only: variables::switch("SIMFAST_NO_SIMGADGET")?
                | variables::switch("SIMFAST_NO_COMPANION")?,
        };
        Ok(Caller {
            route,
            sender: Sender {
                name: variables::text("SIMFAST_AGENT"),
                origin: terminal_origin(),
                shell: Some(Shell::ours()),
                is_forced: false,
            },
            settings,
            options: ClientOptions {
                launches_fast: variables::switch("SIMFAST_FAST")?,
                updates_shots: false,
                // The library's error would repeat a value that is not UTF-8.
                variable: |name| std::env::var(name).ok(),
                app_variables: ios::client::app_variables,
                check_app: |path| match android::client::is_meant_as_app(path) {
                    true => android::client::check_app(path),
                    false => ios::client::check_app(path),
                },
            },
            progress: Arc::new(|_| {}),
            local: Local { dir: runtime_dir(is_virtual.into())? },
            may_prompt: io::stdin().is_terminal() && io::stderr().is_terminal(),
        })
    }

    pub fn with_progress(&self, progress: impl Fn(&str) + Send + Sync + 'static) -> Caller {
        Caller { progress: Arc::new(progress), ..self.clone() }
    }

    /// The same caller at one machine, for background requests: it shows no prompt and no progress.
    pub fn unattended(&self, host: Option<&str>) -> Result<Caller> {
        let hosts = host.map(Host::parse).transpose()?.into_iter().collect();
        let route = Route { hosts, hosts_are_strict: false, ..self.route.clone() };
        Ok(Caller { route, may_prompt: false, ..self.with_progress(|_| {}) })
    }

    pub async fn ask(&self, command: Command) -> Reply {
        match self.locate().await {
            Ok((host, name)) => self.deliver(host.as_ref(), self.operation(name, command)).await,
            Err(failure) => failure.into(),
        }
    }

    pub async fn work(&self, work: Work) -> Reply {
        self.ask(Command::Work(work)).await
    }

    pub async fn ps(&self) -> Result<Reply> {
        match &self.route.to_machines()?[..] {
            hosts @ [_, _, ..] => Ok(Body::Hosts(self.statuses(hosts).await).into()),
            host => Ok(self.deliver(host.first(), self.operation(None, Command::Ps)).await),
        }
    }

    /// The variable that lets a child process reach the same virtual simulators.
    pub fn virtual_variable(&self) -> Option<(&'static str, String)> {
        self.local.dir.virtual_count.map(|count| ("SIMFAST_VIRTUAL", count.to_string()))
    }

    pub async fn stop_supervisor(&self) -> Result<Reply> {
        let check = (!self.sender.is_forced).then(|| self.request(None, Command::CheckAllHolders));
        self.ask_machine(Operation::StopSupervisor(check)).await
    }

    pub async fn ask_machine(&self, operation: Operation) -> Result<Reply> {
        match &self.route.to_machines()?[..] {
            [_, _, ..] => bail!(Usage, "this command is for one machine; name it with --host"),
            host => Ok(self.deliver(host.first(), operation).await),
        }
    }

    /// Each host's `ps`, in the order of `hosts`.
    pub(super) async fn statuses(&self, hosts: &[Host]) -> Vec<HostStatus> {
        let mut answers: Vec<_> = self.ask_each(hosts, Command::Ps, &|_| {}).collect().await;
        answers.sort_by_key(|(host, _)| hosts.iter().position(|it| it == *host));
        let status = |(host, reply): (&Host, Reply)| {
            let fleet = match reply.body {
                Ok(Body::Fleet(fleet)) => Ok(fleet),
                other => other.and(Err(wrong_answer())),
            };
            HostStatus { host: host.to_string(), fleet }
        };
        answers.into_iter().map(status).collect()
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
        let (mut found, mut errors, mut deadline) = (Vec::new(), String::new(), None);
        while let Some((host, reply)) = match deadline {
            Some(deadline) => timeout_at(deadline, answers.next()).await.ok().flatten(),
            None => answers.next().await,
        } {
            match reply.body {
                Ok(Body::Fleet(held)) => {
                    found.extend(held.simulators.into_iter().map(|it| (host, it.udid)))
                }
                Err(failure) => errors += &format!("\n{}", failure.prefixed(host)),
                Ok(_) => {}
            }
            deadline = deadline.or((!found.is_empty()).then(|| Instant::now() + OTHER_HOSTS_WAIT));
        }
        let holder = quoted(holder);
        match &found[..] {
            [(host, _)] => Ok((Some((*host).clone()), route.simulator.clone())),
            [] if errors.is_empty() => {
                let why = "is on none of the hosts: no holder has that name";
                let advice = "Claim a simulator, or name its host, as in";
                bail!(Usage, ["{holder} {why}. {advice} ", Advice::HostAndUdid])
            }
            [] => bail!(Remote, "{holder} holds no simulator on the hosts that answered{errors}"),
            several => {
                let pins = several.iter().map(|(host, udid)| format!("\n  {host}/{udid}")).join("");
                let advice = format!("name one of these:{pins}");
                bail!(AmbiguousSimulator, "{holder} holds several simulators; {advice}")
            }
        }
    }

    pub(super) fn request(&self, simulator: Option<String>, command: Command) -> Request {
        let (platform, sender) = (self.route.platform, self.sender.clone());
        Request { simulator, platform, sender, settings: self.settings, command }
    }

    pub fn operation(&self, simulator: Option<String>, command: Command) -> Operation {
        match command {
            Command::Stop => Operation::AskIfRunning(self.request(simulator, command)),
            _ => Operation::Ask(self.request(simulator, command)),
        }
    }

    pub(super) async fn deliver(&self, host: Option<&Host>, mut operation: Operation) -> Reply {
        let Some(host) = host else { return self.local.run(operation, &*self.progress).await };
        let files = operation.files().map(|file| file.path.clone()).collect();
        let reply = self.remote(host).run(operation, files, &*self.progress).await;
        let body = reply.body.map_err(|failure| failure.prefixed(host));
        Reply { host: Some(host.to_string()), body, ..reply }
    }

    pub(super) fn remote<'a>(&'a self, host: &'a Host) -> Remote<'a> {
        Remote { host, dir: &self.local.dir, may_prompt: self.may_prompt }
    }
}

pub fn wrong_answer() -> Failure {
    Code::Supervisor.with("the supervisor gave the wrong kind of answer")
}

/// Identifies the caller by its terminal's session, which all commands typed there share.
fn terminal_origin() -> Origin {
    let Shell { machine, session } = Shell::ours();
    let terminal = std::fs::File::open("/dev/tty");
    terminal.map_or(Origin::Unknown, |_| Origin::Terminal(format!("{machine} {session}")))
}

/// The folder for at least that many virtual simulators, or for the real ones if none is asked for.
pub fn runtime_dir(least_virtual: u32) -> Result<RuntimeDir> {
    let count = variables::number("SIMFAST_VIRTUAL", MAX_VIRTUAL)?.unwrap_or(0) as u32;
    let count = Some(count.max(least_virtual)).filter(|count| *count > 0);
    RuntimeDir::new(variables::text("SIMFAST_RUNTIME_DIR").map(PathBuf::from), count)
}
