//! Reaches this machine's supervisor. Starting or replacing it is the recovery path, so the usual
//! request pays nothing for that.

use std::env;
use std::ffi::OsStr;
use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind::*};
use std::process::Stdio;

use interprocess::local_socket::GenericFilePath;
use interprocess::local_socket::tokio::{Stream, prelude::*};
use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::common::prelude::*;
use crate::common::{Build, RuntimeDir};
use crate::supervisor::{Body, Reply, Request};
use crate::transport::{Connection, Greeting, Intent, OnUpgrade, Operation, Progress};

const GREETING_DEADLINE: Duration = Duration::from_secs(10);
const START_DEADLINE: Duration = Duration::from_secs(30);
const REPLACEMENT_DEADLINE: Duration = Duration::from_secs(60);
/// How long to wait for a supervisor that restarts itself. launchd can take 10 s to start it again.
const RESTART_DEADLINE: Duration = Duration::from_secs(15);
const LOCK_POLL: Duration = Duration::from_millis(10);
const NOT_RUNNING: &str = "no supervisor is running";

/// The one line of JSON in which a new supervisor tells its starter how the start went.
pub type StartReport = Result<()>;

#[derive(Clone)]
pub struct Local {
    pub dir: RuntimeDir,
}

enum Probe {
    Ready(Connection),
    Older(Connection, Option<OnUpgrade>),
    Absent,
}

impl Local {
    /// Dropping the future hangs up, which cancels the operation.
    pub async fn run(&self, operation: Operation, progress: Progress<'_>) -> Reply {
        let say = |message: &str| Ok(Body::Message(message.into()).into());
        let reply = async {
            match operation {
                Operation::AskIfRunning(_) if self.greet().await?.is_none() => say(NOT_RUNNING),
                Operation::Ask(it) | Operation::AskIfRunning(it) => self.ask(&it, progress).await,
                Operation::StopSupervisor(check) => {
                    // A supervisor of another build, or one that does not answer, can always be stopped.
                    if let (Some(check), Ok(Probe::Ready(_))) = (check, self.probe().await)
                        && let Ok(reply) = self.ask(&check, progress).await
                        && reply.failure().is_some_and(|it| it.code == Code::Held)
                    {
                        return Ok(reply);
                    }
                    match self.stop_supervisor().await? {
                        Some(pid) => say(&format!("stopped the supervisor (pid {pid})")),
                        None => say(NOT_RUNNING),
                    }
                }
            }
        };
        reply.await.unwrap_or_else(Reply::from)
    }

    /// Waits until no other claim from this machine is choosing a host, and holds others off.
    pub async fn claim_turn(&self) -> Result<File> {
        self.dir.ensure()?;
        self.wait_for_lock(self.dir.claim_lock()?).await
    }

    async fn ask(&self, request: &Request, progress: Progress<'_>) -> Result<Reply> {
        let mut connection = match self.probe().await? {
            Probe::Ready(connection) => connection,
            Probe::Older(..) | Probe::Absent => self.start_supervisor(progress).await?,
        };
        let exchange = async {
            connection.write_line(Intent::Request).await?;
            connection.send(request).await?;
            connection.await_reply(progress).await
        };
        exchange.await.or_else(|error| {
            let why = format!("the supervisor went away during the request ({error})");
            let next = "Nothing was sent again, and the next command starts a new supervisor";
            bail!(OutcomeUnknown, "{why}, so its outcome is unknown. {next}")
        })
    }

    async fn probe(&self) -> Result<Probe> {
        let Some((connection, greeting)) = self.greet().await? else { return Ok(Probe::Absent) };
        let (ours, Greeting { build: theirs, pid, on_upgrade }) = (Build::ours(), greeting);
        if ours.speaks_with(&theirs) {
            return Ok(Probe::Ready(connection));
        }
        let found = format!("the supervisor (pid {pid}) is simfast {theirs}");
        if !ours.is_newer_than(&theirs) {
            let why = format!("{found}, newer than this {ours}; upgrade or restart this copy");
            bail!(Version, ["{why}, or run ", shell("simfast stop --all"), " to go back"]);
        }
        if on_upgrade == Some(OnUpgrade::Stays) {
            let why = message!["launchd or a person runs it with ", shell("simfast serve")];
            let why = message!["{found}, older than this {ours}, and is left alone because ", why];
            bail!(Version, [why, ". Upgrade the copy that it runs, or stop it there"]);
        }
        Ok(Probe::Older(connection, on_upgrade))
    }

