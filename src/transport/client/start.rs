//! Starts the supervisor. This is the recovery path, so the usual request pays nothing for it.

use std::ffi::OsStr;
use std::fs::{File, TryLockError};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

use super::probe::{Local, Probe};
use crate::common::prelude::*;
use crate::transport::{Connection, Intent, OnUpgrade, Progress};

const START_DEADLINE: Duration = Duration::from_secs(30);
const REPLACEMENT_DEADLINE: Duration = Duration::from_secs(60);
/// launchd can take 10 s to start its job again.
const RETURN: Duration = Duration::from_secs(15);
const LOCK_POLL: Duration = Duration::from_millis(10);

/// The one line of JSON in which a new supervisor tells its starter how the start went.
pub type StartReport = Result<()>;

impl Local {
    /// The start lock is held throughout, so an older client cannot slip its own supervisor in
    /// between the old one's exit and the new one's start.
    pub(super) async fn start_supervisor(&self, progress: Progress<'_>) -> Result<Connection> {
        progress("starting the supervisor");
        timeout(REPLACEMENT_DEADLINE, self.replace_supervisor(progress)).await.unwrap_or_else(|_| {
            bail!(Supervisor, [format!("an earlier supervisor did not make way in {} s, and nothing was sent; its pid is in supervisor.lock in {}, and ", REPLACEMENT_DEADLINE.as_secs(), self.dir.path().display()), shell("kill -9"), " is safe"])
        })
    }

    async fn replace_supervisor(&self, progress: Progress<'_>) -> Result<Connection> {
        let _starting = self.hold(self.dir.start_lock()?).await?;
        let mut last_failure = None;
        // A supervisor that `serve` started takes no start lock, and can come up at any point.
        for _ in 0..3 {
            if let Some(connection) = self.clear_the_way(progress).await? {
                progress("");
                return Ok(connection);
            }
            match self.spawn().await {
                Err(failure) if failure.code != Code::Supervisor => return Err(failure),
                started => last_failure = started.err(),
            }
        }
        Err(last_failure.unwrap_or(Code::Supervisor.with(
            "the supervisor exits as soon as it starts; see supervisor.log in the runtime folder",
        )))
    }

    /// Waits until there is no supervisor, or one of our version, which it then gives.
    async fn clear_the_way(&self, progress: Progress<'_>) -> Result<Option<Connection>> {
        let (mut comes_back, mut gone_since) = (false, None);
        loop {
            match self.probe().await? {
                Probe::Ready(connection) => return Ok(Some(connection)),
                Probe::Older(mut connection, on_upgrade) => {
                    progress("waiting for an older supervisor to finish its work");
                    comes_back = on_upgrade == Some(OnUpgrade::Restarts);
                    _ = connection.write_line(Intent::Retire).await;
                }
                // Trying the lock could keep the one that comes back from taking it.
                Probe::Absent if gone_since.is_some_and(|at: Instant| at.elapsed() < RETURN) => {}
                Probe::Absent if self.try_lock(&self.dir.life_lock()?)? => {
                    if !comes_back || gone_since.replace(Instant::now()).is_some() {
                        return Ok(None);
                    }
                }
                Probe::Absent => {}
            }
            sleep(LOCK_POLL).await;
        }
    }

    /// Waits until no other claim from this machine is choosing a host, and holds others off.
    pub async fn claim_turn(&self) -> Result<File> {
        self.dir.ensure()?;
        self.hold(self.dir.claim_lock()?).await
    }

    pub(super) async fn supervisor_exit(&self) -> Result<()> {
        self.hold(self.dir.life_lock()?).await.map(drop)
    }

    /// A retired supervisor has stopped listening, and could be finishing its work for a long time.
    pub(super) async fn signal_unreachable_supervisor(&self) -> Result<Option<u32>> {
        let life = self.dir.life_lock()?;
        if self.try_lock(&life)? {
            return Ok(None);
        }
        // Clients hold the lock for an instant too, when the id in it is a dead supervisor's.
        sleep(LOCK_POLL * 5).await;
        if self.try_lock(&life)? {
            return Ok(None);
        }
        let pid = std::io::read_to_string(life).ok().and_then(|text| text.parse::<u32>().ok());
        let signal =
            |pid: &u32| kill_process(Pid::from_raw((*pid).try_into().ok()?)?, Signal::TERM).ok();
        Ok(pid.filter(|pid| signal(pid).is_some()))
    }

    async fn hold(&self, lock: File) -> Result<File> {
        while !self.try_lock(&lock)? {
            sleep(LOCK_POLL).await;
        }
        Ok(lock)
    }

    fn try_lock(&self, lock: &File) -> Result<bool> {
        match lock.try_lock() {
            Ok(()) => Ok(true),
            Err(TryLockError::WouldBlock) => Ok(false),
            Err(TryLockError::Error(error)) => Err(self.dir.explain("take a lock", error)),
        }
    }

    async fn spawn(&self) -> StartReport {
        let program =
            std::env::current_exe().context(Code::Supervisor, "cannot find our own program")?;
        let mut supervisor = Command::new(program)
            .args(["serve", "--detached"])
            .env_clear()
            .envs(std::env::vars_os().filter(|(name, _)| is_for_the_supervisor(name)))
            .env("SIMFAST_RUNTIME_DIR", self.dir.base())
            .env("SIMFAST_VIRTUAL", self.dir.virtual_count.unwrap_or(0).to_string())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .context(Code::Supervisor, "cannot start the supervisor")?;
        let Some(stdout) = supervisor.stdout.take() else {
            bail!(Supervisor, "the supervisor has no pipe")
        };
        match timeout(START_DEADLINE, BufReader::new(stdout).lines().next_line()).await {
            Ok(Ok(Some(line))) => serde_json::from_str(&line)
                .context(Code::Supervisor, "the new supervisor made no sense")?,
            Ok(_) => {
                let status =
                    supervisor.wait().await.context(Code::Supervisor, "the supervisor vanished")?;
                bail!(
                    Supervisor,
                    [
                        "the supervisor ended as it started ({status}); ",
                        shell("simfast serve"),
                        " shows why"
                    ]
                )
            }
            Err(_) => {
                _ = supervisor.kill().await;
                bail!(
                    Timeout,
                    [
                        format!("the supervisor did not start in {} s; ", START_DEADLINE.as_secs()),
                        shell("simfast serve"),
                        " shows why"
                    ]
                )
            }
        }
    }
}

/// The supervisor serves every agent, so it gets only what it, Xcode's tools and curl need.
fn is_for_the_supervisor(variable: &OsStr) -> bool {
    const NEEDED: &str = "PATH HOME USER LOGNAME TMPDIR TZ LANG LC_ALL LC_CTYPE DEVELOPER_DIR \
        HOMEBREW_PREFIX XDG_CACHE_HOME SIMFAST_LOG SIMFAST_NO_DOWNLOAD SIMFAST_COMPANION \
        SIMFAST_COMPANION_URL SIMFAST_COMPANION_SHA256 HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY \
        CURL_CA_BUNDLE SSL_CERT_FILE SSL_CERT_DIR";
    NEEDED.split(' ').any(|name| variable.eq_ignore_ascii_case(name))
}
