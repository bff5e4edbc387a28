//! Makes the caller's requests, and sends each to the right machine.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::route::{self, Route};
use crate::client::{Host, Local, Remote};
use crate::engine::{SettleOptions, ShotOptions};
use crate::failure::{Code, Context, Result, bail};
use crate::present::ReplyContext;
use crate::step::{Action, Bundle, MAX_STEP_BYTES, MAX_WAIT_MS, Step};
use crate::variables;
use crate::wire::{Body, Command, Operation, Progress, Reply, Request, RuntimeDir, Settings, Work};

const MAX_VIRTUAL: u64 = 64;

#[derive(Clone)]
pub struct Caller {
    pub route: Route,
    pub settings: Settings,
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
            },
            idle: variables::parse_minutes("SIMFAST_IDLE_MIN", &idle)?,
            fallback_only: variables::switch("SIMFAST_NO_SIMGADGET")?
                | variables::switch("SIMFAST_NO_COMPANION")?,
        };
        Ok(Caller {
            route,
            settings,
            local: Local { dir: runtime_dir(is_virtual.into())? },
            may_prompt: io::stdin().is_terminal() && io::stderr().is_terminal(),
        })
    }

    pub async fn ask(&self, command: Command, progress: Progress<'_>) -> Reply {
        match self.route.to_simulator() {
            Ok((host, name)) => {
                self.deliver(host.as_ref(), self.operation(name, command), progress).await
            }
            Err(failure) => failure.into(),
        }
    }

    pub async fn run(&self, mut steps: Vec<Step>, progress: Progress<'_>) -> Reply {
        match steps.iter_mut().try_for_each(complete) {
            Ok(()) => self.ask(Command::Work(Work::Steps(steps)), progress).await,
            Err(failure) => failure.into(),
        }
    }

    pub async fn stop_supervisor(&self, progress: Progress<'_>) -> Result<Reply> {
        let host = route::only(&self.route.to_machines()?)?;
        Ok(self.deliver(host.as_ref(), Operation::StopSupervisor, progress).await)
    }

    /// Takes a screenshot, and saves it at `path` or else in a new temporary file.
    pub async fn shot(
        &self,
        options: ShotOptions,
        path: Option<&Path>,
        progress: Progress<'_>,
    ) -> Result<(Reply, ReplyContext)> {
        let path = path.map(std::path::absolute).transpose().context(Code::Usage, "bad path")?;
        if let Some(path) =
            path.as_ref().filter(|path| path.is_dir() || !path.parent().is_some_and(Path::is_dir))
        {
            bail!(
                File,
                "cannot write {}: give a file's name in a folder that exists",
                path.display()
            );
        }
        let reply = self.ask(Command::Work(Work::Shot(options)), progress).await;
        let Ok(Body::Shot(shot)) = &reply.body else { return Ok((reply, ReplyContext::Plain)) };
        let temporary =
            || Ok(tempfile::Builder::new().prefix("simfast-").suffix(".png").tempfile()?.keep()?.1);
        let path = path
            .map_or_else(temporary, std::io::Result::Ok)
            .context(Code::File, "cannot make a file for the screenshot")?;
        std::fs::write(&path, &shot.png)
            .context(Code::File, format_args!("cannot write {}", path.display()))?;
        Ok((reply, ReplyContext::ShotSavedAt(path)))
    }

    pub(super) fn operation(&self, simulator: Option<String>, command: Command) -> Operation {
        let request = Request { simulator, settings: self.settings, command };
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
        let folders = operation.bundles().map(|bundle| bundle.path.clone()).collect();
        let reply = self.remote(host).run(operation, folders, progress).await;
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

/// Fills in what only the caller knows, before any step runs.
fn complete(step: &mut Step) -> Result<()> {
    if let Action::Install(Bundle { path, .. }) = &mut step.action {
        *path = path
            .canonicalize()
            .context(Code::File, format_args!("cannot find {}", path.display()))?;
        // Or a slip of the hand could send a whole home folder to another machine.
        if !path.join("Info.plist").is_file() {
            bail!(
                File,
                "{} has no Info.plist; give the .app folder that was built for the simulator",
                path.display()
            );
        }
    }
    if let Action::Launch(launch) = &mut step.action {
        let for_the_app = |(name, value): (OsString, OsString)| {
            let name = name.to_str()?.strip_prefix("SIMCTL_CHILD_")?;
            Some((name.to_owned(), value.to_string_lossy().into_owned()))
        };
        launch.inherited_env = std::env::vars_os().filter_map(for_the_app).collect();
    }
    let Some(text) = step.action.text_mut() else { return Ok(()) };
    let Some(name) = &text.variable else { return Ok(()) };
    // The library's error would repeat a value that is not UTF-8.
    match std::env::var(name) {
        Ok(secret) if secret.len() > MAX_STEP_BYTES => {
            bail!(Limit, "{name} is over the limit of 64 KiB for one step's text")
        }
        Ok(secret) if !secret.is_empty() => text.content = secret,
        _ => bail!(
            Usage,
            "--from-env {name}: the variable is unset, empty or not UTF-8; export it first"
        ),
    }
    Ok(())
}