    async fn greet(&self) -> Result<Option<(Connection, Greeting)>> {
        self.dir.ensure()?;
        let socket = self.dir.socket();
        let greeted = async {
            let name = socket.as_path().to_fs_name::<GenericFilePath>()?;
            let mut connection = Connection::new(Stream::connect(name).await?);
            match Greeting::parse(&connection.read_line().await?) {
                Some(greeting) => Ok(Some((connection, greeting))),
                None => Err(io::Error::other("what listens there is not simfast")),
            }
        };
        let Ok(greeted) = timeout(GREETING_DEADLINE, greeted).await else {
            let why = format!("the supervisor at {} does not answer", socket.display());
            return Err(unresponsive(why, "supervisor.log there"));
        };
        // A denied connection must not be taken for a missing supervisor.
        greeted.or_else(|error| match error.kind() {
            NotFound | ConnectionRefused => Ok(None),
            // The supervisor is exiting.
            ConnectionReset | NotConnected | UnexpectedEof => Ok(None),
            _ => Err(self.dir.explain("connect to the supervisor", error)),
        })
    }

    async fn start_supervisor(&self, progress: Progress<'_>) -> Result<Connection> {
        progress("starting the supervisor");
        timeout(REPLACEMENT_DEADLINE, self.replace_supervisor(progress)).await.map_err(|_| {
            let seconds = REPLACEMENT_DEADLINE.as_secs();
            let why = format!("an earlier supervisor did not make way in {seconds} s");
            let pid_file = format!("supervisor.lock in {}", self.dir.path().display());
            unresponsive(why + ", and nothing was sent", &pid_file)
        })?
    }

    /// The start lock is held throughout, so an older client cannot slip its own supervisor in
    /// between the old one's exit and the new one's start.
    async fn replace_supervisor(&self, progress: Progress<'_>) -> Result<Connection> {
        let _starting = self.wait_for_lock(self.dir.start_lock()?).await?;
        let mut started = Ok(());
        // A supervisor that `serve` started takes no start lock, and can come up at any point.
        for _ in 0..3 {
            if let Some(connection) = self.retire_older(progress).await? {
                progress("");
                return Ok(connection);
            }
            started = self.spawn().await;
            if started.as_ref().is_err_and(|failure| failure.code != Code::Supervisor) {
                break;
            }
        }
        started?;
        let advice = "see supervisor.log in the runtime folder";
        bail!(Supervisor, "the supervisor exits as soon as it starts; {advice}")
    }

    /// Waits until there is no supervisor, or one of our version, whose connection it then gives.
    async fn retire_older(&self, progress: Progress<'_>) -> Result<Option<Connection>> {
        let (mut restarts, mut gone_since) = (false, None::<Instant>);
        loop {
            match self.probe().await? {
                Probe::Ready(connection) => return Ok(Some(connection)),
                Probe::Older(mut connection, on_upgrade) => {
                    progress("waiting for an older supervisor to finish its work");
                    restarts = on_upgrade == Some(OnUpgrade::Restarts);
                    _ = connection.write_line(Intent::Retire).await;
                }
                // Trying the lock now could keep the restarted supervisor from taking it.
                Probe::Absent if gone_since.is_some_and(|at| at.elapsed() < RESTART_DEADLINE) => {}
                Probe::Absent if !self.try_lock(&self.dir.supervisor_lock()?)? => {}
                Probe::Absent if restarts && gone_since.is_none() => {
                    gone_since = Some(Instant::now())
                }
                Probe::Absent => return Ok(None),
            }
            sleep(LOCK_POLL).await;
        }
    }

    async fn spawn(&self) -> StartReport {
        let program =
            env::current_exe().context(Code::Supervisor, "cannot find our own program")?;
        let mut command = tokio::process::Command::new(program);
        command.args(["serve", "--detached"]).env_clear();
        command.envs(env::vars_os().filter(|(name, _)| is_for_the_supervisor(name)));
        command.env("SIMFAST_RUNTIME_DIR", self.dir.base());
        command.env("SIMFAST_VIRTUAL", self.dir.virtual_count.unwrap_or(0).to_string());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().context(Code::Supervisor, "cannot start the supervisor")?;
        let stdout =
            child.stdout.take().ok_or(Code::Supervisor.with("the supervisor has no pipe"))?;
        let advice = message![shell("simfast serve"), " shows why"];
        match timeout(START_DEADLINE, BufReader::new(stdout).lines().next_line()).await {
            Ok(Ok(Some(line))) => serde_json::from_str(&line)
                .context(Code::Supervisor, "the new supervisor made no sense")?,
            Ok(_) => {
                let status =
                    child.wait().await.context(Code::Supervisor, "the supervisor vanished")?;
                bail!(Supervisor, ["the supervisor ended as it started ({status}); ", advice])
            }
            Err(_) => {
                _ = child.kill().await;
                let seconds = START_DEADLINE.as_secs();
                bail!(Timeout, ["the supervisor did not start in {seconds} s; ", advice])
            }
        }
    }

    /// Ends a supervisor of any version, and gives its process id if there was one.
    async fn stop_supervisor(&self) -> Result<Option<u32>> {
        let pid = match self.greet().await? {
            Some((mut connection, greeting)) => {
                // An error means that it is on its way out already.
                _ = connection.write_line(Intent::Stop).await;
                Some(greeting.pid)
            }
            None => self.signal_unreachable_supervisor().await?,
        };
        let Some(pid) = pid else { return Ok(None) };
        let exited = async { self.wait_for_lock(self.dir.supervisor_lock()?).await.map(drop) };
        let replaced = async {
            // Another client can start a new one before we see the lock free.
            while self.greet().await?.is_none_or(|(_, now)| now.pid == pid) {
                sleep(Duration::from_millis(100)).await;
            }
            Ok(())
        };
        let gone = async {
            tokio::select! { gone = exited => gone, gone = replaced => gone }
        };
        let Ok(gone) = timeout(GREETING_DEADLINE, gone).await else {
            let kill = shell(format!("kill -9 {pid}"));
            bail!(Supervisor, ["the supervisor did not exit; end it with ", kill])
        };
        gone.map(|()| Some(pid))
    }

    /// A retired supervisor has stopped listening, and could be finishing its work for a long time.
    async fn signal_unreachable_supervisor(&self) -> Result<Option<u32>> {
        let lock = self.dir.supervisor_lock()?;
        if self.try_lock(&lock)? {
            return Ok(None);
        }
        // A client may be holding the lock for an instant. The id in it is then a dead supervisor's.
        sleep(LOCK_POLL * 5).await;
        if self.try_lock(&lock)? {
            return Ok(None);
        }
        let pid = io::read_to_string(lock).ok().and_then(|text| text.parse::<u32>().ok());
        let signal =
            |pid: u32| kill_process(Pid::from_raw(pid.try_into().ok()?)?, Signal::TERM).ok();
        Ok(pid.filter(|&pid| signal(pid).is_some()))
    }

    async fn wait_for_lock(&self, lock: File) -> Result<File> {
        while !self.try_lock(&lock)? {
            sleep(LOCK_POLL).await;
        }
        Ok(lock)
    }

    fn try_lock(&self, lock: &File) -> Result<bool> {
        match lock.try_lock() {
            Err(TryLockError::Error(error)) => Err(self.dir.explain("take a lock", error)),
            locked => Ok(locked.is_ok()),
        }
    }
}

fn unresponsive(why: String, pid_file: &str) -> Failure {
    let advice = message!["its pid is in {pid_file}, and ", shell("kill -9"), " is safe"];
    Code::Supervisor.with(message![why, "; ", advice])
}

/// The supervisor serves every agent, so it gets only what it, the platforms' tools and curl need.
fn is_for_the_supervisor(variable: &OsStr) -> bool {
    const NEEDED: &str = "PATH HOME USER LOGNAME TMPDIR TZ LANG LC_ALL LC_CTYPE DEVELOPER_DIR \
        HOMEBREW_PREFIX XDG_CACHE_HOME SIMFAST_LOG SIMFAST_NO_DOWNLOAD SIMFAST_COMPANION \
        SIMFAST_COMPANION_URL SIMFAST_COMPANION_SHA256 HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY \
        CURL_CA_BUNDLE SSL_CERT_FILE SSL_CERT_DIR ADB_SERVER_SOCKET ANDROID_ADB_SERVER_ADDRESS \
        ANDROID_ADB_SERVER_PORT ADB_VENDOR_KEYS ANDROID_HOME ANDROID_SDK_ROOT ANDROID_AVD_HOME \
        ANDROID_USER_HOME ANDROID_EMULATOR_HOME XDG_RUNTIME_DIR SIMFAST_HELPER_URL SIMFAST_HELPER_SHA256";
    NEEDED.split(' ').any(|name| variable.eq_ignore_ascii_case(name))
}
